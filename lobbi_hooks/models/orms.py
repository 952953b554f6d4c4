"""The database clients of scripts, as their models describe them."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from lobbi_hooks.models.index import Index, expanded
from lobbi_hooks.models.loader import built_in
from lobbi_hooks.models.schema import CallRow, Declares, Model, Operator, Orm

CLIENT = "()"
"""Stands for a method where the client itself is called, as in `db("orders")`."""


class Dialect:
    def __init__(self, model: Model, orm: Orm) -> None:
        self.orm = orm
        self.packages = model.packages
        self._rows = [row for row in model.call if row.query]

    @cached_property
    def _steps(self) -> Index[CallRow]:
        return Index(self._rows)

    def rows(self, method: str) -> Sequence[CallRow]:
        is_client = method == CLIENT and self.packages
        return self._steps[f"{self.packages[0]}:" if is_client else f".{method}"]

    @cached_property
    def operators(self) -> dict[str, Operator]:
        return {name: how for how, names in self.orm.operators.items() for name in expanded(names)}

    @cached_property
    def declares(self) -> dict[str, set[Declares]]:
        found: dict[str, set[Declares]] = {}
        for role, names in self.orm.declares.items():
            for name in expanded(names):
                found.setdefault(name, set()).add(role)
        return found

    def spelling_of(self, *chains: str) -> str:
        """`sure`, `declared` or `nearby`, by the first of those patterns that is found."""
        for level in ("sure", "declared", "nearby"):
            pattern = getattr(self.orm, level)
            if pattern and any(re.search(pattern, chain) for chain in chains):
                return level
        return ""

    def owns(self, reference: str) -> bool:
        """It leads into one of the client's packages."""
        module = reference.partition(":")[0]
        return any(f"{module}/".startswith(f"{package}/") for package in self.packages)


@cache
def dialects() -> dict[str, Dialect]:
    """By name. Those that apply to every project come last."""
    models = sorted(built_in(), key=lambda model: not model.packages)
    return {model.orm.name: Dialect(model, model.orm) for model in models if model.orm}


@cache
def running(method: str) -> list[Dialect]:
    """Those for which a call of the method makes a chain a query."""
    every = dialects().values()
    return [
        dialect for dialect in every if any(r.query and r.query.runs for r in dialect.rows(method))
    ]
