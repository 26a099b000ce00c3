"""Python projects are installed from their own lock files, and no package code gets the network."""

import json
import re
import subprocess
from textwrap import dedent

import pytest
import uv
from pip._internal.models.index import PyPI

from stories.checks import engine
from stories.checks.jobs import CheckError, ProjectFault, Workspace
from tests.checks.package_index import serve_index
from tests.checks.projects import Project, bound, command, findings

LIST_PACKAGES = command(
    "python -c 'import importlib.metadata as m; "
    'print(*sorted(d.name + "==" + d.version for d in m.distributions()))\''
)
PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\n'
# A runner that adds no package of its own, so that the local index is enough.
DJANGO_RUNNER = {"type": "django", "timeout": 600}
FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The host's index, with `alpha` 1 and 2, and `beta` 1, which requires alpha 1."""
    with serve_index(tmp_path / "index") as index:
        index.add_wheel("alpha", "1")
        index.add_wheel("alpha", "2")
        index.add_wheel("beta", "1", requires=["alpha<2"])
        monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
        yield index


@pytest.fixture
def local_project(tmp_path, index):
    """A project with a workspace of its own, since the index differs from test to test."""
    return Project(tmp_path / "local", Workspace(root=tmp_path / "workspace"))


def list_packages(project, files, **runner_settings):
    [result] = project.check(files, LIST_PACKAGES, runners=[DJANGO_RUNNER | runner_settings])
    assert result["status"] == "pass", result["evidence"]
    return result["evidence"].splitlines()[-1].split()


def run_uv(project, files, *arguments):
    project.commit(files)
    command = [uv.find_uv_bin(), *arguments, "--no-cache", "--quiet"]
    subprocess.run(command, cwd=project.path, check=True)


def test_uv_lock_gives_overrides_default_groups_and_explicit_indexes(
    local_project, index, tmp_path
):
    with serve_index(tmp_path / "private") as private:
        private.add_wheel("gamma", "1")
        # It must not shadow the host's index for other packages.
        private.add_wheel("beta", "9")
        index.add_wheel("gamma", "9")
        index.add_wheel("delta", "1")
        pyproject = f"""{PROJECT}dependencies = ["beta"]
[dependency-groups]
tools = ["gamma"]
docs = ["delta"]
[tool.uv]
package = false
default-groups = ["tools"]
override-dependencies = ["alpha==2"]
sources.gamma.index = "private"
index = [{{ name = "private", url = "{private.url}", explicit = true }}]
"""
        expected = ["alpha==2", "beta==1", "gamma==1"]
        assert list_packages(local_project, {"pyproject.toml": pyproject}) == expected
        run_uv(local_project, {}, "lock")
        index.add_wheel("beta", "2")
        assert list_packages(local_project, {}) == expected


def test_a_lock_file_cannot_add_a_package_that_nothing_requires(local_project, index):
    index.add_wheel("delta", "1")
    pyproject = PROJECT + 'dependencies = ["beta"]\n[tool.uv]\npackage = false\n'
    claimed = '[[tool.uv.dependency-metadata]]\nname = "alpha"\nrequires-dist = ["delta"]\n'
    run_uv(local_project, {"pyproject.toml": pyproject + claimed}, "lock")
    assert 'name = "delta"' in (local_project.path / "uv.lock").read_text()
    assert list_packages(local_project, {"pyproject.toml": pyproject}) == ["alpha==1", "beta==1"]


def test_uv_lock_gives_dynamic_dependencies(local_project):
    pyproject = PROJECT + 'dependencies = ["beta"]\n[tool.uv]\npackage = false\n'
    run_uv(local_project, {"pyproject.toml": pyproject}, "lock")
    pyproject = pyproject.replace('dependencies = ["beta"]', 'dynamic = ["dependencies"]')
    assert list_packages(local_project, {"pyproject.toml": pyproject}) == ["alpha==1", "beta==1"]


