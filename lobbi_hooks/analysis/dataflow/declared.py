"""Which fields of a form, a serializer or a schema class let any text through."""

import re

import msgspec

from lobbi_hooks.analysis.dataflow import values
from lobbi_hooks.analysis.dataflow.call_graph import method_around
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.library import FREE_TEXT
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Keys, Parameter, Site
from lobbi_hooks.analysis.dataflow.values import Atom, Kind, Value

_NAMED_BY_VIEWS = ("form_class", "serializer_class")
_VALIDATING = r"^clean|validat"


class Declarations:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def annotated(self, atom: Atom) -> list[Class]:
        kind = atom.root.annotation if isinstance(atom.root, Parameter) else None
        return _classes(self._evaluator.value(kind)) if kind else []

    def of(self, atom: Atom) -> list[Class]:
        """The class of the root; else the one whose method holds it, or that its view names."""
        if isinstance(atom.root, Class):
            return [atom.root]
        function = atom.root.function if isinstance(atom.root, Parameter | Site) else None
        owner = method_around(function).owner if function else None
        named = (self._member(owner, name) for name in _NAMED_BY_VIEWS if owner)
        around = _classes(values.merged(named)) or [*filter(None, [owner])]
        return self.annotated(atom) or around

    def is_free(self, schemas: list[Class], fields: Keys) -> bool | None:
        """None if it is, but has a validator of its own."""
        names = [field for field in fields if not values.is_index(field)]
        for made in schemas if names else ():
            held = self._field(made, names[0])
            if inner := _classes(held):
                return self.is_free(inner, tuple(names[1:]))
            kinds = {self._evaluator.alias(values.access_path(atom)) for atom in held}
            if kinds & {FREE_TEXT, "text-column"} and "number" not in kinds:
                is_decorated = "validator" in kinds or any(
                    atom.kind is Kind.FUNCTION for atom in held
                )
                return None if is_decorated or self._is_validated(made, names[0]) else True
        return False

    def _member(self, made: Class, name: str) -> Value:
        home = self._evaluator.declaring(made, name)
        return self._evaluator.value(home.members[name]) if home else values.EMPTY

    def _field(self, made: Class, name: str) -> Value:
        """A script's class has the type and decorators of a field under `@name`."""
        if self._evaluator.declaring(made, name):
            return self._member(made, f"@{name}") or self._member(made, name)
        inner = _classes(self._member(made, "Meta"))
        models = _classes(values.merged(self._member(cls, "model") for cls in inner))
        return values.merged(self._member(model, name) for model in models)

    def _is_validated(self, made: Class, name: str) -> bool:
        """By a method for this field, or by one for the whole that reads it or goes through all."""
        for home in (base for base in self._evaluator.lineage(made) if isinstance(base, Class)):
            self._evaluator.program.note(f"{home.name}.*")
            for method in (term for term in home.members.values() if isinstance(term, Function)):
                written = method.routine.body + msgspec.msgpack.encode(method.routine.decorators)
                is_about = method.name.endswith(name) or name.encode() in written
                names = " ".join([method.name, *method.marks])
                if re.search(_VALIDATING, names) and (is_about or b"items" in written):
                    return True
        return False


def _classes(value: Value) -> list[Class]:
    roots = (atom.root for atom in value if atom.kind in values.OF_A_CLASS)
    return [root for root in roots if isinstance(root, Class)]
