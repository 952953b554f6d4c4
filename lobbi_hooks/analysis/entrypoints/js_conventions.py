"""The routes and middleware that Next, Nuxt and SvelteKit know by a file's name and exports."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.javascript.handlers import JsHandlers, page_url
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.routes import Routing
from lobbi_hooks.languages.javascript.structure import Structure

_LAYOUT = r"(?:^|/)(?:app|routes)(/(?:.*/)?)(?:layout|\+layout\.server)\.\w+$"
_FORM_ACTION = re.compile(r"actions\.\w+")
_NUXT_METHOD = r"\.(get|post|put|patch|delete)\.\w+$"


class Export(Struct, frozen=True):
    name: str
    framework: str
    """With ` page` after it for a page or a layout."""
    method: str
    url: str
    reference: str
    handler: Symbol | None = None
    """The function inside its wrappers."""


def exports_in(
    path: str, routing: Routing, structure: Structure, handlers: JsHandlers
) -> Iterator[Export]:
    yield from (Export(key, "next", "post", "", f":{key}") for key in routing.actions)
    for name, framework, method, urls in handlers.called_exports(path, routing):
        keys = filter(_FORM_ACTION.fullmatch, structure.definitions) if name == "load" else ()
        yield from (Export(key, framework, "post", urls[0], f":{key}") for key in keys)
        reference = handlers.exported(path, name)
        handler = next(handlers.behind(path, reference), None)
        if method == "use":
            matched = routing.matched or urls
            yield from (
                Export(name, framework, method, url, reference) for url in matched if reference
            )
        elif handler:
            named = re.search(_NUXT_METHOD, path)
            kind = framework + " page" * (method == "page")
            yield Export(
                name, kind, named[1] if named else method, "".join(urls), reference, handler
            )
    if layout := re.search(_LAYOUT, path):
        name, kind = ("load", "sveltekit page") if "+" in layout[0] else ("default", "next page")
        if reference := structure.exports.get(name, ""):
            yield Export(name, kind, "use", page_url(layout[1]), reference)
