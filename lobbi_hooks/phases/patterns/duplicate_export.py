"""The same function, exported by two modules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from lobbi_hooks.analysis.folders import is_example
from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import STRUCTURE, folders_above
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.script import header_span as script_header
from lobbi_hooks.languages.javascript.structure import exports_of
from lobbi_hooks.languages.javascript.tree import FUNCTIONS
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import header_span
from lobbi_hooks.languages.python.tree import text_of
from lobbi_hooks.phases.patterns.bodies import Bodies, Body
from lobbi_hooks.phases.patterns.js_bodies import JsBodies
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

# About one statement with two calls in it. Anything shorter is as easy to write as to import.
_LEAST_SIZE = 12


class Export(Struct, frozen=True, array_like=True):
    path: str
    name: str
    line: int
    end_line: int
    body: Body


def _exports_of(module: PythonModule) -> tuple[Export, ...]:
    tree, bodies, listed = module.tree, Bodies(module), _listed(module)
    return tuple(
        Export(module.path, function.name, *header_span(function), body)
        for function in tree.functions()
        if tree.owner(function) is None
        and (function.name in listed if listed else not function.name.startswith("_"))
        and (body := bodies.of(function)).size >= _LEAST_SIZE
    )


def _listed(module: PythonModule) -> set[str | None]:
    """The names in `__all__`, if it is one plain list."""
    bindings = module.names.bound_in(module.tree.root, "__all__")
    value = bindings[0].value if len(bindings) == 1 else None
    names = {text_of(one) for one in getattr(value, "elts", ())}
    return set() if None in names else names


def _exports_of_js(script: Script) -> tuple[Export, ...]:
    bodies = JsBodies(script)
    names = {reference: name for name, reference in exports_of(script)}
    return tuple(
        Export(script.path, script.naming.symbol(function) or name, *script_header(function), body)
        for function in script.tree.nodes(*FUNCTIONS)
        if (name := names.get(script.references.of(function)))
        and (body := bodies.of(function)).size >= _LEAST_SIZE
    )


JS_EXPORTS = Extractor(
    name="javascript-exports",
    language=JAVASCRIPT,
    extract=_exports_of_js,
    returns=tuple[Export, ...],
)
EXPORTS = Extractor(
    name="python-exports", language=PYTHON, extract=_exports_of, returns=tuple[Export, ...]
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    def meaning(export: Export) -> tuple[Symbol, ...]:
        resolve, path = project.once(Symbols).resolve, export.path
        return tuple(resolve(path, name) or Symbol(path, name) for name in export.body.free)

    return _copies(project.facts(EXPORTS), meaning)


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    def meaning(export: Export) -> tuple[Symbol, ...]:
        resolve, path = project.once(JsSymbols).declared, export.path
        free = (resolve(path, name) or _unresolved(path, name) for name in export.body.free)
        return Symbol(_realm(project.once(Packages), path), ""), *free

    return _copies(project.facts(JS_EXPORTS), meaning)


def _unresolved(path: str, reference: str) -> Symbol:
    """A relative import means the same throughout its folder."""
    return Symbol(next(folders_above(path)) if reference.startswith(".") else path, reference)


def _realm(packages: Packages, path: str) -> str:
    """A package outside any workspace cannot import from the others."""
    folder = packages.folder_of(path) or ""
    return "" if folder in packages.members.values() else folder


def _copies(
    exports: Mapping[str, tuple[Export, ...]], meaning: Callable[[Export], tuple[Symbol, ...]]
) -> Iterator[Hit]:
    """Bodies that read alike are the same only if their free names mean the same things."""
    alike: dict[str, list[Export]] = defaultdict(list)
    for export in (one for path, own in exports.items() if not is_example(path) for one in own):
        alike[export.body.digest].append(export)
    same: dict[tuple[str, tuple[Symbol, ...]], list[Export]] = defaultdict(list)
    for export in (one for group in alike.values() if len(group) > 1 for one in group):
        same[export.body.digest, meaning(export)].append(export)
    for first, *others in same.values():
        yield from (_hit(copy, first) for copy in others if copy.path != first.path)


def _hit(copy: Export, first: Export) -> Hit:
    return Hit(
        f"{opening(_label(copy))} has the same body as {_label(first)} in {first.path}.",
        copy.path,
        copy.line,
        copy.end_line,
        Anchor(copy.body.digest, "definition", copy.name),
        (Evidence(first.path, first.line, first.end_line, f"the same body, as {_label(first)}"),),
        remedy=Remedy(f"Keep one copy of {_label(first)}, the one in {first.path}"),
    )


def _label(export: Export) -> str:
    return "the default export" if export.name == "default" else f"{export.name}()"


RULE = DocumentedRule(
    id="duplicate-export",
    phase="patterns",
    category="architecture",
    summary="Two modules export a function with the same body.",
    cure="Keep one copy and import it.",
    impact=5,
    effort=7,
    standards=("CWE-1041",),
    innovation=4,
    tags=("duplication", "refactoring"),
    checks=(
        ProjectCheck(find, needs=(EXPORTS, STRUCTURE)),
        ProjectCheck(find_in_js, needs=(JS_EXPORTS, *JS_FACTS)),
    ),
    module=__file__,
)
