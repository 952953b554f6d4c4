"""Workers give what one process gives."""

import os
import sys
import threading
from multiprocessing.connection import Connection

import pytest
from samples import BROKEN, CRASHING_PLUGIN, EVAL, NESTED, SECRET, prints

from lobbi_hooks import rule_runner
from lobbi_hooks.analysis.incremental import runs
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project import extraction, workers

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


@pytest.fixture
def linked(project, monkeypatch):
    """A scan in which the flow analysis and the lighter phases go to workers at any size."""
    monkeypatch.setattr(rule_runner, "_FILES_FOR_A_WORKER", 0)
    monkeypatch.setattr(runs, "_ROOTS_PER_WORKER", 1)
    rules = (Registry().rules[one] for one in ("n-plus-one", "import-cycle", "untested-critical"))
    for rule in rules:
        project.write(rule.example.bad)
    project.write({"lobbi.toml": 'coverage = "gone.xml"', "a.py": EVAL, "b.py": BROKEN})
    return lambda jobs: project.scan(jobs=jobs, use_cache=False, debug=False).judgement


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_linking_in_workers_changes_nothing(linked, from_workers, monkeypatch):
    monkeypatch.setattr(workers, "_BYTES_PER_WORKER", 10**9)
    alone = linked(1)
    assert {"n-plus-one", "import-cycle", "B307"} <= {one.rule for one in alone.findings}
    assert (len(alone.notes), len(alone.skipped), from_workers) == (1, 1, [])
    assert linked(2) == alone
    assert from_workers


def test_a_plugins_project_check_stays_in_the_main_process(linked, plugin):
    source = (
        "    import multiprocessing\n    return [1 / 0] if multiprocessing.parent_process() else []"
    )
    plugin(CRASHING_PLUGIN.replace("    return [1 / 0]", source))
    assert linked(2).crashes == ()


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_work_that_fails_in_a_worker_is_done_here():
    here = os.getpid()
    with workers.meanwhile(os.getpid) as result:
        assert result() != here
    with workers.meanwhile(lambda: 1 // (os.getpid() == here)) as result:
        assert result() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_a_worker_spreads_nothing_further():
    with workers.meanwhile(lambda: {*workers.spread(pid, range(40), 2), pid()}) as pids:
        (only,) = pids()
    assert only != os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_a_worker_that_is_killed_halfway_through_its_answer_hangs_nothing():
    """`concurrent.futures` would wait for ever for the rest, on the pipe that its workers share."""
    here = os.getpid()

    def work(number):
        if os.getpid() != here:
            send = Connection._send
            Connection._send = lambda pipe, data: (send(pipe, data[:-1]), os._exit(1))
        return number

    assert list(workers.spread(work, range(40), 2)) == list(range(40))


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_work_that_is_spread_gives_way_only_to_a_worker_that_is_apart():
    def niceness():
        return set(workers.spread(lambda _: os.nice(0), range(40), 2))

    assert niceness() == {os.nice(0)}
    with workers.meanwhile(os.getpid):
        assert niceness() == {min(os.nice(0) + workers._NICENESS, 19)}


def pid(_=None):
    return os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers link")
def test_for_a_small_commit_each_process_imports_only_its_own_rules(repo, monkeypatch):
    hook = (
        "import sys, lobbi_hooks.cli.main as m; m.main(['hook', '--jobs=2']); print(*sys.modules)"
    )
    repo.write({f"notes/{number}.txt": "" for number in range(rule_runner._FILES_FOR_A_WORKER)})
    repo.commit(Registry().rules["n-plus-one"].example.bad | {"a.py": "x = 1", "b.py": BROKEN})
    repo.lobbi("check", "--staged")
    repo.write({"a.py": EVAL}).git("add", "-A")
    done = repo.run(sys.executable, "-c", hook)
    assert "B307" in done.text
    assert "lobbi_hooks.phases.security.xss_sink" in done.out.split()
    assert "lobbi_hooks.phases.performance.n_plus_one" not in done.out.split()

    def report(*flags):
        return repo.lobbi("check", "--staged", "--format=sarif", *flags).out

    cold = report("--no-cache", "--jobs=1")
    # What both processes extracted of the file is in its one row.
    monkeypatch.setattr(extraction, "_extract", None)
    assert report() == cold
    assert "n-plus-one" in cold
