"""Resolving Python's names for the solver, and knowing what its frameworks fill."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial, reduce

import msgspec

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import UNKNOWN, Class, Function, Keys, Parameter, Term
from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.analysis.project_models import python_models
from lobbi_hooks.analysis.resolve.python_modules import edit_between, module_body
from lobbi_hooks.analysis.resolve.python_requests import filled_with, web_modules
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.segments import Segments, segments_of
from lobbi_hooks.languages.python.structure import Import
from lobbi_hooks.languages.python.unit import Unit
from lobbi_hooks.languages.python.words import SERVES, words_of
from lobbi_hooks.languages.templates.lower import for_python
from lobbi_hooks.languages.templates.views import VIEW, python_words
from lobbi_hooks.project.extraction import Extractor
from lobbi_hooks.project.project import Project
from lobbi_hooks.store.queries import Edit, Settled

PYTHON_WORDS = Extractor(name="python-words", language=PYTHON, extract=words_of, returns=str)
SEGMENTS = Extractor(
    name="python-segments", language=PYTHON, extract=segments_of, returns=list[tuple[str, Segments]]
)
TEMPLATE_WORDS = Extractor(name="template-words", language=VIEW, extract=python_words, returns=str)
_FEW_WORDS = 8
_TABLE_MARKS = ("__tablename__", "__table__", "<table>")
_COLUMNS = ("Field", "Column", "mapped_column")


class PythonProgram(FlowProgram):
    constructor = "__init__"
    code = UNITS
    mentions = PYTHON_WORDS
    page_words = TEMPLATE_WORDS

    def __init__(self, project: Project) -> None:
        models, self._queries = project.once(python_models), project.once(FileQueries)
        super().__init__(
            project,
            models,
            symbol=partial(self._settled, self._symbol),
            stars=partial(self._settled, self._stars),
            web=partial(self._settled, self._web),
            helpers=self._helpers,
            segments=self._segments_for,
            heirs=self._heirs,
        )

    @cached_property
    def _segments(self) -> dict[Symbol | None, Segments]:
        found: dict[Symbol | None, Segments] = {}
        for path, routes in self.project.facts(SEGMENTS).items():
            for view, segments in routes:
                own = Symbol(path, view.removeprefix(f"{LOCAL}."))
                is_inner = view.startswith(f"{LOCAL}.") and "." in own.name
                symbol = own if is_inner else self.project.once(Symbols).resolve(path, view)
                found.setdefault(symbol, {}).update(segments)
        return found

    def _segments_for(self, path: str, symbol: str) -> Segments:
        """Of a function's routes, or of those of its class."""
        names = (symbol, symbol.rpartition(".")[0])
        return next(filter(None, (self._segments.get(Symbol(path, name)) for name in names)), {})

    def _settled(self, answer: Callable[..., object], path: str, *arguments: str) -> Settled:
        return Settled(*self._queries.traced(path, partial(answer, path, *arguments)))

    def are_current(self, sources: list[str]) -> bool:
        return self._queries.versions.issuperset(sources)

    def _symbol(self, path: str, name: str) -> tuple[str, str] | None:
        symbol = self.project.once(Symbols).resolve(path, name)
        return (symbol.path, symbol.name) if symbol else None

    @cached_property
    def _ancestors(self) -> dict[str, set[str]]:
        paths = self.project.facts(self.mentions)
        return self._queries.results("ancestors", paths, self._ancestors_in, set[str])

    def _ancestors_in(self, path: str) -> set[str]:
        """The project's classes that those of a file derive from. An empty name may be any."""
        symbols, structure = self.project.once(Symbols), self.project.facts(STRUCTURE).get(path)
        definitions = structure.definitions.values() if structure else ()
        heirs = [Symbol(path, defined.symbol) for defined in definitions if defined.bases]
        found = set()
        for made in {base for heir in heirs for base in symbols.lineage(heir) if base.path}:
            defined = symbols.definition(made)
            bases = [symbols.resolve(made.path, base) for base in defined.bases] if defined else []
            found |= {base.name for base in bases if base and base.path}
            found |= set() if defined and defined.is_class and all(bases) else {""}
        return found

    def _heirs(self, symbol: str, word: str) -> list[str]:
        ancestors, marks = self._ancestors, {"", symbol}
        return [path for path in self.index[word] if not marks.isdisjoint(ancestors.get(path, ()))]

    def files_of_heirs(self, made: Class, word: str) -> list[str]:
        return list(self.store.read("heirs", made.symbol, word))

    def _imports(self, path: str) -> Sequence[Import]:
        structure = self.project.facts(STRUCTURE).get(path)
        return structure.imports if structure else ()

    def _stars(self, path: str) -> list[str]:
        return [imported.module for imported in self._imports(path) if imported.name == "*"]

    def _web(self, path: str) -> list[str]:
        return web_modules(imported.module for imported in self._imports(path))

    def _helpers(self, path: str) -> dict[str, str]:
        """A file's filters, tags and macros, each with the name of its function."""
        words = self.words.get(path, "")
        pairs = (
            (word.partition("=") for word in words.split() if "=" in word) if "=" in words else ()
        )
        return {helper: function for helper, _, function in pairs}

    def _helper(self, path: str, name: str) -> Term:
        files = self.files_with([f"def:{name}"])
        homes = [path] if path in files else files
        own = (self.member(home, self.store.read("helpers", home)[name]) for home in homes)
        return terms.Join(list(own)) if homes else terms.Library(name)

    def _page_code(self, path: str, text: str) -> list[ir.Node]:
        return for_python(path, text)

    def _edit_between(self, path: str, old: Unit, new: Unit) -> Edit | None:
        return edit_between(old, new, self)

    def _routine(self, path: str) -> ir.Routine:
        unit = self.project.facts_of(UNITS, path)
        return ir.Routine("", 1, (), msgspec.msgpack.encode(module_body(unit) if unit else []))

    def functions_with(self, path: str, words: Collection[str]) -> Iterator[Function]:
        own = self.words.get(path, "").split() if len(words) > _FEW_WORDS else words
        module, needles = self.module(path), [word.encode() for word in own if word in words]
        self.store.search(path, words)
        yield module
        for function in module.flow.inner:
            # A factory declares its views within it.
            responds = ir.RETURN in words and (
                function.responds_to or b"route" in function.routine.body
            )
            is_marked = function.decorations or responds
            if is_marked or _may_mention(function.routine.body, needles):
                self.note(*[function.owner.name] if function.owner else ())
                yield from function.within()

    def resolve(self, path: str, name: str) -> Term:
        first, _, rest = name.partition(".")
        if VIEW.claims(path) and first != LOCAL:
            return terms.Library(name) if name.isidentifier() else self._helper(path, name)
        if first == LOCAL and (own := self._defined(path, rest)):
            return own
        found = self.store.read("symbol", path, name)
        if found and found[0]:
            return self._defined(*found) or UNKNOWN if found[1] else terms.Module(found[0])
        if found:
            return terms.Library(found[1])
        stars = self.store.read("stars", path) if first == LOCAL else []
        return terms.Library(f"{stars[0]}.{rest}" if len(stars) == 1 else f"?.{rest}")

    def _defined(self, path: str, dotted: str) -> Term | None:
        name, *keys = dotted.split(".")
        self.note(name)
        variable: Term | None = self.module(path).flow.variables.get(name)
        return variable and reduce(terms.Get, keys, variable)

    def member(self, module: str, name: str) -> Term:
        return self.resolve(module, f"{LOCAL}.{name}")

    def names_of(self, definition: Function | Class) -> set[str]:
        helpers = self.store.read("helpers", definition.path).items()
        return {definition.name, *(one for one, name in helpers if name == definition.name)}

    def access_paths(self, function: Function) -> list[str]:
        module = function.path.removesuffix(".py").removesuffix("/__init__")
        names = [*module.split("/"), function.routine.symbol.removesuffix(".__init__")]
        return [".".join(names[start:]) for start in range(len(names) - 1)]

    def filled_with(self, parameter: Parameter, keys: Keys) -> str:
        path, symbol = parameter.function.path, parameter.function.routine.symbol
        segments = self.store.read("segments", path, symbol)
        return filled_with(parameter, keys, self.store.read("web", path), segments)

    def has_requests(self) -> bool:
        return bool(self.project.added_models or self.index[SERVES])

    def library_bases(self, made: Class) -> list[str]:
        """A class with a table or with columns is a model, though its bases may be unknown."""
        makers = (
            terms.spellings_of(member)
            for member in made.members.values()
            if isinstance(member, terms.Site)
        )
        names = (name.removesuffix("()") for spellings in makers for name in spellings[:1])
        has_columns = any(
            name.startswith(("django.db.", "sqlalchemy.")) and name.endswith(_COLUMNS)
            for name in names
        )
        return ["model"] * (has_columns or any(mark in made.members for mark in _TABLE_MARKS))


def _may_mention(body: bytes, words: list[bytes]) -> bool:
    """As a whole name in the encoded code, or as a part of a dotted name or a path."""
    return any(
        form in body
        for word in words
        if word in body
        for form in (msgspec.msgpack.encode(word.decode()), b"." + word, word + b".", b"/" + word)
    )
