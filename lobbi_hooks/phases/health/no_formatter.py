"""Code that no formatter lays out."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, missing_tool
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return missing_tool(project, Purpose.FORMAT, "formatter")


RULE = Rule(
    id="no-formatter",
    phase="health",
    category="dx",
    summary="A language in use has no formatter configured.",
    explanation="""
        Without a formatter, layout is argued in reviews and hides the real change in a diff. One
        counts if it has a file or section of its own, or if a hook, task, script or CI step runs
        it. If it is only installed, the finding has less confidence. An import sorter is no
        formatter. Ruff's general settings count, unless Ruff is only ever run as a linter.
        So do Biome's, unless they switch its formatter off, and ESLint with a stylistic preset.
    """,
    cure="Run a formatter, such as `ruff format` or Prettier, in a hook or in CI.",
    impact=5,
    effort=9,
    innovation=1,
    tags=("tooling", "style"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={"tides.py": "HOURS = 6", "pyproject.toml": "[tool.black]"},
    ),
)
