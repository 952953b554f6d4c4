"""Tests that run too little of the source, by a report of their coverage."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.grading import covered_share, lines_by_path, scale_of
from lobbi_hooks.phases.tests.js_failing import JS_SUITE_FACTS
from lobbi_hooks.phases.tests.new_tests import NewTests, functions_of
from lobbi_hooks.phases.tests.suite import SUITE_FACTS
from lobbi_hooks.project.coverage import load_coverage
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_NAMED = 3


def find(project: Project, settings: RuleSettings) -> Iterator[Hit]:
    share = covered_share(project)
    if share is None or 100 * share >= settings.limit:
        return
    sources, coverage = lines_by_path(project, Role.SOURCE), project.once(load_coverage)
    idle = {path: [*its.values()].count(False) for path, its in coverage.items() if path in sources}
    worst = sorted(filter(idle.get, idle), key=lambda path: (-idle[path], path))[:_NAMED]
    function = next(iter(functions_of(project, worst[0])), "") if worst else ""
    action = f"Write tests for {listing(worst)}"
    yield Hit(
        f"Tests run {int(100 * share)}% of the measured lines, under {settings.limit:g}%.",
        anchor=Anchor(digest("coverage")),
        remedy=project.once(NewTests).remedy(action, worst[0], function) if worst else None,
        scale=scale_of(100 * share / settings.limit),
    )


RULE = DocumentedRule(
    id="low-coverage",
    phase="tests",
    category="dx",
    summary="Tests run under 80% of the lines that the coverage report measures.",
    cure="Add tests, starting with the modules that have most lines unrun.",
    impact=7,
    effort=2,
    confidence=1.0,
    limit=80,
    limit_is_least=True,
    innovation=2,
    tags=("testing", "coverage"),
    whole_project=True,
    checks=(ProjectCheck(find, (*SUITE_FACTS, *JS_SUITE_FACTS)),),
    module=__file__,
)
