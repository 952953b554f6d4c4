"""A repository that checks nothing before a commit."""

from collections.abc import Iterator

from lobbi_hooks.analysis.tooling import Tooling
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.health.gaps import TOOLING_FACTS
from lobbi_hooks.phases.health.toolchains import file_to_write, toolchains
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_PATH = ".pre-commit-config.yaml"
_HOOKS = {
    "Python": "{id: ruff, name: ruff, entry: %sruff check, language: system, types: [python]}",
    "JavaScript": "{id: eslint, name: eslint, entry: %seslint, language: system, "
    "types_or: [javascript, jsx, ts, tsx]}",
}


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    languages = {
        toolchain.language: toolchain
        for toolchain in project.once(toolchains)
        if toolchain.tooling.setups
    }
    if languages and not project.once(Tooling).has_hooks:
        hooks = "".join(
            f"\n      - {_HOOKS[name] % toolchain.runner()}"
            for name, toolchain in languages.items()
        )
        remedy = Remedy(
            f"Check the {' and '.join(languages)} code before each commit, with {_PATH}",
            sketch=f"repos:\n  - repo: local\n    hooks:{hooks}",
            place=file_to_write(_PATH),
            first_step="Write the file, then run `lobbi init` to add Lobbi and install it.",
        )
        message = "No hook manager is set up, so nothing is checked before a commit."
        yield Hit(message, remedy=remedy)


RULE = DocumentedRule(
    id="no-pre-commit",
    phase="health",
    category="dx",
    summary="No hook manager is configured.",
    cure="Run `lobbi init`, which writes .pre-commit-config.yaml and installs the hook.",
    impact=7,
    effort=9,
    innovation=2,
    tags=("hooks", "automation"),
    whole_project=True,
    checks=(ProjectCheck(find, TOOLING_FACTS),),
    module=__file__,
)
