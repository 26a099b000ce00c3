from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import F, Q
from django_fsm import FSMField, FSMModelMixin, transition

from loopsite.identity.models import Agent
from loopsite.tenants.models import TenantRow
from stories.models.plans import Epic, Project


class State(models.TextChoices):
    PENDING = "pending"
    CONTRACTED = "contracted"
    ASSIGNED = "assigned"
    IMPLEMENTING = "implementing"
    REPORTED_DONE = "reported_done"
    VERIFIED = "verified"
    REJECTED = "rejected"


class Hold(models.TextChoices):
    """Why a story waits for an operator instead of an agent."""

    ESCALATED = "escalated"
    REJECTED_TOO_OFTEN = "rejected_too_often"
    BACKFILL_REQUESTED = "backfill_requested"


PARKED = (Hold.ESCALATED, Hold.REJECTED_TOO_OFTEN)
UNCLAIMED = [State.PENDING, State.CONTRACTED]
IN_PROGRESS = [State.ASSIGNED, State.IMPLEMENTING]
HANDED_IN = [State.REPORTED_DONE, State.VERIFIED, State.REJECTED]


class Story(FSMModelMixin, TenantRow):
    project = models.ForeignKey(Project, models.PROTECT, related_name="stories", db_index=False)
    epic = models.ForeignKey(Epic, models.CASCADE, related_name="stories", db_index=False)
    number = models.CharField(max_length=20)
    sort_key = models.BigIntegerField()
    title = models.CharField(max_length=500)
    description = models.TextField(blank=True)
    estimated_hours = models.DecimalField(max_digits=8, decimal_places=2, null=True, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    # The terms that a contract freezes: see stories.criteria.
    acceptance_criteria = models.JSONField(default=list, blank=True)
    may_change_tests = models.JSONField(default=list, blank=True)
    terms_digest = models.CharField(max_length=64)
    terms_authors = models.JSONField(default=dict, blank=True)

    state = FSMField(max_length=20, choices=State, default=State.PENDING, protected=True)
    # Kept by stories.readiness, so that the ready list is one walk along an index.
    is_blocked = models.BooleanField(default=False)
    hold = models.CharField(max_length=20, choices=Hold, blank=True)
    hold_reason = models.TextField(blank=True)

    # Each claim starts a round. Capabilities, runs and reviews count only in their own.
    round = models.PositiveIntegerField(default=0)
    holder = models.ForeignKey(
        Agent, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    holder_root_id = models.UUIDField(null=True, blank=True)
    holder_key_id = models.UUIDField(null=True, blank=True)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    # See stories.capabilities.
    capability = models.JSONField(null=True, blank=True)
    capability_expires_at = models.DateTimeField(null=True, blank=True)
    start_from = models.CharField(max_length=64, blank=True)
    commit_sha = models.CharField(max_length=64, blank=True)
    reported_by_agent_id = models.UUIDField(null=True, blank=True)
    # See stories.services.review_leases.
    reviewer_agent_id = models.UUIDField(null=True, blank=True)
    review_lease_expires_at = models.DateTimeField(null=True, blank=True)
    verifier_root_id = models.UUIDField(null=True, blank=True)
    # Who called `verify` in this round, and what they said.
    verify_request = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)

    assigned_at = models.DateTimeField(null=True, blank=True)
    review_requested_at = models.DateTimeField(null=True, blank=True)
    reported_done_at = models.DateTimeField(null=True, blank=True)
    reviewed_at = models.DateTimeField(null=True, blank=True)
    verified_at = models.DateTimeField(null=True, blank=True)
    landed_at = models.DateTimeField(null=True, blank=True)
    is_backfilled = models.BooleanField(default=False)

    # Set from a rejection until the story is reported again.
    rejected_at = models.DateTimeField(null=True, blank=True)
    # Since an operator last looked at it.
    rejections = models.PositiveIntegerField(default=0)
    last_failure = models.JSONField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "stories"
        indexes = [
            models.Index(fields=["project", "sort_key", "number"]),
            models.Index(fields=["project", "state", "is_blocked", "hold", "sort_key", "number"]),
            models.Index(fields=["epic", "state"]),
            models.Index(fields=["tenant", "state", "updated_at"]),
            models.Index(fields=["commit_sha"]),
            models.Index(
                fields=["project"],
                condition=Q(verified_at__isnull=False, landed_at__isnull=True),
                name="stories_to_land",
            ),
            models.Index(
                fields=["lease_expires_at"],
                condition=Q(lease_expires_at__isnull=False),
                name="story_leases",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_story_per_number"),
            models.CheckConstraint(
                condition=Q(state__in=State.values), name="story_state_is_known"
            ),
            models.CheckConstraint(
                condition=~Q(state__in=[*IN_PROGRESS, State.REPORTED_DONE])
                | Q(holder__isnull=False, holder_root_id__isnull=False),
                name="claimed_story_has_a_holder",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.number} {self.title}"

    @property
    def agent_status(self) -> str:
        state = str(self.state)
        return "reported_done" if state in HANDED_IN else state

    @property
    def verified_status(self) -> str:
        if self.state == State.VERIFIED:
            return "verified"
        return "rejected" if self.rejected_at else "unverified"

    @property
    def is_parked(self) -> bool:
        return self.hold in PARKED

    @transition(state, source=State.PENDING, target=State.CONTRACTED)
    def contract(self) -> None:
        """Someone has read the criteria, which are now frozen."""

    @transition(state, source=State.CONTRACTED, target=State.ASSIGNED)
    def claim(self) -> None:
        """One agent has won it."""

    @transition(state, source=State.ASSIGNED, target=State.IMPLEMENTING)
    def start(self) -> None:
        """Its holder has spent the start capability."""

    @transition(state, source=State.IMPLEMENTING, target=State.REPORTED_DONE)
    def report(self) -> None:
        """Someone independent has taken in one exact commit."""

    @transition(state, source=State.REPORTED_DONE, target=State.VERIFIED)
    def verify(self) -> None:
        """That commit has a review and a passing run."""

    @transition(state, source=State.REPORTED_DONE, target=State.REJECTED)
    def reject(self) -> None:
        """A run, a reviewer, a verifier or an operator found it wanting."""

    @transition(
        state,
        source=[State.CONTRACTED, *IN_PROGRESS, State.REPORTED_DONE, State.REJECTED],
        target=State.PENDING,
    )
    def release(self) -> None:
        """It is free for the next agent."""

    @transition(state, source=UNCLAIMED, target=State.VERIFIED)
    def backfill(self) -> None:
        """An operator accepted that it was done before anyone claimed it."""

    @transition(state, source=State.VERIFIED, target=State.PENDING)
    def reopen(self) -> None:
        """An operator wants it done again."""


class StoryDependency(TenantRow):
    story = models.ForeignKey(Story, models.CASCADE, related_name="dependencies", db_index=False)
    depends_on = models.ForeignKey(Story, models.CASCADE, related_name="dependents")

    class Meta:
        verbose_name_plural = "story dependencies"
        constraints = [
            models.UniqueConstraint(
                fields=["story", "depends_on"], name="one_edge_between_stories"
            ),
            models.CheckConstraint(
                condition=~Q(story=F("depends_on")), name="no_story_needs_itself"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.story_id} needs {self.depends_on_id}"
