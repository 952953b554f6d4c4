"""A repository that checks nothing before a commit."""

from collections.abc import Iterator

from lobbi_hooks.analysis.tooling import Tooling
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    tooling = project.once(Tooling)
    if tooling.setups and not tooling.has_hooks:
        yield Hit("No hook manager is set up, so nothing is checked before a commit.")


RULE = Rule(
    id="no-pre-commit",
    phase="health",
    category="dx",
    summary="No hook manager is configured.",
    explanation="""
        A hook tells the author of a fault in seconds, where CI takes minutes. pre-commit, prek,
        husky, lefthook, simple-git-hooks and a committed `.githooks/pre-commit` all count.
    """,
    cure="Run `lobbi init`, which writes .pre-commit-config.yaml and installs the hook.",
    impact=7,
    effort=9,
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE),),
    example=Example(
        bad={"tides.py": "HOURS = 6"},
        good={
            "tides.py": "HOURS = 6",
            ".pre-commit-config.yaml": "repos: [{repo: meta, hooks: [{id: identity}]}]",
        },
    ),
)
