"""The plugin of each process in which pytest runs tests."""

import json
from collections.abc import Callable, Generator
from pathlib import Path

import pytest

from lobbi_pytest.watch.recording.watcher import Watcher
from lobbi_pytest.watch.records import XDIST_KEY, Log, WatchPlan


class WatchPlugin:
    def __init__(self, root: Path, plan: Callable[[], WatchPlan | None], log: Log) -> None:
        """`plan` is asked for once there are tests to run. Without one, nothing is watched."""
        self._root = root
        self._plan = plan
        self._log = log
        self._running: Watcher | None = None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        is_due = session.items and not session.config.option.collectonly and not self._running
        if is_due and (plan := self._plan()):
            session.config.add_cleanup(self._stop)
            files = {item.path for item in session.items if isinstance(item, pytest.Function)}
            self._running = Watcher(self._root, plan, self._log, files)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if (watcher := self._running) is None:
            return (yield)
        watcher.start_test()
        try:
            return (yield)
        finally:
            watcher.stop_test(_without_parameters(item))

    # Before the scan, and before xdist sends the worker's output.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, object]:
        self._stop()
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            output[XDIST_KEY] = self._log.dump()
        return (yield)

    def _stop(self) -> None:
        if self._running:
            self._running.patches.undo()
        self._running = None


def join_as_worker(config: pytest.Config) -> None:
    if orders := getattr(config, "workerinput", {}).get(XDIST_KEY):
        root, plan = json.loads(orders)
        watcher = WatchPlugin((config.rootpath / root).resolve(), lambda: WatchPlan(*plan), Log())
        config.pluginmanager.register(watcher, "lobbi-watcher")


def _without_parameters(item: pytest.Item) -> str:
    """The id of a parametrised test spells out its values, which may be secrets."""
    file, separator, names = item.nodeid.partition("::")
    return file + separator + names.partition("[")[0]
