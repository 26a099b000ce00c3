import hashlib
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q

from loopsite.identity.models import Operator
from loopsite.tenants.models import TenantRow
from stories.models import Project, Story


class Run(TenantRow):
    """The server's own check of one story at one commit."""

    class Purpose(models.TextChoices):
        # The implementer's trial, which decides nothing.
        CHECK = "check"
        REPORT = "report"
        BACKFILL = "backfill"

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        PASS = "pass"
        FAIL = "fail"
        NEEDS_REVIEW = "needs_review"
        # Our side failed, or the run was called off. It is never a verdict.
        ERROR = "error"

    class Awaits(models.TextChoices):
        REVIEWER = "reviewer"
        OPERATOR = "operator"

    story = models.ForeignKey(Story, models.CASCADE, related_name="runs")
    purpose = models.CharField(max_length=20, choices=Purpose)
    round = models.PositiveIntegerField()
    commit_sha = models.CharField(max_length=64, blank=True)
    base = models.CharField(max_length=64, blank=True)
    criteria = models.JSONField(default=list, blank=True)
    terms_digest = models.CharField(max_length=64)
    # The same for two runs that would do the same work.
    fingerprint = models.CharField(max_length=64, blank=True)
    reused_from_id = models.UUIDField(null=True, blank=True)
    # For a backfill: who asked for it, and why.
    request = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)

    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    awaits = models.CharField(max_length=20, choices=Awaits, blank=True)
    results = models.JSONField(default=list, blank=True)
    # The checks' flags, each with `cleared_by`: empty, "reviewer" or "operator".
    flags = models.JSONField(default=list, blank=True)
    # Nothing was installed or run: an operator must approve the flags first.
    is_held = models.BooleanField(default=False)
    sandbox = models.CharField(max_length=20, blank=True)
    progress = models.CharField(max_length=255, blank=True)
    error = models.TextField(blank=True)

    attempts = models.PositiveIntegerField(default=0)
    # When the sweep looks at it next: for a lost message, a dead worker, a retry or a lifted halt.
    due_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="runs_due"),
            models.Index(fields=["tenant", "awaits"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["story", "round"],
                condition=Q(purpose="report"),
                name="one_deciding_run_per_round",
            )
        ]

    def __str__(self) -> str:
        return f"{self.purpose} of {self.commit_sha[:12] or 'no commit'}"

    @property
    def has_verdict(self) -> bool:
        return self.status in (self.Status.PASS, self.Status.FAIL, self.Status.NEEDS_REVIEW)

    @property
    def version(self) -> str:
        """Names what an operator is shown, so that an approval is of that and nothing later."""
        flags = [(flag["id"], flag["cleared_by"] == "operator") for flag in self.flags]
        shown = (self.commit_sha, self.is_held, flags)
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


class SignOff(TenantRow):
    """An operator's approval of what a machine cannot judge."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="sign_offs")
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="+")
    actor = models.JSONField(encoder=DjangoJSONEncoder)
    # False if it only let a held run go ahead.
    is_final = models.BooleanField()
    flag_ids = models.JSONField(default=list, blank=True)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"sign-off of {self.run_id}"


class ApprovedContentQuerySet(models.QuerySet["ApprovedContent"]):
    def active(self, project_id: UUID) -> ApprovedContentQuerySet:
        return self.filter(project=project_id, withdrawn_at=None)


class ApprovedContent(TenantRow):
    """A flag that an operator approved, and is not asked about again unless that is withdrawn."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    flag_id = models.CharField(max_length=255)
    # Null only in a withdrawn approval whose story was deleted before this column existed.
    sign_off = models.ForeignKey(SignOff, models.CASCADE, null=True, blank=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    objects = ApprovedContentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["project"],
                condition=Q(withdrawn_at__isnull=False),
                name="withdrawn_approvals",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "flag_id"],
                condition=Q(withdrawn_at=None),
                name="one_active_approval_per_flag",
            )
        ]

    def __str__(self) -> str:
        return self.flag_id
