"""A repository that no CI service builds."""

from collections.abc import Iterator

from lobbi_hooks.analysis.tooling import Tooling
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS
from lobbi_hooks.phases.health.toolchains import file_to_write, toolchains
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_PATH = ".github/workflows/check.yml"
_WORKFLOW = """on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4"""


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    if project.once(toolchains) and not project.once(Tooling).has_ci:
        message = "No CI configuration was found, so nothing checks a change once it is pushed."
        yield Hit(message, remedy=_remedy(project))


def _remedy(project: Project) -> Remedy:
    lines = [_WORKFLOW]
    for folder, commands in (toolchain.pipeline() for toolchain in project.once(toolchains)):
        within = f"\n        working-directory: {folder}" if folder else ""
        lines += (f"      - run: {command}{within}" for command in commands)
    return Remedy(
        f"Run the tests on every push, with {_PATH}",
        sketch="\n".join(lines),
        place=file_to_write(_PATH),
        first_step=f"Commit {_PATH}, or put the same steps in your own CI service's file.",
    )


RULE = DocumentedRule(
    id="no-ci",
    phase="health",
    category="dx",
    summary="There is no CI configuration.",
    cure="Add a workflow that runs the tests and `lobbi check` on every change.",
    impact=6,
    effort=7,
    innovation=3,
    tags=("ci", "automation"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
