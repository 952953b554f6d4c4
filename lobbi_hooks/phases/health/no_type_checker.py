"""Code whose types nothing checks."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.TYPES, "type checker")


RULE = DocumentedRule(
    id="no-type-checker",
    phase="health",
    category="dx",
    summary="A language in use has no type checker configured.",
    cure="Set up mypy, pyright or TypeScript, and start with the modules that change most.",
    impact=5,
    effort=5,
    innovation=4,
    tags=("types", "tooling"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
