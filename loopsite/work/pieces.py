"""One story's worth of work, for each role: taking it, holding it, and telling how it went."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from loopsite import prompts
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Role
from loopsite.work.site import Site

JSON = dict[str, Any]

LONGEST_TICK_SECONDS = 120
TOLD = ("id", "number", "title", "description", "acceptance_criteria", "may_change_tests")


class Piece:
    prompt_name: str
    advice: str

    def __init__(self, site: Site, story_id: str) -> None:
        self.site, self.story_id, self.path = site, story_id, f"/stories/{story_id}"
        self.story = self.read()
        self.tick_seconds: float = LONGEST_TICK_SECONDS

    def read(self) -> JSON:
        return dict(self.site.get(self.path)["story"])

    def take(self) -> JSON | None:
        """What the agent is to be told, or None if there is nothing for one to do yet."""
        if self.story["state"] != "reported_done":
            return None
        runs = self.site.get(f"{self.path}/verification_runs")["data"]
        run = next(run for run in runs if run["purpose"] == "report")
        return self.facts("commit_sha") | {"run": run}

    def keep(self) -> bool:
        """Called while the agent runs. False once its work can no longer count."""
        return True

    def outcome(self) -> str:
        """What was achieved. Empty if the work is still to do."""
        now = self.read()
        if self.was_rejected(now):
            return "rejected"
        return "verified" if now["state"] == "verified" else self.progress(now)

    def progress(self, now: JSON) -> str:
        raise NotImplementedError

    def give_back(self) -> None:
        """A verifier holds no lease."""

    def set_renewal_interval(self, leased_at: str, expires_at: str) -> None:
        duration = datetime.fromisoformat(expires_at) - datetime.fromisoformat(leased_at)
        self.tick_seconds = min(duration.total_seconds() / 3, LONGEST_TICK_SECONDS)

    def prompt(self) -> str:
        return f"{prompts.text(self.prompt_name, story_id=self.story_id)}\n{self.advice}"

    def facts(self, *more: str) -> JSON:
        return {name: self.story[name] for name in (*TOLD, *more)}

    def was_rejected(self, now: JSON) -> bool:
        return bool((now["last_failure"] or {}).get("round", -1) >= self.story["claim_epoch"])


class Implementation(Piece):
    prompt_name = "implement"
    advice = (
        "The story has been claimed for you, and your claim is kept alive. Nobody is there to "
        "answer questions. If an earlier attempt left uncommitted changes here, stash them first."
    )
    has_claim = False

    def take(self) -> JSON | None:
        if self.story["state"] == "pending":
            count = len(self.story["acceptance_criteria"])
            self.site.post(f"{self.path}/contract", story_title=self.story["title"], ac_count=count)
        claimed = self.site.post(f"{self.path}/claim")
        self.story, self.has_claim = claimed["story"], True
        self._step("start")
        self.set_renewal_interval(self.story["assigned_at"], self.story["lease_expires_at"])
        unmerged = {"unmerged_prerequisites": claimed["unmerged_prerequisites"]}
        return self.facts("last_failure", "start_from") | unmerged

    def keep(self) -> bool:
        if not self._is_in_hand(self.read()):
            return bool(self.outcome())
        self._step("renew-claim")
        return True

    def outcome(self) -> str:
        # Others may have reviewed it by now. That is their work, and not this agent's.
        reached = super().outcome()
        return "handed in" if reached in ("verified", "rejected") else reached

    def progress(self, now: JSON) -> str:
        if now["hold"] == "escalated":
            return "escalated"
        is_ours = now["claim_epoch"] == self.story["claim_epoch"]
        return (
            "handed in"
            if is_ours and (now["review_requested_at"] or now["reported_done_at"])
            else ""
        )

    def give_back(self) -> None:
        # If the server is away, the lease does the same a little later.
        with suppress(Refusal):
            if self.has_claim and self._is_in_hand(self.read()):
                self._step("unclaim")

    def _is_in_hand(self, now: JSON) -> bool:
        is_ours = now["claim_epoch"] == self.story["claim_epoch"]
        is_open = now["state"] in ("assigned", "implementing") and not now["review_requested_at"]
        return is_ours and is_open

    def _step(self, verb: str) -> None:
        self.site.post(f"{self.path}/{verb}", claim_epoch=self.story["claim_epoch"])


class Review(Piece):
    prompt_name = "review"
    advice = (
        "Review this story and no other. An implementer may be working in this folder, so switch "
        "no branch: read the commit with `git show COMMIT:PATH`. Take the diff from next_review, "
        "or from `git diff --text BASE COMMIT`: a commit can make plain `git diff` hide a file."
    )
    has_lease = False

    def take(self) -> JSON | None:
        if self.story["state"] == "implementing" and self.story["review_requested_at"]:
            # The run goes first. If it fails, no reviewer need spend anything.
            self.site.post(f"{self.path}/report")
            return None
        if self.story["state"] != "reported_done" or not self._claim_review():
            return None
        return super().take()

    def keep(self) -> bool:
        now = self.read()
        if now["claim_epoch"] != self.story["claim_epoch"]:
            return not (now["review_requested_at"] or now["reported_done_at"])
        if now["state"] == "reported_done" and not now["reviewed_at"]:
            return self._claim_review()
        return True

    def progress(self, now: JSON) -> str:
        is_same_round = now["claim_epoch"] == self.story["claim_epoch"]
        return "reviewed" if is_same_round and now["reviewed_at"] else ""

    def give_back(self) -> None:
        # If the server is unreachable, the lease expires by itself.
        with suppress(Refusal):
            if self.has_lease:
                self.site.post(f"{self.path}/unclaim-review")

    def _claim_review(self) -> bool:
        """Take or renew the review lease. Return False if another reviewer has it."""
        claim_epoch = self.story["claim_epoch"]
        try:
            story = self.site.post(f"{self.path}/claim-review", claim_epoch=claim_epoch)["story"]
        except Refusal as refusal:
            if refusal.code not in ("review_in_progress", "stale_commit"):
                raise
            return False
        self.has_lease = True
        self.set_renewal_interval(story["updated_at"], story["review_lease_expires_at"])
        return True


class Verification(Piece):
    prompt_name = "verify"
    advice = "Verify this story and no other."

    def progress(self, now: JSON) -> str:
        return "" if now["verifier_needed"] else "approved"


FOR_ROLE: dict[str, type[Piece]] = {
    Role.AGENT: Implementation,
    Role.REVIEWER: Review,
    Role.VERIFIER: Verification,
    Role.ORCHESTRATOR: Verification,
}