def test_pylock_is_installed(local_project, index):
    options = ["--output-file=pylock.toml", "pins.txt"]
    run_uv(local_project, {"pins.txt": "beta"}, "pip", "compile", *options)
    index.add_wheel("beta", "2")
    assert list_packages(local_project, {}) == ["alpha==1", "beta==1"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "Pipfile": '[dev-packages]\nalpha = "*"\n',
            "Pipfile.lock": json.dumps({"develop": {"alpha": {"version": "==1"}}}),
        },
        {
            "pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["alpha"]\n',
            "pdm.lock": '[[package]]\nname = "alpha"\nversion = "1"\n',
        },
        {"dev.requirements.txt": "alpha==1"},
        {"requirements/testing.in": "alpha==1"},
        {"tox.ini": "[testenv]\ndeps =\n  {[base]deps}\n  lint: beta\n[base]\ndeps = alpha<2\n"},
        {
            "pyproject.toml": '[dependency-groups]\nbackends = ["alpha==1"]\ndocs = ["beta"]\n',
            ".github/workflows/ci.yml": "name: CI\njobs:\n  test:\n    steps:\n"
            "      - run: uv run --group backends pytest\n"
            "  docs:\n    steps:\n      - run: uv run --group docs mkdocs build\n",
        },
    ],
    ids=["Pipenv", "PDM", "dotted name", "pip-tools", "tox", "workflow"],
)
def test_declared_test_dependencies_are_installed(local_project, files):
    assert list_packages(local_project, files) == ["alpha==1"]


def test_no_package_code_runs_with_the_network(local_project, index):
    request = f"""
        import contextlib, urllib.request
        with contextlib.suppress(OSError):
            urllib.request.urlopen("{index.url}/from-package-code")
    """
    start_up_hook = {"hook.pth": f"import os; exec({dedent(request)!r})\n"}
    index.add_wheel("hooked", "1", files=start_up_hook)
    index.add_source_archive("archived", "1", build_step=request, requires=["beta"])
    files = {"requirements.txt": "hooked", "requirements-dev.txt": "archived\nabsent"}
    expected = ["alpha==1", "archived==1", "beta==1", "hooked==1"]
    assert list_packages(local_project, files) == expected
    assert "/from-package-code" not in index.requested_paths


def test_install_commands_supply_what_only_builds_online(local_project, index):
    download = f"import urllib.request; urllib.request.urlopen('{index.url}/')"
    index.add_source_archive("online", "1", build_step=download)
    index.add_wheel("pip", "1")
    files = {"requirements.txt": "online\nalpha"}
    with pytest.raises(ProjectFault, match=r"uv pip install 'online==1'.*install_commands"):
        list_packages(local_project, files)
    packages = list_packages(local_project, files, install_commands=["uv pip install 'online==1'"])
    assert packages == ["alpha==2", "online==1", "pip==1"]


def test_a_missing_system_library_is_not_the_commits_fault(local_project, index):
    failure = "raise SystemExit('fatal error: lber.h: No such file or directory')"
    index.add_source_archive("ldap", "1", build_step=failure)
    with pytest.raises(CheckError, match="library that the server lacks") as raised:
        list_packages(local_project, {"requirements.txt": "ldap"})
    assert not isinstance(raised.value, ProjectFault)


def test_the_checkout_replaces_a_dependency_of_the_same_name(project):
    base = {
        "pyproject.toml": FLIT
        + '[project]\nname = "idna"\nversion = "99"\ndescription = ""\n'
        + '[dependency-groups]\ntest = ["anyio"]\n',
        "src/idna/__init__.py": "",
        "tests/test_idna.py": "import idna\n\ndef test_own():\n    assert idna.double(2) == 4\n",
    }
    change = {"src/idna/__init__.py": "def double(number):\n    return 2 * number\n"}
    assert findings(project.submit(base, change, bound("tests/test_idna.py", "test_own"))) == set()


