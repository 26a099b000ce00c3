from datetime import datetime
from typing import Any, TypedDict
from uuid import UUID

from loopsite import links
from loopsite.identity import models
from loopsite.identity.services.invitations import OpenInvitation
from loopsite.identity.services.keys import IssuedKey
from loopsite.tenants import models as tenant_models


class Tenant(TypedDict):
    id: UUID
    name: str
    slug: str
    email: str
    settings: dict[str, Any]
    status: str
    custody_halted_at: datetime | None
    token_data_retention_days: None
    inserted_at: datetime
    updated_at: datetime


class Key(TypedDict):
    id: UUID
    name: str
    role: str
    key_prefix: str
    agent_id: UUID | None
    expires_at: datetime | None
    last_used_at: datetime | None
    revoked_at: datetime | None
    replaced_by_id: UUID | None
    inserted_at: datetime


class KeyWithSecret(Key):
    raw_key: str


class Agent(TypedDict):
    id: UUID
    tenant_id: UUID
    name: str
    agent_type: str
    status: str
    last_seen_at: datetime | None
    metadata: dict[str, Any]
    inserted_at: datetime
    updated_at: datetime


class Dispatch(TypedDict):
    id: UUID
    tenant_id: UUID
    parent_dispatch_id: UUID | None
    agent_id: UUID | None
    story_id: UUID | None
    role: str
    lineage_path: list[UUID]
    expires_at: datetime | None
    revoked_at: datetime | None
    created_at: datetime


class Invitation(TypedDict):
    id: UUID
    email: str | None
    invited_by: str | None
    expires_at: datetime


class Advice(TypedDict):
    description: str
    learn_more: str


class Dispatched(TypedDict):
    dispatch: Dispatch
    api_key: KeyWithSecret
    next_action: Advice


def tenant(tenant: tenant_models.Tenant) -> Tenant:
    return {
        "id": tenant.id,
        "name": tenant.name,
        "slug": tenant.slug,
        "email": tenant.email,
        "settings": tenant.settings,
        "status": "halted" if tenant.halted_at else "active",
        "custody_halted_at": tenant.halted_at,
        "token_data_retention_days": None,
        "inserted_at": tenant.inserted_at,
        "updated_at": tenant.updated_at,
    }


def key(key: models.ApiKey) -> Key:
    return {
        "id": key.id,
        "name": key.name,
        "role": key.role,
        "key_prefix": key.prefix,
        "agent_id": key.agent_id,
        "expires_at": key.expires_at,
        "last_used_at": key.last_used_at,
        "revoked_at": key.revoked_at,
        "replaced_by_id": key.replaced_by_id,
        "inserted_at": key.inserted_at,
    }


def issued_key(issued: IssuedKey) -> KeyWithSecret:
    return {**key(issued.key), "raw_key": issued.raw_key}


def agent(agent: models.Agent) -> Agent:
    return {
        "id": agent.id,
        "tenant_id": agent.tenant_id,
        "name": agent.name,
        "agent_type": agent.agent_type,
        "status": "active",
        "last_seen_at": agent.last_seen_at,
        "metadata": agent.metadata,
        "inserted_at": agent.inserted_at,
        "updated_at": agent.updated_at,
    }


def dispatch(key: models.ApiKey) -> Dispatch:
    return {
        "id": key.id,
        "tenant_id": key.tenant_id,
        "parent_dispatch_id": key.parent_id if len(key.ancestors) > 1 else None,
        "agent_id": key.agent_id,
        "story_id": key.story_id,
        "role": key.role,
        "lineage_path": list(key.lineage),
        "expires_at": key.expires_at,
        "revoked_at": key.revoked_at,
        "created_at": key.inserted_at,
    }


def serialize_invitation(invitation: OpenInvitation) -> Invitation:
    return {
        "id": invitation.id,
        "email": invitation.email,
        "invited_by": invitation.invited_by,
        "expires_at": invitation.expires_at,
    }


def dispatched(issued: IssuedKey) -> Dispatched:
    return {
        "dispatch": dispatch(issued.key),
        "api_key": issued_key(issued),
        "next_action": {
            "description": "Give raw_key to the agent that you are starting. It is shown once.",
            "learn_more": links.wiki_url("dispatch-lineage"),
        },
    }
