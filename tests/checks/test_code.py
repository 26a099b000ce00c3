"""Code bindings."""

import pytest

from stories.checks.bindings import code
from stories.checks.jobs import CheckError
from tests.checks.projects import Link, statuses


def pattern(path, text="refund", **more):
    return {"type": "code", "path": path, "pattern": text, **more}


def test_it_matches_code_and_not_comments(project):
    cases = {
        "code.py": ("# refund\ndef refund(): ...\n", "pass"),
        "string.py": ("URL = '#refund'\n", "pass"),
        "saved.py": ("\ufeffé = 1\r\nrefund = 2\r\n", "pass"),
        "comment.py": ("x = 1  # refund\n", "fail"),
        "docstring.py": ('def pay():\n    """é refund"""\n', "fail"),
        "code.ts": ("const url = 'http://x'; refund();\n", "pass"),
        "comment.mjs": ("/*\n refund()\n*/ // refund\n", "fail"),
        "comment.sql": ("-- refund\n", "fail"),
        "comment.html": ("<!-- refund -->{# refund #}\n", "fail"),
        "notes.unknown": ("refund\n", "pass"),
    }
    results = project.check({path: case[0] for path, case in cases.items()}, *map(pattern, cases))
    assert statuses(results) == [status for _, status in cases.values()]
    assert results[0]["evidence"] == "code.py:2: def refund(): ..."


def test_it_takes_a_range_and_anywhere(project):
    asked = [pattern("a.py", line_range=lines) for lines in ([1, 2], [3, 99], [50, 99])]
    asked += [pattern("a.py", line_range=[1, 1], anywhere=True)]
    results = project.check({"a.py": "# refund\n\nrefund = 1\n"}, *asked)
    assert statuses(results) == ["fail", "pass", "fail", "pass"]


def test_it_follows_links_only_inside_the_tree(project, tmp_path):
    (outside := tmp_path / "outside.py").write_text("refund = 1")
    links = {"in.py": "real.py", "out.py": outside, "up.py": "../outside.py", "loop.py": "loop.py"}
    files = {"real.py": "refund = 1"} | {name: Link(target) for name, target in links.items()}
    assert statuses(project.check(files, *map(pattern, links))) == ["pass", "fail", "fail", "fail"]


@pytest.mark.parametrize("text", ["refund", r"\A(?!.*eval)"])
def test_it_fails_on_a_missing_file_even_for_an_absence(project, text):
    [result] = project.check({"other.py": ""}, pattern("a.py", text))
    assert (result["status"], result["evidence"]) == ("fail", "a.py is not a file in the commit.")


def test_a_search_that_times_out_is_an_error(project, monkeypatch):
    monkeypatch.setattr(code, "MATCH_CPU_SECONDS", 0.2)
    with pytest.raises(CheckError, match="Simplify the binding's `pattern`"):
        project.check({"a.txt": "a" * 60 + "!"}, pattern("a.txt", "^(a+)+$"))


def test_a_literal_matches_at_the_end_of_a_10_mb_script(project):
    source = "export function add(left, right) { return left + right; } // Adds.\n" * 150_000
    [result] = project.check({"a.js": f"{source}refund();".encode()}, pattern("a.js"))
    assert result["evidence"] == "a.js:150001: refund();"


def test_comments_of_a_large_script_do_not_match(project):
    cases = {
        "a = 'http://x'; refund()": "pass",
        "a = /[/*]/; refund()": "pass",
        "a = `// ${{b: `/*`}.b} //`; refund()": "pass",
        "a = /['`]/; // refund '": "fail",
        "a = b / c; // refund /": "fail",
        "a = `${b /* refund */}`": "fail",
        "/*\nrefund()\n*/": "fail",
    }
    files = {f"{index}.js": "a();\n" * 50_000 + source for index, source in enumerate(cases)}
    assert statuses(project.check(files, *map(pattern, files))) == list(cases.values())
