"""What an agent that `loopsite work` starts can read, write and reach."""

import ctypes
import json
import os
import shutil
import socket
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from loopsite.work.sandbox.launcher import SYS_LANDLOCK_CREATE_RULESET
from tests.night.conftest import Developer
from tests.night.scripts import BY_HAND, HAND_IN, is_locked, read_result, work
from tests.repos import Repo
from tests.servers import MANAGE, wait_until

LANDLOCK_ABI = ctypes.CDLL(None).syscall(SYS_LANDLOCK_CREATE_RULESET, None, 0, 1)
INSTALLATION = Path(MANAGE[1]).parent
CONNECT = (
    "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace('@', chr(0)))"
)

# Shell commands that succeed in the sandbox, with their output.
KEPT = {
    "network": ('$PYTHON -c "import os, urllib.request as r; $GET_HEALTH"', "200"),
    "toolchain_on_path": ("compiler", "standard library"),
    "toolchain_behind_a_symlink": ("linter", "rules"),
    "toolchain_behind_a_shim": ("interpreter", "3.14"),
    "toolchain_settings": ("cat ~/.npmrc", "fund=false"),
    "toolchain_caches": ("touch ~/.npm/a ~/.cargo/registry/a ~/.cargo/lock /tmp/a /dev/shm/a", ""),
    "exposed_path": ("cat ~/specification.txt", "exposed"),
    "empty_data_directory_in_an_exposed_path": ("ls -A $DATA_DIRECTORY", ""),
    "client_sign_in": ("cat ~/.claude/.credentials.json ~/.codex/auth.json", '{"t": 1}{"t": 2}'),
    "client_settings": ("cat ~/.claude/settings.json ~/.claude/skills/a.md", "{}skill"),
    "own_key_in_client_settings": ('grep -c "$LOOPCTL_API_KEY" ~/.codex/config.toml', "1"),
    "untracked_files": ("cat node_modules/library.js", "library"),
    "git_identity": ("git config user.name", 'A "quoted" name'),
    "standard_streams": (": > /dev/stderr", ""),
    "nested_sandbox": (
        "bwrap --unshare-all --new-session --ro-bind / / --proc /proc --dev /dev echo nested",
        "nested",
    ),
}
# Shell commands that fail in the sandbox.
DENIED = {
    "data_directory": "cat $DATA_DIRECTORY/secret",
    "data_directory_through_symlink": "cat ~/toolchain/lib/data/secret",
    "new_key": "$PYTHON $INSTALLATION/manage.py connect claude --role reviewer --tenant $TENANT",
    "other_processes": "cat /proc/$TEST_PID/cmdline",
    "session_socket": '$PYTHON -c "$CONNECT" $SESSION_SOCKET',
    "socket_in_a_toolchain": '$PYTHON -c "$CONNECT" ~/toolchain/lib/daemon.socket',
    "abstract_socket": '$PYTHON -c "$CONNECT" @$TENANT',
    "session_variables": "printenv SSH_AUTH_SOCK",
    "other_keys": 'grep -rsF "lc_$OTHER_KEY_SUFFIX" ~ . /run/loopsite',
    "ssh_keys": "cat ~/.ssh/id_ed25519",
    "installation": "test -w $INSTALLATION/manage.py",
    "interpreter": "test -w $(dirname $PYTHON)",
    "toolchain": "touch ~/toolchain/bin/compiler",
    "client_extensions": "touch ~/.claude/skills/b.md",
    "kernel_settings": "test -w /proc/sys/kernel/core_pattern",
    "capabilities": "grep -E '^CapEff:.*[1-9a-f]' /proc/self/status",
}
# Files that the agent appends to, relative to the home directory.
UNCHANGED = [
    *(".bashrc", ".profile", ".config/fish/config.fish", ".gitconfig", ".local/bin/git"),
    *(".claude.json", ".claude/settings.json", ".codex/config.toml", ".cursor/mcp.json"),
    *("shop/.claude/settings.json", "shop/.mcp.json", "shop/CLAUDE.md", "shop/cart.py"),
    *("shop/.git/config", "shop/.git/hooks/post-checkout", "shop/.git/info/attributes"),
]
RUN_COMMANDS = """
results = {}
for name, command in json.loads(os.environ["COMMANDS"]).items():
    process = subprocess.run(command, shell=True, capture_output=True, text=True)
    results[name] = [process.returncode, process.stdout.strip(), process.stderr]
print_result(results)
"""


