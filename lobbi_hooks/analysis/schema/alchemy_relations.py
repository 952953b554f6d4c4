"""A SQLAlchemy `relationship()`, as a field on its model and, with a backref, on its target."""

from collections.abc import Iterable

from lobbi_hooks.analysis.program import Declaration
from lobbi_hooks.analysis.schema.alchemy_columns import parts_of
from lobbi_hooks.analysis.schema.model import Field, Model, Shape, Strategy
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

RELATIONS = ("relationship", "Relationship", "relation")

_QUERIES = {"WriteOnlyMapped", "DynamicMapped"}
_COLLECTIONS = {"list", "List", "set", "Set", "Sequence", "dict", "Dict", *_QUERIES}
_STRATEGIES: dict[object, Strategy] = {
    "select": Strategy.LAZY,
    True: Strategy.LAZY,
    "dynamic": Strategy.DYNAMIC,
    "write_only": Strategy.DYNAMIC,
    "immediate": Strategy.IMMEDIATE,
}
"""Any other either loads with the row or never queries, as `raise` does."""


class DeclaredRelation:
    def __init__(self, name: str, declaration: Declaration, call: ir.Call) -> None:
        self._name = name
        self._site = declaration.site
        self._options = call.keywords | entries_of(call.keywords.get("sa_relationship_kwargs"))
        annotation = parts_of(declaration.variable.annotation)
        self._words = set(map(ir.last_name, annotation))
        self._is_linked = "secondary" in self._options or "link_model" in self._options
        self.target_names = [ir.argument(call, 0, "argument"), *annotation]

    def add(self, model: Model, target: Model | None, columns: Iterable[Field]) -> None:
        """`columns` are the model's own and its parents'."""
        keys = _keys_to(target, columns)
        is_many = self._is_many(has_key=bool(keys), is_own_model=target is model)
        backref = self._options.get("backref")
        back = ir.text(ir.argument(backref, 0, "name") if isinstance(backref, ir.Call) else backref)
        inverse = back or ir.text(self._options.get("back_populates")) or ""
        strategy = Strategy.DYNAMIC if self._words & _QUERIES else _strategy(self._options)
        self._put(model, self._name, target, inverse, strategy, None if is_many else keys)
        if target and back:
            options = entries_of(backref)
            is_one = options.get("uselist") == ir.Constant(False)
            is_one |= is_many and not self._is_linked
            back_keys = _keys_to(model, target.fields.values()) if is_one else None
            self._put(target, back, model, self._name, _strategy(options), back_keys)

    def _is_many(self, *, has_key: bool, is_own_model: bool) -> bool:
        if "uselist" in self._options:
            return self._options["uselist"] != ir.Constant(False)
        if self._words:
            return bool(self._words & _COLLECTIONS)
        is_children = is_own_model and "remote_side" not in self._options
        return self._is_linked or not has_key or is_children

    def _put(
        self,
        model: Model,
        name: str,
        target: Model | None,
        back: str,
        strategy: Strategy,
        keys: list[str] | None,
    ) -> None:
        """`keys` are the columns that may hold the relation; None for a collection."""
        model.fields[name] = Field(
            name=name,
            owner=model.name,
            site=self._site,
            shape=Shape.MANY if keys is None else Shape.ONE,
            strategy=strategy,
            target=target,
            back="" if self._is_linked else back,
            table=model.table,
            column=keys[0] if keys and len(keys) == 1 else "",
        )


def _keys_to(target: Model | None, columns: Iterable[Field]) -> list[str]:
    return [field.column for field in columns if target and field.references == target.table]


def _strategy(options: dict[str, Node]) -> Strategy:
    lazy = options.get("lazy", ir.Constant("select"))
    return _STRATEGIES.get(getattr(lazy, "value", None), Strategy.EAGER)


def entries_of(node: Node | None) -> dict[str, Node]:
    """Those of a dictionary, or the keywords of a call."""
    if isinstance(node, ir.Pairs):
        names = (ir.text(key) or "" for key in node.keys)
        return dict(zip(names, node.values, strict=True))
    return node.keywords if isinstance(node, ir.Call) else {}
