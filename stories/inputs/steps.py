from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    AwareDatetime,
    Field,
    StringConstraints,
)

from loopsite.inputs import Count, Input, JSONObject, Reason, Text, explained
from stories.cost.inputs import Spending
from stories.inputs.plans import Line
from stories.orchestration.inputs import NewArtifact

MAX_BULK = 50
# `capability` is the id, or the whole object as `claim` gave it.
CAPABILITY_NAMES = AliasChoices("cap_id", AliasPath("capability", "cap_id"), "capability")


def _public_link(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise ValueError("Give an http or https link with no credentials in it")
    return url


Commit = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[0-9a-fA-F]{7,64}$"),
    explained("Give the commit's id, as `git rev-parse HEAD` prints it"),
]


class Effort(Input):
    """What an agent says of its own work. It is logged, and decides nothing."""

    summary: Text = ""
    reasoning: Text = ""
    tool_call_count: Count | None = None
    cot_length_tokens: Count | None = None
    tests_run_count: Count | None = None

    def account(self) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name in Effort.model_fields}


class ByHolder(Input):
    claim_epoch: Annotated[Count | None, Field(description="The round of your claim.")] = None


class WithCapability(Input):
    cap_id: Annotated[Line | None, Field(validation_alias=CAPABILITY_NAMES)] = None


class OfCommit(Input):
    commit_sha: Annotated[Commit | None, Field(description="Refused if another is pinned.")] = None


class Contract(Input):
    story_title: str | None = None
    ac_count: Count | None = None


class Start(ByHolder, WithCapability):
    pass


class Revision(ByHolder):
    commit_sha: Commit | None = None
    branch: Line = ""


class HandIn(Revision, Effort):
    pass


class Report(OfCommit, Effort):
    artifact: NewArtifact | None = None
    token_usage: Spending | None = None


class ReviewClaim(OfCommit):
    claim_epoch: Annotated[Count | None, Field(description="Refused in any other round.")] = None


class CompletedReview(OfCommit, Effort):
    review_type: Line = ""
    findings_count: Count = 0
    fixes_count: Count = 0
    disproved_count: Count = 0
    completed_at: AwareDatetime | None = None
    acknowledged: Annotated[list[Line], Field(max_length=200, description="Ids of flags.")] = []


class Findings(OfCommit):
    review_type: Line = ""
    findings: JSONObject = {}


class Verification(Findings, WithCapability):
    summary: Text = ""
    result: Literal["pass", "partial", "fail"] = "pass"


class Rejection(Findings):
    reason: Reason


class Escalation(ByHolder):
    reason: Reason


class Recovery(Input):
    cap_type: Literal["start_cap", "verify_cap", "report_cap", "review_complete_cap"] = "start_cap"


class Backfill(Input):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    evidence_url: Annotated[str, Field(max_length=2000), AfterValidator(_public_link)] | None = None
    pr_number: Count | None = None


class BulkClaim(Input):
    story_ids: Annotated[list[UUID], Field(min_length=1, max_length=MAX_BULK)]


class StoryVerification(Verification):
    story_id: UUID


class StoryRejection(Rejection):
    story_id: UUID


class BulkVerification(Input):
    stories: Annotated[list[StoryVerification], Field(min_length=1, max_length=MAX_BULK)]


class BulkRejection(Input):
    stories: Annotated[list[StoryRejection], Field(min_length=1, max_length=MAX_BULK)]


class EpicVerification(Input):
    review_type: Line = ""
    summary: Text = ""
