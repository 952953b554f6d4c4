"""Code that no linter looks at."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.LINT, "linter")


RULE = DocumentedRule(
    id="no-linter",
    phase="health",
    category="dx",
    summary="A language in use has no linter configured.",
    cure="Set up a linter, such as Ruff, ESLint or Biome, and run it in a hook or in CI.",
    impact=7,
    effort=8,
    innovation=2,
    tags=("tooling", "lint"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
