from django.db import models
from django.db.models import Q

from loopsite.tenants.models import TenantRow
from stories.models import Project, Story


class Recheck(TenantRow):
    """A verified story's criteria, run again at another commit that carries its work."""

    class Purpose(models.TextChoices):
        # The commit is on the target branch.
        LANDING = "landing"
        # The commit merges or rebases verified changes, and CI asked about it.
        REBASE = "rebase"

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        PASS = "pass"
        FAIL = "fail"

    story = models.ForeignKey(Story, models.CASCADE, related_name="rechecks", db_index=False)
    round = models.PositiveIntegerField()
    purpose = models.CharField(max_length=20, choices=Purpose)
    commit_sha = models.CharField(max_length=64, db_index=True)
    # For a rebase: the commit that the changes were applied to, a hash of the run's inputs, and
    # the criteria to run by story id. `story` is then the last story that was applied.
    base = models.CharField(max_length=64, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True, default="")
    criterion_ids = models.JSONField(default=dict, blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    results = models.JSONField(default=list, blank=True)
    # Why it failed, or why it could not be run yet.
    reason = models.TextField(blank=True)
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="rechecks_due")
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["story", "round", "purpose", "commit_sha"], name="one_recheck_per_commit"
            )
        ]

    def __str__(self) -> str:
        return f"{self.purpose} at {self.commit_sha[:12]}"


class Watch(models.Model):
    """How far the search of a project's target branch has come."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="watch")
    due_at = models.DateTimeField()
    head = models.CharField(max_length=64, blank=True)
    # Verified commits whose work that head does not hold.
    absent = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name_plural = "watches"

    def __str__(self) -> str:
        return f"watch on {self.project_id}"
