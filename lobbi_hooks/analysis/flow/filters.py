"""The template filters that Django and Jinja provide."""

from lobbi_hooks.analysis.flow.containers import as_text
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import item_of
from lobbi_hooks.analysis.flow.loops import for_each, loaded
from lobbi_hooks.analysis.flow.values import Collection, Value, text_in
from lobbi_hooks.analysis.orm.rows import sliced
from lobbi_hooks.analysis.program import Site

_BY_ATTRIBUTE = ("selectattr", "rejectattr", "dictsort", "dictsortreversed")
_KEEP_ITEMS = (*_BY_ATTRIBUTE, "list", "reverse", "sort", "unique")
_TAKE_ONE = ("first", "last", "random")
_READ_ALL = ("length", "count", "pluralize", "length_is", "batch", "groupby", "sum", "map")


def apply(frame: Frame, name: str, arguments: Arguments) -> Value:
    value, site = arguments.get(0), arguments.site
    if name == "slice":
        return sliced(value, arguments.get(1))
    if name in ("default", "default_if_none"):
        return value
    attribute = text_in(arguments.get(1 if name in _BY_ATTRIBUTE else None, "attribute"))
    if attribute or name == "join":
        read = for_each(frame, site, value, lambda item: _read(frame, item, attribute, site))
        return Collection(read if name == "map" else item_of(value))
    if name in (*_KEEP_ITEMS, *_TAKE_ONE, *_READ_ALL):
        items = loaded(frame, value, site)
        return item_of(items) if name in _TAKE_ONE else items if name in _KEEP_ITEMS else None
    return None


def _read(frame: Frame, item: Value, path: str | None, site: Site) -> Value:
    for name in path.split(".") if path else ():
        item = frame.member(item, name, site)
    if not path:
        as_text(frame, item, site)
    return item
