"""The plugin of pytest's controller: the summary section, JUnit properties and exit status."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from _pytest.junitxml import xml_key
from _pytest.terminal import TerminalReporter

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.report import Report
from lobbi_hooks.project.settings import is_project, project_around
from lobbi_pytest.scoring import Scoring
from lobbi_pytest.watch.records import XDIST_KEY
from lobbi_pytest.watching import WatchPlugin

_RAN_TO_THE_END = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)
_ROOT_MARKS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml"),
    *("tox.ini", "setup.cfg", "setup.py"),
)


class LobbiSession:
    def __init__(self, config: pytest.Config) -> None:
        if json_file := config.getoption("lobbi_json"):
            refuse_misplaced_root(config, json_file)
        try:
            scoring = Scoring(
                project_folder(config), vars(config.option), config.invocation_params.dir
            )
        except LobbiError as error:
            raise pytest.UsageError(str(error)) from None
        self._scoring, self._watch = scoring, scoring.watch
        watching = WatchPlugin(self._watch.folder, lambda: self._watch.plan, self._watch.log)
        config.pluginmanager.register(watching, "lobbi-watcher")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._watch.plan:
            root = os.path.relpath(self._watch.folder, node.config.rootpath.resolve())
            node.workerinput[XDIST_KEY] = json.dumps([root, self._watch.plan])

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if dumped := getattr(node, "workeroutput", {}).get(XDIST_KEY):
            self._watch.log.merge(dumped)
        elif self._watch.plan:
            self._watch.lost_workers += 1

    # First, because pytest writes its JUnit file in this same hook.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus not in _RAN_TO_THE_END:
            return
        pytest_cov = getattr(session.config.pluginmanager.getplugin("_cov"), "cov_controller", None)
        status = self._scoring.scan(getattr(pytest_cov, "cov", None))
        if status and session.exitstatus != pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = status
        # The public `record_testsuite_property` is a fixture, and is lost under xdist.
        if self._scoring.report and (junit := session.config.stash.get(xml_key, None)):
            for name, value in _properties(self._scoring.report):
                junit.add_global_property(f"lobbi.{name}", value)

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        lines, failures = self._scoring.lines(), self._scoring.failures()
        if lines or failures:
            terminalreporter.section("lobbi")
        for line in lines:
            terminalreporter.line(line)
        # Pytest's own last line still says "passed", so the reason must stand out.
        for line in failures:
            terminalreporter.line(line, red=True, bold=True)


def project_folder(config: pytest.Config) -> Path:
    """The project at or above pytest's root, which may be a folder such as `tests/`."""
    root, started_in = config.rootpath, config.invocation_params.dir
    if not is_project(root) and is_project(started_in) and root.is_relative_to(started_in):
        return started_in
    return project_around(root)


def refuse_misplaced_root(config: pytest.Config, json_file: str) -> None:
    """Refuse `--lobbi-json FILE` where pytest took FILE for a test and moved its root."""
    started_in, root = config.invocation_params.dir, config.rootpath
    words = (*config.invocation_params.args, *os.environ.get("PYTEST_ADDOPTS", "").split())
    file = Path(os.path.normpath(started_in / json_file))
    if json_file not in words or config.option.rootdir or config.option.inifilename:
        return
    given = next(iter(config.option.file_or_dir or ()), "")
    tests = Path(os.path.normpath(started_in / given.partition("::")[0]))
    marked = (f for f in (tests, *tests.parents) if any((f / n).is_file() for n in _ROOT_MARKS))
    meant = next(marked, started_in if tests.is_relative_to(started_in) else tests)
    if (
        file.exists()
        and file.is_relative_to(root)
        and not (file.is_relative_to(meant) or root.is_relative_to(meant))
    ):
        raise pytest.UsageError(
            f"pytest took {json_file} for a test, and so {root} for its root folder; "
            f"write --lobbi-json={json_file}"
        )


def _properties(report: Report) -> Iterator[tuple[str, str]]:
    scores = {"overall": report.scores.overall, **report.scores.phases}
    yield from ((name, str(score.value)) for name, score in scores.items() if score)
    yield "findings", str(len(report.findings))
    yield "passed", str(report.verdict.passed).lower()
