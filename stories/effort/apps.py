from django.apps import AppConfig


class EffortConfig(AppConfig):
    name = "stories.effort"
    label = "effort"
