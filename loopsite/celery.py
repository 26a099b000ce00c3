import os

from celery import Celery
from django.db import InterfaceError, OperationalError

# Celery prefers variables such as CELERY_BROKER_URL and CELERY_LOADER to its settings. Commands are
# started inside users' projects, so an inherited one belongs to another application.
for name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[name]

app = Celery("loopsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
# The scheduler reports an outage, and brings back each task that it cut short.
app.conf.task_annotations = {"*": {"throws": (InterfaceError, OperationalError)}}
app.autodiscover_tasks()
