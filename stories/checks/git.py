"""A bare mirror of a project's repository, and git run apart from the host's configuration."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from stories.checks import caches, processes, remotes
from stories.checks.jobs import CheckError, Repository, Workspace
from stories.checks.network import proxy_and_certificates
from stories.checks.processes import MEGABYTE, Finished
from stories.checks.text import decode, digest, excerpt

FULL_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# Object formats by the length of their ids.
OBJECT_FORMATS = {40: "sha1", 64: "sha256"}
# A commit's own attributes may not hide a diff, or check out other bytes than were reviewed.
ATTRIBUTE_OVERRIDES = "* !diff -filter -ident -working-tree-encoding\n"
LOOKUP_SECONDS = 15
FETCH_SECONDS = 900
MAX_MIRROR_BYTES = 10_000 * MEGABYTE

_REMOTE_NAME = "loopsite-source"


def git(
    *args: str,
    env: Mapping[str, str] | None = None,
    seconds: float = 120,
    stop: Event | None = None,
    stdin: bytes = b"",
    max_output: int = 256 * MEGABYTE,
    watch: Callable[[], str] = lambda: "",
) -> Finished:
    isolated = {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": os.devnull,
        "LC_ALL": "C",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DIR": os.devnull,
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
    return processes.run(
        ["git", *args],
        env={**proxy_and_certificates(), **isolated, **(env or {})},
        cwd=Path("/"),
        seconds=seconds,
        stop=stop,
        stdin=stdin,
        max_output=max_output,
        watch=watch,
    )


def read_head(
    workspace: Workspace, repository: Repository, stop: Event | None = None
) -> tuple[str, str]:
    """The target branch's name and its commit, asked of the repository itself."""
    ref = f"refs/heads/{repository.branch}" if repository.branch else "HEAD"
    branch, commit = read_ref(workspace, repository, ref, stop)
    if not commit:
        wanted = f"branch {repository.branch!r}" if repository.branch else "default branch"
        raise CheckError(
            f"The repository has no {wanted} with a commit on it. "
            "Push one, or set the project's target branch."
        )
    return repository.branch or branch, commit


def read_ref(
    workspace: Workspace, repository: Repository, ref: str, stop: Event | None = None
) -> tuple[str, str]:
    with remotes.access(workspace, repository, fetching=False) as (source, env):
        done = git(
            "ls-remote", "--symref", *source, ref, env=env, seconds=LOOKUP_SECONDS, stop=stop
        )
    if not done.ok:
        raise _unreadable(repository, done)
    name, commit = ref, ""
    for value, _, listed in (line.partition("\t") for line in decode(done.output).splitlines()):
        if listed == ref and value.startswith("ref: "):
            name = value.removeprefix("ref: ")
        elif listed == ref and FULL_SHA.fullmatch(value):
            commit = value
    return name.removeprefix("refs/heads/"), commit


def _unreadable(repository: Repository, done: Finished) -> CheckError:
    cause = remotes.hide_credential(repository, done.exceeded or excerpt(decode(done.errors), 600))
    next_step = "Check its address, and for a private repository the project's credential."
    if "unknown repository extension" in cause:
        next_step = "Upgrade the server's git. The reftable format needs git 2.45 or later."
    return CheckError(f"Cannot read the repository {repository.url}: {cause}\n{next_step}")


