"""One scan at the end of a test run: its summary section, JUnit properties and exit status."""

import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import pytest
from _pytest.junitxml import xml_key
from msgspec.structs import replace

from lobbi_hooks.advice import advised
from lobbi_hooks.cli.output import emit
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.report import Report
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import is_project, project_around
from lobbi_hooks.reports import json_report
from lobbi_hooks.reports.plain import (
    bar,
    caveats,
    in_brief,
    inert,
    loosened_lines,
    not_analysed_lines,
    one_line,
    score_rows,
    skipped_line,
    tally,
    worst_first,
)
from lobbi_hooks.scan import Options, run
from lobbi_pytest.watch.joining.coverage import measured
from lobbi_pytest.watch.joining.watch import Watch

_MOST_FINDINGS = 5
_RAN_TO_THE_END = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)
_COULD_NOT = 2
_ROOT_MARKS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml"),
    *("tox.ini", "setup.cfg", "setup.py"),
)


class LobbiSession:
    def __init__(
        self, options: Options, json_file: Path | None, watch: Watch | None = None
    ) -> None:
        self._watch = watch
        self._options = options
        self._json_file = json_file
        self._report: Report | None = None
        self._error: str | None = None

    # First, because pytest writes its JUnit file in this same hook.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus not in _RAN_TO_THE_END:
            return
        status = self._scan(session.config)
        if status and session.exitstatus != pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = status

    def _scan(self, config: pytest.Config) -> int:
        try:
            # The project's `filterwarnings = error` is meant for its code, not for Lobbi's.
            with warnings.catch_warnings(action="ignore"):
                folder = project_folder(config).resolve()
                revisions = for_check(folder, base=config.getoption("lobbi_base"))
                scanned = run(revisions, replace(self._options, measured=measured(config, folder)))
                scanned = self._watch.joined(scanned) if self._watch else scanned
                self._report = report = advised(scanned)
            if self._json_file:
                emit(json_report.render(report), self._json_file)
        except (LobbiError, OSError) as error:
            self._error = str(error)
            return _COULD_NOT
        # The public `record_testsuite_property` is a fixture, and is lost under xdist.
        if junit := config.stash.get(xml_key, None):
            for name, value in _properties(report):
                junit.add_global_property(f"lobbi.{name}", value)
        return report.verdict.exit_status

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._report is None and self._error is None:
            return
        terminalreporter.section("lobbi")
        if self._report:
            for line in (*_summary(self._report), *(self._watch.lines if self._watch else ())):
                terminalreporter.line(line)
            # Pytest's own last line still says "passed", so the reason must stand out.
            for reason in self._report.verdict.reasons:
                terminalreporter.line(f"FAILED: {inert(reason)}", red=True, bold=True)
        if self._error:
            terminalreporter.line(f"ERROR: {inert(self._error)}", red=True, bold=True)


def project_folder(config: pytest.Config) -> Path:
    """Pytest's root is where its ini file lies, which may be `tests/` or `ci/`."""
    root, started_in = config.rootpath, config.invocation_params.dir
    if not is_project(root) and is_project(started_in) and root.is_relative_to(started_in):
        return started_in
    return project_around(root)


def refuse_misplaced_root(config: pytest.Config, json_file: str) -> None:
    """Pytest picks its root before it knows of Lobbi's flags, and takes a lone FILE for a test."""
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


def _summary(report: Report) -> Iterator[str]:
    unicode = "utf" in (sys.stdout.encoding or "").lower()
    yield from (f"{name:<12} {bar(score, unicode=unicode)}" for name, score in score_rows(report))
    new_first = sorted(
        worst_first(report.findings), key=lambda one: (not one.confirmed, not one.new)
    )
    yield from map(one_line, new_first[:_MOST_FINDINGS])
    for number, suggestion in enumerate(report.advice.suggestions if report.advice else (), 1):
        yield f"next {number}: {in_brief(suggestion, report)}"
    yield from map(skipped_line, report.judgement.skipped[:_MOST_FINDINGS])
    more = "; `lobbi --all` lists them" if len(report.findings) > _MOST_FINDINGS else ""
    yield tally(report) + more
    yield from (*loosened_lines(report), *not_analysed_lines(report))
    yield from (f"warning: {inert(text)}" for text in (*report.verdict.warnings, *caveats(report)))


def _properties(report: Report) -> Iterator[tuple[str, str]]:
    scores = {"overall": report.scores.overall, **report.scores.phases}
    yield from ((name, str(score.value)) for name, score in scores.items() if score)
    yield "findings", str(len(report.findings))
    yield "passed", str(report.verdict.passed).lower()
