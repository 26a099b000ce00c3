"""Who has had a hand in a story."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import F, Q

from loopsite.identity.models import Agent, ApiKey
from loopsite.tenants.models import TenantRow
from stories.models.stories import Story


class Act(TenantRow):
    """Something that one key did in one round of a story."""

    round = models.PositiveIntegerField()
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="+", db_index=False)
    root_id = models.UUIDField()
    # As the log names the key: see Actor.describe.
    actor = models.JSONField(encoder=DjangoJSONEncoder)

    class Meta:
        abstract = True


class Claim(Act):
    """Outlives its round: whoever has ever claimed a story may never approve it."""

    # A guard keeps it for as long as its story, so it is deleted after that and not before.
    story = models.ForeignKey(Story, models.DO_NOTHING, related_name="claims", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["story", "round", "key"], name="one_claim_per_round")
        ]

    def __str__(self) -> str:
        return f"claim in round {self.round}"


class Submission(Act):
    """A commit that was handed in or checked under a claim. It outlives its story."""

    story_id = models.UUIDField()
    commit_sha = models.CharField(max_length=64)
    # False if the repository was not read, so that `changes` lacks the commit's ancestors.
    is_complete = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["story_id", "commit_sha"]),
            models.Index(fields=["root_id"]),
        ]

    def __str__(self) -> str:
        return f"submission of {self.commit_sha[:12]}"


class SubmittedChange(TenantRow):
    """The id or the patch id of a commit that a submission adds to its base."""

    submission = models.ForeignKey(
        Submission, models.PROTECT, related_name="changes", db_index=False
    )
    change_id = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "change_id"], name="one_change_per_submission"
            )
        ]

    def __str__(self) -> str:
        return self.change_id


class Review(Act):
    story = models.ForeignKey(Story, models.CASCADE, related_name="reviews")
    commit_sha = models.CharField(max_length=64, blank=True)
    terms_digest = models.CharField(max_length=64)
    # Shares a root with an implementer, under the tenant's `allow_sibling_review`.
    by_sibling = models.BooleanField(default=False)
    review_type = models.CharField(max_length=255, blank=True)
    findings_count = models.PositiveBigIntegerField(default=0)
    fixes_count = models.PositiveBigIntegerField(default=0)
    disproved_count = models.PositiveBigIntegerField(default=0)
    summary = models.TextField(blank=True)
    # Ids of the run's flags that the reviewer has looked at and accepts.
    acknowledged = models.JSONField(default=list, blank=True)
    completed_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(findings_count__lte=F("fixes_count") + F("disproved_count")),
                name="review_leaves_no_finding_open",
            )
        ]

    def __str__(self) -> str:
        return f"review in round {self.round}"


class CommitView(TenantRow):
    """The reported commit of a story that one client session was shown."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="+", db_index=False)
    # See Actor.session.
    session = models.TextField(blank=True)
    round = models.PositiveIntegerField()
    commit_sha = models.CharField(max_length=64, blank=True)
    # True if the session began a review. Reading the story again then does not replace the view.
    is_pinned = models.BooleanField()

    def __str__(self) -> str:
        return f"view of round {self.round}"
