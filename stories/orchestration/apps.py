from django.apps import AppConfig


class OrchestrationConfig(AppConfig):
    name = "stories.orchestration"
    label = "orchestration"
