"""The modules that serve routes, decide who gets in, or talk to the database."""

from collections import defaultdict

from msgspec import Struct

from lobbi_hooks.analysis.handlers import Handler, Handlers
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.languages.python.structure import Defined, Structure
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests import vocabulary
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
    found = {}
    for path, structure in project.facts(STRUCTURE).items():
        if project.role(path) is not Role.SOURCE or _ASIDE.intersection(path.split("/")):
            continue
        if handlers := sorted(served.get(path, ()), key=lambda one: one.defined.line):
            found[path] = Critical("route", tuple(h.defined for h in handlers), tuple(handlers))
        elif (kind := _kind(path, structure)) and (functions := public_functions(structure)):
            found[path] = Critical(kind, functions)
    return found


def public_functions(structure: Structure) -> tuple[Defined, ...]:
    def is_public(one: Defined) -> bool:
        holder = structure.definitions.get(one.symbol.rpartition(".")[0])
        is_private = "._" in f".{one.symbol}"
        return not one.is_class and not is_private and (not holder or holder.is_class)

    return tuple(filter(is_public, structure.definitions.values()))


def _kind(path: str, structure: Structure) -> str | None:
    if _COMMANDS in path:
        return None
    *folders, name = path.split("/")
    # A whole project may be called `auth`, so only the nearest folder speaks for a file.
    words = [*vocabulary.words_of(name), *folders[-1:]]
    if any(map(vocabulary.AUTH_WORDS.fullmatch, words)):
        return "auth"
    if "security" in words and any(map(vocabulary.CREDENTIAL_WORDS.search, structure.definitions)):
        return "auth"
    if any(map(vocabulary.DATABASE_WORDS.fullmatch, words)):
        return "database"
    imported = [f"{one.module}.{one.name}." for one in structure.imports]
    imported = [one for one in imported if not vocabulary.ONLY_ERRORS.search(one)]
    for kind, libraries in _LIBRARIES.items():
        if any(one.startswith(libraries) for one in imported):
            return kind
    return None


_LIBRARIES = {
    "auth": tuple(f"{name}." for name in vocabulary.AUTH_LIBRARIES),
    "database": tuple(f"{name}." for name in vocabulary.DATABASE_LIBRARIES),
}
