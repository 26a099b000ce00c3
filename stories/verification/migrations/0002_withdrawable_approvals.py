import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("stories", "0002_review_lease_and_commit_views"),
        ("tenants", "0001_initial"),
        ("verification", "0001_initial"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="approvedcontent",
            name="content_is_approved_once",
        ),
        migrations.AddField(
            model_name="approvedcontent",
            name="sign_off",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="verification.signoff",
            ),
        ),
        migrations.AddField(
            model_name="approvedcontent",
            name="withdrawn_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="approvedcontent",
            index=models.Index(
                condition=models.Q(("withdrawn_at__isnull", False)),
                fields=["project"],
                name="withdrawn_approvals",
            ),
        ),
        migrations.AddConstraint(
            model_name="approvedcontent",
            constraint=models.UniqueConstraint(
                condition=models.Q(("withdrawn_at", None)),
                fields=("project", "flag_id"),
                name="one_active_approval_per_flag",
            ),
        ),
    ]
