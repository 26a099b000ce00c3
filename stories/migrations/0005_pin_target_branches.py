from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F, Q

CONVENTIONAL_BRANCHES = ("main", "master", "trunk")


def pin_target_branches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Set each empty `target_branch` to the branch last read, where that can be trusted.

    For a local repository, the branch last read is whichever was checked out. Unless it has a
    conventional name, the project stays unpinned and unreadable until an operator sets the branch.
    """
    projects = apps.get_model("stories", "Project").objects.using(schema_editor.connection.alias)
    unpinned = projects.filter(target_branch="").exclude(repo_url="")
    is_local = Q(repo_url__startswith="/") | Q(repo_url__startswith="file:")
    trusted = unpinned.filter(~is_local | Q(head_branch__in=CONVENTIONAL_BRANCHES))
    trusted.exclude(head_branch="HEAD").update(target_branch=F("head_branch"))
    unpinned.filter(is_local).update(
        head="",
        head_branch="",
        repo_error="The project has no target_branch. An operator must set it to a branch's name.",
    )


class Migration(migrations.Migration):
    dependencies = [("stories", "0004_record_existing_submissions")]

    operations = [migrations.RunPython(pin_target_branches, migrations.RunPython.noop)]
