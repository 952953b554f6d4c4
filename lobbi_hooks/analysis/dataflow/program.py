"""What the solver needs to know of a project, behind one interface for both languages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

import msgspec

from lobbi_hooks.analysis.dataflow.building import Vocabulary, module_function
from lobbi_hooks.analysis.dataflow.edits import ANY_CLASS
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Keys, Parameter, Site, Term
from lobbi_hooks.analysis.dataflow.word_index import WordIndex
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.templates.views import VIEW
from lobbi_hooks.languages.text import decode
from lobbi_hooks.models.index import Index
from lobbi_hooks.models.loader import Models
from lobbi_hooks.project.extraction import Extractor
from lobbi_hooks.project.project import Project
from lobbi_hooks.store.queries import Edit, QueryStore


class FlowProgram(ABC):
    """Every look at the project goes through the store, which notes it as a dependency."""

    constructor: str
    traces_fields = False
    """A field of a parameter in HTML is followed to the callers, and not judged as it is."""
    has_middleware = False
    """Its frameworks are given a route's validators beside its handler."""
    code: Extractor[Any]
    mentions: Extractor[str]
    """A file's words: the names that it calls or hands on, `def:NAME` and `base:NAME`."""
    page_words: Extractor[str]
    """Likewise, of what pages and templates hold in its language."""

    def __init__(self, project: Project, models: Models, **inputs: Callable[..., Any]) -> None:
        self.project = project
        self.models = models
        self._modules: dict[str, Function] = {}
        inputs |= {"content": self._content, "word": lambda word: self.index[word]}
        inputs["used"] = lambda word: bool(self.index[word])
        inputs["rare"] = lambda word, most: 0 < len(self.index[word]) <= int(most)
        # Only the user's and plugins' models may describe the project's own functions.
        added = [model for model in models.files if model in project.added_models]
        self.own_rows = Index(row for model in added for row in model.call)
        loaded = [row.origin for model in models.files for row in (*model.type, *model.call)[:1]]
        self.scope = msgspec.json.encode([self.mentions.name, loaded, added]).decode()
        """Names its language and its models."""
        self.store = QueryStore(project.cache, self.scope, inputs, self)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        calls, attributes = self.models.calls.by_name, self.models.attributes.by_name
        checks = ((name, row.check) for name, rows in calls.items() for *_, row in rows)
        returns = (pattern for _, pattern, _ in calls.get(ir.RETURN, ()))
        return Vocabulary(
            {name for name, rows in calls.items() if any(row.stores for *_, row in rows)},
            {name for name, check in checks if check and check.when == "called"},
            {pattern.replace(":", ".").split(".")[-2] for pattern in returns},
            {name for name, rows in attributes.items() if any(row.sink for *_, row in rows)},
        )

    @cached_property
    def words(self) -> dict[str, str]:
        return {**self.project.facts(self.mentions), **self.project.facts(self.page_words)}

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.words, self.project, self.mentions.name)

    def version(self, path: str) -> str:
        """A page is read from its text, and any other file from its facts."""
        snapshot = self.project.snapshot
        if path not in snapshot:
            return ""
        is_page = path in self.project.facts(self.page_words)
        content = snapshot.content_id(path) if is_page else snapshot.content_ids([path])[0]
        return f"{content} {self.project.role(path)}"

    def _content(self, path: str) -> str:
        self.project.snapshot.consulted.add(path)
        return self.version(path)

    def edit(self, path: str, earlier: str) -> Edit | None:
        content, _, role = earlier.partition(" ")
        if VIEW.claims(path) or not self.version(path).endswith(f" {role}"):
            return None
        old = self.project.earlier_facts(self.code, path, content)
        new = self.project.facts_of(self.code, path)
        return self._edit_between(path, old, new) if old and new else None

    @abstractmethod
    def _edit_between(self, path: str, old: Any, new: Any) -> Edit | None:
        """Each is what the extractor of `code` made of the file."""

    def are_current(self, sources: list[str]) -> bool:
        return False

    def files_with(self, words: Iterable[str]) -> list[str]:
        return sorted({path for word in words for path in self.store.read("word", word)})

    def is_rare(self, word: str, most: int) -> bool:
        """Some file has it, and no more than `most` do."""
        return bool(self.store.read("rare", word, str(most)))

    def files_of_heirs(self, made: Class, word: str) -> list[str]:
        """At least those with the word in which a class derives from this one."""
        return self.files_with([word])

    def has_heirs(self, made: Class) -> bool:
        return any(self.store.read("used", f"base:{name}") for name in sorted(self.names_of(made)))

    def note(self, *names: str) -> None:
        """The query depends on the definitions of these names. A member counts with its class."""
        self.store.reads.names.update(names)

    def module(self, path: str) -> Function:
        """A file's own level, as a function whose variables are its definitions."""
        self.store.reads.paths.add(path)
        if path not in self._modules:
            routine = self._of_page(path) if VIEW.claims(path) else self._routine(path)
            self._modules[path] = module_function(path, routine, self.vocabulary)
        return self._modules[path]

    def _of_page(self, path: str) -> ir.Routine:
        """Few pages are ever followed, so their code is not kept among the facts."""
        text = decode(self.project.snapshot.read(path)) if path in self.words else ""
        return ir.Routine("", 1, (), msgspec.msgpack.encode(self._page_code(path, text)))

    @abstractmethod
    def _page_code(self, path: str, text: str) -> list[ir.Node]: ...

    def classes_in(self, path: str, *members: str) -> list[Class]:
        """For a search by these members, or else by the classes' names and bases."""
        self.store.search(path, [f"def:{name}" for name in members] or [ANY_CLASS])
        return self.module(path).flow.classes

    @abstractmethod
    def _routine(self, path: str) -> ir.Routine: ...

    @abstractmethod
    def functions_with(self, path: str, words: Collection[str]) -> Iterator[Function]:
        """At least those of a file's functions in which one of the words occurs."""

    def sites_with(self, path: str, names: set[str]) -> Iterable[Site]:
        """The calls in a file that mention one of the names."""
        sites = (site for holder in self.functions_with(path, names) for site in holder.flow.sites)
        return (site for site in sites if not names.isdisjoint(site.mentions))

    @abstractmethod
    def resolve(self, path: str, name: str) -> Term:
        """What a global or an import means in a file."""

    @abstractmethod
    def member(self, module: str, name: str) -> Term:
        """What a module of the project's exports by a name."""

    @abstractmethod
    def names_of(self, definition: Function | Class) -> set[str]:
        """The words by which other code may refer to it."""

    @abstractmethod
    def access_paths(self, function: Function) -> list[str]:
        """The names by which a model may describe a function of the project's."""

    @abstractmethod
    def filled_with(self, parameter: Parameter, keys: Keys) -> str:
        """The access path, such as `request`, of what a framework may give to a parameter, from
        which `keys` are then taken."""

    def has_requests(self) -> bool:
        """False if nothing in the project can read one, as in a command-line tool."""
        return True

    def is_entry_point(self, function: Function) -> bool:
        """Whether a framework surely calls it, whatever else does."""
        return True

    def table_with_text(self, table: str, field: str) -> str:
        """The model of this name in lower case, if a schema file gives it such a text column."""
        return ""

    def library_bases(self, made: Class) -> list[str]:
        """What its body shows a class to derive from, beyond its written bases."""
        return []
