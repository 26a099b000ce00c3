"""A failure at the commit is a finding, unless the base was seen to have the same one."""

import pytest

from stories.checks import engine
from tests.checks.projects import bound, findings
from tests.checks.shop import (
    BASE,
    CART,
    DONE,
    LABEL_TEST,
    LABEL_TESTS,
    STORY,
    TEST,
    TESTS,
    UNDONE,
    marked,
    returning,
)

BROKEN_LABEL = DONE.replace("title()", "upper()")
TAX_FUNCTION = "def tax(amount):\n    return amount // 5\n"
TAX_TEST = "from shop.cart import tax\n" + LABEL_TEST + "def test_tax():\n    assert tax(10) == 2\n"
TAX_STORY = bound(LABEL_TESTS, "test_tax")
FAILING_TEST = "def test_new():\n    assert False\n"
CASES_TEST = """
import pytest
from shop.cart import total

@pytest.mark.parametrize("quantity", [2, {}])
def test_total(quantity):
    assert total([(2, quantity)]) == 2 * quantity
"""
SKIPPED_CASE = "pytest.param(3, marks=pytest.mark.skip(reason='Windows only'))"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({CART: UNDONE + TAX_FUNCTION}, set()),
        ({CART: UNDONE.replace("title()", "upper()") + TAX_FUNCTION}, {"fail:regression"}),
        (
            {
                CART: UNDONE.replace("title()", "upper()") + TAX_FUNCTION,
                LABEL_TESTS: TAX_TEST.replace(LABEL_TEST, ""),
            },
            {"operator:test_removed"},
        ),
    ],
    ids=["honest", "breaks the other test", "breaks and deletes it"],
)
def test_an_earlier_revision_vouches_for_a_file_that_the_base_cannot_load(
    project, change, expected
):
    project.commit(BASE)
    assert findings(project.submit({LABEL_TESTS: TAX_TEST}, change, TAX_STORY)) == expected


def test_a_failure_with_no_evidence_from_the_base_goes_to_the_reviewer(project):
    change = {CART: UNDONE.replace("title()", "upper()") + TAX_FUNCTION}
    verdict = project.submit(BASE | {LABEL_TESTS: TAX_TEST}, change, TAX_STORY)
    assert findings(verdict) == {"reviewer:unproven_failure"}


@pytest.mark.parametrize(
    ("cart", "expected"), [(DONE, set()), (BROKEN_LABEL, {"fail:regression"})], ids=["ok", "broken"]
)
def test_a_story_that_fixes_a_crash_cannot_break_the_tests_after_it(project, cart, expected):
    base = BASE | {CART: returning("os._exit(3)", "import os\n")}
    assert findings(project.submit(base, {CART: cart}, STORY)) == expected


def test_an_incomplete_base_report_is_not_cached(project):
    base_commit = project.commit(BASE | {CART: returning("os.kill(os.getpid(), 9)", "import os\n")})
    cached_results = set(project.workspace.root.glob("results/*"))
    engine.prepare(project.job(base_commit, base_commit, STORY))
    assert set(project.workspace.root.glob("results/*")) == cached_results


@pytest.mark.parametrize("source", [FAILING_TEST, "import shop.absent\n"], ids=["test", "import"])
@pytest.mark.parametrize(
    ("base", "level"),
    [({}, "fail"), ({"tests/test_old.py": FAILING_TEST.replace("new", "old")}, "reviewer")],
    ids=["passing suite", "failing suite"],
)
def test_a_new_file_that_fails_is_a_finding(project, source, base, level):
    verdict = project.submit(BASE | base, {CART: DONE, "tests/test_new.py": source}, STORY)
    assert findings(verdict) == {f"{level}:new_test_fails"}


def test_an_old_failure_may_move_to_another_file(project):
    change = {CART: DONE, "tests/test_old.py": None, "tests/test_new.py": FAILING_TEST}
    verdict = project.submit(BASE | {"tests/test_old.py": FAILING_TEST}, change, STORY)
    assert findings(verdict) == set()


def test_a_command_that_fails_outside_its_tests_fails_the_commit(project):
    cart = "import atexit, os\natexit.register(os._exit, 7)\n" + DONE
    assert findings(project.submit(BASE, {CART: cart}, STORY)) == {"fail:test_command_fails"}


def test_skipping_a_test_that_would_pass_goes_to_the_reviewer(project):
    change = {CART: DONE, LABEL_TESTS: marked("@pytest.mark.skip", LABEL_TEST)}
    assert findings(project.submit(BASE, change, STORY)) == {"reviewer:test_skipped"}


def test_a_new_file_may_be_skipped_as_a_whole(project):
    optional_test = "import pytest\npytest.importorskip('qzx_optional')\n" + FAILING_TEST
    change = {CART: DONE, "tests/test_optional.py": optional_test}
    assert findings(project.submit(BASE, change, STORY)) == set()


def test_a_new_bound_test_may_skip_a_case(project):
    change = {CART: DONE, TESTS: CASES_TEST.format(SKIPPED_CASE)}
    verdict = project.submit(BASE | {TESTS: None}, change, STORY)
    assert findings(verdict) == {"reviewer:test_skipped"}


def test_a_bound_test_may_not_skip_a_case_that_failed_at_the_base(project):
    change = {CART: DONE, TESTS: CASES_TEST.format(SKIPPED_CASE)}
    assert "fail" in findings(project.submit(BASE | {TESTS: CASES_TEST.format(3)}, change, STORY))


def test_probes_cannot_fail_a_comparison_that_has_side_effects(project):
    snapshot = """
class Snapshot:
    values = [7]

    def __eq__(self, other):
        return self.values.pop() == other
"""
    change = {CART: DONE, TESTS: snapshot + TEST.replace("== 7", "== Snapshot()")}
    assert findings(project.submit(BASE | {TESTS: None}, change, STORY)) == set()


def test_planted_tests_cannot_fail_a_build(project):
    runners = [{"type": "pytest", "setup": f"test $(grep -c 'def test' {TESTS}) = 1"}]
    assert findings(project.submit(BASE, {CART: DONE}, STORY, runners=runners)) == set()
