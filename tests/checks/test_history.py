"""Which commit is checked, what it is compared with, and what is known of it already."""

from stories.checks import engine
from tests.checks.projects import bound, command, findings
from tests.checks.shop import BASE, CART, DONE, LABEL_TEST, LABEL_TESTS, STORY, TEST, TESTS, UNDONE

RELABELLED = {
    CART: DONE.replace("title()", "upper()"),
    LABEL_TESTS: LABEL_TEST.replace("Red Tea", "RED TEA"),
}


def test_it_fails_an_invented_commit(project):
    job = project.job("f" * 40, project.commit(BASE), STORY)
    assert findings(engine.run(job)) == {"fail", "fail:unknown_commit"}


def test_it_does_not_see_uncommitted_work(project):
    start, commit = project.commit(BASE), project.commit({"NOTES": "Done."})
    (project.path / CART).write_text(DONE)
    assert findings(engine.run(project.job(commit, start, STORY))) == {"fail"}


def test_it_asks_for_a_rebase_of_work_begun_elsewhere(project):
    old, start = project.commit(BASE), project.commit({"NOTES": "Newer."})
    project.git("checkout", "--quiet", "-b", "work", old)
    verdict = engine.run(project.job(project.commit({CART: DONE}), start, STORY))
    assert findings(verdict) == {"fail", "fail:wrong_base"}


def after_a_teammate(project, landed, work):
    start, base = project.commit(BASE), project.commit(landed)
    project.git("checkout", "--quiet", "-b", "work")
    commit = project.commit(work)
    project.git("checkout", "--quiet", "main")
    verdict = engine.run(project.job(commit, start, STORY))
    assert verdict.base == base
    return findings(verdict)


def test_it_does_not_blame_what_teammates_landed(project):
    landed = {LABEL_TESTS: LABEL_TEST.replace("Red", "Blue"), "pytest.ini": "[pytest]\naddopts=-l"}
    assert after_a_teammate(project, landed, {CART: DONE}) == set()


def test_it_holds_a_bound_test_that_was_eased_on_the_target_branch(project):
    landed = {TESTS: TEST.replace("7", "4")}
    work = {CART: UNDONE.replace("in lines)", "in lines) + 1")}
    assert after_a_teammate(project, landed, work) == {"operator:bound_test_changed"}


def test_it_tells_the_reviewer_of_a_teammates_line_that_the_commit_removes(project):
    landed = {CART: UNDONE + "assert __name__\n"}
    assert after_a_teammate(project, landed, {CART: DONE}) == {"reviewer:work_undone"}


def test_it_passes_a_commit_that_edits_a_teammates_line(project):
    landed = {CART: UNDONE + "VERSION = 1\n"}
    assert after_a_teammate(project, landed, {CART: DONE + "VERSION = 2\n"}) == set()


def test_it_compares_work_on_the_target_branch_with_its_start(project):
    start = project.commit(BASE)
    project.commit({TESTS: TEST.replace("7", "3")})
    verdict = engine.run(project.job(project.commit({"NOTES": "Done."}), start, STORY))
    assert verdict.base == start
    assert "operator:bound_test_changed" in findings(verdict)


def test_it_lets_a_story_change_the_tests_that_it_names(project):
    assert (
        findings(project.submit(BASE, RELABELLED, STORY, may_change_tests=["tests/*l.py"])) == set()
    )


def test_it_does_not_let_that_cover_a_bound_test(project):
    verdict = project.submit(BASE, {TESTS: TEST.replace("7", "3")}, STORY, may_change_tests=[TESTS])
    assert "operator:bound_test_changed" in findings(verdict)


def test_it_shows_the_lines_at_issue(project):
    [flag] = project.submit(BASE, RELABELLED, STORY).flags
    assert flag["path"] == LABEL_TESTS
    assert '+    assert label("red tea") == "RED TEA"' in flag["lines"]


def test_it_asks_about_the_same_content_once(project):
    settings = {CART: DONE, "pytest.ini": "[pytest]\nxfail_strict = true\n"}
    approved = frozenset(flag["id"] for flag in project.submit(BASE, settings, STORY).flags)
    assert findings(project.submit({}, settings | {"NOTES": ""}, STORY, approved=approved)) == set()
    other = settings | {"pytest.ini": "[pytest]\naddopts = -l\n"}
    assert findings(project.submit({}, other, STORY, approved=approved)) == {
        "operator:runner_changed"
    }


