from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

from loopsite.database import guards


class LoopsiteConfig(AppConfig):
    name = "loopsite"
    label = "loopsite"

    def ready(self) -> None:
        pre_migrate.connect(guards.before_migrating, sender=self)
        post_migrate.connect(guards.after_migrating, sender=self)
