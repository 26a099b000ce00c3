from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def preserve_gate_urls(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Existing gate URLs sign the id of the tenant's current signing key, so store that id."""
    alias = schema_editor.connection.alias
    nonce_model = apps.get_model("receipts", "GateNonce")
    projects = apps.get_model("stories", "Project").objects.using(alias)
    nonce_model.objects.using(alias).bulk_create(
        nonce_model(tenant_id=tenant_id, project_id=project_id, value=signing_key_id)
        for project_id, tenant_id, signing_key_id in projects.values_list(
            "id", "tenant_id", "tenant__signing_key_id"
        )
    )


class Migration(migrations.Migration):
    dependencies = [("receipts", "0001_initial")]

    operations = [migrations.RunPython(preserve_gate_urls, migrations.RunPython.noop)]
