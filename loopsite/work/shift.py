"""Taking one piece after another, until a bound is reached."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from loopsite.refusals import Refusal
from loopsite.work import agents, pieces
from loopsite.work.pieces import JSON
from loopsite.work.site import PASSING_TROUBLE, Site

POLL_SECONDS = 1
PATIENCE_SECONDS = 60
LONGEST_PAUSE_SECONDS = 900
PAUSE_GROWTH = 3

# A story that waits for one of these moves on with no person's help, and may make more work.
MOVING = {
    "implementer": "ready to implement",
    "hand_in": "being implemented",
    "run": "in the server's run",
    "reviewer": "to be reviewed",
    "verifier": "to be verified (by a verifier, or by the project's auto_verify)",
}


@dataclass(frozen=True, kw_only=True)
class Bounds:
    stories: int | None
    minutes: float
    wait_minutes: float | None
    piece_minutes: float
    attempts: int
    pause_seconds: float


@dataclass(kw_only=True)
class Shift:
    site: Site
    role: str
    project: str
    command: Sequence[str]
    start_agent: agents.AgentStarter
    bounds: Bounds
    say: Callable[[str], None]

    done: list[JSON] = field(default_factory=list)
    # By story number, since the last success at that story.
    failures: Counter[str] = field(default_factory=Counter)
    _failures_in_a_row: int = 0
    _last_said: str = ""
    _began: float = field(default_factory=time.monotonic)
    _busy_at: float = field(default_factory=time.monotonic)

    @property
    def set_aside(self) -> list[str]:
        return [number for number, count in self.failures.items() if count >= self.bounds.attempts]

    @property
    def ends_at(self) -> float:
        return self._began + 60 * self.bounds.minutes

    def run(self) -> str:
        """Answers with the bound at which it stopped."""
        if (role := self._agenda()["role"]) != self.role:
            problem = f"The key in LOOPCTL_API_KEY has the role {role}, not {self.role}."
            raise Refusal(403, "wrong_role", problem, "Give one that has, or unset it to get one.")
        self.site.patience_seconds = PATIENCE_SECONDS
        while len(self.done) != self.bounds.stories:
            if time.monotonic() >= self.ends_at:
                return "minutes"
            try:
                if bound := self._take_turn():
                    return bound
            except Refusal as refusal:
                if refusal.status not in PASSING_TROUBLE:
                    raise
                self._say_once(f"Waiting: {refusal}")
        return "stories"

    def _agenda(self) -> JSON:
        return dict(self.site.get("/work", project=self.project))

    def _take_turn(self) -> str | None:
        agenda = self._agenda()
        if offered := [story for story in agenda["data"] if story["number"] not in self.set_aside]:
            # One story that always fails must not keep the others waiting.
            self._attempt(min(offered, key=lambda story: self.failures[story["number"]]))
            self._busy_at = time.monotonic()
            return None
        moving = {name: count for name, count in agenda["waiting"].items() if name in MOVING}
        if sum(moving.values()) <= len(agenda["data"]):
            return "failures" if agenda["data"] else "nothing_left"
        wait = self.bounds.wait_minutes
        if wait is not None and time.monotonic() - self._busy_at >= 60 * wait:
            return "wait"
        self._say_once(
            f"Waiting: {', '.join(f'{n} {MOVING[name]}' for name, n in moving.items())}."
        )
        self._sleep(POLL_SECONDS)
        return None

    def _attempt(self, story: JSON) -> None:
        number = story["number"]
        try:
            outcome, ending = self._work_on(story)
        except Refusal as refusal:
            if refusal.status in (401, *PASSING_TROUBLE):
                raise
            if refusal.code == "invalid_transition":
                # Another agent was quicker.
                self._sleep(POLL_SECONDS)
                return
            outcome, ending = "", refusal.message
        if outcome:
            self.say(f"{number}: {outcome}.")
            self.done.append({"id": story["id"], "number": number, "outcome": outcome})
            self.failures[number] = self._failures_in_a_row = 0
        elif ending:
            self._back_off(number, ending)

    def _work_on(self, story: JSON) -> tuple[str, str]:
        """The outcome, if there is one, and what became of the command, if it was started."""
        piece = pieces.FOR_ROLE[self.role](self.site, story["id"])
        try:
            if (facts := piece.take()) is None:
                return "", ""
            self._say_once(f"{story['number']}: starting on {story['title']}", always=True)
            until = min(self.ends_at, time.monotonic() + 60 * self.bounds.piece_minutes)
            ending = agents.run_agent(self.start_agent, self.command, piece, facts, deadline=until)
            return piece.outcome(), f"The command {ending}, and the work is not done."
        finally:
            piece.give_back()

    def _back_off(self, number: str, cause: str) -> None:
        self.failures[number] += 1
        growth = PAUSE_GROWTH ** min(self._failures_in_a_row, 20)
        pause = min(self.bounds.pause_seconds * growth, LONGEST_PAUSE_SECONDS)
        self._failures_in_a_row += 1
        if number in self.set_aside:
            self.say(f"{number}: {cause} That was the last attempt at it.")
        else:
            self.say(f"{number}: {cause} Pausing for {pause:g} s.")
            self._sleep(pause)

    def _sleep(self, seconds: float) -> None:
        time.sleep(max(0, min(seconds, self.ends_at - time.monotonic())))

    def _say_once(self, line: str, *, always: bool = False) -> None:
        if always or line != self._last_said:
            self.say(line)
        self._last_said = line
