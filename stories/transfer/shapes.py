from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict
from uuid import UUID


class Named(TypedDict):
    number: str
    title: str


class Change(Named):
    kind: Literal["epic", "story"]
    change: Literal["created", "updated"]
    fields: list[str]


class Summary(TypedDict):
    dry_run: bool
    epics_created: int
    epics_updated: int
    stories_created: int
    stories_updated: int
    stories_orphaned: list[Named]
    stories_without_binding: int
    dependencies_created: int
    dependencies_existing: int
    dependencies_skipped: list[str]
    backfills_requested: int
    backfills_skipped: list[str]
    preflight_requested: bool
    changes: NotRequired[list[Change]]


class ExportedStory(Named):
    description: str | None
    estimated_hours: float | None
    metadata: dict[str, Any]
    acceptance_criteria: list[dict[str, Any]]
    may_change_tests: list[str]
    agent_status: str
    verified_status: str
    initial_agent_status: NotRequired[str]
    assigned_agent_id: UUID | None
    assigned_at: datetime | None
    reported_done_at: datetime | None
    verified_at: datetime | None
    rejected_at: datetime | None
    rejection_reason: str | None


class ExportedEpic(TypedDict):
    number: int
    title: str
    description: str | None
    phase: str | None
    position: int
    metadata: dict[str, Any]
    stories: list[ExportedStory]


class ExportedStoryEdge(TypedDict):
    story: str
    depends_on: str


class ExportedEpicEdge(TypedDict):
    epic: int
    depends_on: int


class ExportMetadata(TypedDict):
    exported_at: datetime
    loopsite_version: str
    project_id: UUID
    tenant_id: UUID


class Export(TypedDict):
    export_metadata: ExportMetadata
    project: dict[str, Any]
    epics: list[ExportedEpic]
    story_dependencies: list[ExportedStoryEdge]
    epic_dependencies: list[ExportedEpicEdge]
