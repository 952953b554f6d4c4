"""Resolving the imports of JS/TS for the solver, and knowing what their frameworks fill."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial, reduce
from typing import Any

import msgspec

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import (
    NOTHING,
    UNKNOWN,
    Class,
    Function,
    Keys,
    Parameter,
    Term,
)
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE, JsModules
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.project_models import javascript_models
from lobbi_hooks.analysis.resolve.js_edits import any_edit_of, edit_between, outermost
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.lower import EXPORTS, SETTER, lowered
from lobbi_hooks.languages.javascript.lower_expressions import PROPS
from lobbi_hooks.languages.javascript.words import stem_of, words_of
from lobbi_hooks.languages.templates.lower import for_js
from lobbi_hooks.languages.templates.views import VIEW, js_words
from lobbi_hooks.project.extraction import Extractor
from lobbi_hooks.project.project import Project
from lobbi_hooks.store.queries import Edit

JS_CODE = Extractor(
    name="javascript-code",
    language=JAVASCRIPT,
    extract=lowered,
    returns=ir.Routine,
    reads_excluded=True,
)
JS_WORDS = Extractor(name="javascript-words", language=JAVASCRIPT, extract=words_of, returns=str)
PAGE_WORDS = Extractor(name="page-words", language=VIEW, extract=js_words, returns=str)
_ASSET = r"\.(svg|json|html|png|jpe?g|css|md|txt)$"
_RESOLVER = r"(^|\.)(Query|Mutation|Subscription)\.\w+$"
_REQUESTS = ("req", "request")
_WITHOUT_REQUEST = ("", "nest", "trpc", "graphql")


class JsProgram(FlowProgram):
    constructor = "constructor"
    has_middleware = traces_fields = True
    code = JS_CODE
    mentions = JS_WORDS
    page_words = PAGE_WORDS

    def __init__(self, project: Project) -> None:
        inputs: dict[str, Callable[..., object]] = {
            "module": self._module,
            "export": self._export,
            "handler": self._handler,
        }
        inputs["table"] = self._table
        super().__init__(project, project.once(javascript_models), **inputs)
        self._functions: dict[str, list[Function]] = {}
        self._passed_on: dict[tuple[str, str], Term] = {}

    def _module(self, path: str, specifier: str) -> tuple[str | None, str | None]:
        modules = self.project.once(JsModules)
        return modules.generated_library(path, specifier), modules.find(path, specifier)

    def _export(self, path: str, name: str) -> tuple[str, str] | None:
        """The file that lists it, perhaps behind an `export *`, and its reference there."""
        structures = self.project.facts(JS_STRUCTURE)
        exporters = self.project.once(JsSymbols).exporters_of(path) if path in structures else {}
        home = exporters.get(name)
        return (home, structures[home].exports[name]) if home else None

    def _handler(self, path: str, key: str) -> tuple[str, str, bool] | None:
        found = self.project.once(JsHandlers).with_static.get(Symbol(path, key))
        return (found.framework, found.method, found.is_action) if found else None

    def _table(self, table: str, field: str) -> str:
        schemas = self.project.facts(PRISMA_SCHEMAS).values()
        named = (
            model for schema in schemas for model in schema.models if model.name.lower() == table
        )
        fields = ((model.name, one) for model in named for one in model.fields)
        return next((name for name, one in fields if (one.name, one.kind) == (field, "String")), "")

    def table_with_text(self, table: str, field: str) -> str:
        return str(self.store.read("table", table, field))

    def _edit_between(self, path: str, old: ir.Routine, new: ir.Routine) -> Edit | None:
        return edit_between(path, old, new, self.vocabulary)

    def _routine(self, path: str) -> ir.Routine:
        empty = ir.Routine("", 1, (), msgspec.msgpack.encode([]))
        return self.project.facts_of(JS_CODE, path) or empty

    def _page_code(self, path: str, text: str) -> list[ir.Node]:
        return for_js(path, text)

    def module(self, path: str) -> Function:
        """Any function may assign a variable around it, so all are built at once."""
        module = super().module(path)
        if path not in self._functions:
            self._functions[path] = list(module.within())
            for key, outer in outermost(module).items():
                for function in list(outer.within()):
                    function.note = partial(self.note, key)
        return module

    def functions_with(self, path: str, words: Collection[str]) -> Iterator[Function]:
        self.module(path)
        self.note(*[any_edit_of(path)] * bool(words))
        return iter(self._functions[path])

    def _searched(self, path: str, words: Iterable[str]) -> Iterator[terms.DefUseGraph]:
        """The query depends only on those of the file's functions that hold one of the words."""
        self.module(path)
        self.store.search(path, words)
        return (function.built for function in self._functions[path])

    def sites_with(self, path: str, names: set[str]) -> Iterable[terms.Site]:
        sites = (site for flow in self._searched(path, names) for site in flow.sites)
        return [site for site in sites if not names.isdisjoint(site.mentions)]

    def classes_in(self, path: str, *members: str) -> list[Class]:
        flows = self._searched(path, [f"def:{name}" for name in members])
        return [made for flow in flows for made in flow.classes]

    def resolve(self, path: str, name: str) -> Term:
        if name == PROPS.name and path.endswith(("+page.svelte", "+layout.svelte")):
            return self._loaded(path.removesuffix(".svelte"))
        specifier, colon, members = name.rpartition(":")
        library, file = self.store.read("module", path, specifier) if colon else (None, None)
        if library or file is None:
            if re.search(_ASSET, specifier):
                return NOTHING
            is_lost = not library and specifier.startswith((".", "@/", "~", "$", "#"))
            whole = f"{library}:{members}" if library else name
            return terms.Library(f"?.{members or stem_of(specifier)}" if is_lost else whole)
        first, *keys = members.replace("()", "").split(".")
        default = self._exported(file, "default")
        if not first:
            return terms.Join([terms.Module(file), *filter(None, [default])])
        found = self._exported(file, first) or (terms.Get(default, first) if default else UNKNOWN)
        return reduce(terms.Get, keys, found)

    def _loaded(self, route: str) -> Term:
        """SvelteKit gives a page, as `data`, what its `load` returns."""
        files = [route + one for one in (".js", ".ts", ".server.js", ".server.ts")]
        loads = (self._exported(file, "load") for file in files if self.store.read("content", file))
        load = next(filter(None, loads), None)
        props = terms.Library(PROPS.name)
        if load is None:
            return props
        called = terms.Site(self.module(f"{route}.svelte"), load, [], lines=(1, 1))
        return terms.Pack([(("data",), called), (("form",), terms.Get(props, "form"))])

    def _exported(self, path: str, name: str) -> Term | None:
        home, reference = self.store.read("export", path, name) or (path, "")
        self.note(EXPORTS + name)
        if own := self.module(home).flow.variables.get(EXPORTS + name):
            return own
        # A re-export is a term of its own, so that a cycle of them is the solver's to end.
        is_passed_on = reference.find(":") > 0
        again = terms.Name(home, reference)
        return self._passed_on.setdefault((home, reference), again) if is_passed_on else None

    def member(self, module: str, name: str) -> Term:
        return self._exported(module, name) or (
            NOTHING if self._exported(module, "default") else UNKNOWN
        )

    def names_of(self, definition: Function | Class) -> set[str]:
        symbol = definition.symbol if isinstance(definition, Class) else definition.routine.symbol
        structure = self.project.facts(JS_STRUCTURE).get(definition.path)
        exports = structure.exports.items() if structure else ()
        names = {name for name, held in exports if held == f":{symbol}"}
        # What has no name of its own bears that of the function around it.
        is_named = "@" not in symbol or (
            isinstance(definition, Function) and definition.routine.parameters[:1] == (SETTER,)
        )
        names |= {definition.name} if is_named else set()
        return {stem_of(definition.path) if name == "default" else name for name in names}

    def access_paths(self, function: Function) -> list[str]:
        folders = function.path.rpartition(".")[0].removesuffix("/index").split("/")
        name = function.routine.symbol.removesuffix(".constructor").removeprefix("default")
        return [f"{'/'.join(folders[start:])}:{name.lstrip('.')}" for start in range(len(folders))]

    def filled_with(self, parameter: Parameter, keys: Keys) -> str:
        function, name = parameter.function, parameter.name.partition("#")[0]
        handler = self._handler_of(function)
        framework, method, is_action = handler or ("", "", False)
        if isinstance(decorator := parameter.declared.default, ir.Call):
            return _decorated(parameter.declared, decorator)
        if is_action:
            # Its parameters are the body; but under `useActionState` the first is the last result.
            return "" if "state" in name.lower() or function.taken_by else "request.body"
        if function.name.startswith(("getStatic", "generateStatic")):
            return ""
        if (framework, method) == ("next", "page") and function.name != "getServerSideProps":
            return "page"
        names = [one for one in function.flow.parameters if one != function.receiver]
        if framework not in _WITHOUT_REQUEST and names[:1] == [parameter.name]:
            return "request"
        is_resolver = framework == "graphql" or re.search(_RESOLVER, function.routine.symbol)
        if is_resolver and names[1:2] == [parameter.name]:
            return "request.arguments"
        is_named = name in _REQUESTS or (name and framework in _WITHOUT_REQUEST)
        return f"parameter:{name}" if is_named else "context"

    def _handler_of(self, function: Function) -> Any:
        symbol = function.routine.symbol
        self.note(*[any_edit_of(function.path)] * ("@" in symbol))
        return self.store.read("handler", function.path, symbol)

    def is_entry_point(self, function: Function) -> bool:
        handler = self._handler_of(function)
        return bool(handler and handler[1])


def _decorated(parameter: ir.Parameter, decorator: ir.Call) -> str:
    """`@Query("page")` is one field. What a pipe or a number's type converts is not followed."""
    is_piped = any(not isinstance(arg, ir.Opaque | ir.Constant) for arg in decorator.arguments)
    is_field = any(isinstance(arg, ir.Opaque | ir.Constant) for arg in decorator.arguments)
    if (is_piped and is_field) or parameter.annotation == ir.Global("number"):
        return ""
    return getattr(decorator.callee, "name", "") + ".field" * is_field
