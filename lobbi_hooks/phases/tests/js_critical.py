"""The scripts that serve routes, decide who gets in, or talk to the database."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.handlers import Handler
from lobbi_hooks.analysis.javascript.calls import CALLEES
from lobbi_hooks.analysis.javascript.handlers import JsHandler, JsHandlers
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.languages.javascript.mentions import TOOL_SETTINGS
from lobbi_hooks.languages.javascript.structure import Structure
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.critical import Critical, name_words
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

# Code that is run by hand, stands in for a server, or only describes data.
_ASIDE = (
    r"(^|/)(scripts?|tools|extra|bin|mocks?|\w*[sS]eed\w*|\w*migrations?)[/.]"
    r"|\.(d|dto|types?|interfaces?|module|mock)\.\w+$"
)
_INTERFACE = r"\.([jt]sx|vue|svelte)$|\.(component|page|directive)\.ts$|(^|/)use[A-Z-][^/]*$"
_NOT_ENDPOINTS = ("use", "page", "")


def critical_scripts(project: Project) -> dict[str, Critical]:
    served: dict[str, list[JsHandler]] = defaultdict(list)
    for symbol, handler in project.once(JsHandlers).with_static.items():
        if handler.method not in _NOT_ENDPOINTS:
            served[symbol.path].append(handler)
    found = {}
    for path, structure in project.facts(JS_STRUCTURE).items():
        if project.role(path) is not Role.SOURCE or _is_aside(path):
            continue
        if path in served:
            handlers = sorted((_handler(one, structure) for one in served[path]), key=_line)
            found[path] = Critical("route", tuple(h.defined for h in handlers), tuple(handlers))
        elif (parts := tuple(_public(structure))) and (kind := _kind(project, path)):
            found[path] = Critical(kind, parts)
    return found


def _is_aside(path: str) -> bool:
    # Below these, folders are the parts of a URL.
    above = re.split(r"(?<=/)(?:api|routes)/", f"/{path}")[0][1:]
    return is_aside(above) or bool(re.search(_ASIDE, above) or TOOL_SETTINGS.search(path))


def _line(handler: Handler) -> int:
    return handler.defined.line


def _handler(handler: JsHandler, structure: Structure) -> Handler:
    header = structure.definitions[handler.symbol.name]
    defined = Defined(handler.title.removesuffix("()"), False, header.line, header.end_line)
    return Handler(handler.symbol, defined, handler.framework, handler.urls)


def _public(structure: Structure) -> Iterator[Defined]:
    """The functions that it exports, and the methods of the classes and objects that it does."""
    exported = {
        value[1:].removesuffix("()") for value in structure.exports.values() if value[:1] == ":"
    }
    held = (structure.variables.get(name, "") for name in exported)
    exported |= {one[1:].removesuffix("()") for one in held if one[:1] == ":"}
    for key, definition in structure.definitions.items():
        holder, _, name = key.rpartition(".")
        around = structure.definitions.get(holder)
        is_member = holder in exported and (around is None or around.is_class)
        is_hidden = "@" in key or name.startswith(("_", "#")) or name == "constructor"
        if (key in exported or is_member) and not (definition.is_class or is_hidden):
            yield Defined(key.removeprefix("default."), False, definition.line, definition.end_line)


def _kind(project: Project, path: str) -> str | None:
    if re.search(_INTERFACE, path):
        return None
    *folders, name = path.split("/")
    # A whole project may be called `auth`, so only the nearest folder speaks for a file.
    words = [*name_words(name), *folders[-1:]]
    if any(re.fullmatch(vocabulary().auth_words, word) for word in words):
        return "auth"
    if any(re.fullmatch(vocabulary().database_words, word) for word in words):
        return "database"
    symbols, callees = project.once(JsSymbols), project.facts(CALLEES).get(path, {})
    called = {symbols.outside(path, one) for listed in callees.values() for one in listed}
    if any(re.match(vocabulary().js_database_libraries, one) for one in called):
        return "database"
    return "auth" if any(re.match(vocabulary().js_auth_libraries, one) for one in called) else None
