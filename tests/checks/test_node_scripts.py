"""Running a Node project's own test script, and the events that its reporter writes."""

import json

import pytest

from stories.checks import engine
from stories.checks.runners import package_scripts
from stories.checks.runners.base import Runner
from tests.checks.node_projects import (
    build_package,
    get_outcomes,
    get_settings,
    run_suite,
    select_events,
)
from tests.checks.projects import bound, findings

DEPENDENCIES = {
    "node": {},
    "mocha": {"mocha": "12"},
    "jest": {"jest": "30"},
    "vitest": {"vitest": "5"},
}
TEST_FILE = "test/a.test.js"
NODE_HEADER = "const { it } = require('node:test');\n"
CHECK_VARIABLE = "it('a', () => { if (process.env.SHOP !== 'open') throw new Error('closed'); });\n"
PASSING = "it('a', () => {});\n"


def build_project(runner_type, script, body=PASSING, **fields):
    header = NODE_HEADER if runner_type == "node" else ""
    package = build_package(script, devDependencies=DEPENDENCIES[runner_type], **fields)
    return package | {TEST_FILE: header + body}


def assert_passes(result, events, expected_names=("a",)):
    assert get_outcomes(events) == dict.fromkeys(expected_names, "passed"), result.output.decode()
    assert result.ok, result.output.decode()
    assert len(select_events(events, "start")) == len(select_events(events, "end")) > 0


def test_the_installers_color_setting_does_not_reach_the_tests(project):
    body = "it('a', () => { if ('NO_COLOR' in process.env) throw new Error('set'); });\n"
    assert_passes(*run_suite(project, build_project("node", "node --test", body)))


@pytest.mark.parametrize(
    ("runner_type", "script"),
    [
        ("node", "node --env-file=test.env --test --test-reporter dot"),
        ("node", "SHOP=open NODE_OPTIONS=--no-warnings node test/a.test.js"),
        ("node", "node run.js"),
        ("mocha", "npx mocha --bail -R dot --node-option env-file=test.env"),
        ("jest", "SHOP=open NODE_OPTIONS= node node_modules/jest/bin/jest.js --runInBand --watch"),
        ("vitest", "vitest watch --globals --bail 1 --mode shop"),
    ],
)
def test_the_scripts_options_and_variables_apply(project, runner_type, script):
    files = build_project(runner_type, script, CHECK_VARIABLE) | {
        "test.env": "SHOP=open",
        "run.js": "const { run } = require('node:test');\nprocess.env.SHOP = 'open';\n"
        f"run({{ files: ['{TEST_FILE}'] }}).resume();",
        "vitest.config.mjs": "export default ({ mode }) => "
        "({ test: { env: { SHOP: mode === 'shop' ? 'open' : '' } } });",
    }
    assert_passes(*run_suite(project, files))


@pytest.mark.parametrize("selected", [(), ("src/a.test.ts",)], ids=["suite", "selected file"])
def test_compiled_tests_are_reported_by_their_source(project, selected):
    scripts = {
        "pretest": "mkdir dist && cp src/a.test.ts dist/a.test.js",
        "unit": "node --test dist/*.test.js",
    }
    files = build_package("npm run unit", scripts=scripts)
    files["src/a.test.ts"] = NODE_HEADER + "it('a', () => { require('../dist/a.test.js'); });"
    result, events = run_suite(project, files, selected=selected)
    assert_passes(result, events)
    assert select_events(events, "test")[0]["file"] == "src/a.test.ts"


@pytest.mark.parametrize("runner_type", DEPENDENCIES)
def test_selected_files_run_alone(project, runner_type):
    script = {"node": "node --test", "vitest": "vitest --globals"}.get(runner_type, runner_type)
    files = build_project(runner_type, f"{script} && exit 1")
    files["test/b.test.js"] = files[TEST_FILE].replace("'a'", "'b'")
    assert_passes(*run_suite(project, files, selected=[TEST_FILE]))


