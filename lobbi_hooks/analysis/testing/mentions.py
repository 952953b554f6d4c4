"""What one test file names and requests. Whatever comes from a string is kept as a digest."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.routes import ANY, template_of
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

Url = tuple[str, ...]
"""The digest of each segment, or an empty string for one that is not known."""
OPEN = "*"
"""Starts a `Url` whose beginning is not known."""

_ORIGIN = r"^(https?|wss?)://[^/]*"
_PATH = r"(\{\})*/[^\s<>]*"
_DOTTED = re.compile(r"[A-Za-z_]\w*([.:]\w+)+")
_ROUTE_NAME = re.compile(r"([\w-]+[:.])*[\w-]+")
_LONGEST = 200


class RouteName(Struct, frozen=True, array_like=True, order=True):
    name: str
    namespace: str
    stems: tuple[str, ...]
    """The name up to each hyphen: one of them is a DRF viewset's basename."""
    certain: bool
    """It is given to `reverse` or `url_for`, and does not merely look like a name."""


class Mentions(Struct, frozen=True, array_like=True):
    qualified: tuple[str, ...]
    """Attributes of what is imported."""
    identifiers: tuple[str, ...]
    modules: tuple[str, ...]
    """The beginnings of dotted strings, such as the targets of `patch`."""
    route_names: tuple[RouteName, ...]
    urls: tuple[Url, ...]
    requested: tuple[Url, ...]
    """Those of `urls` that are handed straight to a client."""
    requests: bool
    requests_blindly: bool
    """It requests a URL that the code under test makes, such as `post.get_absolute_url()`."""


def url_of(pattern: str) -> Url:
    segments = [part for part in pattern.split("/") if part]
    url = tuple("" if ANY in segment else digest(segment) for segment in segments)
    return (OPEN, *url[1:]) if pattern.startswith(ANY) else url


def mentions_of(module: PythonModule) -> Mentions:
    tree = module.tree
    attributes = tree.nodes(ast.Attribute)
    outermost = (attr for attr in attributes if not isinstance(tree.parents[attr], ast.Attribute))
    identifiers = {attribute.attr for attribute in attributes}
    identifiers |= {function.name.removeprefix("test_") for function in tree.functions()}
    literals = [
        constant
        for constant in tree.nodes(ast.Constant)
        if 0 < len(text_of(constant) or "") < _LONGEST
    ]
    texts = {text_of(literal) or "" for literal in literals}
    targets = list(filter(None, (_target(module, call) for call in tree.nodes(ast.Call))))
    requested = {url for node in targets if (url := _url(module, node, relative=True)) is not None}
    paths = (_whole(module, literal) for literal in literals if _may_be_path(module, literal))
    urls = {url for path in paths if (url := _url(module, path, relative=False)) is not None}
    return Mentions(
        qualified=tuple(sorted(set(filter(None, map(module.names.qualified, outermost))))),
        identifiers=tuple(sorted(identifiers)),
        modules=tuple(sorted(set(_modules(texts)))),
        route_names=tuple(sorted(set(_route_names(module, texts)))),
        urls=tuple(sorted(urls | requested)),
        requested=tuple(sorted(requested)),
        requests=bool(targets),
        requests_blindly=any(_is_made_elsewhere(module, target) for target in targets),
    )


MENTIONS = Extractor(
    name="python-test-mentions",
    language=PYTHON,
    extract=mentions_of,
    returns=Mentions,
    roles=frozenset({Role.TEST}),
    reads_excluded=True,
)


def _target(module: PythonModule, call: ast.Call) -> ast.expr | None:
    """The URL in a call such as `client.get(url)`."""
    if (
        not isinstance(call.func, ast.Attribute)
        or call.func.attr not in vocabulary().client_methods
    ):
        return None
    receiver = call.func.value
    name = getattr(receiver, "attr", None) or getattr(receiver, "id", "")
    made = module.names.value_of(receiver)
    names = [name, called_name(made) if isinstance(made, ast.Call) else ""]
    if not any(re.search(vocabulary().test_clients, one) for one in names):
        return None
    return argument(call, int(call.func.attr in ("request", "generic")), "url", "path")


