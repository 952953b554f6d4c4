"""The call graph of JS/TS, and which of their functions serve requests."""

import re
from functools import cached_property

from lobbi_hooks.analysis.graphs import reachable, reached_from
from lobbi_hooks.analysis.javascript.handlers import JS_HANDLER_FACTS, JsHandlers
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.calls import Callees, callees_of
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

CALLEES = Extractor(
    name="javascript-callees",
    language=JAVASCRIPT,
    extract=callees_of,
    returns=Callees,
    reads_excluded=True,
)
JS_CALL_FACTS = (*JS_HANDLER_FACTS, CALLEES)

_BY_HAND = r"""(?x)
    (^|/)(scripts?|bin|tools?|tooling|cli|commands|examples?|docs?|benchmarks?|seed(er)?s?
        |fixtures|migrations?|extra|codemods?|\.\w+)/
    | (^|/)([\w-]+[.-]seed(er)?s?|seed(er)?s?([._-][\w-]+)?|migrate|(pre|post)(install|build))\.\w+$
    | (^|/)([\w.-]*\.config|seed|cli|build|setup|[gG]ulpfile|Gruntfile|\.\w+rc)\.\w+$"""
_DEVELOPMENT_SERVER = r"(^|/)(vite|webpack|rspack|rsbuild|vue)\.([\w.]+\.)?config\."


class JsCalls:
    """Use as `project.once(JsCalls)`, with `JS_CALL_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols = project.once(JsSymbols)
        self._callees = project.facts(CALLEES)

    def callees(self, function: Symbol) -> list[Symbol]:
        """The project's functions that it calls, or gives to a call."""
        references = self._callees.get(function.path, {}).get(function.name, ())
        found = (self._symbols.function(function.path, reference) for reference in references)
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def _served(self) -> dict[Symbol, Symbol]:
        handlers = self._project.once(JsHandlers).by_symbol
        entries = (symbol for symbol in handlers if not re.search(_DEVELOPMENT_SERVER, symbol.path))
        return reached_from(entries, self.callees)

    def handler_reaching(self, function: Symbol) -> Symbol | None:
        """The nearest request handler that runs it, if any does."""
        return self._served.get(function)

    @cached_property
    def _built(self) -> set[Symbol]:
        """What a framework's build runs, and nothing else does."""
        built = set(reachable(self._project.once(JsHandlers).run_by_build(), self.callees))
        files = self._callees.items() if built else ()
        others = {Symbol(path, key) for path, keys in files for key in keys} - built
        return built.difference(reachable(others, self.callees))

    def is_command(self, function: Symbol) -> bool:
        """Whether it belongs to a command that someone runs by hand, or to a build."""
        is_aside = re.search(_BY_HAND, function.path) is not None or function in self._built
        return is_aside and function not in self._served
