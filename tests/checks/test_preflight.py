"""The status that a preflight gives each binding and each suite."""

from dataclasses import replace

from stories.checks.preflight.execution import fetch_head, run_preflight
from tests.checks.projects import bound, column, command, route

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "shop/__init__.py": "def get_total(prices):\n    return 0\n",
    "tests/test_cart.py": """
        import os
        import subprocess

        import pytest
        from shop import get_total

        def test_empty():
            assert get_total([]) == 0

        def test_total():
            assert get_total([2, 3]) == 5

        @pytest.mark.skip(reason="requires the tax story")
        def test_tax():
            assert get_total([10]) == 12

        @pytest.mark.skipif(os.name == "posix", reason="Windows only")
        def test_registry():
            assert get_total([]) == 0

        def test_program():
            subprocess.run(["absent-converter"])

        def test_variable():
            assert os.environ["SHOP_REGION"]

        def test_plugin(mocker):
            assert mocker

        def test_download():
            raise OSError(101, os.strerror(101))
    """,
    "tests/test_discounts.py": "from shop.discounts import apply\n\ndef test_apply(): apply()\n",
    "tests/test_coupons.py": "import coupons\n\ndef test_redeem(): coupons.redeem()\n",
    "tests/test_export.py": "import tablib\n\ndef test_export(): tablib.Dataset()\n",
}
CART_TESTS = "tests/test_cart.py"
# Each binding, its expected status, and a part of its expected fix.
CASES = [
    (bound(CART_TESTS, "test_empty"), "already_true", "Bind the criterion"),
    (bound(CART_TESTS, "test_total"), "fails_as_expected", ""),
    (bound(CART_TESTS, "test_tax"), "fails_as_expected", ""),
    (bound(CART_TESTS, "test_unwritten"), "fails_as_expected", ""),
    (bound("tests/test_unwritten.py", "test_new"), "fails_as_expected", ""),
    (bound("tests/test_discounts.py", "test_apply"), "fails_as_expected", ""),
    (bound("tests/test_coupons.py", "test_redeem"), "fails_as_expected", ""),
    (bound("tests/test_export.py", "test_export"), "cannot_run", "`tablib`"),
    (bound(CART_TESTS, "test_registry"), "cannot_run", "A condition skips"),
    (bound(CART_TESTS, "test_program"), "cannot_run", "`absent-converter`"),
    (bound(CART_TESTS, "test_variable"), "cannot_run", "SHOP_REGION"),
    (bound(CART_TESTS, "test_plugin"), "cannot_run", "plugin"),
    (bound("cart_test.go", "TestTotal"), "cannot_run", "Add a runner"),
    ({"type": "code", "path": "shop/__init__.py", "pattern": "def "}, "already_true", "Bind"),
    ({"type": "code", "path": "shop/tax.py", "pattern": "def "}, "fails_as_expected", ""),
    (command("./scripts/unwritten.sh"), "fails_as_expected", ""),
    (command("absent-linter shop"), "cannot_run", "`absent-linter`"),
    (command("python -m absent_checker"), "cannot_run", "`absent_checker`"),
    (route("GET /cart"), "cannot_run", '"routes_command"'),
    (column("cart", "total"), "cannot_run", '"migrations"'),
]


def run_at_head(project, files, *bindings, **options):
    project.commit(files)
    job = project.job("", None, *bindings, **options)
    return run_preflight(replace(job, commit=fetch_head(job)))


def list_statuses(results):
    return [result["status"] for result in results.bindings.values()]


def test_each_binding_gets_its_status_and_fix(project):
    results = run_at_head(project, FILES, *(binding for binding, _, _ in CASES))

    for (binding, status, fix), result in zip(CASES, results.bindings.values(), strict=True):
        assert (result["status"], bool(result["fix"])) == (status, bool(fix)), (binding, result)
        assert fix in result["fix"], binding
    [suite] = results.suites
    assert suite["status"] == "incomplete"
    assert "tests/test_cart.py::test_download" in suite["evidence"]
    assert "test_total" not in suite["evidence"]
    assert "need the network, and the sandbox has none. Leave those tests out" in suite["fix"]


def test_a_failing_setup_blocks_only_the_bindings_that_use_the_runner(project):
    results = run_at_head(
        project,
        FILES,
        bound("tests/test_unwritten.py", "test_new"),
        {"type": "code", "path": "shop/tax.py", "pattern": "def "},
        runners=[{"type": "pytest", "setup": "echo Build failed; false"}],
    )

    assert list_statuses(results) == ["cannot_run", "fails_as_expected"]
    assert results.suites[0]["status"] == "cannot_run"
    assert "Build failed" in results.suites[0]["evidence"]


def test_a_missing_node_package_cannot_run_but_a_missing_file_is_expected(project):
    template = 'import "{}";\nimport test from "node:test";\ntest("adds", () => {{}});\n'
    files = {
        "package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
        "cart.test.js": template.format("./cart.js"),
        "tax.test.js": template.format("absent-package"),
    }
    results = run_at_head(
        project, files, bound("cart.test.js", "adds"), bound("tax.test.js", "adds")
    )

    assert list_statuses(results) == ["fails_as_expected", "cannot_run"], results


def test_a_new_project_needs_no_runner_and_identical_bindings_run_once(project):
    messages = []
    results = run_at_head(
        project,
        {"README.md": "Shop"},
        *(bound(f"tests/test_{index}.py", "test_new") for index in range(1000)),
        *[command("test -f cart.py")] * 1000,
        on_progress=messages.append,
    )

    assert list_statuses(results) == ["fails_as_expected"] * 2000
    assert [one for one in messages if "binding" in one] == ["Checking binding 1001 of 1001"]
