"""Too few test files for the amount of source."""

import math
import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.deleted_tests import deleted_tests
from lobbi_hooks.phases.tests.grading import covered_share, lines_by_path, scale_of
from lobbi_hooks.phases.tests.js_bodies import JS_BODIES
from lobbi_hooks.phases.tests.js_failing import JS_SUITE_FACTS
from lobbi_hooks.phases.tests.js_reach import subject_of
from lobbi_hooks.phases.tests.new_tests import NewTests, functions_of
from lobbi_hooks.phases.tests.suite import SUITE_FACTS, Suite
from lobbi_hooks.project.extractor import LooseningCheck, ProjectCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_NAMED = 3
# Where shadcn/ui and its ports copy their components, which are tested where they are made.
_UI_KIT = r"(^|/)components/ui/[a-z-]+[./]"


def find(project: Project, settings: RuleSettings) -> Iterator[Hit]:
    if covered_share(project) is not None:
        return
    sources = lines_by_path(project, Role.SOURCE)
    scripts = (path for path, bodies in project.facts(JS_BODIES).items() if bodies.holds_tests)
    tests = project.once(Suite).files.union(scripts)
    if sources and len(tests) / len(sources) < settings.limit:
        ratio = len(tests) * 100 // len(sources) / 100  # rounding up could show the limit itself
        message = (
            f"{count(len(tests), 'test file')} for {count(len(sources), 'source file')}: "
            f"a ratio of {ratio:g}, under {settings.limit:g}."
        )
        # A few long files may test as much as many short ones.
        lines = sum(
            size for path, size in lines_by_path(project, Role.TEST).items() if path in tests
        )
        share = max(len(tests) / len(sources), lines / sum(sources.values())) / settings.limit
        remedy = _remedy(project, sources, tests) if project.wants_remedies else None
        scale = scale_of(math.sqrt(share))
        yield Hit(message, anchor=Anchor(digest("ratio")), remedy=remedy, scale=scale)


def _is_secondary(path: str) -> bool:
    return is_aside(path) or bool(re.search(_UI_KIT, path))


def _remedy(project: Project, sources: dict[str, int], tests: set[str]) -> Remedy:
    """The largest files for which no test is named come first."""
    tested = {subject_of(test).removeprefix("test_") for test in tests}
    functions = {path: functions_of(project, path) for path in sources}
    ranked = sorted(
        sources,
        key=lambda p: (_is_secondary(p), not functions[p], subject_of(p) in tested, -sources[p]),
    )
    first = ranked[0]
    action = f"Write tests for {listing(ranked[:_NAMED])}"
    return project.once(NewTests).remedy(action, first, next(iter(functions[first]), ""))


RULE = DocumentedRule(
    id="low-test-ratio",
    phase="tests",
    category="dx",
    summary="Files that hold a test, over source files that hold code, is under 0.3.",
    cure="Add tests, starting with the modules that change most.",
    impact=7,
    effort=2,
    confidence=1.0,
    limit=0.3,
    limit_is_least=True,
    innovation=2,
    tags=("testing", "coverage"),
    whole_project=True,
    checks=(ProjectCheck(find, (*SUITE_FACTS, *JS_SUITE_FACTS)), LooseningCheck(deleted_tests)),
    module=__file__,
)
