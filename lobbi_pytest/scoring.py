"""One scan at the end of a test run, under any runner: its section, JSON and exit status."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.advice import Wish, advised
from lobbi_hooks.cli.output import emit
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.report import Report
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.reports import json_report
from lobbi_hooks.reports.gauges import bar, in_brief
from lobbi_hooks.reports.plain import (
    caveats,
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
from lobbi_pytest.flags import PHASES
from lobbi_pytest.watch.joining.coverage import measured
from lobbi_pytest.watch.joining.watch import WatchController

_MOST_FINDINGS = 5
COULD_NOT = 2


class Scoring:
    def __init__(self, folder: Path, flags: Mapping[str, Any], started_in: Path) -> None:
        """A phase whose flag is None or absent has been dropped, as by `-p no:lobbi-ux`."""
        least, json_file = flags["lobbi_fail_under"], flags["lobbi_json"]
        if least is not None and not 0 <= least <= 100:
            raise LobbiError("--lobbi-fail-under takes a number from 0 to 100")
        asked = {phase: flags.get(f"lobbi_{phase}") for phase in PHASES}
        self._options = Options(
            phases=() if flags["lobbi"] else tuple(phase for phase in PHASES if asked[phase]),
            without=tuple(phase for phase in PHASES if asked[phase] is None),
            fail_under=least,
            thresholds_only=True,
        )
        self._base = flags["lobbi_base"]
        self._json_file = started_in / json_file if json_file else None
        self._error: str | None = None
        self.watch = WatchController(folder.resolve(), flags, self._options)
        self.report: Report | None = None

    def scan(self, coverage: Any = None) -> int:
        """Returns the exit status. `coverage` is coverage.py's object for this run."""
        folder = self.watch.folder
        try:
            # The project's `filterwarnings = error` is meant for its code, not for Lobbi's.
            with warnings.catch_warnings(action="ignore"):
                revisions = for_check(folder, base=self._base)
                scanned = run(
                    revisions, replace(self._options, measured=measured(coverage, folder))
                )
                wish = Wish(in_full=bool(self._json_file))
                self.report = advised(self.watch.joined(scanned, coverage), wish)
            if self._json_file:
                emit(json_report.render(self.report), self._json_file)
        except (LobbiError, OSError) as error:
            self._error = str(error)
            return COULD_NOT
        return self.report.verdict.exit_status

    def lines(self) -> list[str]:
        return [*_summary(self.report), *self.watch.lines] if self.report else []

    def failures(self) -> list[str]:
        reasons = self.report.verdict.reasons if self.report else ()
        errors = [f"ERROR: {inert(self._error)}"] if self._error else []
        return [*(f"FAILED: {inert(reason)}" for reason in reasons), *errors]


def _summary(report: Report) -> Iterator[str]:
    unicode = "utf" in (sys.stdout.encoding or "").lower()
    yield from (f"{name:<12} {bar(score, unicode=unicode)}" for name, score in score_rows(report))
    new = [finding for finding in worst_first(report.findings) if finding.new]
    yield from map(
        one_line, sorted(new, key=lambda finding: not finding.confirmed)[:_MOST_FINDINGS]
    )
    for number, suggestion in enumerate(report.advice.suggestions if report.advice else (), 1):
        yield f"next {number}: {in_brief(suggestion, report)}"
    yield from map(skipped_line, report.judgement.skipped[:_MOST_FINDINGS])
    has_more = len(report.findings) > len(new[:_MOST_FINDINGS])
    more = "; `lobbi --all` lists them" if has_more else ""
    yield tally(report) + more
    yield from (*loosened_lines(report), *not_analysed_lines(report))
    yield from (f"warning: {inert(text)}" for text in (*report.verdict.warnings, *caveats(report)))
