"""Lines that a change adds or edits, and that no test ran."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.report import DiffCoverage
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import OWN_CODE
from lobbi_hooks.project.extractor import CoverageCheck
from lobbi_hooks.project.project import Project, outlines_of


def find(project: Project, coverage: DiffCoverage) -> Iterator[Hit]:
    if coverage.missed:
        project.prepare(map(outlines_of, (PYTHON, JAVASCRIPT)))  # for roles and suppressions
    for path, stretches in coverage.missed.items():
        for number, (first, last) in enumerate(stretches if project.role(path) in OWN_CODE else ()):
            lines = f"line {first}" if first == last else f"lines {first} to {last}"
            anchor = Anchor(digest(path, str(number)))
            yield Hit(f"No test ran the changed {lines}.", path, first, last, anchor)


RULE = DocumentedRule(
    id="untested-change",
    phase="tests",
    category="dx",
    summary="With a base and coverage: lines that the change adds or edits were not run.",
    cure="Add a test that runs these lines.",
    impact=6,
    effort=6,
    confidence=1.0,
    innovation=4,
    tags=("testing", "coverage"),
    checks=(CoverageCheck(find),),
    module=__file__,
)
