"""Code that no formatter lays out."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.FORMAT, "formatter")


RULE = DocumentedRule(
    id="no-formatter",
    phase="health",
    category="dx",
    summary="A language in use has no formatter configured.",
    cure="Run a formatter, such as `ruff format` or Prettier, in a hook or in CI.",
    impact=5,
    effort=9,
    innovation=1,
    tags=("tooling", "style"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
