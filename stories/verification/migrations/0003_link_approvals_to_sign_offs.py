"""Links each approval to its sign-off, and withdraws those of reopened and deleted stories."""

from typing import Any

from django.db import migrations
from django.utils import timezone


def link_approvals(apps: Any, schema_editor: Any) -> None:
    approvals = apps.get_model("verification", "ApprovedContent").objects
    sign_offs = apps.get_model("verification", "SignOff").objects
    runs = apps.get_model("verification", "Run").objects
    entries = apps.get_model("ledger", "Entry").objects
    for sign_off in sign_offs.select_related("run__story").order_by("inserted_at"):
        story = sign_off.run.story
        given = approvals.filter(project=story.project_id, flag_id__in=sign_off.flag_ids)
        given.filter(sign_off=None).update(sign_off=sign_off)
        reopenings = entries.filter(
            entity_id=story.id, action="reopened", inserted_at__gt=sign_off.inserted_at
        )
        if reopening := reopenings.order_by("position").first():
            given.update(withdrawn_at=reopening.inserted_at)
    approvals.filter(sign_off=None).update(withdrawn_at=timezone.now())
    # These runs omit the flags that were approved before they ran, so none may be reused.
    reusable = runs.filter(status__in=["pass", "needs_review"])
    reusable.filter(story__project__in=approvals.values("project")).update(fingerprint="")


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0001_initial"),
        ("verification", "0002_withdrawable_approvals"),
    ]

    operations = [migrations.RunPython(link_approvals, migrations.RunPython.noop)]
