"""Which repository addresses are allowed, and how git reaches them without the host's identity."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from stories.checks import caches
from stories.checks.jobs import CheckError, Repository, Workspace
from stories.checks.text import printable

_HOST = r"(?:[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\])"
_USER = r"(?:[A-Za-z0-9_][A-Za-z0-9._-]*@)?"
_REMOTE = re.compile(
    rf"(?:(?:https?|git)://|ssh://{_USER}){_HOST}(?::\d{{1,5}})?/[^\s?#]*"
    rf"|{_USER}{_HOST}:(?![-:]|//)[^\s@]+"
)
_FORMS = "Use https://host/path, ssh://user@host/path, user@host:path or an absolute path."
# git pack-objects fails on a missing tree whatever the filter, so rev-list selects the objects.
# The input is the requested ids, a line "--not", and the ids that the client has.
_PACK_TREELESS = (
    "sed -e '/^--not$/,$s/^[0-9a-f]/^&/' -e '/^--/d'"
    " | git rev-list --objects --missing=allow-any --filter=blob:none --stdin"
    " | git pack-objects --quiet --stdout #"
)


def local_path(url: str) -> Path | None:
    """The folder that a local address names, or None for a remote one. Else ValueError."""
    if len(url) > 2000 or printable(url) != url or re.search(r"[\t\n]", url):
        raise ValueError(f"The repository address is too long or has control characters. {_FORMS}")
    if url.startswith(("/", "file:///", "file://localhost/")):
        folder = Path(os.path.realpath(url if url[0] == "/" else unquote(urlsplit(url).path)))
        _refuse_detours(git_folder(folder), deep=False)
        return folder
    if re.match(r"(https?|git)://[^/]*@|ssh://[^/]*:[^/]*@", url):
        raise ValueError(
            "The repository address holds a user name or password, which would be shown and "
            "logged. Remove it, and set it as the project's credential."
        )
    if url.startswith("file:") or not _REMOTE.fullmatch(url):
        raise ValueError(f"That is not a repository address that Loopsite reads. {_FORMS}")
    return None


def git_folder(folder: Path) -> Path:
    return folder / ".git" if os.path.lexists(folder / ".git") else folder


def is_partial_clone(git_directory: Path) -> bool:
    return any(git_directory.glob("objects/pack/*.promisor"))


def read_shallow_boundary(git_directory: Path) -> set[bytes]:
    """The commits whose parents a shallow clone lacks."""
    path = git_directory / "shallow"
    return set(path.read_bytes().split()) if path.is_file() else set()


def is_partial_source(repository: Repository) -> bool:
    directory = find_git_directory(repository)
    return directory is not None and is_partial_clone(directory)


def find_git_directory(repository: Repository) -> Path | None:
    """The git directory of a local `repository`, or None for a remote one."""
    try:
        directory = local_path(repository.url)
    except (ValueError, OSError) as error:
        raise CheckError(str(error)) from error
    return directory and git_folder(directory)


def _refuse_detours(folder: Path, *, deep: bool) -> None:
    """Git follows each of these to another repository, which may lie outside the allowed roots."""
    if folder.name == ".git" and (os.path.islink(folder) or os.path.isfile(folder)):  # noqa: PTH113, PTH114
        raise ValueError(
            "That folder's .git points to another place, as in a linked worktree or a submodule. "
            "Give the folder of the main repository."
        )
    pointers = ["commondir", "objects/info/alternates"]
    parts = ["HEAD", "packed-refs", "refs", "refs/heads", "reftable"]
    parts += ["objects", "objects/pack", "objects/info"]
    detours = [name for name in pointers if os.path.lexists(folder / name)]
    detours += [name for name in parts if os.path.islink(folder / name)]  # noqa: PTH114
    if deep and not detours:
        detours = [
            link for name in ("objects", "refs", "reftable") for link in _links(folder / name)
        ]
    if detours:
        raise ValueError(
            f"That repository borrows from another place through {printable(detours[0])}. "
            "Give the repository that it borrows from, or a full clone."
        )


def _links(folder: Path) -> Iterator[str]:
    pending = [str(folder)] if folder.is_dir() else []
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_symlink():
                    yield f"the link {entry.name}"
                elif entry.is_dir():
                    pending.append(entry.path)


@contextmanager
def access(
    workspace: Workspace, repository: Repository, *, fetching: bool, is_treeless: bool = False
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The arguments that name the repository to git, and the environment that lets it in."""
    try:
        folder = local_path(repository.url)
        if folder and fetching:
            _refuse_detours(git_folder(folder), deep=True)
    except (ValueError, OSError) as error:
        raise CheckError(str(error)) from error
    if folder:
        settings = ["safe.directory=*", "uploadpack.allowFilter", "uploadpack.allowAnySHA1InWant"]
        settings += [f"uploadpack.packObjectsHook={_PACK_TREELESS}"] if is_treeless else []
        options = shlex.join(argument for setting in settings for argument in ("-c", setting))
        # --strict: git otherwise tries the neighbour "<folder>.git" too.
        upload = f"--upload-pack=git {options} upload-pack --strict"
        yield [upload, "--", str(git_folder(folder))], {"GIT_ALLOW_PROTOCOL": "file"}
    elif repository.url.startswith(("http://", "https://", "git://")):
        yield ["--", repository.url], _over_http(repository)
    else:
        with caches.scratch(workspace.root) as private:
            yield ["--", repository.url], _over_ssh(workspace, repository, private)


def hide_credential(repository: Repository, text: str) -> str:
    token = repository.credential.strip().rpartition(":")[2]
    return text.replace(token, "…") if token else text


def _over_http(repository: Repository) -> dict[str, str]:
    env = {"GIT_ALLOW_PROTOCOL": "http:https:git"}
    if not (credential := repository.credential.strip()):
        return env
    address = urlsplit(repository.url)
    if "\n" in credential:
        raise CheckError("An HTTPS address needs a token or user:token. For a key, use ssh://.")
    if address.scheme != "https" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise CheckError("The credential would travel unencrypted. Use an https:// address.")
    user, _, token = credential.partition(":") if ":" in credential else ("", "", credential)
    return env | {
        # Bound to this origin, so that a redirect cannot collect the token.
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"credential.{address.scheme}://{address.netloc}.helper",
        "GIT_CONFIG_VALUE_0": '!f() { printf "username=%s\\npassword=%s\\n" "$NAME" "$TOKEN"; }; f',
        "NAME": user or "x-access-token",
        "TOKEN": token,
    }


def _over_ssh(workspace: Workspace, repository: Repository, private: Path) -> dict[str, str]:
    key = private / "key"
    key.touch(mode=0o600)
    key.write_text(repository.credential.replace("\r\n", "\n").strip() + "\n")
    options = [
        "BatchMode=yes",
        "ConnectTimeout=10",
        "IdentitiesOnly=yes",
        "IdentityAgent=none",
        f'IdentityFile="{key}"',
        "PreferredAuthentications=publickey",
        "StrictHostKeyChecking=accept-new",
        f'UserKnownHostsFile="{workspace.root / "known_hosts"}"',
        "LogLevel=ERROR",
    ]
    command = ["ssh", "-F", os.devnull, *(f"-o{option}" for option in options)]
    return {"GIT_ALLOW_PROTOCOL": "ssh", "GIT_SSH_COMMAND": shlex.join(command)}
