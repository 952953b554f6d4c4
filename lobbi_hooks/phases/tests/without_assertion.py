"""Tests that cannot fail."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.tests.failing import Failing
from lobbi_hooks.phases.tests.suite import SUITE_FACTS, Suite
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    suite, failing = project.once(Suite), Failing(project)
    # An inherited test is sound if any class that runs it gives it a check.
    sound = {test.function for test in suite.tests if failing.may_fail(test)}
    for function in dict.fromkeys(test.function for test in suite.tests):
        body = suite.body(function)
        if function not in sound and body and body.place:
            message = (
                f"{function.name}() checks nothing: it passes whenever its code does not raise."
            )
            yield replace(body.place, message=message)


RULE = Rule(
    id="test-without-assertion",
    phase="tests",
    category="dx",
    summary="A test has no assertion, in itself or in any helper that it calls.",
    explanation="""
        Such a test counts as coverage and stays green when the result is wrong. `assert`, `assert*`
        calls, `raises`, `fail` and `expect` are checks, and are followed through helpers, base
        classes, fixtures, decorators and context managers in any file. A helper that cannot be
        read and may check something is trusted. Skipped and abstract tests, benchmarks, an empty
        override of an inherited test, and functions that no runner collects are left alone.
    """,
    cure="Assert on the result, or on the effect that the call should have.",
    impact=5,
    effort=8,
    checks=(ProjectCheck(find, SUITE_FACTS),),
    example=Example(
        bad={
            "test_prices.py": """
                from prices import with_tax

                def test_adds_tax():
                    with_tax(100)
            """
        },
        good={
            "test_prices.py": """
                from prices import with_tax

                def test_adds_tax():
                    assert with_tax(100) == 120
            """
        },
    ),
)
