from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "loopsite.ledger.webhooks"
    label = "webhooks"
