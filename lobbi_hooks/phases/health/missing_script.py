"""Everyday tasks for which the project declares no command."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.tooling import Setup
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS, anchor_of, share_of, where
from lobbi_hooks.phases.health.toolchains import toolchains
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_TOKEN = 0.1
# The impact of each gap, what cannot be done, and what would close it for Python.
_KINDS = {
    Purpose.TEST: (7, "test the {} code", "tests, pytest settings or `test` task"),
    Purpose.LINT: (7, "lint the {} code", "linter settings, hook or `lint` task"),
    Purpose.BUILD: (4, "build the {} code", "package metadata, Dockerfile or `build` task"),
    Purpose.DEV: (4, "run the application", "entry point, Procfile or `dev` task"),
}


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    for toolchain in project.once(toolchains):
        tooling, is_python = toolchain.tooling, toolchain.language == "Python"
        for purpose, (impact, action, means) in _KINDS.items():
            if lacking := [setup for setup in tooling.setups if _lacks(setup, purpose, is_python)]:
                gap = action.format(toolchain.language) + where(lacking, tooling)
                absent = means if is_python else f"`{purpose}` script in package.json"
                is_moot = _has_nothing_to_run(project, purpose, lacking)
                yield Hit(
                    f"No way to {gap} is declared: no {absent}.",
                    anchor=anchor_of(toolchain, purpose),
                    impact=impact,
                    remedy=toolchain.task_remedy(purpose, lacking),
                    scale=share_of(toolchain, project) * (_TOKEN if is_moot else 1),
                )


def _has_nothing_to_run(project: Project, purpose: Purpose, lacking: Sequence[Setup]) -> bool:
    """Then `no-linter` or `low-test-ratio` pays for it."""
    if purpose is Purpose.TEST:
        return not any(project.roles.of(path) is Role.TEST for path in project.paths)
    return purpose is Purpose.LINT and not any(purpose in setup.served for setup in lacking)


def _lacks(setup: Setup, purpose: Purpose, settings_count: bool) -> bool:
    needs = {Purpose.DEV: setup.is_application, Purpose.BUILD: setup.needs_build}
    is_declared = purpose in setup.scripted or (settings_count and purpose in setup.served)
    return needs.get(purpose, True) and not is_declared


RULE = DocumentedRule(
    id="missing-script",
    phase="health",
    category="dx",
    summary="No way to test, lint, build or run the project is declared.",
    cure="Declare the command where people look for it: package.json, a Makefile, tox or nox.",
    impact=7,
    effort=8,
    innovation=2,
    tags=("tooling", "onboarding"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
