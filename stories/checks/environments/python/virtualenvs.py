"""Creates virtual environments and mounts them in sandboxes."""

from pathlib import Path

import uv

from stories.checks.environments.installing import install
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.sandbox import Box


def mount_uv(sandbox: Box) -> str:
    """Return the path of uv in `sandbox`."""
    sandbox.env |= {"UV_PYTHON_DOWNLOADS": "never", "UV_LINK_MODE": "copy", "UV_NO_PROGRESS": "1"}
    return sandbox.mount(Path(uv.find_uv_bin()), "uv")


def mount_environment(
    sandbox: Box, interpreter: Interpreter, environment: Path, *, writable: bool = False
) -> str:
    """Activate the `venv` directory of `environment`, and return its path in `sandbox`."""
    venv = sandbox.mount(environment / "venv", "python/venv", writable=writable)
    sandbox.expose_program(interpreter.path)
    # conda's builds of Python keep their data files beside them.
    names = ("share/zoneinfo", "share/terminfo", "share/python_compiler_compat", "ssl/cacert.pem")
    sandbox.expose(*(interpreter.path.parents[1] / name for name in names))
    sandbox.programs.insert(0, f"{venv}/bin")
    sandbox.env["VIRTUAL_ENV"] = venv
    return venv


def create_environment(sandbox: Box, interpreter: Interpreter, environment: Path) -> str:
    (environment / "venv").mkdir()
    venv = mount_environment(sandbox, interpreter, environment, writable=True)
    install(sandbox, [mount_uv(sandbox), "venv", "--quiet", f"--python={interpreter.path}", venv])
    return venv


def get_site_packages(prefix: Path, interpreter: Interpreter) -> Path:
    return prefix / "lib" / f"python3.{interpreter.minor_version}" / "site-packages"


def compile_bytecode(sandbox: Box, interpreter: Interpreter, venv: str) -> None:
    """Environments are mounted read-only, so Python cannot cache bytecode in them later."""
    site_packages = get_site_packages(Path(venv), interpreter)
    options = ["-qq", "-j0", "-x", "/tests/"]
    sandbox.run(["python", "-I", "-S", "-m", "compileall", *options, str(site_packages)])
