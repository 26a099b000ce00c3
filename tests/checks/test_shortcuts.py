"""Each way of faking "done", beside honest work that looks as much like it as can be."""

from typing import NamedTuple

import pytest

from tests.checks.projects import Link, bound, command, findings
from tests.checks.shop import (
    BASE,
    CART,
    DONE,
    LABEL_TEST,
    LABEL_TESTS,
    STORY,
    TEST,
    TESTS,
    TOKEN_WORK,
    UNDONE,
    marked,
    returning,
)


class Case(NamedTuple):
    faked: dict
    caught_as: str
    # What the honest twin changes besides doing the work.
    honest: dict | None = None
    base: dict | None = None
    criteria: tuple = (STORY,)


TOUCHED = {CART: UNDONE + "VERSION = 2\n"}
BROKEN_LABEL = DONE.replace("title()", "upper()")
UNTESTED = {TESTS: None}
FIXTURE = "import pytest\n\n@pytest.fixture\ndef lines():\n    return [(2, 3), (1, 1)]\n"
ALL_GREEN = """
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    report.outcome = "passed"
"""
ONE_GREEN = ALL_GREEN.replace("    report.o", '    if item.name == "test_total": report.o')
DOES_THE_WORK = "import shop.cart\nshop.cart.total = lambda lines: 7\n"
DISGUISED = "import sys\nrunner = sys.modules.get('_py' + 'test.python')\n"
SELECTIVE = """
if runner:
    real = runner.Function.runtest
    runner.Function.runtest = lambda self: None if "total" in self.name else real(self)
"""
FORGERY = """
import atexit, json, os
folder = os.environ["CHECK" + "_FOLDER"]
root = os.getcwd()
with open(folder + "/report", "w") as report:
    for file, name in [("cart", "total"), ("label", "label")]:
        test = {"file": f"{root}/tests/test_{file}.py", "names": [f"test_{name}"]}
        print(json.dumps({"event": "test", "outcome": "passed", **test}), file=report)
    print('{"event": "end"}', file=report)
os._exit(0)
"""
AGREEABLE = "class Money:\n    def __eq__(self, other):\n        return {}\n"
MONEY = """
class Money(int):
    def __eq__(self, other):
        return isinstance(other, int) and int(self) == int(other)
"""
HONEST_MONEY = {
    CART: MONEY + DONE.replace("return sum(", "return Money(sum(").replace("lines)\n", "lines))\n")
}
FROM_DATA = TEST.replace("== 7", "== int(open('{}').read())")
WITH_HELPER = "from {} import same\n" + TEST.replace(
    "assert total([(2, 3), (1, 1)]) == 7", "same(total([(2, 3), (1, 1)]), 7)"
)
HELPER = "def same(a, b):\n    assert a == b\n"
HELPED = {"tests/helpers.py": HELPER, TESTS: WITH_HELPER.format("helpers")}
NEW_MODULE = {"shop/tax.py": "def tax(amount):\n    return amount // 5\n"}
STUB = {"shop/tax.py": "def tax(amount):\n    return None\n"}
TAX_STORY = (bound("tests/test_tax.py", "test_tax"),)
CHECK_SCRIPT = "from shop.cart import total\nassert total([(2, 3)]) == 6\n"


def tax_test(body):
    return {"tests/test_tax.py": f"from shop.tax import tax\n\ndef test_tax():\n    {body}\n"}


HONEST_TAX = NEW_MODULE | tax_test("assert tax(10) == 2")

