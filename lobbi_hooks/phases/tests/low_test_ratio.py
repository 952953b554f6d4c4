"""Too few test files for the amount of source."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.suite import SUITE_FACTS, Suite
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project, outlines_of


def find(project: Project, settings: RuleSettings) -> Iterator[Hit]:
    outlines = project.facts(outlines_of(PYTHON)).values()
    sources = sum(one.role is Role.SOURCE and one.lines_of_code > 0 for one in outlines)
    tests = len(project.once(Suite).files)
    if sources and tests / sources < settings.limit:
        ratio = tests * 100 // sources / 100  # rounding up could show the limit itself
        message = (
            f"{count(tests, 'test file')} for {count(sources, 'source file')}: "
            f"a ratio of {ratio:g}, under {settings.limit:g}."
        )
        yield Hit(message, anchor=Anchor(digest("ratio")))


_SOURCE = {"prices.py": "def with_tax(net):\n    return net * 1.2\n"}

RULE = Rule(
    id="low-test-ratio",
    phase="tests",
    category="dx",
    summary="Files that hold a test, over source files that hold code, is under 0.3.",
    explanation="""
        With so few tests, most changes are checked by nobody. A file counts if pytest or unittest
        would run a test from it; fixtures, data, and skipped or empty tests do not. Empty files,
        migrations, and generated or vendored code are not source.
    """,
    cure="Add tests, starting with the modules that change most.",
    impact=7,
    effort=2,
    confidence=1.0,
    limit=0.3,
    whole_project=True,
    checks=(ProjectCheck(find, SUITE_FACTS),),
    example=Example(
        bad=_SOURCE,
        good={
            **_SOURCE,
            "test_prices.py": """
                from prices import with_tax

                def test_adds_tax():
                    assert with_tax(100) == 120
            """,
        },
    ),
)
