"""The process that scans plans the watch, gathers the logs and joins them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.core.causes import cause_of
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Confirmation, Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import count
from lobbi_hooks.project.settings import BASELINE_FILE
from lobbi_hooks.scan import Options, Scanned
from lobbi_pytest.watch.joining.coverage import with_coverage
from lobbi_pytest.watch.joining.matching import Observation, match
from lobbi_pytest.watch.joining.observed import accept, observed_findings
from lobbi_pytest.watch.joining.planning import plan_for
from lobbi_pytest.watch.joining.sightings import measure
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.joining.summary import summary
from lobbi_pytest.watch.recording.patches import describe
from lobbi_pytest.watch.records import Log, WatchPlan

_PHASE = "performance"


class WatchController:
    def __init__(self, folder: Path, flags: Mapping[str, Any], options: Options) -> None:
        self.lines: list[str] = []
        """For the summary."""
        self.folder = folder
        self.log = Log()
        self.lost_workers = 0
        self._fails = flags["lobbi_fail_on_observed"]
        self._accepts = flags["lobbi_accept_observed"]
        is_asked = _PHASE in (options.phases or [_PHASE]) and _PHASE not in options.without
        self._is_on = is_asked and not flags["lobbi_no_watch"]
        self._check_flags()

    def _check_flags(self) -> None:
        flag = "--lobbi-fail-on-observed" if self._fails else "--lobbi-accept-observed"
        if (self._fails or self._accepts) and not self._is_on:
            raise LobbiError(f"{flag} needs the performance phase, and no --lobbi-no-watch")
        # A baseline made here would know no rule, and so would let every finding through the gate.
        if self._accepts and not (self.folder / BASELINE_FILE).exists():
            raise LobbiError(
                f"--lobbi-accept-observed adds to {BASELINE_FILE}; run `lobbi baseline` first"
            )

    @cached_property
    def plan(self) -> WatchPlan | None:
        try:
            return plan_for(self.folder) if self._is_on else None
        except Exception as error:
            self.log.faults.add(describe(error))
            return None

    def joined(self, scanned: Scanned, coverage: Any) -> Scanned:
        """The scan with what the tests showed. Its scores stay as they are."""
        try:
            return self._joined(scanned, coverage)
        except (LobbiError, OSError):
            raise
        except Exception as error:
            self.log.faults.add(describe(error))
            return replace(scanned, report=self._gated(scanned.report, []))

    def _joined(self, scanned: Scanned, coverage: Any) -> Scanned:
        sources = Sources(scanned.project)
        scanned = with_coverage(scanned, coverage, sources)
        report, judgement = scanned.report, scanned.report.judgement
        matched = match((*judgement.findings, *judgement.silenced), self.log, sources)
        observed, suppressed = observed_findings(matched.unpredicted, scanned, sources)
        confirmed = {
            cause_of(finding): peak for finding, peak in reversed(matched.confirmed.items())
        }
        quiet = {
            finding.id for finding in matched.not_reproduced if cause_of(finding) not in confirmed
        }
        seen = {f: confirmed[cause_of(f)] for f in report.findings if cause_of(f) in confirmed}
        if self._accepts:
            accept(list(seen), list(observed), scanned)
        seen |= observed

        def marked(finding: Finding) -> Finding:
            if finding.id in quiet and finding not in seen:
                return replace(finding, not_reproduced=True)
            return self._confirmed(finding, seen[finding]) if finding in seen else finding

        report = replace(
            report,
            findings=tuple(sorted(map(marked, report.findings), key=lambda f: not f.confirmed)),
            observed=tuple(map(marked, observed)),
            judgement=replace(judgement, suppressed=judgement.suppressed + suppressed),
        )
        measures = {finding.id: measure(sighting) for finding, sighting in seen.items()}
        self.lines = list(summary(report, measures))
        new = [finding.id for finding in seen if finding.new]
        if self._accepts:
            self.lines.append(f"{BASELINE_FILE}: accepted {count(len(new), 'more finding')}")
        return replace(scanned, report=self._gated(report, [] if self._accepts else new))

    def _confirmed(self, finding: Finding, seen: Observation) -> Finding:
        is_new = finding.new and not self._accepts
        return replace(finding, confirmed=Confirmation(*seen.peak), new=is_new)

    def _gated(self, report: Report, new: list[str]) -> Report:
        gaps, verdict = tuple(self._gaps()), report.verdict
        if self._fails and gaps:
            verdict = replace(verdict, reasons=(*verdict.reasons, *gaps), undecided=True)
        else:
            verdict = replace(verdict, warnings=(*verdict.warnings, *gaps))
        if self._fails and new:
            reason = (
                f"tests showed {count(len(new), 'finding')} (--lobbi-fail-on-observed); mend each, "
                "suppress it with `# lobbi: ignore[RULE] why`, or run with --lobbi-accept-observed"
            )
            failing = verdict.failing.union(new)
            verdict = replace(verdict, reasons=(*verdict.reasons, reason), failing=failing)
        return replace(report, verdict=verdict)

    def _gaps(self) -> Iterable[str]:
        for fault in sorted(self.log.faults):
            yield f"the watcher failed ({fault}), so it may have missed queries or blocking calls"
        if self.lost_workers:
            lost = count(self.lost_workers, "worker")
            yield f"{lost} crashed, with all that had been observed there"
