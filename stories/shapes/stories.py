from datetime import datetime
from typing import Any
from uuid import UUID

from stories import models
from stories.shapes.plans import Brief, Row, brief

# All of a story that `ready` reads.
READY_FIELDS = (
    *("id", "tenant", "project", "epic", "number", "sort_key", "title"),
    *("state", "rejected_at", "inserted_at", "updated_at"),
)


class Ready(Brief, Row):
    project_id: UUID
    epic_id: UUID
    sort_key: int
    updated_at: datetime


class Story(Ready):
    description: str | None
    acceptance_criteria: list[dict[str, Any]]
    may_change_tests: list[str]
    estimated_hours: str | None
    metadata: dict[str, Any]
    state: str
    is_blocked: bool
    is_backfilled: bool
    hold: str | None
    hold_reason: str | None
    claim_epoch: int
    start_from: str | None
    commit_sha: str | None
    assigned_agent_id: UUID | None
    implementer_dispatch_id: UUID | None
    reported_by_agent_id: UUID | None
    verifier_dispatch_id: UUID | None
    verifier_needed: bool
    lease_expires_at: datetime | None
    review_lease_expires_at: datetime | None
    assigned_at: datetime | None
    review_requested_at: datetime | None
    reported_done_at: datetime | None
    reviewed_at: datetime | None
    verified_at: datetime | None
    rejected_at: datetime | None
    rejection_reason: str | None
    last_failure: dict[str, Any] | None


class Review(Row):
    story_id: UUID
    reviewer_agent_id: UUID
    round: int
    commit_sha: str | None
    review_type: str | None
    findings_count: int
    fixes_count: int
    disproved_count: int
    summary: str | None
    acknowledged: list[str]
    completed_at: datetime
    updated_at: datetime


def ready(row: models.Story) -> Ready:
    return {
        **brief(row),
        "tenant_id": row.tenant_id,
        "project_id": row.project_id,
        "epic_id": row.epic_id,
        "sort_key": row.sort_key,
        "inserted_at": row.inserted_at,
        "updated_at": row.updated_at,
    }


def story(row: models.Story) -> Story:
    hours, is_assigned = row.estimated_hours, row.assigned_at is not None
    return {
        **ready(row),
        "description": row.description or None,
        "acceptance_criteria": row.acceptance_criteria,
        "may_change_tests": row.may_change_tests,
        "estimated_hours": None if hours is None else f"{hours.normalize():f}",
        "metadata": row.metadata,
        "state": row.state,
        "is_blocked": row.is_blocked,
        "is_backfilled": row.is_backfilled,
        "hold": row.hold or None,
        "hold_reason": row.hold_reason or None,
        "claim_epoch": row.round,
        "start_from": row.start_from or None,
        "commit_sha": row.commit_sha or None,
        "assigned_agent_id": row.holder_id if is_assigned else None,
        "implementer_dispatch_id": row.holder_key_id if is_assigned else None,
        "reported_by_agent_id": row.reported_by_agent_id,
        "verifier_dispatch_id": row.verifier_root_id,
        "verifier_needed": row.reviewed_at is not None and row.capability is not None,
        "lease_expires_at": row.lease_expires_at,
        "review_lease_expires_at": row.review_lease_expires_at,
        "assigned_at": row.assigned_at,
        "review_requested_at": row.review_requested_at,
        "reported_done_at": row.reported_done_at,
        "reviewed_at": row.reviewed_at,
        "verified_at": row.verified_at,
        "rejected_at": row.rejected_at,
        "rejection_reason": row.last_failure["reason"] if row.last_failure else None,
        "last_failure": row.last_failure,
    }


def review(row: models.Review) -> Review:
    return {
        "id": row.id,
        "tenant_id": row.tenant_id,
        "story_id": row.story_id,
        "reviewer_agent_id": row.agent_id,
        "round": row.round,
        "commit_sha": row.commit_sha or None,
        "review_type": row.review_type or None,
        "findings_count": row.findings_count,
        "fixes_count": row.fixes_count,
        "disproved_count": row.disproved_count,
        "summary": row.summary or None,
        "acknowledged": row.acknowledged,
        "completed_at": row.completed_at,
        "inserted_at": row.inserted_at,
        "updated_at": row.inserted_at,
    }