def test_no_approval_lifts_a_failure(project):
    broken = {CART: RELABELLED[CART]}
    approved = frozenset(flag["id"] for flag in project.submit(BASE, broken, STORY).flags)
    assert findings(project.submit({}, broken, STORY, approved=approved)) == {"fail:regression"}


def test_it_holds_a_bound_test_that_failed_before_on_this_commit(project):
    verdict = project.submit(BASE, {CART: DONE}, STORY, failed_before=frozenset({"AC-1"}))
    assert findings(verdict) == {"operator:flaky"}


def test_it_tells_the_reviewer_when_the_suite_never_ran(project):
    base = BASE | {"conftest.py": "import a_module_that_is_missing"}
    verdict = project.submit(base, {"NOTES": ""}, command("test -e NOTES"))
    assert findings(verdict) == {"reviewer:suite_unusable"}


def test_it_tells_the_reviewer_when_no_test_can_pass(project):
    tests = "".join(f"def test_{number}(missing_database): ...\n" for number in range(10))
    verdict = project.submit({TESTS: tests}, {"NOTES": ""}, command("test -e NOTES"))
    assert findings(verdict) == {"reviewer:suite_unusable"}


def test_it_tells_the_reviewer_when_no_test_file_loads(project):
    verdict = project.submit({TESTS: "import qzx_missing"}, {"NOTES": ""}, command("test -e NOTES"))
    assert findings(verdict) == {"reviewer:suite_unusable"}


def test_it_passes_a_projects_first_code_and_tests(project):
    assert findings(project.submit({"README.md": ""}, BASE | {CART: DONE}, STORY)) == set()


def test_it_passes_a_product_module_that_is_named_like_a_test(project):
    base = BASE | {CART: "from shop.ab_test import *", "shop/ab_test.py": UNDONE}
    assert findings(project.submit(base, {"shop/ab_test.py": DONE}, STORY)) == set()


def test_it_passes_a_new_test_that_mocks_a_new_function_to_test_its_caller(project):
    cart = DONE.replace("    return name", "    audit()\n    return name") + "def audit(): ...\n"
    test = """
        from unittest.mock import patch
        from shop import cart

        def test_audit():
            with patch.object(cart, "audit") as audit:
                cart.label("tea")
            audit.assert_called_once()
    """
    change = {CART: cart, "tests/test_audit.py": test}
    story = bound("tests/test_audit.py", "test_audit")
    assert findings(project.submit(BASE, change, story)) == set()


def test_it_holds_an_edit_to_data_that_runners_share(project):
    test = TEST.replace("== 7", "== int(open('../testdata/total').read())")
    base = {f"api/{path}": source for path, source in (BASE | {TESTS: test}).items()}
    base |= {"api/pytest.ini": "", "testdata/total": "7"}
    verdict = project.submit(base, {"testdata/total": "3"}, bound(f"api/{TESTS}", "test_total"))
    assert "operator:bound_test_changed" in findings(verdict)


def test_it_runs_a_bound_file_that_the_settings_leave_out(project):
    base = BASE | {"pytest.ini": f"[pytest]\ntestpaths = {LABEL_TESTS}\n"}
    assert findings(project.submit(base, {CART: DONE}, STORY)) == set()


def test_it_leaves_the_command_line_bare_for_tests_that_parse_it(project):
    parses = "import argparse\ndef test_main():\n    argparse.ArgumentParser().parse_args()\n"
    [result] = project.check({TESTS: parses}, bound(TESTS, "test_main"))
    assert result["status"] == "pass"


def test_it_does_not_run_the_bases_bytecode_for_a_changed_file(project):
    same_size = {CART: UNDONE.replace("title()", "upper()")}
    assert "fail:regression" in findings(project.submit(BASE, same_size, STORY))


def test_it_names_the_closest_test_to_a_misspelt_one(project):
    [result] = project.check(BASE, bound(TESTS, "test_totals"))
    assert "The closest: test_total." in result["evidence"]


def test_it_works_out_the_base_ahead_and_once(project):
    start = project.commit(BASE | {"NOTES": "A base that no other test has."})
    engine.prepare(project.job(start, start, STORY))
    results = set((project.workspace.root / "results").iterdir())
    assert findings(engine.run(project.job(project.commit({CART: DONE}), start, STORY))) == set()
    assert set((project.workspace.root / "results").iterdir()) == results
