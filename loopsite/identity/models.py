import uuid
from datetime import datetime

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models
from django.db.models import Q
from django.utils import timezone

from loopsite.tenants.actors import Actor, Role
from loopsite.tenants.models import TenantRow


class Operator(TenantRow, AbstractBaseUser):
    """A person. There are no passwords: an operator is whoever holds one of its passkeys."""

    USERNAME_FIELD = "id"

    name = models.CharField(max_length=255)
    email = models.EmailField(blank=True)

    # Within their tenant all operators are equal, so the admin's permissions all say yes.
    is_staff = True

    def __str__(self) -> str:
        return self.email or self.name

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return True

    def has_module_perms(self, app_label: str) -> bool:
        return True


class Passkey(TenantRow):
    operator = models.ForeignKey(Operator, models.PROTECT, related_name="passkeys")
    name = models.CharField(max_length=255, blank=True)
    credential_id = models.TextField(unique=True)
    public_key = models.BinaryField()
    sign_count = models.PositiveBigIntegerField(default=0)
    is_software = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name or f"passkey {self.credential_id[:8]}"

    def as_actor(self) -> Actor:
        return Actor(
            tenant_id=self.tenant_id,
            label=str(self.operator),
            role=Role.USER,
            operator_id=self.operator_id,
            passkey_id=self.id,
            has_software_passkey=self.is_software,
        )


class Ticket(models.Model):
    """A secret that works once, for one purpose, for a short while. Only its hash is kept."""

    class Purpose(models.TextChoices):
        INVITATION = "invitation"
        REGISTRATION = "registration"
        ASSERTION = "assertion"
        LOGIN_LINK = "login_link"

    digest = models.CharField(max_length=64, primary_key=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    payload = models.JSONField(default=dict)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.purpose


class Agent(TenantRow):
    class Type(models.TextChoices):
        ORCHESTRATOR = "orchestrator"
        IMPLEMENTER = "implementer"

    name = models.CharField(max_length=255)
    agent_type = models.CharField(max_length=20, choices=Type)
    # Until it registers, an agent goes by the name of the key that it was made for.
    is_registered = models.BooleanField(default=False)
    metadata = models.JSONField(default=dict, blank=True)
    last_seen_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "name"],
                condition=Q(is_registered=True),
                name="one_registered_agent_per_name",
            )
        ]

    def __str__(self) -> str:
        return self.name


class ApiKeyQuerySet(models.QuerySet["ApiKey"]):
    def live(self, now: datetime) -> ApiKeyQuerySet:
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=now), revoked_at=None)


class ApiKey(TenantRow):
    """A root that an operator made or, if it has a parent, a dispatch."""

    name = models.CharField(max_length=255)
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, blank=True, related_name="keys")
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="dispatches"
    )
    # The key that a rotation issued in place of this one.
    replaced_by = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    # The first key of the lineage. Rotation replaces that key, and keeps this id.
    root_id = models.UUIDField(db_index=True)
    # The ids of the keys above it, as text, from the root down.
    ancestors = models.JSONField(default=list, blank=True)
    # A plain id, since this app knows nothing of stories.
    story_id = models.UUIDField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    objects = ApiKeyQuerySet.as_manager()

    class Meta:
        verbose_name = "key"
        indexes = [models.Index(fields=["tenant", "role"])]
        constraints = [
            models.CheckConstraint(condition=Q(role__in=Role.values), name="key_has_a_known_role"),
            models.CheckConstraint(
                condition=Q(role=Role.USER, agent=None)
                | (~Q(role=Role.USER) & Q(agent__isnull=False)),
                name="every_key_but_a_users_has_an_agent",
            ),
            models.CheckConstraint(
                condition=Q(parent=None)
                | (Q(expires_at__isnull=False) & ~Q(role__in=[Role.USER, Role.VERIFIER])),
                name="dispatch_expires_and_is_no_user_or_verifier",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return not self.revoked_at and not (self.expires_at and self.expires_at <= timezone.now())

    @property
    def lineage(self) -> tuple[uuid.UUID, ...]:
        return (*map(uuid.UUID, self.ancestors), self.id)

    def as_actor(self) -> Actor:
        return Actor(
            tenant_id=self.tenant_id,
            label=self.name,
            role=Role(self.role),
            lineage=self.lineage,
            root_id=self.root_id,
            agent_id=self.agent_id,
            story_id=self.story_id,
        )
