"""Which routes the project's tests reach."""

from itertools import chain

from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.records import EntryPoint
from lobbi_hooks.analysis.handlers import Handler, Handlers
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.analysis.testing.js_mentions import JS_MENTIONS
from lobbi_hooks.analysis.testing.mentions import MENTIONS
from lobbi_hooks.analysis.testing.routing import RouteTable
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.route_work import view_of


def tested_routes(project: Project, entries: list[EntryPoint]) -> set[EntryPoint]:
    """The routes whose URL or name a test holds, or whose handler a test imports."""
    imported = _imported_by_tests(project)
    by_import = {entry for entry in entries if {view_of(entry), entry.handler} & imported}
    return by_import | _requested(project, entries)


def _requested(project: Project, entries: list[EntryPoint]) -> set[EntryPoint]:
    # A route table holds handlers, so each route goes in as one that is named by its position.
    known, stand_ins = project.once(Handlers).by_symbol, []
    for number, entry in enumerate(entries):
        blank = Handler(entry.handler, Defined("", False, 0, 0), entry.framework)
        urls = (entry.route,) if entry.route else ()
        handler = known.get(view_of(entry), blank)
        stand_ins.append(replace(handler, symbol=Symbol("", str(number)), urls=urls))
    table, python = RouteTable(stand_ins), project.facts(MENTIONS).values()
    held = {url for test in python for url in test.urls}
    held |= {url for test in project.facts(JS_MENTIONS).values() for url in test.urls}
    names = {name for test in python for name in test.route_names}
    handlers = chain(*map(table.at, held), *map(table.named, names))
    return {entries[int(handler.symbol.name)] for handler in handlers}


def _imported_by_tests(project: Project) -> set[Symbol | None]:
    in_js = {
        project.once(JsSymbols).declared(path, reference)
        for path, test in project.facts(JS_MENTIONS).items()
        for reference in test.references
    }
    return in_js | {
        project.once(Symbols).resolve(path, join(imported.module, imported.name))
        for path in project.facts(MENTIONS)
        for imported in project.facts(STRUCTURE)[path].imports
        if imported.name
    }
