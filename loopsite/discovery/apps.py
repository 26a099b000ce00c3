from django.apps import AppConfig


class DiscoveryConfig(AppConfig):
    name = "loopsite.discovery"
    label = "discovery"
