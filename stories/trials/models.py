from django.db import models

from loopsite.tenants.models import TenantRow
from stories.models import Project


class Trial(TenantRow):
    """The latest preflight of one project."""

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        DONE = "done"
        ERROR = "error"

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    # The error message, or one summary line for each suite.
    outcome = models.TextField(blank=True)
    commit_sha = models.CharField(max_length=64, blank=True)
    suites = models.JSONField(default=list, blank=True)
    results = models.JSONField(default=list, blank=True)
    progress = models.CharField(max_length=255, blank=True)

    # See stories.verification.leasing.
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"preflight of {self.project_id}"
