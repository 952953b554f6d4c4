"""The parts of its URLs that a file's routes hand to their views as free text."""

import ast
import re
from collections.abc import Iterator

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.routes import route_decorator, template_of, view_of
from lobbi_hooks.languages.python.tree import DEFINITIONS, argument, called_name

Segments = dict[str, str]
"""By name or position: `segment` if it cannot hold a slash, and `rest` if it can."""

_BY_PATTERN = ("re_path", "url", "URLSpec")
_BY_CONVERTER = ("path", "add_url_rule", "add_api_route", "add_resource", "Route")
_CONVERTERS = {"": "segment", "str": "segment", "string": "segment", "path": "rest"}
_PARAMETER = r"<(?:(\w+)[^<>:]*:)?(\w+)>|\{(\w+)(?::(\w+))?\}"
_GROUP = r"(?<!\\)\((?:\?P<(\w+)>|(?!\?))((?:[^()]|\([^()]*\))*)\)"
_PROBES = {"../a'": "rest", "a';b": "segment"}


def segments_of(module: PythonModule) -> list[tuple[str, Segments]]:
    """Each with the qualified name of its view."""
    found = ((view, dict(segments)) for view, segments in _routes(module))
    return [(view, segments) for view, segments in found if view and segments]


def _routes(module: PythonModule) -> Iterator[tuple[str | None, Iterator[tuple[str, str]]]]:
    for call in module.tree.nodes(ast.Call):
        name, parent = called_name(call), module.tree.parents[call]
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if given and isinstance(parent, DEFINITIONS) and route_decorator(module, call):
            router = module.names.value_of(getattr(call.func, "value", call))
            prefix = isinstance(router, ast.Call) and argument(router, None, "prefix", "url_prefix")
            parts = (template_of(module, one) for one in (prefix, given[0]) if one)
            yield f"{LOCAL}.{module.tree.symbol(parent)}", _converted("".join(parts))
        elif name in (*_BY_PATTERN, *_BY_CONVERTER) and len(given) > 1:
            url, *others = given[1::-1] if name == "add_resource" else given
            view = next(filter(None, (view_of(module, other) for other in others)), None)
            yield view, (_matched if name in _BY_PATTERN else _converted)(template_of(module, url))
    for pair in module.tree.nodes(ast.Tuple) if "tornado" in module.text else ():
        if len(pair.elts) > 1 and (text := template_of(module, pair.elts[0]))[:1] in ("/", "^"):
            yield view_of(module, pair.elts[1]), _matched(text)


def _converted(url: str) -> Iterator[tuple[str, str]]:
    for before, name, other_name, after in re.findall(_PARAMETER, url):
        if kind := _CONVERTERS.get(before or after):
            yield name or other_name, kind


def _matched(url: str) -> Iterator[tuple[str, str]]:
    for position, (name, pattern) in enumerate(re.findall(_GROUP, url)):
        try:
            kinds = [kind for probe, kind in _PROBES.items() if re.fullmatch(pattern, probe)]
        except (re.error, OverflowError):
            continue
        yield from ((name or str(position), kind) for kind in kinds[:1])
