"""The coverage of the same run, and which `untested-critical` findings it bears out."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.core.finding import Confirmation, Finding
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.project.coverage import Lines, Measured
from lobbi_hooks.scan import Scanned
from lobbi_pytest.watch.joining.sources import Sources

UNTESTED = "untested-critical"


def measured(coverage: Any, root: Path) -> Measured | None:
    """The lines that `coverage xml` would list, or None without pytest-cov."""
    if coverage is None:
        return None
    from coverage.exceptions import CoverageException

    def lines_of(path: str) -> Lines | None:
        if {str(root / path), str(Path(path))}.isdisjoint(coverage.get_data().measured_files()):
            return None
        try:
            _, statements, _, missing, _ = coverage.analysis2(str(root / path))
        except CoverageException:
            return None
        return dict.fromkeys(statements, True) | dict.fromkeys(missing, False)

    return lines_of


def with_coverage(scanned: Scanned, coverage: Any, sources: Sources) -> Scanned:
    if coverage is None:
        return scanned
    data, root = coverage.get_data(), scanned.project.snapshot.root

    def judged(finding: Finding) -> Finding:
        if finding.rule != UNTESTED or finding.path is None:
            return finding
        # With `relative_files`, the names are not in full. A file that has neither was left out.
        recorded = (data.lines(str(name)) for name in (root / finding.path, Path(finding.path)))
        ran = next((lines for lines in recorded if lines is not None), None)
        return finding if ran is None else _judged(finding, ran, sources)

    findings = tuple(map(judged, scanned.report.findings))
    return replace(scanned, report=replace(scanned.report, findings=findings))


def _judged(finding: Finding, ran: Collection[int], sources: Sources) -> Finding:
    """It is borne out if none of the functions that it names ran, and refuted if all did."""
    path = finding.path or ""
    module = sources.module(path)
    if module is None:
        return finding
    lines = (
        finding.line or 0,
        *(evidence.line for evidence in finding.evidence if evidence.path == path),
    )
    named = [node for line in lines if (node := sources.definition(path, line))]
    functions = [
        f for f in module.tree.functions() if any(module.tree.contains(n, f) for n in named)
    ]
    # The `def` line runs on import, so a body on that line tells nothing.
    bodies = [
        range(func.body[0].lineno, span(func)[1] + 1)
        for func in functions
        if func.body[0].lineno > func.lineno and not module.tree.enclosing_function(func)
    ]
    idle = sum(not any(line in body for line in ran) for body in bodies)
    if not ran or (bodies and idle == len(bodies)):
        return replace(finding, confirmed=Confirmation(idle, ""))
    return replace(finding, not_reproduced=bool(bodies) and not idle)
