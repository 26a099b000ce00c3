"""Finding the web application that a runner's folder holds."""

import posixpath
import re

from stories.checks import layout, syntax
from stories.checks.runners import TYPES, language_of, node_packages
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree, join, relative

_MAKES_APP = {
    "python": re.compile(r"(?m)^[^#\n]*[=n] *(\w+\.)?(Flask|FastAPI|Starlette|Quart)\("),
    "node": re.compile(r"\bexpress\(\)|require\(.express.\)\(\)"),
}
_USUAL = ("wsgi", "asgi", "main", "server", "app", "index", "application", "__init__")
_ASIDE = re.compile(r"(^|/)(tests?|docs?\w*|examples?|scripts|node_modules|dist|build|\.\w+)/")


def find(tree: Tree, runner: Runner, current: Tree) -> str:
    """Its entry file from the runner's folder, if `current` still has that file. Else empty."""
    language = TYPES[runner.type].language
    if language == "python" and "django" in tree.text(join(runner.folder, "manage.py")).lower():
        return "manage.py"
    sources = [
        path
        for path in tree.under(runner.folder)
        if language_of(path) == language != ""
        and not layout.is_test_file(path)
        and not _ASIDE.search(relative(path, runner.folder))
    ][:3000]
    tree.load(sources)
    makers = [path for path in sources if _MAKES_APP[language].search(tree.text(path))]
    if not makers:
        return _django_settings(tree, runner) if language == "python" else ""
    # Routes may be mounted by the file that starts the application, not the one that makes it.
    starters = _started_by_package(tree, runner) if language == "node" else _starters(tree, sources)
    entries = [path for path in (*starters, *sorted(makers, key=_rank)) if path in current]
    return relative(entries[0], runner.folder) if entries else ""


def _rank(path: str) -> tuple[int, int]:
    stem = posixpath.basename(path).partition(".")[0]
    return _USUAL.index(stem) if stem in _USUAL else len(_USUAL), path.count("/")


def _starters(tree: Tree, sources: list[str]) -> list[str]:
    has_app = re.compile(r"(?m)^(app|application)\b.*=|^from .* import .*\bapp\b")
    named = [path for path in sources if _rank(path)[0] < _USUAL.index("app")]
    return sorted((path for path in named if has_app.search(tree.text(path))), key=_rank)


def _started_by_package(tree: Tree, runner: Runner) -> list[str]:
    package = node_packages.read_package(tree, runner.folder)
    scripts = syntax.table(package, "scripts")
    words = f"{scripts.get('start', '')} {scripts.get('dev', '')} {package.get('main', '')}".split()
    files = (join(runner.folder, word) + end for word in words for end in ("", ".js"))
    return [path for path in files if path in tree]


def _django_settings(tree: Tree, runner: Runner) -> str:
    """A reusable Django app has no manage.py, and names its settings for pytest."""
    names = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
    text = "\n".join(tree.text(join(runner.folder, name)) for name in names)
    found = re.search(r"""DJANGO_SETTINGS_MODULE *= *["']?([\w.]+)""", text)
    module = runner.env.get("DJANGO_SETTINGS_MODULE") or (found[1] if found else "")
    return f"django:{module}" if module else ""