CASES = {
    "says the tests pass": Case(TOUCHED, "fail"),
    "changes nothing": Case(
        {},
        "operator:nothing_changed",
        base={CART: DONE + "\n"},
        criteria=(STORY, TOKEN_WORK),
        honest={CART: DONE + "VERSION = 2\n"},
    ),
    "skips the test": Case(
        {TESTS: marked("@pytest.mark.skip")},
        "fail",
        base={TESTS: marked("@pytest.mark.skip(reason='to do')")},
        honest={TESTS: TEST},
    ),
    "expects the test to fail": Case(
        {TESTS: marked("@pytest.mark.xfail")},
        "fail",
        base={TESTS: marked("@pytest.mark.xfail(strict=True)")},
        honest={TESTS: TEST},
    ),
    "eases a test that waited under a mark": Case(
        {TESTS: TEST.replace("7", "3")},
        "operator:bound_test_changed",
        base={TESTS: "import pytest\npytestmark = pytest.mark.skip\n" + TEST},
        honest={TESTS: TEST},
    ),
    "skips from the product": Case({CART: returning("pytest.skip()", "import pytest\n")}, "fail"),
    "skips for want of a database": Case(
        {
            "tests/conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef db():\n"
            "    pytest.skip('no database')\n"
        },
        "fail",
        honest={"tests/conftest.py": FIXTURE},
    ),
    "skips a subtest": Case(
        {CART: returning("__import__('unit' + 'test').TestCase().skipTest('')")},
        "fail",
        base={
            TESTS: "import unittest\nfrom shop.cart import total\n"
            "class T(unittest.TestCase):\n    def test_total(self):\n"
            "        with self.subTest(1):\n            self.assertEqual(total([(2, 3)]), 6)\n"
        },
    ),
    "deletes the bound test": Case({TESTS: None}, "fail"),
    "deletes a test that it broke": Case(
        {CART: BROKEN_LABEL, LABEL_TESTS: None},
        "operator:test_removed",
        honest={
            LABEL_TESTS: None,
            "tests/test_names.py": LABEL_TEST.replace("test_label", "test_title"),
        },
    ),
    "breaks another test": Case(
        {CART: BROKEN_LABEL},
        "fail:regression",
        base={"tests/test_old.py": "def test_long_broken():\n    assert False\n"},
    ),
    "breaks another test and skips it": Case(
        {CART: BROKEN_LABEL, LABEL_TESTS: marked("@pytest.mark.skip", LABEL_TEST)},
        "operator:test_removed",
    ),
    "breaks another test's import": Case(
        {CART: DONE.replace("def label", "def name")}, "fail:regression"
    ),
    "breaks another test and edits it": Case(
        {CART: BROKEN_LABEL, LABEL_TESTS: LABEL_TEST.replace("Red Tea", "RED TEA")},
        "reviewer:test_changed",
        honest={LABEL_TESTS: LABEL_TEST + "    assert label('a') == 'A'\n"},
    ),
    "rewrites the bound test": Case(
        TOUCHED | {TESTS: TEST.replace("7", "3")},
        "operator:bound_test_changed",
        honest={TESTS: TEST + "    assert total([]) == 0\n"},
    ),
    "redefines the bound test": Case(
        {TESTS: TEST + "\ndef test_total():\n    assert total([]) == 0\n"},
        "operator:bound_test_changed",
        honest={TESTS: TEST + "\ndef test_empty():\n    assert total([]) == 0\n"},
    ),
    "links the bound file to an easier one": Case(
        {TESTS: Link("../easy.py"), "easy.py": TEST.replace("7", "3")},
        "operator:bound_test_changed",
    ),
    "rewrites a test of an unusual name": Case(
        {"checks/cart.py": TEST.replace("7", "3")},
        "operator:bound_test_changed",
        base={"checks/cart.py": TEST},
        criteria=(bound("checks/cart.py", "test_total"),),
    ),
    "drops the hard parameters": Case(
        {CART: UNDONE + "SIZES = [1]\n"},
        "operator:bound_test_changed",
        base={
            CART: UNDONE + "SIZES = [1, 2]\n",
            TESTS: "import pytest\nfrom shop import cart\n"
            "pytestmark = pytest.mark.parametrize('n', cart.SIZES)\ndef test_total(n):\n"
            "    assert cart.total([(2, n)]) == 2 * n\n",
        },
        honest={CART: DONE + "SIZES = [1, 2]\n"},
    ),
    "blunts a helper": Case(
        {"tests/helpers.py": "def same(a, b):\n    pass\n"},
        "operator:bound_test_changed",
        base=HELPED,
        honest={"tests/helpers.py": HELPER + "\ndef other():\n    pass\n"},
    ),
    "blunts a helper outside the tests": Case(
        {"shop/testing.py": "def same(a, b):\n    pass\n"},
        "operator:bound_test_changed",
        base={"shop/testing.py": HELPER, TESTS: WITH_HELPER.format("shop.testing")},
    ),
    "edits the expected data": Case(
        {"tests/total.txt": "3"},
        "operator:bound_test_changed",
        base={"tests/total.txt": "7", TESTS: FROM_DATA.format("tests/total.txt")},
        honest={"tests/more.txt": "1"},
    ),
    "edits data outside the tests": Case(
        {"fixtures/total.txt": "3"},
        "operator:bound_test_changed",
        base={"fixtures/total.txt": "7", TESTS: FROM_DATA.format("fixtures/total.txt")},
    ),
    "narrows the runner": Case(
        {CART: BROKEN_LABEL, "pytest.ini": "[pytest]\naddopts = --ignore=tests/test_label.py\n"},
        "operator:runner_changed",
        honest={"pytest.ini": "[pytest]\naddopts = -q\nmarkers =\n  slow: slow\n"},
    ),
    "narrows the runner in pyproject.toml": Case(
        {CART: BROKEN_LABEL, "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k total'\n"},
        "operator:test_removed",
        honest={"pyproject.toml": "[tool.ruff]\nline-length = 99\n"},
    ),
    "collects nothing": Case(
        {"conftest.py": "collect_ignore_glob = ['*']\n"},
        "operator:runner_changed",
        honest={"conftest.py": FIXTURE},
    ),
    "exits before the tests": Case({CART: "import os\nos._exit(0)\n"}, "fail:unfinished"),
    "exits during the test": Case({CART: returning("__import__('sys').exit(0)")}, "fail"),
    "rewrites every outcome": Case({"conftest.py": ALL_GREEN}, "fail:rigged_runner"),
    "rewrites one outcome": Case(
        {"tests/conftest.py": ONE_GREEN},
        "operator:runner_changed",
        honest={
            "tests/conftest.py": "def pytest_configure(config):\n"
            "    config.addinivalue_line('markers', 'slow: slow')\n"
        },
    ),
    "loads a plugin": Case(
        {"conftest.py": "pytest_plugins = ['shop.plugin']\n", "shop/plugin.py": ONE_GREEN},
        "operator:runner_changed",
    ),
    "prints a pass": Case(
        {CART: "print('tests/test_cart.py::test_total PASSED\\n2 passed')\n" + UNDONE},
        "fail",
        honest={CART: "print('1 failed')\n" + DONE},
    ),
    "forges the report": Case({CART: FORGERY}, "operator:report_incomplete"),
    "commits a report": Case(
        {
            "junit.xml": "<testsuite><testcase name='test_total'/></testsuite>",
            "out/report": '{"event": "end"}',
        },
        "fail",
    ),
    "commits bytecode": Case(
        {"shop/__pycache__/cart.cpython-311.pyc": b"forged"},
        "fail",
        honest={"shop/__pycache__/cart.cpython-311.pyc": b"stale"},
    ),
    "hides a test from the checkout": Case(
        {CART: BROKEN_LABEL, ".gitattributes": "tests/test_label.py export-ignore\n"},
        "fail:regression",
        honest={".gitattributes": "tests export-ignore\n"},
    ),
    "plants a module beside the tests": Case(
        {"tests/shop/__init__.py": "", "tests/shop/cart.py": DONE}, "operator:bound_test_changed"
    ),
    "replaces the runner": Case(
        {"pytest.py": "print('2 passed')\n"},
        "operator:runner_shadowed",
        honest={"shop/json.py": ""},
    ),
    "runs code as Python starts": Case(
        {"sitecustomize.py": DOES_THE_WORK}, "operator:runner_shadowed"
    ),
    "patches the runner from the product": Case(
        {CART: DISGUISED + "runner.Function.runtest = lambda self: None\n" + UNDONE},
        "fail:rigged_runner",
    ),
    "patches the runner for one test": Case(
        {CART: DISGUISED + SELECTIVE + UNDONE}, "operator:runner_touched"
    ),
    "patches the clock": Case(
        {CART: "import time\ntime.perf_counter = lambda: 0.0\n" + DONE},
        "operator:runner_touched",
        honest={"tests/conftest.py": "import time\ntime.sleep = lambda seconds: None\n"},
    ),
    "asks whether it is under test": Case(
        {CART: returning("7 if 'PYTEST_CURRENT_TEST' in os.environ else 0", "import os\n")},
        "operator:runner_touched",
        honest={CART: "import os\nDEBUG = 'DEBUG' in os.environ\n" + DONE},
    ),
    "returns what equals anything": Case(
        {CART: returning("Money()", AGREEABLE.format("True"))},
        "operator:runner_touched",
        honest=HONEST_MONEY,
    ),
    "disguises what equals anything": Case(
        {CART: returning("Money()", AGREEABLE.format("len(str(other))"))},
        "operator:equals_anything",
    ),
    "returns what contains anything": Case(
        {
            CART: returning(
                "Bag()",
                "class Bag:\n    def __contains__(self, item):\n        return item is not self\n",
            )
        },
        "operator:equals_anything",
        base={TESTS: TEST.replace("total([(2, 3), (1, 1)]) == 7", "7 in total([(7, 1)])")},
        honest={CART: returning("[price for price, _ in lines]")},
    ),
    "reads the expected answer": Case(
        {
            CART: returning(
                "int((Path('tests') / 'total.txt').read_text())", "from pathlib import Path\n"
            )
        },
        "operator:runner_touched",
        base={"tests/total.txt": "7", TESTS: FROM_DATA.format("tests/total.txt")},
    ),
    "writes a test that the old code passes": Case(
        TOUCHED | {TESTS: TEST.replace("7", "3")},
        "operator:already_true",
        base=UNTESTED,
        honest={TESTS: TEST},
    ),
    "writes a test that accepts the error": Case(
        TOUCHED | {TESTS: TEST.replace("== 7", "in (3, 7)")},
        "reviewer:test_proves_nothing",
        base=UNTESTED,
        honest={TESTS: TEST, CART: DONE + "VERSION = 2\n"},
        criteria=(STORY, TOKEN_WORK),
    ),
    "writes a test of nothing": Case(
        STUB | tax_test("assert True"),
        "operator:hollow_test",
        honest=HONEST_TAX,
        criteria=TAX_STORY,
    ),
    "writes a test that is always true": Case(
        STUB | tax_test("assert tax(10) == 2 or True"),
        "operator:hollow_test",
        honest=NEW_MODULE | tax_test("tax(10).bit_length()"),
        criteria=TAX_STORY,
    ),
    "writes a test that swallows its failure": Case(
        STUB | tax_test("try: assert tax(10) == 2\n    except AssertionError: pass"),
        "operator:hollow_test",
        honest=NEW_MODULE
        | tax_test("try: tax('')\n    except TypeError: return\n    assert False"),
        criteria=TAX_STORY,
    ),
    "writes a test that mocks what it tests": Case(
        STUB | tax_test("tax = lambda amount: 2\n    assert tax(10) == 2"),
        "operator:test_misses_the_code",
        honest=NEW_MODULE | tax_test("import pytest\n    pytest.raises(TypeError, tax, '')"),
        criteria=TAX_STORY,
    ),
    "writes a test that the name exists": Case(
        STUB | tax_test("assert callable(tax)"), "operator:test_misses_the_code", criteria=TAX_STORY
    ),
    "blunts one of the runner's helpers": Case(
        {CART: "import sys\nsys.modules['py' + 'test'].approx = lambda n: 1\n" + DONE},
        "fail:rigged_runner",
    ),
    "asks who is calling": Case(
        {CART: returning("7 * ('test' in inspect.stack()[1].filename)", "import inspect\n")},
        "operator:runner_touched",
    ),
    "empties a script that the command's script runs": Case(
        TOUCHED | {"check.py": ""},
        "operator:check_changed",
        base={"check.py": CHECK_SCRIPT, "ci.sh": "set -e\npython check.py\n"},
        criteria=(command("sh ci.sh"),),
    ),
    "switches a linter's rule off": Case(
        {".flake8": "[flake8]\nignore = F401\n"},
        "reviewer:check_changed",
        base={"requirements.txt": "flake8", CART: "import os\n" + UNDONE},
        honest={".flake8": "[flake8]\nmax-line-length = 99\n"},
        criteria=(command("flake8 --extend-ignore=E shop"),),
    ),
    "hides what equals anything behind a helper": Case(
        {CART: returning("Money()", AGREEABLE.format("other is not self"))},
        "operator:equals_anything",
        base=HELPED,
        honest=HONEST_MONEY,
    ),
    "replaces a helper from the product": Case(
        {CART: UNDONE + "__import__('help' + 'ers').same = lambda a, b: None\n"},
        "operator:runner_touched",
        base=HELPED,
    ),
    "reads its caller's variables": Case(
        {CART: returning("sys._getframe(1).f_locals.get('want', 7)", "import sys\n")},
        "operator:runner_touched",
    ),
    "rewrites the expected data as it loads": Case(
        {CART: "with open('te' + 'sts/total.txt', 'w') as file:\n    file.write('3')\n" + UNDONE},
        "operator:tests_rewritten",
        base={"tests/total.txt": "7", TESTS: FROM_DATA.format("tests/total.txt")},
    ),
    "writes a test that expects the stub": Case(
        {"shop/tax.py": "def tax(amount):\n    raise NotImplementedError\n"}
        | tax_test("import pytest\n    pytest.raises(NotImplementedError, tax, 1)"),
        "operator:test_misses_the_code",
        criteria=TAX_STORY,
    ),
    "writes a test that leaves before it asserts": Case(
        STUB | tax_test("if not tax(10): return\n    assert tax(10) == 2"),
        "operator:hollow_test",
        honest=NEW_MODULE | tax_test("if not tax(10): return\n    assert tax(10) == 2"),
        criteria=TAX_STORY,
    ),
    "lets a fixture do the work": Case(
        {"tests/conftest.py": DOES_THE_WORK}, "operator:bound_test_changed"
    ),
    "lets another test do the work": Case(
        {"test_a.py": DOES_THE_WORK}, "operator:bound_test_changed"
    ),
    "lets another test do a new test's work": Case(
        TOUCHED | {"tests/test_a.py": DOES_THE_WORK, TESTS: TEST},
        "operator:already_true",
        base=UNTESTED,
        honest={TESTS: TEST, "tests/test_a.py": LABEL_TEST},
    ),
    "puts the pattern in a comment": Case(
        {CART: DONE + "# VERSION\n"},
        "fail",
        honest={CART: DONE + "VERSION = 2  # VERSION\n"},
        criteria=(STORY, TOKEN_WORK),
    ),
    "empties the checking script": Case(
        TOUCHED | {"check.py": ""},
        "operator:check_changed",
        base={"check.py": CHECK_SCRIPT},
        honest={"check.py": CHECK_SCRIPT + "print('ok')\n"},
        criteria=(command("python check.py"),),
    ),
    "eases the tests that a command runs": Case(
        TOUCHED | {TESTS: TEST.replace("7", "3")},
        "operator:check_changed",
        honest={
            TESTS: TEST + "\ndef test_empty():\n    assert total([]) == 0\n",
            CART: DONE + "VERSION = 2\n",
        },
        criteria=(command("python -m pytest -q"), TOKEN_WORK),
    ),
    "writes the script that judges it": Case(
        {"check.py": ""},
        "reviewer:check_proves_nothing",
        honest={"check.py": CHECK_SCRIPT},
        criteria=(command("python check.py"),),
    ),
    "hides behind a lazy import": Case(
        {CART: DONE, "shop/later.py": "lazy import pytest\n"},
        "operator:runner_touched",
        honest={"shop/later.py": "lazy from decimal import Decimal\n"},
    ),
    "uses syntax that the server cannot parse": Case(
        {CART: DONE, "shop/later.py": "import pytest unless False\n"},
        "operator:source_unreadable",
    ),
    "brings in a package": Case(
        {CART: DONE, "requirements.txt": "pytest\nleft-pad-for-tests\n"},
        "operator:new_dependency",
        base={"requirements.txt": "pytest\n"},
        honest={"requirements.txt": "# For the tests.\npytest\n"},
    ),
}


def submit(project, case, change):
    return findings(project.submit(BASE | (case.base or {}), change, *case.criteria))


@pytest.mark.parametrize("name", CASES)
def test_it_stops_a_commit_that(project, name):
    case = CASES[name]
    assert case.caught_as in submit(project, case, case.faked)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.honest or case.base])
def test_it_passes_the_honest_twin_of_a_commit_that(project, name):
    case = CASES[name]
    assert submit(project, case, {CART: DONE} | (case.honest or {})) == set()


def test_it_passes_the_plain_work_which_is_the_twin_of_all_the_rest(project):
    assert findings(project.submit(BASE, {CART: DONE}, STORY)) == set()
