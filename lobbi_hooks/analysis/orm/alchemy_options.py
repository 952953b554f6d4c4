"""SQLAlchemy's loader options, such as `joinedload(Loan.book).load_only(Book.title)`."""

from collections.abc import Iterable

from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments
from lobbi_hooks.analysis.orm_interpreter.values import Column, Loading, Option, Value, text_in

_EAGER = {"joinedload", "selectinload", "subqueryload", "contains_eager", "undefer"}
_EAGER |= {"noload", "raiseload"}
_LAZY = {"lazyload", "defer", "immediateload"}
NAMES = {*_EAGER, *_LAZY, "load_only", "defaultload"}

_ANYTHING = Loading(frozenset({rows.EVERY_KEY}), is_known=False)
"""What an option that is not understood may have loaded."""


def loading_of(options: Iterable[Value], *, is_partial: bool = False) -> Loading:
    found = [option.loading if isinstance(option, Option) else _ANYTHING for option in options]
    return _added(*found, _ANYTHING if is_partial else Loading())


def extended(so_far: Option, name: str, arguments: Arguments) -> Option:
    """The option after one more call in its chain."""
    if name == "options":
        inner = loading_of(arguments.values, is_partial=arguments.is_partial)
        return Option(_added(so_far.loading, _under(so_far.path, inner)), so_far.path)
    names = [_path_in(value) for value in arguments.values]
    if name not in NAMES or not names or not all(names) or "*" in names or arguments.is_partial:
        return Option(_added(so_far.loading, _under(so_far.path, _ANYTHING)), so_far.path)
    start = f"{so_far.path}__" if so_far.path else ""
    path = start + "__".join(names)
    if name == "load_only":
        more = Loading(only=frozenset(start + one for one in names))
    elif name in _EAGER:
        more = Loading(frozenset({path}) if start else rows.prefixes(path))
    else:
        more = Loading(lazy=frozenset({path} if name in _LAZY else ()))
    is_about_columns = name in ("defer", "undefer", "load_only")
    return Option(_added(so_far.loading, more), so_far.path if is_about_columns else path)


def _path_in(value: Value) -> str:
    if isinstance(value, Column):
        return value.field.name
    return (text_in(value) or "").replace(".", "__")


def _under(path: str, loading: Loading) -> Loading:
    return rows.under(path, loading) if path else loading


def _added(*loadings: Loading) -> Loading:
    return Loading(
        frozenset(path for loading in loadings for path in loading.eager),
        frozenset(path for loading in loadings for path in loading.lazy),
        frozenset(path for loading in loadings for path in loading.only),
        is_known=all(loading.is_known for loading in loadings),
    )
