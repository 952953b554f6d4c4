"""Tests that cannot fail."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.phases.tests.failing import tests_that_cannot_fail
from lobbi_hooks.phases.tests.js_bodies import JS_BODIES
from lobbi_hooks.phases.tests.js_failing import JS_SUITE_FACTS, JsFailing
from lobbi_hooks.phases.tests.suite import SUITE_FACTS, Suite
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    suite = project.once(Suite)
    by_file: dict[str, list[tuple[str, Hit]]] = defaultdict(list)
    for function in tests_that_cannot_fail(project):
        body = suite.body(function)
        if body and body.place:
            by_file[function.path].append((f"{function.name}()", body.place))
    for path, tests in by_file.items():
        yield from _hits(path, tests, "raise")


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    failing = JsFailing(project)
    for path, bodies in project.facts(JS_BODIES).items():
        if idle := [one for one in bodies.unproven if not failing.may_fail(path, one.uses)]:
            tests = [(f'"{one.title}"' if one.title else "the test", one.place) for one in idle]
            yield from _hits(path, tests, "throw")


def _hits(path: str, tests: list[tuple[str, Hit]], verb: str) -> Iterator[Hit]:
    names = listing(list(dict.fromkeys(name for name, _ in tests)), 2)
    remedy = Remedy(f"Assert on the outcome of {names} in {path}")
    for name, place in tests:
        subject = "This test" if name == "the test" else name
        message = f"{subject} checks nothing: it passes whenever its code does not {verb}."
        yield replace(place, message=message, remedy=remedy)


RULE = DocumentedRule(
    id="test-without-assertion",
    phase="tests",
    category="dx",
    summary="A test has no assertion, in itself or in any helper that it calls.",
    cure="Assert on the result, or on the effect that the call should have.",
    impact=5,
    effort=8,
    innovation=4,
    tags=("testing", "assertions"),
    aliases=("eslint:expect-expect", "eslint:assertions-in-tests", "biome:*/useExpect"),
    checks=(ProjectCheck(find, SUITE_FACTS), ProjectCheck(find_in_js, JS_SUITE_FACTS)),
    module=__file__,
)