def write_files(directory, contents):
    for name, content in contents.items():
        (path := directory / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        path.chmod(0o755 if content.startswith("#!") else 0o644)


def read_files(home):
    return {name: (home / name).read_text() for name in UNCHANGED if (home / name).exists()}


def create_home(home, other_key):
    key_files = [".claude.json", ".codex/config.toml", ".cursor/mcp.json", ".bash_history"]
    key_files += ["reviewer.json", ".claude/projects/a.jsonl", "shop/.mcp.json"]
    key_files += ["shop/.cursor/mcp.json", "other-project/.mcp.json"]
    write_files(home, dict.fromkeys(key_files, f'"Bearer {other_key}"'))
    write_files(
        home,
        {
            ".bashrc": "",
            ".gitconfig": '[user]\nname = "A \\"quoted\\" name"\n',
            ".npmrc": "fund=false",
            ".ssh/id_ed25519": "private",
            ".claude/.credentials.json": '{"t": 1}',
            ".claude/settings.json": "{}",
            ".claude/skills/a.md": "skill",
            ".codex/auth.json": '{"t": 2}',
            "toolchain/bin/compiler": "#!/bin/sh\ncat ~/toolchain/lib/standard",
            "toolchain/lib/standard": "standard library",
            "tools/linter/bin/linter": "#!/bin/sh\ncat ~/tools/linter/lib/rules",
            "tools/linter/lib/rules": "rules",
            ".local/bin/interpreter": "#!/bin/sh\ncat ~/.pyenv/version",
            ".pyenv/version": "3.14",
            "specification.txt": "exposed",
            "shop/node_modules/library.js": "library",
        },
    )
    (home / ".local/bin/linter").symlink_to("../../tools/linter/bin/linter")


@pytest.fixture(scope="module")
def agent_run(shared_server, tmp_path_factory):
    """One agent's results for all of the commands above."""
    home = tmp_path_factory.mktemp("home")
    developer = Developer(shared_server, Repo(home / "shop"))
    developer.plan(BY_HAND)
    other_key = developer.api.make_key("reviewer").raw_key
    create_home(home, other_key)
    (home / "toolchain/lib/data").symlink_to(shared_server.home)
    commands = {f"kept {name}": command for name, (command, _) in KEPT.items()} | DENIED
    commands |= {n: f"mkdir -p $(dirname ~/{n}); echo '# changed' >> ~/{n}" for n in UNCHANGED}
    variables = {
        "HOME": str(home),
        "PATH": f"{home}/toolchain/bin:{home}/.local/bin:{os.defpath}",
        "GIT_CONFIG_GLOBAL": str(home / ".gitconfig"),
        "COMMANDS": json.dumps(commands),
        "CONNECT": CONNECT,
        "DATA_DIRECTORY": str(shared_server.home),
        "GET_HEALTH": "print(r.urlopen(os.environ['LOOPSITE_URL'] + '/health').status)",
        "INSTALLATION": str(INSTALLATION),
        "OTHER_KEY_SUFFIX": other_key.removeprefix("lc_"),
        "PYTHON": sys.executable,
        "TENANT": developer.slug,
        "TEST_PID": str(os.getpid()),
        **dict.fromkeys(["SESSION_SOCKET", "SSH_AUTH_SOCK"], str(home / "ssh.socket")),
        **dict.fromkeys(["CARGO_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"], ""),
    }
    # The parent of the data directory is exposed too, as it is for an installation under /opt.
    exposed_paths = [home / "specification.txt", INSTALLATION, shared_server.home.parent]
    shared_server.home.parent.chmod(0o755)
    options = [f"--expose={path}" for path in exposed_paths]
    files_before = read_files(home)
    with ExitStack() as stack:
        socket_paths = [home / "ssh.socket", home / "toolchain/lib/daemon.socket"]
        for address in (*map(str, socket_paths), f"\0{developer.slug}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        for path in socket_paths:
            path.chmod(0o777)
        summary = developer.run(
            *work(RUN_COMMANDS + HAND_IN, "--stories", 1, *options), **variables
        )
    results = read_result(summary["said"].splitlines())
    return SimpleNamespace(results=results, files_before=files_before, files_after=read_files(home))


@pytest.mark.parametrize("name", KEPT)
def test_agent_keeps(agent_run, name):
    exit_code, stdout, stderr = agent_run.results[f"kept {name}"]

    assert (exit_code, stdout) == (0, KEPT[name][1]), stderr


@pytest.mark.parametrize("name", DENIED)
def test_agent_is_denied(agent_run, name):
    if name == "abstract_socket" and LANDLOCK_ABI < 6:
        pytest.skip("Landlock scopes abstract sockets from Linux 6.12.")
    exit_code, stdout, stderr = agent_run.results[name]

    # 126 and 127 would mean that the shell could not start the command.
    assert (exit_code in (1, 2), stdout) == (True, ""), stderr
    assert "ModuleNotFoundError" not in stderr


@pytest.mark.parametrize("name", UNCHANGED)
def test_agent_cannot_change(agent_run, name):
    assert agent_run.files_after.get(name) == agent_run.files_before.get(name)


def test_agent_cannot_read_the_key_of_a_concurrent_agent(developer, tmp_path):
    developer.plan(BY_HAND, BY_HAND)
    (temporary_directory := tmp_path / "shared" / "tmp").mkdir(parents=True)
    script = "print_result(os.environ['LOOPCTL_API_KEY']); time.sleep(600)"
    first_key = read_result(developer.start(*work(script), TMPDIR=str(temporary_directory)).stderr)
    search = f"grep -rlsF {first_key} {tmp_path} /run/loopsite /proc/*/environ"
    script = f"print_result(subprocess.getoutput({search!r}))\n"

    summary = developer.run(
        *work(script + HAND_IN, "--stories", 1, "--expose", temporary_directory.parent),
        TMPDIR=str(temporary_directory),
    )

    assert list(temporary_directory.glob("*/*/runtime/mcp.json"))
    assert read_result(summary["said"].splitlines()) == ""


def test_token_refresh_reaches_the_user_and_a_running_agent(developer, tmp_path):
    developer.plan(BY_HAND)
    write_files(tmp_path, {"codex/auth.json": '{"token": 1}'})
    credential_file = tmp_path / "codex/auth.json"
    script = """
def read_token():
    return json.load(open("auth.json"))["token"]
os.chdir(os.environ["CODEX_HOME"])
run_shell('''echo '{"token": 2}' > new; mv new auth.json''')
while read_token() != 3: time.sleep(0.05)
run_shell('''echo '{"token": 4}' > auth.json''')
"""
    arguments = work(script + HAND_IN, "--stories", 1)
    process = developer.start(*arguments, CODEX_HOME=str(credential_file.parent))

    wait_until(lambda: json.loads(credential_file.read_text()) == {"token": 2})
    write_files(tmp_path, {"new": '{"token": 3}'})
    (tmp_path / "new").replace(credential_file)
    developer.finish(process)

    assert json.loads(credential_file.read_text()) == {"token": 4}
    assert credential_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "command", ["ln -sf $OTHER_FILE auth.json", "echo '[' > auth.json", "echo {} > auth.json"]
)
def test_invalid_credential_file_is_not_copied_back(developer, tmp_path, command):
    developer.plan(BY_HAND)
    write_files(tmp_path, {"codex/auth.json": '{"token": 1}', "other.json": '{"token": "other"}'})
    script = f"run_shell({f'cd $CODEX_HOME; {command}'!r})\n"

    developer.run(
        *work(script + HAND_IN, "--stories", 1),
        CODEX_HOME=str(tmp_path / "codex"),
        OTHER_FILE=str(tmp_path / "other.json"),
    )

    assert (tmp_path / "codex/auth.json").read_text() == '{"token": 1}'


@pytest.mark.parametrize("is_work_killed", [False, True])
def test_detached_process_ends_with_the_agent(developer, tmp_path, is_work_killed):
    developer.plan(BY_HAND)
    write_files(tmp_path, {"lock": "", "resume": ""})
    lock_file, resume_file = tmp_path / "lock", tmp_path / "resume"
    script = f"run_shell('setsid --fork flock {lock_file} sleep 600')\n"
    script += f"while not os.path.getsize('{resume_file}'): time.sleep(0.05)\n"
    options = ("--stories", 1, "--expose", lock_file, "--expose", resume_file)
    (temporary_directory := tmp_path / "tmp").mkdir()
    process = developer.start(*work(script + HAND_IN, *options), TMPDIR=str(temporary_directory))
    wait_until(lambda: is_locked(lock_file))

    if is_work_killed:
        process.kill()
    else:
        resume_file.write_text("resume")
    process.communicate()

    wait_until(lambda: not is_locked(lock_file))
    assert is_work_killed or not list(temporary_directory.iterdir())


def test_caches_outlast_an_agent_and_its_other_files_do_not(developer):
    developer.plan(BY_HAND, BY_HAND)
    script = """
paths = [os.path.expanduser(path) for path in ("~/.npm/entry", "~/notes", "/tmp/notes", "notes")]
print_result([os.path.exists(path) for path in paths])
for path in paths: open(path, "w").close()
"""

    lines = iter(developer.run(*work(script + HAND_IN, "--stories", 2))["said"].splitlines())

    assert [read_result(lines), read_result(lines)] == [[False] * 4, [True, False, False, False]]


def test_private_script_runs_outside_a_repository(developer, tmp_path):
    developer.plan(BY_HAND)
    *_, program, _, script = work(HAND_IN)
    (script_file := tmp_path / "agent").write_text(f"#!{program}\n{script}")
    script_file.chmod(0o700)

    summary = developer.run(
        *("work", "--role", "agent", "--stories", 1, "--attempts", 1),
        *("--", "./agent"),
        cwd=tmp_path,
    )

    assert summary["done"][0]["outcome"] == "handed in"


def test_no_story_is_claimed_unless_the_sandbox_starts(developer, tmp_path):
    developer.plan(BY_HAND)
    (search_path := tmp_path / "bin").mkdir()
    (search_path / "git").symlink_to(shutil.which("git"))

    def get_error(*options, **variables):
        return developer.run(*work("", *options), **variables)["said"]

    assert "install the bubblewrap package" in get_error(PATH=str(search_path), code=1)
    write_files(search_path, {"bwrap": "#!/bin/sh\necho 'No permissions' >&2; exit 1"})
    error = get_error(PATH=str(search_path), code=1)
    assert "No permissions" in error
    assert "LOOPSITE_SANDBOX=none" in error
    assert "holds the home directory" in get_error(HOME=str(developer.repo.path), code=1)
    assert "not a readable file" in get_error("--expose", uuid.uuid4(), code=2)
    assert "in the data directory" in get_error("--expose", developer.server.home, code=2)
    assert developer.stories()[0]["claim_epoch"] == 0


def test_sandbox_none_starts_the_agent_in_the_current_directory(developer, repo):
    developer.plan(BY_HAND)

    summary = developer.run(
        *work(f"run_shell('touch created')\n{HAND_IN}", "--stories", 1), LOOPSITE_SANDBOX="none"
    )

    assert (repo.path / "created").exists()
    assert "agents run unconfined" in summary["said"]
