import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from stories.checks import caches

MEGABYTE = 1024 * 1024


def entry(root, name, used):
    (folder := root / "tenant" / name).mkdir(parents=True)
    (folder / "content").write_bytes(os.urandom(MEGABYTE))
    os.utime(folder, (used, used))
    return folder


def test_it_gives_up_the_least_recently_used_and_mirrors_last(tmp_path):
    names = ["mirrors/aaa", "environments/bbb", "environments/ccc", "downloads/ddd"]
    entries = [entry(tmp_path, name, used) for used, name in enumerate(names)]
    caches.clean(tmp_path, int(2.5 * MEGABYTE))
    assert [folder.exists() for folder in entries] == [True, False, True, False]


def test_it_keeps_what_is_in_use_and_clears_what_a_dead_worker_left(tmp_path):
    used, left = entry(tmp_path, "environments/aaa", 0), entry(tmp_path, "scratch/zzz", 0)
    with caches.using(used), caches.scratch(tmp_path / "tenant") as live:
        caches.clean(tmp_path, 0)
        assert [folder.exists() for folder in (used, live, left)] == [True, True, False]


def test_it_computes_once_for_many_callers(tmp_path):
    calls = []

    def remembered(_):
        return caches.get_or_compute(tmp_path, "key", lambda: calls.append(1) or "value")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(remembered, range(8))) == ["value"] * 8
    assert calls == [1]


def test_it_does_not_remember_a_failure(tmp_path):
    with pytest.raises(ZeroDivisionError):
        caches.get_or_compute(tmp_path, "key", lambda: 1 / 0)
    assert caches.get_or_compute(tmp_path, "key", lambda: 2) == 2
