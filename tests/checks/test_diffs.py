"""No content or attribute of a commit hides a source file's diff."""

import hashlib
import random
import zlib

import pytest

from stories.checks import diffs
from stories.checks.jobs import Repository, Workspace

NOISE = b"\0" + random.Random(1).randbytes(20_000)
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + zlib.compress(NOISE)
CODE = b"is_admin = True\n"


@pytest.fixture
def read_diff(repo, tmp_path):
    def read(files):
        for name, content in files.items():
            (repo.path / name).write_bytes(content)
        commit = repo.commit({})
        workspace = Workspace(root=tmp_path / "workspace", sandbox="none")
        repository = Repository(url=str(repo.path), branch="main")
        return diffs.read_diff(workspace, repository, repo.first, commit)

    return read


def test_source_files_are_shown_and_binary_files_are_summarised(read_diff):
    sources = {
        "cart.py": b"# \0\n" + CODE,
        "noisy.js": b"GIF89a=1/*" + NOISE + b"*/\n" + CODE,
        "deploy": b"#!/bin/sh\n" + CODE + NOISE,
        "disguised.png": b"# \0\n" + CODE,
        "app.settings": CODE * 3 + NOISE,
        "hidden.py": CODE,
    }
    binaries = {"logo.png": PNG, "libcart.so.1": b"\x7fELF" + NOISE, "empty.db": bytes(4096)}
    attributes = {".gitattributes": b"*.py binary\n*.js -diff\n*.png diff\n"}

    patches = f"\n{read_diff(sources | binaries | attributes)}".split("\ndiff --git a/")[1:]
    by_name = {patch.partition(" ")[0]: patch for patch in patches}
    assert {name for name in by_name if "\n+is_admin = True" in by_name[name]} == set(sources)
    assert {name for name in by_name if "\nBinary files " in by_name[name]} == set(binaries)


@pytest.mark.parametrize("max_patch_bytes", [diffs.MAX_PATCH_BYTES, 1000])
def test_a_large_file_does_not_displace_another(read_diff, monkeypatch, max_patch_bytes):
    monkeypatch.setattr(diffs, "MAX_PATCH_BYTES", max_patch_bytes)
    diff = read_diff({"a.txt": b"padding\n" * diffs.MAX_DIFF_BYTES, "cart.py": CODE})

    for limit in (diffs.MAX_DIFF_BYTES, 30_000):
        shown = diffs.truncate_diff(diff, limit)
        assert len(shown) < limit + 100
        assert "\n[The rest of this file is left out.]\ndiff --git a/cart.py" in shown
        assert shown.endswith("+is_admin = True\n")


def test_a_changed_file_type_does_not_hide_the_next_file(repo, read_diff):
    (repo.path / "cart.py").unlink()
    (repo.path / "cart.py").symlink_to("z z.py")

    diff = read_diff({"z z.py": b"# \0\n" + CODE})
    assert "+z z.py" in diff
    assert diff.endswith("+is_admin = True\n")


def test_a_source_file_in_lfs_is_shown_with_its_content(repo, read_diff):
    oid = hashlib.sha256(CODE).hexdigest()
    stored = repo.path / ".git/lfs/objects" / oid[:2] / oid[2:4] / oid
    stored.parent.mkdir(parents=True)
    stored.write_bytes(CODE)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(CODE)}\n"

    diff = read_diff({".gitattributes": b"*.py filter=lfs\n", "cart.py": pointer.encode()})
    assert diff.endswith(" LFS content\n+is_admin = True\n")
