from django.apps import AppConfig


class VerificationConfig(AppConfig):
    name = "stories.verification"
    label = "verification"
