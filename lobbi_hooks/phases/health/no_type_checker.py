"""Code whose types nothing checks."""

from collections.abc import Iterator

from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.manifests.tools import Purpose
from lobbi_hooks.phases.health.gaps import missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.TYPES, "type checker")


RULE = Rule(
    id="no-type-checker",
    phase="health",
    category="dx",
    summary="No type checker is configured.",
    explanation="""
        A type checker finds wrong arguments and missing attributes on paths that no test takes, and
        annotations that nothing checks drift from the code. One counts if it has a file or section
        of its own, or if a hook, task, script or CI step runs it. If it is only installed, the
        finding has less confidence.
    """,
    cure="Configure mypy, pyright, ty or pyrefly, and start with the modules that change most.",
    impact=5,
    effort=5,
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={"tides.py": "HOURS = 6", "mypy.ini": "[mypy]"},
    ),
)
