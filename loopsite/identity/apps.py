from django.apps import AppConfig


class IdentityConfig(AppConfig):
    name = "loopsite.identity"
    label = "identity"
