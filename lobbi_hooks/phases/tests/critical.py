"""The modules that serve routes, decide who gets in, or talk to the database."""

import re
from collections import defaultdict

from msgspec import Struct

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.handlers import Handler, Handlers
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.languages.python.structure import Defined, Structure
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

# Code that is run by hand, and is no part of the service.
_ASIDE = frozenset({"docs", "docs_src", "examples", "example", "scripts", "benchmarks"})
_COMMANDS = "management/commands/"


class Critical(Struct, frozen=True):
    kind: str
    parts: tuple[Defined, ...]
    """Its handlers, or its public functions and methods."""
    handlers: tuple[Handler, ...] = ()


def critical_modules(project: Project) -> dict[str, Critical]:
    served: dict[str, list[Handler]] = defaultdict(list)
    for symbol, handler in project.once(Handlers).by_symbol.items():
        served[symbol.path].append(handler)
    structures = project.facts(STRUCTURE)
    own = (path for path in structures if project.role(path) is Role.SOURCE)
    sources = [path for path in own if _ASIDE.isdisjoint(path.split("/"))]
    kinds = project.once(FileQueries).results(
        "critical", sources, lambda path: _kind(path, structures[path]) or "", str
    )
    found = {}
    for path, kind in kinds.items():
        if handlers := sorted(served.get(path, ()), key=lambda one: one.defined.line):
            found[path] = Critical("route", tuple(h.defined for h in handlers), tuple(handlers))
        elif kind and (functions := public_functions(structures[path])):
            found[path] = Critical(kind, functions)
    return found


def public_functions(structure: Structure) -> tuple[Defined, ...]:
    def is_public(definition: Defined) -> bool:
        holder = structure.definitions.get(definition.symbol.rpartition(".")[0])
        is_private = "._" in f".{definition.symbol}"
        return not definition.is_class and not is_private and (not holder or holder.is_class)

    return tuple(filter(is_public, structure.definitions.values()))


def path_words(path: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", path.removesuffix(".py").lower())


def name_words(name: str) -> list[str]:
    """`auth` and `guard` for `AuthGuard` and `auth.guard`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)]


def _kind(path: str, structure: Structure) -> str | None:
    if _COMMANDS in path:
        return None
    *folders, name = path.split("/")
    # A whole project may be called `auth`, so only the nearest folder speaks for a file.
    words = [*path_words(name), *folders[-1:]]
    if any(re.fullmatch(vocabulary().auth_words, word) for word in words):
        return "auth"
    if "security" in words and any(
        re.search(vocabulary().credential_words, one) for one in structure.definitions
    ):
        return "auth"
    if any(re.fullmatch(vocabulary().database_words, word) for word in words):
        return "database"
    imported = [f"{one.module}.{one.name}." for one in structure.imports]
    imported = [one for one in imported if not re.search(vocabulary().only_errors, one)]
    if any(one.startswith(vocabulary().auth_libraries) for one in imported):
        return "auth"
    is_database = any(one.startswith(vocabulary().database_libraries) for one in imported)
    return "database" if is_database else None