def test_the_members_of_a_uv_workspace_are_installed(project):
    member = FLIT + '[project]\nname = "tax"\nversion = "1"\ndescription = ""\n'
    files = {
        "pyproject.toml": PROJECT
        + 'dependencies = ["tax"]\n[tool.uv]\npackage = false\n'
        + 'workspace.members = ["libs/*"]\nsources.tax.workspace = true\n',
        "libs/tax/pyproject.toml": member + 'dependencies = ["six==1.15.0"]\n',
        "libs/tax/tax.py": "",
    }
    run_uv(project, files, "lock")
    # Only the lock file now says that the project needs the member.
    pyproject = files["pyproject.toml"].replace(
        'dependencies = ["tax"]', 'dynamic = ["dependencies"]'
    )
    assert list_packages(project, {"pyproject.toml": pyproject}) == ["six==1.15.0", "tax==1"]


def test_setup_py_builds_an_extension_and_computes_its_dependencies(project):
    source = """
        #include <Python.h>
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native"};
        PyMODINIT_FUNC PyInit_native(void) {
            PyObject *module = PyModule_Create(&definition);
            PyModule_AddIntConstant(module, "RATE", 1);
            return module;
        }
    """
    base = {
        "setup.py": """
            from setuptools import Extension, setup
            setup(
                name="shop",
                install_requires=["SIX".lower()],
                packages=["shop"],
                ext_modules=[Extension("shop.native", ["shop/native.c"])],
            )
        """,
        "shop/__init__.py": "import six\nfrom shop.native import RATE\n",
        "shop/native.c": source,
        "tests/test_rate.py": "import shop\n\ndef test_rate():\n    assert shop.RATE == 2\n",
    }
    change = {"shop/native.c": source.replace('"RATE", 1', '"RATE", 2')}
    verdict = project.submit(base, change, bound("tests/test_rate.py", "test_rate"))
    assert findings(verdict) == set()


def get_system_python_version():
    """Return the version of the distribution's Python, which is older than the server's."""
    script = "import sys; print('%d.%d' % sys.version_info[:2])"
    return subprocess.check_output(["/usr/bin/python3", "-c", script], text=True).strip()


def test_an_older_python_with_a_wheel_is_preferred_to_compiling(local_project, index):
    version = get_system_python_version()
    index.add_wheel("native", "1", tag=f"cp{version.replace('.', '')}-none-any")
    index.add_source_archive("native", "1", files={"native.c": b""})
    files = {"requirements.txt": "native==1"}
    [result] = local_project.check(files, command("python -V"), runners=[DJANGO_RUNNER])
    assert f"Python {version}." in result["evidence"]


def test_a_development_package_that_the_index_lacks_gets_another_version(local_project, index):
    pyproject = PROJECT + '[dependency-groups]\ndev = ["alpha"]\n[tool.uv]\npackage = false\n'
    run_uv(local_project, {"pyproject.toml": pyproject}, "lock")
    (index.directory / "alpha/alpha-2-py3-none-any.whl").unlink()
    # The host's index stands in for the public one, as a mirror that lags behind it would.
    lock = (local_project.path / "uv.lock").read_text()
    lock = re.sub(r'registry = "[^"]+"', f'registry = "{PyPI.simple_url}"', lock)
    assert list_packages(local_project, {"uv.lock": lock}) == ["alpha==1"]


def test_a_subdirectory_selects_its_python(project):
    version = get_system_python_version()
    files = {".python-version": "3.14\n", "api/.python-version": version, "api/pyproject.toml": ""}
    binding = command("python -V") | {"folder": "api"}
    [result] = project.check(files, binding, runners=[DJANGO_RUNNER | {"folder": "api"}])
    assert f"Python {version}." in result["evidence"]


@pytest.mark.parametrize(
    ("requirements", "expected"), [("redis", ["redis"]), ("redis\nfakeredis", None)]
)
def test_redis_is_detected(project, requirements, expected):
    project.commit({"requirements.txt": requirements, "tests/test_cache.py": "import redis\n"})
    [runner] = engine.detect_runners(project.workspace, project.repository)
    assert runner.get("services") == expected
