from django.db import models

from loopsite.tenants.models import TenantRow
from stories.models import Project


class GateNonce(TenantRow):
    """The value signed into a project's gate URL. A project with no row uses its own id."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    value = models.UUIDField()

    def __str__(self) -> str:
        return f"gate nonce of project {self.project_id}"
