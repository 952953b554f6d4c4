"""The plugin of each process that runs tests."""

import json
from collections.abc import Callable, Generator
from pathlib import Path

import pytest

from lobbi_pytest.watch.recording.blocking import Stalls
from lobbi_pytest.watch.recording.handoffs import watch_handoffs
from lobbi_pytest.watch.recording.loops import watch_loops
from lobbi_pytest.watch.recording.marks import Marks
from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.probes import Probes
from lobbi_pytest.watch.recording.queries import watch_queries
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.recording.stacks import Stacks
from lobbi_pytest.watch.records import XDIST_KEY, Log, Plan


class Watcher:
    def __init__(self, root: Path, plan: Callable[[], Plan | None], log: Log) -> None:
        """`plan` is asked for once there are tests to run. Without one, nothing is watched."""
        self._root = root
        self._plan = plan
        self._log = log
        self._running: tuple[Patches, Recorder] | None = None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        is_due = session.items and not session.config.option.collectonly and not self._running
        if not is_due or (plan := self._plan()) is None:
            return
        patches, marks = Patches(self._log.faults), Marks()
        session.config.add_cleanup(self._stop)
        stacks = Stacks(self._root, plan.roles, marks)
        stacks.take_for_tests({i.path for i in session.items if isinstance(i, pytest.Function)})
        recorder = Recorder(self._log, stacks, marks)
        self._running = patches, recorder
        stalls = Stalls(recorder)
        patches.guarded(watch_queries)(patches, recorder, stalls.query)
        patches.guarded(watch_handoffs)(patches, recorder)
        patches.guarded(watch_loops)(patches, recorder, plan)
        patches.guarded(Probes(plan, patches, recorder, stalls.sleep).install)()
        if plan.has_coroutines:
            patches.guarded(stalls.watch)(patches)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if self._running is None:
            return (yield)
        patches, recorder = self._running
        patches.guarded(patches.catch_up)()
        recorder.start()
        try:
            return (yield)
        finally:
            patches.guarded(recorder.stop)(_without_parameters(item))

    # Before the scan, and before xdist sends the worker's output.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, object]:
        self._stop()
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            output[XDIST_KEY] = self._log.dump()
        return (yield)

    def _stop(self) -> None:
        if self._running:
            self._running[0].undo()
        self._running = None


def join_as_worker(config: pytest.Config) -> None:
    if orders := getattr(config, "workerinput", {}).get(XDIST_KEY):
        root, plan = json.loads(orders)
        watcher = Watcher((config.rootpath / root).resolve(), lambda: Plan(*plan), Log())
        config.pluginmanager.register(watcher, "lobbi-watcher")


def _without_parameters(item: pytest.Item) -> str:
    """The id of a parametrised test spells out its values, which may be secrets."""
    file, separator, names = item.nodeid.partition("::")
    return file + separator + names.partition("[")[0]
