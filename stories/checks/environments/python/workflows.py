"""Reads what the test jobs of a project's GitHub Actions workflows install."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from stories.checks.environments.python.packages import parse_requirement
from stories.checks.trees import Tree

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_TEST_COMMAND = re.compile(
    r"\b(pytest|unittest|(manage\.py|make|just|django|poe) test|runtests)|/test\b"
)
_INSTALL_COMMAND = re.compile(r"\b(?:pip3? install|(?:uv|poetry|pdm) (?:sync|install|run))\b(.*)")
_GROUP_OPTION = re.compile(r"""(?:--extras?|--group|--with|-E|-G)[ =]("[\w ,-]+"|[\w,-]+)""")
_OWN_EXTRAS = re.compile(r"""(?:^|[\s"'=])\.["']?\[([\w, -]+)\]""")
_REQUIREMENTS_OPTION = re.compile(r"(?:^|\s)(?:-U?r|--requirement)[ =]?([\w./-]+)(?!\S)")


@dataclass
class TestJob:
    path: str
    # Extras and dependency groups.
    groups: list[str] = field(default_factory=list)
    requirement_files: list[str] = field(default_factory=list)
    # Packages that are named on a `pip install` command line.
    requirements: list[str] = field(default_factory=list)
    installs_all_extras: bool = False
    installs_all_members: bool = False


def iterate_test_jobs(tree: Tree) -> Iterator[TestJob]:
    paths = [path for path in tree if _WORKFLOW.fullmatch(path)][:50]
    tree.load(paths)
    for path in paths:
        source = re.sub(r"(?m)(^|\s)#.*", "", tree.text(path)[:200_000]).replace("\\\n", " ")
        jobs = source.partition("\njobs:")[2]
        indent = re.search(r"(?m)^ +(?=\S)", jobs)
        for text in re.split(rf"(?m)^{indent[0]}(?=\S)", jobs) if indent else ():
            if _TEST_COMMAND.search(text):
                yield _parse_job(path, text)


def _parse_job(path: str, text: str) -> TestJob:
    job = TestJob(path)
    for match in _INSTALL_COMMAND.finditer(text):
        arguments = re.split(r"&&|\|\||; ", match[1])[0]
        for names in (*_GROUP_OPTION.findall(arguments), *_OWN_EXTRAS.findall(arguments)):
            job.groups += re.findall(r"[\w-]+", names)
        job.requirement_files += _REQUIREMENTS_OPTION.findall(arguments)
        job.installs_all_extras |= "--all-extras" in arguments
        job.installs_all_members |= "--all-packages" in arguments
        if match[0].startswith("pip") and not re.search(r"\$|index|--no-deps", arguments):
            without_options = re.sub(
                r"(?<!\S)(-U?[rcfe]|--(group|requirement|[\w-]+-binary)) \S+", "", arguments
            )
            words = (word.strip("\"'") for word in without_options.split())
            job.requirements += [word for word in words if parse_requirement(word)]
    return job
