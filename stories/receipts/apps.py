from django.apps import AppConfig


class ReceiptsConfig(AppConfig):
    name = "stories.receipts"
    label = "receipts"
