"""Workers give what one process gives."""

import threading

import pytest
from samples import BROKEN, CRASHING_PLUGIN, EVAL, NESTED, SECRET, prints

from lobbi_hooks.project import workers

DYING_PLUGIN = CRASHING_PLUGIN.replace(
    '    if "explode" in module.text:\n        raise ValueError(module.text)',
    "    import multiprocessing, os\n    if multiprocessing.parent_process():\n        os._exit(1)",
)


@pytest.fixture
def from_workers(monkeypatch):
    """The results that came from workers, which now start for any amount of work."""
    results, in_workers = [], workers._in_workers

    def spy(*arguments):
        for result in in_workers(*arguments):
            results.append(result)
            yield result

    monkeypatch.setattr(workers, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "_in_workers", spy)
    return results


@pytest.fixture
def report(project):
    texts = [EVAL, NESTED, SECRET, BROKEN, prints(3), "explode = 1\n"] * 4
    project.write({f"m{n}.py": text for n, text in enumerate(texts)})
    return lambda jobs: project.lobbi("report", "--format=json", "--no-cache", "--jobs", jobs).json


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("threads", [1, 2], ids=["forked where possible", "spawned"])
def test_workers_change_nothing(report, from_workers, plugin, monkeypatch, threads):
    plugin(CRASHING_PLUGIN)
    monkeypatch.setattr(threading, "active_count", lambda: threads)
    alone = report(1)
    assert from_workers == []
    assert report(2) == alone
    assert len(from_workers) >= 24


def test_the_work_of_a_killed_worker_is_still_done(report, from_workers, plugin):
    plugin(DYING_PLUGIN)
    assert report(2) == report(1)
    assert from_workers == []
