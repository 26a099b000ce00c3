from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "stories.transfer"
    label = "transfer"
