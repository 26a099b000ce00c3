from django.apps import AppConfig


class LandingConfig(AppConfig):
    name = "stories.landing"
    label = "landing"
