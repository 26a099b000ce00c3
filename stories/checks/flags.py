"""Findings beyond the criteria."""

from typing import Literal

from stories.checks.jobs import Flag
from stories.checks.text import digest, excerpt, printable

MAX_FLAGS = 100

Level = Literal["fail", "operator", "reviewer"]


def flag(
    kind: str, level: Level, message: str, *, about: object, path: str = "", lines: str = ""
) -> Flag:
    """`about` is the whole of what is at issue: approving the flag approves exactly that."""
    return Flag(
        id=f"{kind}-{digest(kind, path, about)[:24]}",
        kind=kind,
        level=level,
        message=excerpt(message, 1000),
        path=printable(path)[:1000],
        lines=excerpt(lines, 3000),
    )


def outstanding(flags: list[Flag], approved: frozenset[str]) -> list[Flag]:
    """Those that still count, gravest first. No approval lifts a failure."""
    capped = _cap_unapproved(flags, approved)
    return [found for found in capped if not _is_approved(found, approved)]


def select_approved(flags: list[Flag], approved: frozenset[str]) -> list[Flag]:
    """Return the flags that `outstanding` omits because their ids are in `approved`."""
    candidates = [*flags, *_cap_unapproved(flags, approved)]
    return list({f["id"]: f for f in candidates if _is_approved(f, approved)}.values())


def _is_approved(found: Flag, approved: frozenset[str]) -> bool:
    return found["level"] != "fail" and found["id"] in approved


def _cap_unapproved(flags: list[Flag], approved: frozenset[str]) -> list[Flag]:
    """Sort the unapproved `flags` by level, and merge those beyond MAX_FLAGS into one."""
    unique = {f["id"]: f for f in flags if not _is_approved(f, approved)}
    levels = ("fail", "operator", "reviewer")
    ordered = sorted(unique.values(), key=lambda f: levels.index(f["level"]))
    if len(ordered) <= MAX_FLAGS:
        return ordered
    kept, rest = ordered[: MAX_FLAGS - 1], ordered[MAX_FLAGS - 1 :]
    more = flag(
        "more_findings",
        rest[0]["level"],
        f"There are {len(rest)} more findings.",
        about=[f["id"] for f in rest],
        lines="\n".join(f["message"] for f in rest),
    )
    return [*kept, more]
