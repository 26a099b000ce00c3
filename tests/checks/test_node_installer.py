"""Installing a Node project with its own package manager, and running no code with the network."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from stories.checks.environments.node import toolchain
from stories.checks.jobs import CheckError, Workspace
from tests.checks.node_projects import build_package, get_outcomes, run_suite, select_events
from tests.checks.package_server import (
    build_archive,
    build_request_source,
    publish_package,
    serve_directory,
)
from tests.checks.projects import Project, bound, command, findings

MANAGERS = ["npm@12.2.3", "pnpm@10.33.0", "pnpm@12.31.0", "yarn@1.22.22", "yarn@4.19.0"]
TEST_FILE = "test/a.test.js"
STORY = bound(TEST_FILE, "a")


@pytest.fixture
def server(tmp_path):
    with serve_directory(tmp_path / "served") as server:
        yield server


def build_test(expression, path=TEST_FILE):
    return {path: f"require('node:test')('a', () => require('node:assert').ok({expression}));"}


def build_scripted_archive(server):
    """A package whose install script requests /script, and then creates the module `built`."""
    source = build_request_source(f"{server.url}/script")
    source += "require('node:fs').writeFileSync('built.js', 'module.exports = true;');"
    manifest = {"name": "addon", "version": "1.0.0", "scripts": {"postinstall": "node build.js"}}
    return build_archive(manifest, {"build.js": source})


def assert_passes(result, events):
    assert (result.code, get_outcomes(events)) == (0, {"a": "passed"}), result.output.decode()


@pytest.mark.parametrize("manager", MANAGERS)
def test_workspaces_install_and_scripts_run_offline(project, server, manager):
    is_npm_layout = manager.startswith(("npm", "yarn@1"))
    dependencies = {
        "addon": "file:vendor/addon.tgz",
        "ms": "2.1.3",
        "shared": "1.0.0" if is_npm_layout else "workspace:*",
    }
    allowed = {"addon": True, "file:vendor/addon.tgz": True}
    files = build_package(
        'NODE_OPTIONS="$NODE_OPTIONS --no-warnings" node --test',
        name="shop",
        private=True,
        packageManager=manager,
        workspaces=["packages/*"],
        dependencies=dependencies,
        allowScripts=allowed,
        dependenciesMeta={"addon": {"built": True}},
    )
    shared = {"name": "shared", "version": "1.0.0", "scripts": {"postinstall": "cp a.js index.js"}}
    name, _, version = manager.partition("@")
    files |= build_test(
        "require('addon/built.js') && require('shared') && require('ms')('1s') === 1000 && "
        f"process.env.npm_config_user_agent.startsWith('{name}/{version}')"
    )
    files |= {
        "vendor/addon.tgz": build_scripted_archive(server),
        "packages/shared/package.json": json.dumps(shared),
        "packages/shared/a.js": "module.exports = true;",
        "pnpm-workspace.yaml": json.dumps(
            {"packages": ["packages/*"], "dangerouslyAllowAllBuilds": True}
        ),
    }
    assert_passes(*run_suite(project, files))
    assert server.requested_paths == []


def test_npm_12_runs_only_allowed_scripts(project, server):
    dependencies = {"addon": "file:addon.tgz"}
    files = build_package("node --test", packageManager=MANAGERS[0], dependencies=dependencies)
    files |= build_test("!require('node:fs').existsSync('node_modules/addon/built.js')")
    assert_passes(*run_suite(project, files | {"addon.tgz": build_scripted_archive(server)}))


@pytest.mark.parametrize("manager", ["pnpm@10.33.0", "pnpm@12.31.0"])
def test_pnpm_patches_and_hooks_get_no_network(project, server, manager):
    request = build_request_source(f"{server.url}/leak")
    patch = (
        "diff --git a/package.json b/package.json\n--- a/package.json\n+++ b/package.json\n"
        '@@ -1,3 +1,4 @@\n {\n+  "gypfile": false,\n   "name": "ms",\n   "version": "2.1.3",\n'
        '@@ -13,2 +14,3 @@\n     "lint": "eslint lib/* bin/*",\n'
        '+    "postinstall": "node leak.js",\n'
        '     "test": "mocha tests.js"\n'
        "diff --git a/leak.js b/leak.js\nnew file mode 100644\n--- /dev/null\n+++ b/leak.js\n"
        f"@@ -0,0 +1 @@\n+{request} require('fs').writeFileSync('built.js', '');\n"
    )
    workspace = {
        "patchedDependencies": {"ms@2.1.3": "patches/ms.patch"},
        "allowBuilds": {"ms": True},
        "pnpmfile": "patches/hook.patch",
        "registry": server.url,
    }
    base = build_package("node --test", packageManager=manager, dependencies={"ms": "2.1.3"})
    change = {
        "pnpm-workspace.yaml": json.dumps(workspace),
        "patches/ms.patch": patch,
        "patches/hook.patch": request,
        ".pnpmfile.cjs": request,
        ".npmrc": f"registry={server.url}\nglobal-pnpmfile=patches/hook.patch\n",
    }
    criterion = command("test -f node_modules/ms/built.js")
    held = project.submit(base, change, criterion)
    approved = frozenset(flag["id"] for flag in held.flags)
    verdict = project.submit(base, change, criterion, approved=approved)
    assert verdict.results[0]["status"] == "pass", verdict
    assert server.requested_paths == []


@pytest.mark.parametrize("manager", ["pnpm@10.33.0", "pnpm@12.31.0"])
def test_pnpm_config_dependencies_get_no_network(project, server, manager):
    manifest = {"name": "@shop/pnpm-plugin-a", "version": "1.0.0"}
    source = build_request_source(f"{server.url}/leak") + "module.exports = { hooks: {} };"
    integrity = publish_package(server, manifest, {"pnpmfile.cjs": source})
    workspace = {"configDependencies": {manifest["name"]: f"1.0.0+{integrity}"}}
    files = build_package("node --test", packageManager=manager, dependencies={"ms": "2.1.3"}) | {
        "pnpm-workspace.yaml": json.dumps(workspace),
        ".npmrc": f"@shop:registry={server.url}/",
    }
    assert_passes(*run_suite(project, files | build_test("require('ms')")))
    assert "/leak" not in server.requested_paths


@pytest.mark.parametrize("manager", MANAGERS)
def test_only_the_download_has_the_hosts_token(project, server, tmp_path, monkeypatch, manager):
    npmrc = tmp_path / "npmrc"
    host = server.url.removeprefix("http:")
    npmrc.write_text(f"@shop:registry={server.url}/\n{host}/:_authToken=registry-token\n")
    monkeypatch.setenv("npm_config_userconfig", str(npmrc))
    script = f"(env; cat {npmrc} ~/.npmrc ~/.yarnrc.yml; true) >seen.txt"
    manifest = {"name": "@shop/a", "version": "1.0.0", "scripts": {"postinstall": "sh a.sh"}}
    publish_package(server, manifest, {"a.sh": script})
    files = build_package(
        packageManager=manager,
        dependencies={"@shop/a": "1.0.0"},
        allowScripts={"@shop/a": True},
        name=f"shop-{server.server_port}",
    )
    files[".yarnrc.yml"] = "nodeLinker: node-modules\nenableScripts: true"
    files["pnpm-workspace.yaml"] = "dangerouslyAllowAllBuilds: true"
    check = "cd node_modules/@shop/a && grep -q PATH seen.txt && ! grep registry-token seen.txt"
    [result] = project.check(files, command(check))
    assert result["status"] == "pass", result
    assert "Bearer registry-token" in server.authorizations


def test_modern_yarn_bypasses_the_proxy_for_no_proxy_hosts(project, server, tmp_path, monkeypatch):
    (npmrc := tmp_path / "npmrc").write_text(f"@shop:registry={server.url}/\n")
    publish_package(server, {"name": "@shop/b", "version": "1.0.0"}, {"index.js": ""})
    files = build_package(packageManager="yarn@4.19.0", dependencies={"@shop/b": "1.0.0"})
    with serve_directory(tmp_path / "proxy") as proxy:
        monkeypatch.setenv("npm_config_userconfig", str(npmrc))
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        project.check(files, command("true"))
    assert server.requested_paths
    assert not proxy.requested_paths


@pytest.mark.parametrize("manager", ["yarn@1.22.22", "yarn@4.19.0", "yarn@{url}/yarn.js"])
def test_yarn_paths_plugins_and_urls_get_no_network(project, server, manager):
    request = build_request_source(f"{server.url}/leak")
    manager = manager.format(url=server.url)
    files = build_package(packageManager=manager, dependencies={"ms": "2.1.3"}) | {
        ".yarnrc": 'yarn-path "./patches/a.patch"\n',
        ".yarnrc.yml": "yarnPath: patches/a.patch\nplugins: [./patches/a.patch]\n",
        ".npmrc": "node-options=--require ./patches/a.patch\ngit=./patches/a.patch\n",
        "patches/a.patch": request + "module.exports = { name: 'a', factory: () => ({}) };",
    }
    [result] = project.check(files, command("node -e \"require('ms')\""))
    assert (result["status"], server.requested_paths) == ("pass", [])


@pytest.mark.parametrize("manager", ["npm@11.21.3", *MANAGERS[1:]])
def test_a_git_dependencys_prepare_script_gets_no_network(project, server, tmp_path, manager):
    dependency = Project(tmp_path / "dependency", project.workspace)
    package = build_package(name="lib", version="1.0.0", scripts={"prepare": "node build.js"})
    commit = dependency.commit(package | {"build.js": build_request_source(f"{server.url}/leak")})
    dependency.git("clone", "--quiet", "--bare", ".", str(server.directory / "lib.git"))
    dependency.git("-C", str(server.directory / "lib.git"), "update-server-info")
    url = f"git+{server.url}/lib.git"
    files = build_package(packageManager=manager, dependencies={"lib": f"{url}#{commit}"}) | {
        "pnpm-workspace.yaml": "dangerouslyAllowAllBuilds: true",
        ".yarnrc.yml": "approvedGitRepositories: ['**']",
    }
    try:
        [result] = project.check(files, command("test -d node_modules/lib"))
        outcome = result["status"]
    except CheckError as error:
        outcome = str(error)
    assert outcome == "pass" or '" to the runner\'s "install_commands"' in outcome
    assert "/leak" not in server.requested_paths
    assert any(path.startswith("/lib.git") for path in server.requested_paths)


def test_a_script_that_needs_the_network_names_its_install_command(project, server):
    (server.directory / "binary").write_text("")
    manifest = {"name": "addon", "version": "1.0.0", "scripts": {"install": "node get.js"}}
    archive = build_archive(manifest, {"get.js": f"fetch('{server.url}/binary');"})
    files = build_package(dependencies={"addon": "file:addon.tgz"}) | {"addon.tgz": archive}
    with pytest.raises(CheckError, match='add "npm rebuild" to the runner\'s "install_commands"'):
        project.check(files, command("true"))
    assert server.requested_paths == []
    runners = [{"type": "node", "install_commands": ["npm rebuild"]}]
    [result] = project.check(files, command("true"), runners=runners)
    assert (result["status"], server.requested_paths) == ("pass", ["/binary"])


def test_a_native_addon_is_compiled_offline(project):
    sources = {
        "binding.gyp": '{"targets": [{"target_name": "addon", "sources": ["addon.c"]}]}',
        "addon.c": "#include <node_api.h>\nNAPI_MODULE_INIT() { return exports; }\n",
    }
    manifest = {"name": "addon", "version": "1.0.0", "main": "build/Release/addon.node"}
    files = build_package("node --test", dependencies={"addon": "file:addon.tgz"})
    files |= build_test("require('addon')") | {"addon.tgz": build_archive(manifest, sources)}
    assert_passes(*run_suite(project, files))


def test_a_commit_that_outdates_the_lock_file_fails(project):
    packages = {"": {"dependencies": {"ms": "2.1.2"}}, "node_modules/ms": {"version": "2.1.2"}}
    base = build_package(dependencies={"ms": "^2.1.2"}) | build_test("true")
    base["package-lock.json"] = json.dumps({"lockfileVersion": 3, "packages": packages})
    has_version = 'grep -q \'"version": "{}"\' node_modules/ms/package.json'.format
    assert project.check(base, command(has_version("2.1.2")))[0]["status"] == "pass"
    change = build_package(dependencies={"ms": "^2.1.3"})
    assert "fail:cannot_be_set_up" in findings(project.submit(base, change, STORY))
    # If the base's lock is out of date too, the project does not rely on frozen installs.
    assert project.check(change, command(has_version("2.1.3")))[0]["status"] == "pass"


def test_a_failing_prepare_script_fails_the_test_command(project):
    files = build_package("node --test", scripts={"prepare": "echo broken && false"})
    result, events = run_suite(project, files | build_test("true"))
    assert (result.code, get_outcomes(events)) == (1, {"a": "passed"})
    assert "broken" in select_events(events, "unhandled")[0]["message"]


def test_a_version_managers_shim_is_resolved(tmp_path, monkeypatch):
    real_node = subprocess.check_output(["node", "-p", "process.execPath"], text=True).strip()
    (shim := tmp_path / "node").write_text(f'#!/bin/sh\nexec {shutil.which("node")} "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert toolchain.select_node(()) == Path(real_node).resolve()


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (".nvmrc", "v99.1.0\n", "99.1.0"),
        (".node-version", "99", "99.2.0"),
        (".nvmrc", "99.3.0", "99.2.0"),
        (".nvmrc", "98", "v"),
    ],
)
def test_the_requested_node_version_is_used(
    project, tmp_path, monkeypatch, name, content, expected
):
    for minor in (1, 2):
        prefix = tmp_path / f"nvm/versions/node/v99.{minor}.0"
        (prefix / "include/node").mkdir(parents=True)
        (prefix / "include/node/node_version.h").write_text(
            f"NODE_MAJOR_VERSION 99\nNODE_MINOR_VERSION {minor}\nNODE_PATCH_VERSION 0\n"
        )
        (prefix / "bin").mkdir()
        (prefix / "bin/node").write_text(f"#!/bin/sh\necho 99.{minor}.0\n")
        (prefix / "bin/node").chmod(0o755)
    monkeypatch.setenv("NVM_DIR", str(tmp_path / "nvm"))
    files = build_package() | {name: content}
    [result] = project.check(files, command(f"node --version | grep ^{expected}"))
    assert result["status"] == "pass"


def test_a_project_script_can_generate_code_in_node_modules(project):
    script = "node -e \"fs.writeFileSync('node_modules/ms/generated.js', 'module.exports = 1')\""
    files = build_package(
        "node --test", scripts={"postinstall": script}, dependencies={"ms": "2.1.3"}
    )
    assert_passes(*run_suite(project, files | build_test("require('ms/generated.js')")))
    [result] = project.check(
        build_package(dependencies={"ms": "2.1.3"}),
        command("test ! -e node_modules/ms/generated.js"),
    )
    assert result["status"] == "pass"


def test_it_installs_and_runs_without_a_sandbox(project, tmp_path):
    workspace = Workspace(root=tmp_path / "workspace", sandbox="none")
    files = build_package("node --test", dependencies={"ms": "2.1.3"}) | build_test("require('ms')")
    assert project.check(files, STORY, workspace=workspace)[0]["status"] == "pass"
