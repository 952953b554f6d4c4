"""The sensitive fields of a Python file's models, serializers, forms and schemas."""

import ast
import re

from msgspec import Struct

from lobbi_hooks.analysis.exposure.columns import kind_of
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor


class Field(Struct, frozen=True, array_like=True):
    hit: Hit
    is_sent: bool = True
    is_written: bool = True


class Declared(Struct, frozen=True, array_like=True):
    fields: dict[str, Field]
    """The sensitive ones that it declares, or that its `Meta` names."""
    model: str = ""
    rest: Hit | None = None
    """Where it takes all the other columns of its model."""
    is_django_user: bool = False


def members_of(owner: Part) -> dict[str, Part]:
    """The assignments and annotations in the body of a class."""
    stores: list[Part] = [
        statement for statement in owner.body if isinstance(statement, ast.Assign | ast.AnnAssign)
    ]
    targets = (getattr(store, "target", None) or store.targets[0] for store in stores)
    return {getattr(target, "id", ""): store for target, store in zip(targets, stores, strict=True)}


def _extract(module: PythonModule) -> dict[str, Declared]:
    view = reading_of(module)
    found = ((node, _declared(view, node)) for node in module.tree.nodes(ast.ClassDef))
    return {
        view.key(n): declared
        for n, declared in found
        if declared.fields or declared.rest or declared.is_django_user
    }


def _declared(view: SyntaxView, node: ast.ClassDef) -> Declared:
    metas = (stmt for stmt in node.body if isinstance(stmt, ast.ClassDef) and stmt.name == "Meta")
    options: dict[str, Part] = next(map(members_of, metas), {})
    if "model" in options and options["model"].value:
        return _of_model(view, node, options)
    own = {name: value for name, value in members_of(node).items() if kind_of(name)}
    fields = {name: _field(view, place, ast.unparse(place)) for name, place in own.items()}
    is_user = any(re.search(vocabulary().exposure.django_user, view.name_of(b)) for b in node.bases)
    return Declared(fields, is_django_user=is_user)


def _of_model(view: SyntaxView, node: ast.ClassDef, options: dict[str, Part]) -> Declared:
    def listed(*keys: str) -> list[str]:
        return " ".join(view.texts(options[key]) for key in keys if key in options).split()

    place, taken = options.get("fields") or options.get("exclude"), listed("fields")
    is_all = place is not None and ("__all__" in taken or "fields" not in options)
    if not is_all and not any(map(kind_of, taken)):
        return Declared({})
    # What its methods mention, they may well hide or check.
    methods = view.words(*(stmt for stmt in node.body if isinstance(stmt, ast.FunctionDef)))
    handled = methods.replace("validate_", "").replace("clean_", "").split()
    hidden = {*listed("exclude", "load_only"), *handled * ("to_representation" in handled)}
    fixed = {*listed("exclude", "read_only_fields", "dump_only"), *handled}
    own = members_of(node)
    extra = view.entries(options["extra_kwargs"].value) if "extra_kwargs" in options else {}
    fields = {}
    for name in filter(kind_of, sorted({*own, *extra, *hidden, *fixed}) if is_all else taken):
        declaration = "\n".join(ast.unparse(one[name]) for one in (own, extra) if name in one)
        field = _field(view, place, declaration)
        is_sent, is_written = name not in hidden, name not in fixed
        fields[name] = Field(field.hit, is_sent and field.is_sent, is_written and field.is_written)
    model = view.name_of(view.value_of(options["model"].value))
    return Declared(fields, model or "?", view.parsed.hit(place, "") if is_all else None)


def _field(view: SyntaxView, place: Part, declaration: str) -> Field:
    known = vocabulary().exposure
    is_hidden, is_fixed = (re.search(one, declaration) for one in (known.unsent, known.unwritten))
    return Field(view.parsed.hit(place, ""), not is_hidden, not is_fixed)


SERIALIZERS = Extractor(
    name="python-serializers", language=PYTHON, extract=_extract, returns=dict[str, Declared]
)
