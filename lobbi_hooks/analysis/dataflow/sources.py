"""Which atoms come from outside, by the models, and in what form."""

from msgspec import Struct

from lobbi_hooks.analysis.dataflow import values
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.terms import Keys, Parameter
from lobbi_hooks.analysis.dataflow.values import Atom, Kind
from lobbi_hooks.models.schema import AttributeRow, CallRow

REQUEST = "request"


class Source(Struct, frozen=True):
    row: AttributeRow | CallRow
    form: str
    fields: Keys
    """What was taken from it."""


class Sources:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def is_request(self, atom: Atom) -> bool:
        path = self._evaluator.alias(self._root(atom))
        for key in atom.keys:
            path = self._evaluator.alias(values.extended(path, key))
        return path == REQUEST

    def of(self, atom: Atom) -> Source | None:
        if isinstance(atom.root, CallRow):
            return _source(atom.root, atom.keys)
        path = self._root(atom)
        for taken in range(len(atom.keys) + 1):
            path = self._evaluator.alias(path)
            for row in self._evaluator.models.attributes[path]:
                if row.source:
                    return _source(row, atom.keys[taken:])
            path = values.extended(path, "".join(atom.keys[taken : taken + 1]))
        return None

    def _root(self, atom: Atom) -> str:
        if not isinstance(parameter := atom.root, Parameter):
            return atom.name if atom.kind in (Kind.GLOBAL, Kind.RESULT) else "?"
        kinds = self._evaluator.value(parameter.annotation) if parameter.annotation else ()
        if any(self._evaluator.alias(values.access_path(kind)) == REQUEST for kind in kinds):
            return REQUEST
        return self._evaluator.program.filled_with(parameter) or "?"


def _source(row: AttributeRow | CallRow, keys: Keys) -> Source:
    form: str = row.form
    fields: list[str] = []
    for key in keys:
        if form == "upload":
            form = "text" if key == "filename" else form
        elif key == "parsed()":
            form, fields = "json" if form in ("text", "json") else form, []
        elif form == "fields" or key == "piece()":
            form = "text"
        fields += [key] * (not key.endswith("()"))
    return Source(row, form, tuple(fields))
