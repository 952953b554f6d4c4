"""Code whose types nothing checks."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.TYPES, "type checker")


RULE = Rule(
    id="no-type-checker",
    phase="health",
    category="dx",
    summary="A language in use has no type checker configured.",
    explanation="""
        A type checker finds wrong arguments and missing attributes on paths that no test takes, and
        annotations that nothing checks drift from the code. One counts if it has a file or section
        of its own, or if a hook, task, script or CI step runs it. If it is only installed, the
        finding has less confidence. For JavaScript, TypeScript files, a tsconfig, `checkJs` and
        Flow all count, and the static scripts of a Python application need none.
    """,
    cure="Set up mypy, pyright or TypeScript, and start with the modules that change most.",
    impact=5,
    effort=5,
    innovation=4,
    tags=("types", "tooling"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={"tides.py": "HOURS = 6", "mypy.ini": "[mypy]"},
    ),
)
