"""Reading model files."""

from collections.abc import Callable, Container, Iterable
from functools import cache, cached_property
from operator import attrgetter, call
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.models.index import Index
from lobbi_hooks.models.schema import AttributeRow, CallRow, Model, TypeRow
from lobbi_hooks.models.validation import parse_model
from lobbi_hooks.models.vocabulary import Vocabulary, parse_vocabulary

_HERE = Path(__file__).parent
_TAINT = attrgetter(
    "source", "sink", "sanitizes", "passes", "stores", "check", "callback", "raises"
)


class BuiltIn(Struct, frozen=True):
    models: list[Model]
    vocabulary: Vocabulary


_LOADED: list[BuiltIn] = []


def load(remember: Callable[[Callable[[], BuiltIn]], BuiltIn] = call) -> BuiltIn:
    """Our files are read once in a process. The first caller may `remember` them in a cache."""
    if not _LOADED:
        _LOADED.append(remember(_parse_built_in))
    return _LOADED[0]


def built_in() -> list[Model]:
    return load().models


@cache
def vocabulary() -> Vocabulary:
    return load().vocabulary


def _parse_built_in() -> BuiltIn:
    """What the language's own methods do holds only where no library's row does."""
    found = (*_HERE.glob("javascript/*.toml"), *_HERE.glob("python/*.toml"))
    files = sorted(found, key=lambda file: (file.stem == "builtins", file))
    models = [parse_model(f"{f.parent.name}/{f.name}", f.read_text("utf-8")) for f in files]
    return BuiltIn(models, parse_vocabulary())


class Models:
    """The rows of one language, for the libraries that a project uses."""

    def __init__(self, models: Iterable[Model], language: str, used: Container[str]) -> None:
        self.files = [
            model
            for model in models
            if model.language == language
            and (not model.packages or any(package in used for package in model.packages))
        ]

    @cached_property
    def types(self) -> Index[TypeRow]:
        return Index(row for model in self.files for row in model.type)

    @cached_property
    def attributes(self) -> Index[AttributeRow]:
        rows = (row for model in self.files for row in model.attribute)
        return Index(
            row for row in rows if not row.gives or row.source or row.sink or row.sanitizes
        )

    @cached_property
    def calls(self) -> Index[CallRow]:
        """Without the rows that only say what blocks, queries or guards a route."""
        objects = {row.name for model in self.files for row in model.object}
        rows = (row for model in self.files for row in model.call)
        return Index(
            r
            for r in rows
            if not (r.effect or r.guard or r.query or r.gives in objects) or any(_TAINT(r))
        )

    @cached_property
    def guards(self) -> Index[CallRow]:
        return Index(row for model in self.files for row in model.call if row.guard)
