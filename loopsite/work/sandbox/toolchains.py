"""Finding the programs that the user has installed outside the system directories."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

# Relative to the home directory: installations that PATH reaches only through a shim or a script.
INSTALLATIONS = (
    *(".asdf", ".jenv", ".nodenv", ".nvm", ".pyenv", ".rbenv", ".rustup", ".rvm", ".sdkman"),
    *(".volta", ".local/lib", ".local/pipx", ".local/share/fnm", ".local/share/mise"),
    *(".local/share/pipx", ".local/share/pnpm/global", ".local/share/uv/python"),
    *(".local/share/uv/tools", ".local/share/cursor-agent", ".claude/local", ".codex/packages"),
    *(".cache/ms-playwright", "sdk"),
)
# Each names an installation, a configuration file or a certificate bundle.
PATH_VARIABLES = (
    *("ASDF_DATA_DIR", "CONDA_PREFIX", "GOROOT", "JAVA_HOME", "MAVEN_HOME", "MISE_DATA_DIR"),
    *("NVM_DIR", "PYENV_ROOT", "RUSTUP_HOME", "VIRTUAL_ENV", "VOLTA_HOME"),
    *("GIT_CONFIG_GLOBAL", "NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE", "UV_CONFIG_FILE"),
    *("CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"),
    *("SSL_CERT_FILE", "AWS_CA_BUNDLE", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE", "PIP_CERT"),
    "GOOGLE_APPLICATION_CREDENTIALS",
)
# Relative to the home directory: download caches, which one `work` process keeps between agents.
CACHE_DIRECTORIES = (
    *(".cache/go-build", ".cache/pip", ".cache/uv", ".cargo/git", ".cargo/registry"),
    *(".gradle/caches", ".gradle/wrapper", ".local/share/pnpm/store", ".m2/repository", ".npm"),
    "go/pkg",
)
# A directory that holds one of these beside `bin` is an installation prefix.
PREFIX_MARKERS = ("lib", "libexec", "pyvenv.cfg", "VERSION")


def find_toolchain_paths(programs: Sequence[Path]) -> Iterator[Path]:
    """Yield the paths that `programs`, and the programs on PATH, need in order to run."""
    home = Path.home()
    yield from (home / name for name in INSTALLATIONS)
    yield from (Path(os.environ[name]) for name in PATH_VARIABLES if os.environ.get(name))
    search_path = [Path(entry) for entry in os.get_exec_path() if entry.startswith("/")]
    directories = [entry for entry in search_path if not home.is_relative_to(entry)]
    symlinks = [path for entry in directories for path in entry.glob("*") if path.is_symlink()]
    yield from directories
    for program in (*programs, *filter(None, map(find_interpreter, programs)), *symlinks):
        if program.is_file() and os.access(program, os.X_OK):
            yield program
            directories += [program.parent, program.resolve().parent]
    for directory in set(directories):
        prefix = find_installation_prefix(directory)
        if prefix and not (home / ".local").is_relative_to(prefix):
            yield prefix


def find_interpreter(program: Path) -> Path | None:
    """Return the path in the shebang line of `program`, if it has one."""
    with suppress(OSError), program.open("rb") as file:
        if match := re.match(rb"#!\s*(/[^\s\0]+)", file.readline(256)):
            return Path(os.fsdecode(match[1]))
    return None


def find_installation_prefix(program_directory: Path) -> Path | None:
    parts = program_directory.parts
    if "node_modules" in parts:
        return Path(*parts[: parts.index("node_modules") + 1])
    prefix = program_directory.parent
    has_marker = any((prefix / name).exists() for name in PREFIX_MARKERS)
    return prefix if program_directory.name in ("bin", "sbin") and has_marker else None
