"""A repository that no CI service builds."""

from collections.abc import Iterator

from lobbi_hooks.analysis.tooling import Tooling
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    tooling = project.once(Tooling)
    if tooling.has_code and not tooling.has_ci:
        yield Hit("No CI configuration was found, so nothing checks a change once it is pushed.")


RULE = Rule(
    id="no-ci",
    phase="health",
    category="dx",
    summary="There is no CI configuration.",
    explanation="""
        Hooks can be skipped, and tests that run only on their author's machine soon pass only
        there. The files of the common services count, and so does a script in `.ci/`; Dependabot's
        settings and issue templates do not.
    """,
    cure="Add a workflow that runs the tests and `lobbi check` on every change.",
    impact=6,
    effort=7,
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={"tides.py": "HOURS = 6", ".gitlab-ci.yml": "test: {script: [pytest]}"},
    ),
)
