"""Django's test runner, with the section, flags and JSON report of `pytest --lobbi`."""

import argparse
import json
import os
import sys
import unittest
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.core.management import CommandError
from django.test.runner import DiscoverRunner, ParallelTestSuite
from django.test.utils import iter_test_cases

from lobbi_pytest.flags import PHASES, add_flag, add_shared_flags
from lobbi_pytest.watch.recording.watcher import Watcher
from lobbi_pytest.watch.records import Log, WatchPlan

if TYPE_CHECKING:
    from lobbi_pytest.scoring import Scoring

_Base: Any = object
_ORDERS = "orders"


class LobbiMixin(_Base):  # type: ignore[misc]
    """Goes first among the bases of a runner that extends `DiscoverRunner`."""

    _lobbi: "Scoring | None" = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        parser = argparse.ArgumentParser()
        _add_flags(parser)  # a script that makes its runner itself passes no flags
        self._lobbi_flags = vars(parser.parse_args([])) | options

    @classmethod
    def add_arguments(cls, parser: argparse.ArgumentParser) -> None:
        super().add_arguments(parser)
        _add_flags(parser)

    def run_tests(self, *arguments: Any, **options: Any) -> Any:
        if self._lobbi_flags["no_lobbi"]:
            return super().run_tests(*arguments, **options)
        from lobbi_hooks.cli.output import say
        from lobbi_hooks.core.errors import LobbiError
        from lobbi_hooks.project.settings import project_root
        from lobbi_pytest.scoring import COULD_NOT, Scoring

        try:
            self._lobbi = scoring = Scoring(project_root(None), self._lobbi_flags, Path.cwd())
        except LobbiError as error:
            raise CommandError(str(error), returncode=COULD_NOT) from None
        failures = super().run_tests(*arguments, **options)
        status = scoring.scan()
        say(" lobbi ".center(70, "="), *scoring.lines(), *scoring.failures())
        if status == COULD_NOT and not failures:
            raise SystemExit(status)
        return failures or status

    def run_suite(self, suite: Any, **options: Any) -> Any:
        watch = self._lobbi.watch if self._lobbi else None
        if watch is None or watch.plan is None:
            return super().run_suite(suite, **options)
        files = sorted({_file_of(test) for test in iter_test_cases(suite)})
        if not isinstance(suite, ParallelTestSuite):
            watcher = _watcher(watch.folder, watch.plan, watch.log, files)
            try:
                return super().run_suite(suite, **options)
            finally:
                watcher.patches.undo()
        with TemporaryDirectory() as folder:
            orders = json.dumps([str(watch.folder), watch.plan, files])
            Path(folder, _ORDERS).write_text(orders, "utf-8")
            suite.runner_class = _Worker(suite.runner_class, Path(folder))
            result = super().run_suite(suite, **options)
            for dumped in Path(folder).glob("*.log"):
                watch.log.merge(dumped.read_text("utf-8"))
        return result


class Runner(LobbiMixin, DiscoverRunner):  # type: ignore[misc]
    """For `--testrunner` or `TEST_RUNNER`."""


class _Worker:
    """Stands for the class that runs each part of a parallel suite, and leaves a log behind."""

    def __init__(self, runner_class: Callable[..., Any], folder: Path) -> None:
        self._runner_class = runner_class
        self._folder = folder

    def __call__(self, **options: Any) -> "_Worker":
        self._runner = self._runner_class(**options)
        return self

    def run(self, suite: unittest.TestSuite) -> Any:
        log = _log_of_this_process(self._folder)
        result = self._runner.run(suite)
        # --failfast may end this process at any moment.
        draft = self._folder / str(os.getpid())
        draft.write_text(log.dump(), "utf-8")
        draft.replace(draft.with_suffix(".log"))
        return result


@cache
def _log_of_this_process(folder: Path) -> Log:
    root, plan, files = json.loads((folder / _ORDERS).read_text("utf-8"))
    _watcher(Path(root), WatchPlan(*plan), log := Log(), files)
    return log


def _watcher(root: Path, plan: WatchPlan, log: Log, files: list[str]) -> Watcher:
    watcher = Watcher(root, plan, log, map(Path, files))

    def wrapper_of(original: Callable[..., object]) -> Callable[..., object]:
        def run(test: unittest.TestCase, *arguments: object, **keywords: object) -> object:
            file = Path(_file_of(test)).as_posix().removeprefix(f"{root.as_posix()}/")
            name = f"{file}::{type(test).__qualname__}::{test._testMethodName}"
            watcher.start_test()
            try:
                return original(test, *arguments, **keywords)
            finally:
                watcher.stop_test(name)

        return run

    watcher.patches.wrap(unittest.TestCase, "run", wrapper_of)
    return watcher


def _file_of(test: unittest.TestCase) -> str:
    return os.path.realpath(getattr(sys.modules.get(type(test).__module__), "__file__", None) or "")


def _add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scoring the project with Lobbi")
    add_shared_flags(group.add_argument)
    for phase in PHASES:
        add_flag(group.add_argument, phase)
    group.add_argument("--no-lobbi", action="store_true", help="only run the tests")
