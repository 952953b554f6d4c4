"""What the models say of blocking: which calls block, and what kind of object each gives."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from lobbi_hooks.analysis.project_models import javascript_models, python_models
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest
from lobbi_hooks.models.index import Index, expanded, last_name, patterns_of, without_calls
from lobbi_hooks.models.loader import built_in
from lobbi_hooks.models.schema import AttributeRow, CallRow, Model, ObjectRow
from lobbi_hooks.project.project import Project


class Libraries:
    """An object's kind is the name of its `[[object]]` or `[[type]]`, or else its access path."""

    def __init__(self, models: Sequence[Model], added: Sequence[Model] = ()) -> None:
        theirs = set(map(id, added))
        self._added = [model for model in models if id(model) in theirs]
        self._built_in = [
            model for model in models if id(model) not in theirs and _is_about_blocking(model)
        ]
        self._models = self._added + self._built_in
        self.has_optional = bool(self._added) or any(model.packages for model in self._built_in)
        """Some of its models are not loaded for every project."""
        self._rows: dict[str, list[CallRow]] = {}
        self._kinds: dict[str, str] = {}

    def digest(self) -> str:
        """Of all that it can answer, given the version of Lobbi."""
        firsts = ((*model.object, *model.call)[0].origin for model in self._built_in)
        return digest(repr(self._added), *firsts)

    @cached_property
    def _calls(self) -> Index[CallRow]:
        return self._effects(self._models)

    @cached_property
    def _own(self) -> Index[CallRow]:
        return self._effects(self._added)

    def _effects(self, models: Sequence[Model]) -> Index[CallRow]:
        """Without the rows that give a type which only the taint solver knows."""
        kinds = {row.name for model in self._models for row in model.object}
        effects = (row for model in self._added for row in model.call if row.effect)
        kinds.update(pattern.rpartition(".")[0] for row in effects for pattern in patterns_of(row))
        return Index(r for model in models for r in model.call if r.effect or r.gives in kinds)

    @cached_property
    def _attributes(self) -> Index[AttributeRow]:
        return Index(row for model in self._models for row in model.attribute if row.gives)

    @cached_property
    def _owners(self) -> set[str]:
        """The paths that lead on to a row: `a` and `a.B` for `a.B.run`."""
        paths = (*self._calls.patterns(), *self._attributes.patterns())
        owners = {path.rpartition(".")[0] for path in paths}
        return {owner.rsplit(".", n)[0] for owner in owners for n in range(owner.count(".") + 1)}

    @cached_property
    def _objects(self) -> list[ObjectRow]:
        types = (row for model in self._added for row in model.type if row.name in self._owners)
        rows = [ObjectRow(match=row.match, name=row.name) for row in types]
        return rows + [row for model in self._models for row in model.object]

    @cached_property
    def _makers(self) -> Index[ObjectRow]:
        return Index(self._objects)

    @cached_property
    def _described(self) -> dict[str, ObjectRow]:
        """A later row, such as a built-in one, describes the kind; earlier ones add makers."""
        return {
            row.name: replace(
                row, local=tuple(expanded(row.local)), ready=tuple(expanded(row.ready))
            )
            for row in self._objects
        }

    @cached_property
    def lazy_names(self) -> set[str]:
        """The last names of the calls that work as their result is read."""
        rows = (row for model in self._models for row in model.call if row.lazy)
        return {last_name(pattern) for row in rows for pattern in patterns_of(row)} | {"scandir"}

    def kind(self, name: str) -> ObjectRow | None:
        is_implied = name not in self._described and name in self._owners
        return ObjectRow(name=name) if is_implied else self._described.get(name)

    def made_by(self, path: str) -> str:
        """The kind of object that a class or function makes or, as an annotation, means."""
        if path not in self._kinds:
            named = (row.name for spelling in _spellings(path) for row in self._makers[spelling])
            implied = (
                spelling
                for spelling in _spellings(path)
                if "." in spelling and spelling in self._owners
            )
            self._kinds[path] = next(named, "") or next(implied, "")
        return self._kinds[path]

    def of_function(self, path: str) -> list[CallRow]:
        if path not in self._rows:
            self._rows[path] = [
                row for spelling in _spellings(path) for row in self._calls[spelling]
            ]
        return self._rows[path]

    def of_method(self, kind: str, name: str) -> list[CallRow]:
        """With no name, of calling the object itself. An added row may name its class instead."""
        if not name:
            return list(self._calls[kind])
        classes = (c for row in self._objects if row.name == kind for c in patterns_of(row))
        added = (
            [row for one in classes for row in self._own[f"{one}.{name}"]] if self._added else []
        )
        return [*added, *self._calls[f"{kind}.{name}"]]

    def of_attribute(self, path: str) -> AttributeRow | None:
        return next(iter(self._attributes[path]), None)

    def of_reference(self, reference: str) -> Sequence[CallRow]:
        """For a JavaScript reference into a library."""
        return self._calls[without_calls(reference)] if reference else ()

    def of_own(self, symbol: Symbol) -> list[CallRow]:
        """The added rows for a function of the project's, by any end of its path."""
        if not self._added or not symbol.path:
            return []
        return [row for path in _endings(symbol) for row in self._own[path]]


def python_libraries(project: Project) -> Libraries:
    """Use as `project.once(python_libraries)`."""
    return Libraries(project.once(python_models).files, project.added_models)


def javascript_libraries(project: Project) -> Libraries:
    """Use as `project.once(javascript_libraries)`."""
    return Libraries(project.once(javascript_models).files, project.added_models)


@cache
def built_in_libraries() -> Libraries:
    """Python's, for code that sees one file and no project."""
    return Libraries([model for model in built_in() if model.language == "python"])


def _is_about_blocking(model: Model) -> bool:
    return bool(model.object) or any(row.effect for row in model.call)


def _endings(symbol: Symbol) -> Iterator[str]:
    """`src.acme.db.run`, `acme.db.run` and `db.run`; in JavaScript, `acme/db:run` and so on."""
    module = symbol.path.rpartition(".")[0]
    slash, colon = (".", ".") if symbol.path.endswith((".py", ".pyw")) else ("/", ":")
    for one in dict.fromkeys([module, re.sub(r"/(__init__|index)$", "", module)]):
        parts = one.split("/")
        for start in range(len(parts)):
            yield f"{slash.join(parts[start:])}{colon}{without_calls(symbol.name)}"


@cache
def _spellings(name: str) -> list[str]:
    """A name, and its class as each package above might export it: `redis.client.Redis` is
    `redis.Redis`, though `redis.asyncio.Redis` is not."""
    parts = name.split(".")
    start = next((at for at, part in enumerate(parts) if part[:1].isupper()), 0)
    found = [name]
    for end in range(start - 1, 0, -1):
        if "async" in parts[end] or "aio" in parts[end]:
            break
        found.append(".".join(parts[:end] + parts[start:]))
    return found
