"""Code that no linter looks at."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.LINT, "linter")


RULE = Rule(
    id="no-linter",
    phase="health",
    category="dx",
    summary="A language in use has no linter configured.",
    explanation="""
        A linter finds undefined names, dead imports and likely bugs before a reviewer has to. One
        counts if it has a file or section of its own, or if a hook, task, script or CI step runs
        it. If it is only installed, the finding has less confidence. Lobbi's own hook is no linter.
        Python and JavaScript are judged apart, and a workspace's members inherit from its root.
        Under 500 lines of static scripts beside a Python application need no tools of their own.
    """,
    cure="Set up a linter, such as Ruff, ESLint or Biome, and run it in a hook or in CI.",
    impact=7,
    effort=8,
    innovation=2,
    tags=("tooling", "lint"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={"tides.py": "HOURS = 6", "ruff.toml": "lint.select = ['E', 'F']"},
    ),
)