def test_a_runner_that_a_test_starts_is_not_reported(project):
    body = """
        it('a', () => {
          const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
          const result = require('node:child_process').spawnSync('node', ['--test', 'inner.js'], { env });
          require('node:assert').deepEqual([result.status, process.env.NODE_OPTIONS], [1, undefined]);
        });
    """  # noqa: E501
    files = build_project("node", "node --test", body)
    files["inner.js"] = NODE_HEADER + "it('inner', () => { throw new Error(); });"
    assert_passes(*run_suite(project, files))


@pytest.mark.parametrize("script", ["exit 7 && node --test", "node --test && exit 7"])
def test_a_failing_step_sets_the_exit_code_and_the_tests_still_run(project, script):
    files = build_project("node", script.replace("exit 7", "sh -c 'exit 7'"))
    result, events = run_suite(project, files)
    assert (result.code, get_outcomes(events)) == (7, {"a": "passed"})


def test_stored_arguments_that_repeat_the_scripts_are_merged(project):
    files = build_project("jest", "jest --config unit.json") | {"unit.json": "{}"}
    runner = Runner(type="jest", args=["--config", "unit.json", "--testNamePattern=a"])
    files[TEST_FILE] += "it('b', () => {});"
    result, events = run_suite(project, files, runner=runner)
    assert (result.code, get_outcomes(events)) == (0, {"a": "passed", "b": "skipped"})


def test_expect_failure_is_not_a_pass(project):
    body = "it('a', { expectFailure: true }, () => { throw new Error(); });"
    _, events = run_suite(project, build_project("node", "node --test", body))
    assert get_outcomes(events) == {"a": "expected to fail"}


@pytest.mark.parametrize(
    ("runner_type", "script"), [("node", "node --test"), ("vitest", "vitest run --globals")]
)
def test_an_unhandled_rejection_is_reported(project, runner_type, script):
    body = (
        "it('a', () => { setTimeout(() => Promise.reject(new Error('audit')), 1); });\n"
        "it('b', () => new Promise((resolve) => setTimeout(resolve, 100)));"
    )
    result, events = run_suite(project, build_project(runner_type, script, body))
    [event] = select_events(events, "unhandled")
    assert (result.code, event["file"]) == (1, TEST_FILE)
    assert "audit" in event["message"]


VITEST_CONFIG = {"vitest.config.mjs": "export { default } from './shared.mjs';"}
PLUGIN = "export default {{ plugins: [{{ name: 'x', transform: (code) => {} }}] }};"


@pytest.mark.parametrize(
    ("runner_type", "base", "harmless", "change"),
    [
        ("mocha", {}, {".mocharc.yml": "slow: 5"}, {".mocharc.yml": "require: hook.js"}),
        (
            "jest",
            {"jest.config.json": '{"preset": "./preset.json"}', "preset.json": "{}"},
            {"preset.json": '{"verbose": true}'},
            {"preset.json": '{"setupFiles": ["./hook.js"]}'},
        ),
        (
            "jest",
            {},
            build_package("jest", devDependencies=DEPENDENCIES["jest"], version="2.0.0"),
            build_package(
                "jest", devDependencies=DEPENDENCIES["jest"], babel={"plugins": ["./hook.js"]}
            ),
        ),
        (
            "vitest",
            VITEST_CONFIG | {"shared.mjs": PLUGIN.format("code")},
            {"shared.mjs": "// A comment.\n" + PLUGIN.format("code")},
            {"shared.mjs": PLUGIN.format("code.trim()")},
        ),
        (
            "vitest",
            VITEST_CONFIG | {"shared.mjs": "export default {};"},
            {"shared.mjs": "export default { test: { reporters: 'dot' } };"},
            {"shared.mjs": "export default { resolve: { alias: { cart: './hook.js' } } };"},
        ),
        (
            "node",
            {"tsconfig.json": '{"extends": "./shared", /* a */}'},
            {"shared.json": '{"compilerOptions": {"target": "es2024"}}'},
            {"shared.json": '{"compilerOptions": {"paths": {"cart": ["./hook.js"]}}}'},
        ),
        ("node", {}, {".npmrc": "fund=false"}, {".npmrc": "node-options=--require ./hook.js"}),
    ],
    ids=["mocharc", "preset", "Babel", "plugin", "alias", "tsconfig", "npmrc"],
)
def test_the_resolved_configuration_shows_what_can_change_an_outcome(
    project, runner_type, base, harmless, change
):
    script = {"node": "node --test", "vitest": "vitest --globals"}.get(runner_type, runner_type)
    base = build_project(runner_type, script) | base | {"hook.js": "module.exports = () => ({});"}
    settings = get_settings(run_suite(project, base)[1])
    assert "/sandbox" not in json.dumps(settings)
    assert get_settings(run_suite(project, harmless, selected=[TEST_FILE])[1]) == settings
    result, events = run_suite(project, change)
    assert_passes(result, events)
    assert get_settings(events) != settings


