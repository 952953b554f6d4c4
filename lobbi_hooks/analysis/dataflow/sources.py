"""Which atoms come from outside, by the models, and in what form."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.dataflow import values
from lobbi_hooks.analysis.dataflow.declared import Declarations
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.terms import Keys, Parameter
from lobbi_hooks.analysis.dataflow.values import Atom, Kind
from lobbi_hooks.models.schema import AttributeRow, CallRow

REQUEST = "request"
_Row = AttributeRow | CallRow


class Source(Struct, frozen=True):
    row: _Row
    form: str
    fields: Keys
    """What was taken from it."""
    doubted: bool = False
    """A validator that is not read has seen it."""


class Sources:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._declarations = Declarations(evaluator)

    def is_request(self, atom: Atom) -> bool:
        path = self._evaluator.alias(self._root(atom))
        for key in atom.keys:
            path = self._evaluator.alias(values.extended(path, key))
        return path == REQUEST

    def of(self, atom: Atom) -> Source | None:
        if isinstance(atom.root, CallRow):
            return _source(atom.root, atom.keys)
        rows = list(self._rows(atom))
        if not rows:
            return None
        # The query of a request's address is another source than the address.
        taken, row = [one for one in rows if one[1].source == rows[0][1].source][-1]
        source = _source(row, atom.keys[taken:])
        schemas = [] if taken else self._declarations.annotated(atom)
        if row.form != "declared" and not schemas:
            return source
        is_free = self._declarations.is_free(schemas or self._declarations.of(atom), source.fields)
        return None if is_free is False else Source(row, "text", source.fields, is_free is None)

    def _rows(self, atom: Atom) -> Iterator[tuple[int, _Row]]:
        """Each source on the way, with the number of keys that lead to it."""
        path = self._root(atom)
        for taken in range(len(atom.keys) + 1):
            path = self._evaluator.alias(path)
            if row := next((r for r in self._evaluator.models.attributes[path] if r.source), None):
                yield taken, row
            path = values.extended(path, "".join(atom.keys[taken : taken + 1]))

    def _root(self, atom: Atom) -> str:
        if not isinstance(parameter := atom.root, Parameter):
            return atom.name if atom.kind in (Kind.GLOBAL, Kind.RESULT) else "?"
        kinds = self._evaluator.value(parameter.annotation) if parameter.annotation else ()
        if any(self._evaluator.alias(values.access_path(kind)) == REQUEST for kind in kinds):
            return REQUEST
        return self._evaluator.program.filled_with(parameter, atom.keys) or "?"


def _source(row: _Row, keys: Keys) -> Source:
    form: str = row.form
    fields: list[str] = []
    for key in keys if form != "upload" else ():
        if key == "parsed()":
            form, fields = "json" if form in ("text", "json") else form, []
        elif form == "fields" or key == "piece()":
            form = "text"
        fields += [key] * (not key.endswith("()"))
    return Source(row, form, tuple(fields))
