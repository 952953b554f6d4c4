"""Watching the tests of one process, under any runner."""

from collections.abc import Iterable
from pathlib import Path

from lobbi_pytest.watch.recording.blocking import Stalls
from lobbi_pytest.watch.recording.handoffs import watch_handoffs
from lobbi_pytest.watch.recording.loops import watch_loops
from lobbi_pytest.watch.recording.marks import Marks
from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.probes import Probes
from lobbi_pytest.watch.recording.queries import watch_queries
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.recording.stacks import Stacks
from lobbi_pytest.watch.records import Log, WatchPlan


class Watcher:
    """It watches until its `patches` are undone."""

    def __init__(self, root: Path, plan: WatchPlan, log: Log, test_files: Iterable[Path]) -> None:
        self.patches = patches = Patches(log.faults)
        stacks = Stacks(root, plan.roles, marks := Marks())
        stacks.take_for_tests(test_files)
        self._recorder = recorder = Recorder(log, stacks, marks)
        stalls = Stalls(recorder)
        patches.guarded(watch_queries)(patches, recorder, stalls.query)
        patches.guarded(watch_handoffs)(patches, recorder)
        patches.guarded(watch_loops)(patches, recorder, plan)
        patches.guarded(Probes(plan, patches, recorder, stalls.sleep).install)()
        if plan.has_coroutines:
            patches.guarded(stalls.watch)(patches)

    def start_test(self) -> None:
        self.patches.guarded(self.patches.catch_up)()
        self._recorder.start()

    def stop_test(self, name: str) -> None:
        self.patches.guarded(self._recorder.stop)(name)
