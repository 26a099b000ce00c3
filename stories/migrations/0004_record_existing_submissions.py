"""Attributes the commit of each existing run to the claims of its round."""

from typing import Any

from django.db import migrations


def record_submissions(apps: Any, schema_editor: Any) -> None:
    claims = apps.get_model("stories", "Claim").objects
    submissions = apps.get_model("stories", "Submission").objects
    runs = apps.get_model("verification", "Run").objects.exclude(commit_sha="")
    submitted = runs.exclude(purpose="backfill").values_list("story", "round", "commit_sha")
    copied = ("tenant_id", "story_id", "round", "agent_id", "key_id", "root_id", "actor")
    for story_id, round, commit_sha in submitted.distinct():
        for claim in claims.filter(story=story_id, round=round).values(*copied):
            submission = submissions.create(commit_sha=commit_sha, is_complete=False, **claim)
            submission.changes.create(tenant_id=claim["tenant_id"], change_id=commit_sha)


class Migration(migrations.Migration):
    dependencies = [("stories", "0003_submissions"), ("verification", "0001_initial")]

    operations = [migrations.RunPython(record_submissions, migrations.RunPython.noop)]
