import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from loopsite.dashboard import diffs


def patch(*lines, path="cart.py"):
    return "\n".join([f"diff --git a/{path} b/{path}", "--- a", "+++ b", "@@ -7,2 +9,2 @@", *lines])


def cells(file):
    return [html.unescape(re.sub("<[^>]*>", "", cell)) for cell in file.rows.split("<td>")[4:]]


def test_lines_are_numbered_on_each_side():
    (file,) = diffs.render(patch(" same", "--- gone", "+++ come", path="a b/c.txt"))
    assert (file.path, file.added, file.removed) == ("a b/c.txt", 1, 1)
    assert cells(file) == ["7", "9", "same", "8", "", "-- gone", "", "10", "++ come"]


def test_characters_that_hide_or_reorder_code_are_made_visible():
    (file,) = diffs.render(patch("+admin = False \u202e# \x0cdiff --git a/x b/x"))
    assert cells(file)[2] == "admin = False U+202E# U+000Cdiff --git a/x b/x"


def test_a_long_file_cannot_push_another_out_of_sight():
    long = patch(*["+x"] * diffs.MAX_LINES)
    first, second = diffs.render(f"{long}\n{patch('+y', path='secret.py')}")
    assert (first.lines_left_out, second.path, second.lines_left_out) == (3, "secret.py", 0)


@settings(max_examples=200)
@given(
    st.text("<>&\"'/= \tab#{}`\\", max_size=40), st.sampled_from(["txt", *sorted(diffs.COLOURED)])
)
def test_highlighting_never_changes_the_text(code, suffix):
    (file,) = diffs.render(patch(f"+{code}", path=f"a.{suffix}"))
    assert cells(file)[2] == code
    assert set(re.findall(r"</?(\w*)", file.rows)) <= {"tr", "td", "span"}