@dataclass(frozen=True)
class Mirror:
    workspace: Workspace
    repository: Repository
    path: Path
    stop: Event | None = None
    # Releases what was opened for this mirror, such as the mirrors of its submodules.
    resources: ExitStack = field(default_factory=ExitStack, compare=False)

    @property
    def is_partial(self) -> bool:
        return remotes.is_partial_clone(self.path)

    def attempt(
        self, *args: str, stdin: bytes = b"", max_output: int = 256 * MEGABYTE, **env: str
    ) -> Finished:
        env["GIT_DIR"] = str(self.path)
        return git(*args, env=env, stop=self.stop, stdin=stdin, max_output=max_output)

    def read(self, *args: str, stdin: bytes = b"", **env: str) -> bytes:
        done = self.attempt(*args, stdin=stdin, max_output=256 * MEGABYTE, **env)
        if not done.ok:
            cause = done.exceeded or excerpt(decode(done.errors), 600)
            raise CheckError(f"git {args[0]} failed in the server's mirror: {cause}")
        return done.output

    def words(self, *args: str) -> list[str]:
        return self.read(*args).decode().split()

    def has(self, *commits: str) -> bool:
        # The ids are compared too: git reads 40 digits as an abbreviation of a SHA-256 id.
        query = "".join(f"{commit}\n" for commit in commits).encode()
        output = self.read("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=query)
        return decode(output).splitlines() == [f"{commit} commit" for commit in commits]

    def obtain(self, *commits: str) -> bool:
        """Whether the repository has these commits, fetching them if the mirror does not."""
        if not all(FULL_SHA.fullmatch(commit) for commit in commits):
            return False
        if not self._is_whole(*commits) or self._is_source_deeper():
            self.fetch()
            for commit in commits:
                if not self._is_whole(commit):
                    # On no branch: a detached head, or a pull request's ref.
                    self._fetch(f"+{commit}:refs/commits/{commit}")
            if not self._is_whole(*commits):
                return False
        for commit in commits:
            self.fetch_missing_objects(commit)
        return True

    def fetch(self) -> None:
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        result = self._fetch(*refspecs)
        if not result.ok and self._adopt_object_format():
            result = self._fetch(*refspecs)
        if not result.ok:
            raise _unreadable(self.repository, result)

    def fetch_missing_objects(self, commit: str) -> bool:
        """Complete the tree of `commit` in a partial mirror. False if the source lacks objects."""
        if not self.is_partial:
            return True
        # The first round may bring trees, whose blobs the second round brings.
        for _ in range(2):
            if not (missing := self._list_missing_objects(commit)):
                return True
            self._run_fetch(["--filter=blob:none"], missing, negotiation="noop")
        return not self._list_missing_objects(commit)

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", ancestor, commit).ok

    def _list_missing_objects(self, commit: str) -> list[str]:
        options = ("--objects", "--no-object-names", "--no-walk", "--missing=print")
        return [name[1:] for name in self.words("rev-list", *options, commit) if name[0] == "?"]

    def _is_whole(self, *commits: str) -> bool:
        # A fetch that is under way, or was cut short, leaves commits without their files.
        options = ["--missing=allow-promisor"] if self.is_partial else []
        walk = ("rev-list", "--quiet", "--objects", *options, *commits, "--not", "--all")
        return self.has(*commits) and self.attempt(*walk).ok

    def _is_source_deeper(self) -> bool:
        """Whether a local source has history beyond the boundary of this shallow mirror."""
        if not (boundary := remotes.read_shallow_boundary(self.path)):
            return False
        source = remotes.find_git_directory(self.repository)
        return source is not None and not boundary <= remotes.read_shallow_boundary(source)

    def _adopt_object_format(self) -> bool:
        """Recreate the mirror if the repository uses another hash. True if it does."""
        with remotes.access(self.workspace, self.repository, fetching=False) as (source, env):
            refs = git("ls-remote", *source, env=env, seconds=LOOKUP_SECONDS, stop=self.stop)
        if not (object_format := OBJECT_FORMATS.get(refs.output.find(b"\t"))):
            return False
        with caches.writing(self.path, self.stop):
            if self.words("rev-parse", "--show-object-format") != [object_format]:
                _initialize_mirror(self.path, object_format)
                return True
        # Another process may have recreated it since this one's fetch failed.
        return object_format != "sha1"

    def _fetch(self, *refspecs: str) -> Finished:
        options = ["--prune", "--update-shallow"]
        if not (self.is_partial or remotes.is_partial_source(self.repository)):
            return self._run_fetch(options, refspecs)
        options.append("--filter=blob:none")
        result = self._run_fetch(options, refspecs)
        return result if result.ok else self._run_fetch(options, refspecs, is_treeless=True)

    def _run_fetch(
        self,
        options: Sequence[str],
        refspecs: Sequence[str],
        *,
        negotiation: str = "default",
        is_treeless: bool = False,
    ) -> Finished:
        with (
            caches.writing(self.path, self.stop),
            remotes.access(
                self.workspace, self.repository, fetching=True, is_treeless=is_treeless
            ) as (source, env),
        ):
            # Only the holder of the lock writes here, so these were left by a fetch that died.
            for stale in [*self.path.glob("*.lock"), *self.path.glob("refs/**/*.lock")]:
                stale.unlink()
            if "--update-shallow" in options and (self.path / "shallow").exists():
                # This follows a source that was deepened, as far as it has history.
                options = [*options, "--unshallow"]
            # A filter needs a named remote. Its URL is not stored, so git cannot fetch by itself.
            *source_options, url = source
            return git(
                *("-c", f"remote.{_REMOTE_NAME}.url={url}"),
                *("-c", f"fetch.negotiationAlgorithm={negotiation}"),
                *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"),
                *("--no-recurse-submodules", *options, *source_options, _REMOTE_NAME),
                env=env | {"GIT_DIR": str(self.path)},
                stdin="".join(f"{refspec}\n" for refspec in refspecs).encode(),
                seconds=FETCH_SECONDS,
                stop=self.stop,
                watch=self._too_large,
            )

    def _too_large(self) -> str:
        if caches.size(self.path / "objects/pack") > MAX_MIRROR_BYTES:
            return f"it is larger than {MAX_MIRROR_BYTES // MEGABYTE} MB"
        return ""


@contextmanager
def open_mirror(
    workspace: Workspace, repository: Repository, stop: Event | None = None
) -> Iterator[Mirror]:
    entry = workspace.root / "mirrors" / digest(repository.url)
    with caches.using(entry, stop) as path, ExitStack() as resources:
        caches.build_once(path, _initialize_mirror, stop)
        yield Mirror(workspace, repository, path, stop, resources)


def write_git_directory(path: Path, object_format: str, config: str) -> None:
    """Create an empty repository at `path`, in a format that no git version's defaults change."""
    for name in ("info", "objects/info", "objects/pack", "refs/heads", "refs/tags"):
        (path / name).mkdir(parents=True, exist_ok=True)
    header = "[core]\nrepositoryformatversion = 0\n"
    if object_format != "sha1":
        header = (
            f"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {object_format}\n"
        )
    (path / "config").write_text(header + config)
    (path / "HEAD").write_text("ref: refs/heads/main\n")


def _initialize_mirror(path: Path, object_format: str = "sha1") -> None:
    for name in ("objects/*/*", "refs/*/*", "packed-refs", "shallow"):
        for stale in path.glob(name):
            caches.remove(stale)
    # A commit stays readable after its branch is deleted or rewritten.
    config = "[core]\nbare = true\n[gc]\npruneExpire = never\nautoDetach = false\n"
    try:
        write_git_directory(path, object_format, config)
        (path / "info/attributes").write_text(ATTRIBUTE_OVERRIDES)
    except OSError as error:
        raise CheckError(
            f"Cannot create a mirror in {path}: {error}. Check the disk and its permissions."
        ) from error
