"""Everyday tasks for which the project declares no command."""

from collections.abc import Iterator

from lobbi_hooks.analysis.tooling import Setup, Tooling
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.manifests.tools import Purpose
from lobbi_hooks.phases.health.gaps import where
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

# The impact of each gap, what cannot be done, and what would close it.
_KINDS = {
    Purpose.TEST: (7, "test the Python code", "tests, pytest settings or `test` task"),
    Purpose.LINT: (7, "lint the Python code", "linter settings, hook or `lint` task"),
    Purpose.BUILD: (4, "build the Python code", "package metadata, Dockerfile or `build` task"),
    Purpose.DEV: (4, "run the application", "entry point, Procfile or `dev` task"),
}


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    tooling = project.once(Tooling)
    for purpose, (impact, action, means) in _KINDS.items():
        if lacking := [one for one in tooling.setups if _lacks(one, purpose)]:
            message = f"No way to {action}{where(lacking, tooling)} is declared: no {means}."
            yield Hit(message, anchor=Anchor(digest("python", purpose)), impact=impact)


def _lacks(setup: Setup, purpose: Purpose) -> bool:
    is_needed = purpose is not Purpose.DEV or setup.is_application
    return is_needed and purpose not in setup.served | setup.scripted


RULE = Rule(
    id="missing-script",
    phase="health",
    category="dx",
    summary="No way to test, lint, build or run the project is declared.",
    explanation="""
        Commands that live in someone's shell history are lost to newcomers and to CI. A tool's own
        settings count, as does a task in tox, nox, hatch, poe, pdm, a Makefile, a justfile, a
        Taskfile, a script or CI. Each missing kind is one finding. Only a web application needs a
        way to be run.
    """,
    cure="Declare the command where people look for it: a Makefile, a justfile, tox or nox.",
    impact=7,
    effort=8,
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={
            "tides.py": "HOURS = 6",
            "justfile": """
                test:
                    pytest
                lint:
                    ruff check
                build:
                    uv build
            """,
        },
    ),
)
