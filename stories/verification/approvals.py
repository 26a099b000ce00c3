"""Flags that an operator has approved for a whole project, until the approval is withdrawn."""

from django.db.models import Q, QuerySet

from loopsite.ledger.log import Log
from stories.models import Story
from stories.verification.models import ApprovedContent, Run, SignOff


def record_approvals(sign_off: SignOff) -> None:
    approvals = [
        ApprovedContent(
            tenant_id=sign_off.tenant_id,
            project_id=sign_off.run.story.project_id,
            flag_id=flag_id,
            sign_off=sign_off,
        )
        for flag_id in sign_off.flag_ids
    ]
    ApprovedContent.objects.bulk_create(approvals, ignore_conflicts=True)


def withdraw_approvals(log: Log, story: Story) -> list[str]:
    """Withdraw every approval that was given on `story` or used by it. Return the flag ids."""
    flag_ids = {flag_id for run in story.runs.all() for flag_id in _list_approved_flag_ids(run)}
    for sign_off in SignOff.objects.filter(run__story=story):
        flag_ids.update(sign_off.flag_ids)
    approvals = ApprovedContent.objects.active(story.project_id).filter(flag_id__in=flag_ids)
    withdrawn = sorted(approvals.values_list("flag_id", flat=True))
    approvals.update(withdrawn_at=log.now)
    # A run from before flags were kept after approval omits them, so no run may be reused.
    story.runs.update(fingerprint="")
    return withdrawn


def list_supporting_sign_offs(run: Run) -> QuerySet[SignOff]:
    """Return the sign-offs of `run`, and those of other runs that approved one of its flags."""
    approvals = ApprovedContent.objects.active(run.story.project_id)
    used = approvals.filter(flag_id__in=_list_approved_flag_ids(run))
    sign_off_ids = list(used.values_list("sign_off", flat=True))
    sign_offs = SignOff.objects.filter(Q(run=run) | Q(id__in=sign_off_ids))
    return sign_offs.select_related("run").order_by("inserted_at")


def _list_approved_flag_ids(run: Run) -> list[str]:
    return [flag["id"] for flag in run.flags if flag["cleared_by"] == "operator"]
