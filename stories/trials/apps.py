from django.apps import AppConfig


class TrialsConfig(AppConfig):
    name = "stories.trials"
    label = "trials"
