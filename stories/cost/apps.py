from django.apps import AppConfig


class CostConfig(AppConfig):
    name = "stories.cost"
    label = "cost"
