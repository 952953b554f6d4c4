"""The template filters that Django and Jinja provide."""

from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm_interpreter.containers import as_text
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, with_rows
from lobbi_hooks.analysis.orm_interpreter.loops import for_each, loaded
from lobbi_hooks.analysis.orm_interpreter.values import (
    Collection,
    Dictionary,
    Function,
    Loading,
    Method,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site

_BY_ATTRIBUTE = {"selectattr", "rejectattr", "dictsort", "dictsortreversed", "groupby", "regroup"}
_KEEP_ITEMS = {*_BY_ATTRIBUTE, "list", "reverse", "sort", "unique", "select", "reject"}
_TAKE_ONE = {"first", "last", "random", "min", "max"}
_READ_ALL = {*_KEEP_ITEMS, *_TAKE_ONE, "length", "count", "pluralize", "length_is", "batch", "sum"}
_PRINT = {"upper", "lower", "title", "capfirst", "capitalize", "escape", "e", "safe", "string"}
_PRINT |= {"truncatechars", "truncatewords", "truncate", "slugify", "striptags", "escapejs"}


def apply(frame: Frame, name: str, arguments: Arguments) -> Value:
    value, site = arguments.get(0), arguments.site
    path = text_in(arguments.get(1 if name in _BY_ATTRIBUTE else None, "attribute"))
    if name == "slice":
        return rows.sliced(value, arguments.get(1))
    if name in ("default", "default_if_none"):
        return value
    if path:
        read = for_each(frame, site, value, lambda item: attribute_at(frame, item, path, site))
        return Collection(read) if name == "map" else _result(name, _having_read(value, path))
    if name == "join":
        for_each(frame, site, value, lambda item: as_text(frame, item, site))
    elif name in _PRINT:
        as_text(frame, value, site)
    return _result(name, loaded(frame, value, site)) if name in _READ_ALL else None


def attribute_at(frame: Frame, value: Value, path: str | None, site: Site) -> Value:
    """Follow a dotted path, calling the methods on it as templates and serializers do."""
    for name in path.split(".") if path else ():
        value = frame.member(value, name, site)
        if isinstance(value, Function | Method):
            value = frame.call(value, Arguments(site))
    return value


def _having_read(items: Value, path: str) -> Collection:
    """The rows keep the keys' rows that the filter loaded."""
    read = Loading(rows.prefixes(path.replace(".", "__")))
    return Collection(with_rows(item_of(items), lambda row: rows.loaded_with(row, read)))


def _result(name: str, items: Value) -> Value:
    match name:
        case "regroup":
            return Collection(Dictionary((("list", items),), is_whole=False))
        case "groupby":
            return Collection(Sequence((None, items)))
        case "batch":
            return Collection(Collection(item_of(items)))
    if name in _TAKE_ONE:
        return item_of(items)
    return items if name in _KEEP_ITEMS else None
