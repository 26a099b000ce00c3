from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

INVITATION_LIFETIME = timedelta(hours=24)


def link_rotated_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A `rotated` log entry is directly followed by the `created` entry of the replacement."""
    alias = schema_editor.connection.alias
    keys = apps.get_model("identity", "ApiKey").objects.using(alias)
    entries = apps.get_model("ledger", "Entry").objects.using(alias).filter(entity_type="api_key")
    for rotation in entries.filter(action="rotated").order_by("position"):
        creation = entries.filter(tenant=rotation.tenant_id, position=rotation.position + 1)
        if replacement := keys.filter(id__in=creation.values("entity_id")).first():
            keys.filter(id=rotation.entity_id, replaced_by=None).update(replaced_by=replacement)


def void_redundant_invitations(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Delete each invitation whose address has joined since it was issued."""
    alias = schema_editor.connection.alias
    passkeys = apps.get_model("identity", "Passkey").objects.using(alias)
    tickets = apps.get_model("identity", "Ticket").objects.using(alias)
    for ticket in tickets.filter(purpose="invitation", payload__has_key="email"):
        if passkeys.filter(
            tenant=ticket.payload["tenant_id"],
            operator__email=ticket.payload["email"].lower(),
            inserted_at__gt=ticket.expires_at - INVITATION_LIFETIME,
        ).exists():
            ticket.delete()


class Migration(migrations.Migration):
    dependencies = [("identity", "0002_apikey_replaced_by"), ("ledger", "0001_initial")]

    operations = [
        migrations.RunPython(link_rotated_keys, migrations.RunPython.noop),
        migrations.RunPython(void_redundant_invitations, migrations.RunPython.noop),
    ]
