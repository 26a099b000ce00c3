from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "loopsite.ledger"
    label = "ledger"