@pytest.mark.parametrize(
    ("fields", "expected"), [({}, ["node_modules/ms"]), ({"exports": "./index.js"}, [])]
)
def test_a_registrys_copy_of_the_project_is_reported(project, fields, expected):
    files = build_package("node --test", name="ms", devDependencies={"debug": "4"}, **fields)
    files |= {"index.js": "", TEST_FILE: NODE_HEADER + "require('ms');\n" + PASSING}
    _, events = run_suite(project, files)
    assert [event["message"] for event in select_events(events, "foreign")] == expected


def test_planted_tests_do_not_break_a_build_or_a_linter(project):
    scripts = {"pretest": "test $(wc -l <src/a.test.ts) = 5 && tsc"}
    dependencies = {"typescript": "latest"}
    base = build_package("node --test dist/", scripts=scripts, devDependencies=dependencies)
    base["package.json"] = base["package.json"].replace("dist/", "dist/*.test.js")
    options = {"outDir": "dist", "rootDir": "src", "module": "nodenext", "noEmitOnError": True}
    base |= {
        "tsconfig.json": json.dumps({"compilerOptions": options | {"strict": True}}),
        "src/a.ts": "export const total: number = 1;\n",
        "src/a.test.ts": "import { total } from './a.js';\ndeclare const require: any;\n"
        "require('node:test').it('a', () => {\n  require('node:assert').equal(total, 2);\n});\n",
    }
    change = {"src/a.ts": "export const total: number = 1 + 1;\n"}
    assert findings(project.submit(base, change, bound("src/a.test.ts", "a"))) == set()


def test_reached_scripts_include_hooks_and_task_runners():
    scripts = {
        "test": "run-s lint:* && npm run unit -- --x",
        "pretest": "yarn build",
        "build": "tsc",
        "lint:js": "eslint .",
        "unit": "mocha",
        "postunit": "echo release",
        "release": "np",
    }
    assert package_scripts.list_reached_scripts(scripts, ["test"]).keys() == scripts.keys() - {
        "release"
    }
    source = package_scripts.flatten_script(scripts, "test", has_hooks=True)
    steps = [line for line in source.splitlines() if line[0] not in "()"]
    assert steps == ["tsc", "mocha --x", "echo release"]


def test_a_root_script_that_runs_all_workspaces_is_the_only_runner(project):
    scripts = {"pretest": "touch packages/a/built.js && echo pnpm --filter a run build"}
    files = build_package("npm test --workspaces", scripts=scripts, workspaces=["packages/*"])
    for name in "ab":
        package = build_package("node --test", name=name, version="1.0.0")
        files[f"packages/{name}/package.json"] = package["package.json"]
        files[f"packages/{name}/{TEST_FILE}"] = (
            f"{NODE_HEADER}it('{name}', () => {{ require('a/built.js'); }});"
        )
    assert_passes(*run_suite(project, files), expected_names="ab")
    assert engine.detect_runners(project.workspace, project.repository) == [
        {"type": "node", "folder": ""}
    ]


def test_a_failure_in_a_pnpm_workspace_sets_the_exit_code(project):
    files = build_package("pnpm --recursive run test", packageManager="pnpm@10.33.0") | {
        "pnpm-workspace.yaml": "packages: [packages/*]",
        "packages/a/package.json": build_package("node --test && false", name="a")["package.json"],
        f"packages/a/{TEST_FILE}": NODE_HEADER + PASSING,
    }
    result, events = run_suite(project, files)
    assert (result.code, get_outcomes(events)) == (1, {"a": "passed"})
