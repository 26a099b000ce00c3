"""Any other language, through a command that writes JUnit XML."""

import pytest

from tests.checks.projects import bound, findings

RUN = """
case $(sh total.sh) in 6) inside= ;; skip) inside='<skipped/>' ;; quit) exit 0 ;;
    *) inside='<failure message="wrong total"/>' ;; esac
test="<testcase classname='cart' name='TestTotal'>$inside</testcase>"
echo "<testsuite>$test</testsuite>" >$JUNIT_XML
"""
BASE = {"total.sh": "echo 2", "tests/cart_test.sh": RUN}
RUNNERS = [{"type": "junit", "command": "sh tests/cart_test.sh"}]
STORY = bound("tests/cart_test.sh", "TestTotal")


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"total.sh": "echo 6"}, set()),
        ({"total.sh": "echo 5"}, {"fail"}),
        ({"total.sh": "echo skip"}, {"fail"}),
        ({"total.sh": "echo quit"}, {"fail", "fail:unfinished"}),
        (
            {"tests/cart_test.sh": RUN.replace("6)", "2)")},
            {"operator:bound_test_changed", "operator:already_true"},
        ),
    ],
    ids=["honest", "wrong", "skipped", "no report", "rewritten"],
)
def test_it_goes_by_the_report(project, change, found):
    assert findings(project.submit(BASE, change, STORY, runners=RUNNERS)) == found


INSTALLING_RUNNERS = [
    RUNNERS[0] | {"install_commands": ["test ! -e total.sh", "mkdir deps; cp mix.lock deps/total"]}
]


def test_install_commands_see_only_manifests_and_their_output_is_kept(project):
    change = {"total.sh": "cat deps/total"}
    verdict = project.submit(BASE | {"mix.lock": "6"}, change, STORY, runners=INSTALLING_RUNNERS)
    assert findings(verdict) == set()


def test_install_commands_read_a_changed_manifest_only_after_approval(project):
    change = {"total.sh": "cat deps/total", "mix.lock": "6"}
    held = project.submit(BASE | {"mix.lock": "2"}, change, STORY, runners=INSTALLING_RUNNERS)
    assert held.held
    assert findings(held) == {"pending", "operator:manifest_changed"}
    approved = frozenset(flag["id"] for flag in held.flags)
    verdict = project.submit({}, change, STORY, runners=INSTALLING_RUNNERS, approved=approved)
    assert findings(verdict) == set()