def _may_be_path(module: PythonModule, literal: ast.Constant) -> bool:
    text = text_of(literal) or ""
    # A lone slash is more often a separator than the home page.
    is_separator = text == "/" and isinstance(
        module.tree.parents[literal], ast.Call | ast.Attribute
    )
    return "/" in text and not is_separator


def _whole(module: PythonModule, node: ast.expr) -> ast.expr:
    """The largest string expression that a literal is a part of."""
    parent = module.tree.parents[node]
    if isinstance(parent, ast.Attribute) and parent.attr == "format":
        call = module.tree.parents[parent]
        return _whole(module, call) if isinstance(call, ast.Call) else node
    return _whole(module, parent) if isinstance(parent, ast.JoinedStr | ast.BinOp) else node


def _url(module: PythonModule, node: ast.expr, *, relative: bool) -> Url | None:
    return url_in(template_of(module, node), relative=relative)


def url_in(template: str, *, relative: bool) -> Url | None:
    """The URL that a string may be. With `relative` it need not begin with a slash."""
    text = re.split(r"[?#]", re.sub(_ORIGIN, "/", template))[0]
    text = re.sub(r"\{\w+\}|%[sd]", ANY, text)
    if text.startswith(ANY) or (relative and not text.startswith("/")):
        text = f"{ANY}/{text.removeprefix(ANY)}"
    url = url_of(text)
    says_nothing = url[:1] == (OPEN,) and not any(url[1:])
    return url if re.fullmatch(_PATH, text) and not says_nothing else None


def _is_made_elsewhere(module: PythonModule, node: ast.expr) -> bool:
    match module.names.value_of(node):
        case ast.BinOp(left=first) | ast.JoinedStr(values=[ast.FormattedValue(value=first), *_]):
            is_longer = _url(module, node, relative=False) is not None
            return (
                not is_longer
                and isinstance(first, ast.Call | ast.Attribute)
                and _is_made_elsewhere(module, first)
            )
        case ast.Call() as call:
            is_own = getattr(getattr(call.func, "value", None), "id", "") == "self"
            name = called_name(call)
            return not (
                is_own or name == "format" or re.fullmatch(vocabulary().url_reversers, name)
            )
        case ast.Attribute(value=owner, attr=attribute) as whole:
            name = getattr(owner, "id", "")
            is_redirect = attribute == "location" or name == "r" or name.startswith("res")
            return not (name == "self" or is_redirect or module.names.qualified(whole))
    return False


def _modules(texts: set[str]) -> Iterator[str]:
    for text in filter(_DOTTED.fullmatch, texts):
        parts = text.replace(":", ".").split(".")
        yield from (digest(*parts[:length]) for length in range(2, len(parts) + 1))


def _route_names(module: PythonModule, texts: set[str]) -> Iterator[RouteName]:
    calls = module.tree.nodes(ast.Call)
    reversing = (
        call for call in calls if re.fullmatch(vocabulary().url_reversers, called_name(call))
    )
    given = {
        template_of(module, passed)
        for call in reversing
        if called_name(call) != "reversed" and (passed := argument(call, 0, "viewname", "endpoint"))
    }
    # A name may come from a table or go through a helper, so other strings count too.
    is_indirect = any(ANY in one for one in given)
    others = {one for one in texts if is_indirect or ":" in one or "-" in one}
    for text in filter(_ROUTE_NAME.fullmatch, given | others):
        *namespaces, name = re.split(r"[:.]", text) if ":" not in text else text.split(":")
        stems = tuple(digest(name[: match.start()]) for match in re.finditer("-", name))
        yield RouteName(digest(name), digest(*namespaces[-1:]), stems, text in given)
