"""Detecting a project's surfaces, such as web, API or command line, each with its evidence."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.direct_dependencies import DEPENDENCY_FACTS, direct_dependencies
from lobbi_hooks.analysis.handlers import HANDLER_FACTS
from lobbi_hooks.analysis.javascript.handlers import JS_HANDLER_FACTS
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.vocabulary import Surface
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.facts import EntryFact
from lobbi_hooks.survey.installed_commands import installed_commands
from lobbi_hooks.survey.routes import routes
from lobbi_hooks.survey.subject import Subject

SURFACE_FACTS = (*DEPENDENCY_FACTS, *HANDLER_FACTS, *JS_HANDLER_FACTS)

_MODULES: dict[str, Surface] = {"argparse": "cli", "click": "cli", "tkinter": "desktop"}
_INSTALLERS = (".toml", ".json", ".cfg", "setup.py", ".gemspec")
"""A command in any other file starts a service or does a chore."""
_CHORES = re.compile(r"(^|/)(scripts?|tools|bin|ci|management|migrations|\.[^/]+)/")
_NO_SIGN = re.compile(r"(^|/)(spec|test)/|mail", re.IGNORECASE)
_API_URL = re.compile(r"/(api|graphql|rest|v\d+)\b")

_Signs = Iterator[tuple[Surface, str]]


def surfaces_of(subject: Subject) -> dict[Surface, str]:
    """Each with the first sign of it, in which code stands between backticks."""
    project, product = subject.project, set(subject.product)
    project.prepare(SURFACE_FACTS)
    served = [route for route in routes(subject) if route.fact.evidence.path in product]
    found: dict[Surface, str] = {}
    for surface, sign in (
        *_commands(subject),
        *_dependencies(project, product),
        *(_as_api(entry) for entry in served if _API_URL.search(entry.name)),
        *_files(subject),
        *_imports(project, product),
    ):
        found.setdefault(surface, sign)
    # Routes without pages serve other programs, whatever their URLs are.
    if served and "web" not in found:
        found.setdefault(*_as_api(served[0]))
    return {kind: found[kind] for kind in vocabulary().surface_packages if kind in found}


def _as_api(route: EntryFact) -> tuple[Surface, str]:
    return "api", f"`{route.fact.evidence.path}` serves `{route.name}`"


def _commands(subject: Subject) -> _Signs:
    for command in installed_commands(subject):
        if (path := command.fact.evidence.path).endswith(_INSTALLERS):
            yield "cli", f"`{path}` installs the command `{command.name}`"


def _dependencies(project: Project, product: set[str]) -> _Signs:
    surface_of = {
        name: surface for surface, names in vocabulary().surface_packages.items() for name in names
    }
    for dep in project.once(direct_dependencies):
        name = re.sub(r"/v\d+$", "", dep.published_as or "")
        if (
            name in surface_of
            and dep.path in product
            and (dep.runtime or name in vocabulary().compiled_away)
        ):
            yield surface_of[name], f"`{dep.path}:{dep.line}` requires `{dep.name}`"


def _files(subject: Subject) -> _Signs:
    for surface, pattern in vocabulary().surface_files.items():
        shown = filter(re.compile(pattern).search, subject.product)
        yield from ((surface, f"`{path}`") for path in shown if not _NO_SIGN.search(path))


def _imports(project: Project, product: set[str]) -> _Signs:
    for path, structure in project.facts(STRUCTURE).items():
        if path in product and not _CHORES.search(path):
            for imported in structure.imports:
                if surface := _MODULES.get(imported.module):
                    yield surface, f"`{path}:{imported.line}` imports `{imported.module}`"
