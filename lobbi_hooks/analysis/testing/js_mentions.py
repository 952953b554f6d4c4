"""What one JS/TS test file names and requests. Whatever comes from a string is kept as a digest."""

import re

from msgspec import Struct

from lobbi_hooks.analysis.testing.mentions import Url, url_in
from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.routes import ANY
from lobbi_hooks.languages.javascript.tree import (
    Node,
    arguments_of,
    call_taking,
    called_name,
    dotted,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

_STRINGS = ("string", "template_string")
_TITLED = frozenset({"describe", "it", "test", "suite", "context"})
_DEEPEST = 4


class JsMentions(Struct, frozen=True, array_like=True):
    references: tuple[str, ...]
    """What it takes from other modules and uses as a value."""
    loading_lines: tuple[int, ...]
    """Where it calls `require` or `import`."""
    titled: tuple[str, ...]
    """The words of its tests' titles."""
    urls: tuple[Url, ...]
    requested: tuple[Url, ...]
    """Those of `urls` that are handed straight to a client or a browser."""


def js_mentions_of(script: Script) -> JsMentions:
    tree = script.tree
    calls = tree.nodes("call_expression")
    stubs = {arg for call in calls if _is_stub(script, call) for arg in arguments_of(call)}
    asking = (call for call in calls if called_name(call) in vocabulary().js_client_methods)
    targets = [target for call in asking for target in _targets(call) if target not in stubs]
    requested = {url_in(_template(script, target), relative=False) for target in targets}
    wholes = (_whole(node) for node in tree.nodes(*_STRINGS) if "/" in node.text[:200])
    # A lone slash is more often a separator than the home page.
    texts = {_template(script, node) for node in wholes if node not in stubs} - {"/"}
    urls = {url_in(text, relative=False) for text in texts} | requested
    values = (node for node in tree.nodes("identifier", "member_expression") if _is_used(node))
    references = {one for one in map(script.references.of, values) if one and one.find(":") > 0}
    titles = (arguments_of(call)[:1] for call in calls if dotted(call).split("(")[0] in _TITLED)
    words = re.findall(r"\w+", " ".join(text_of(node) or "" for given in titles for node in given))
    return JsMentions(
        references=tuple(sorted(references)),
        loading_lines=tuple(call.line for call in calls if imported_by(call)),
        titled=tuple(sorted({digest(word) for word in set(words) if not word.islower()})),
        urls=tuple(sorted(url for url in urls if url is not None)),
        requested=tuple(sorted(url for url in requested if url is not None)),
    )


JS_MENTIONS = Extractor(
    name="javascript-test-mentions",
    language=JAVASCRIPT,
    extract=js_mentions_of,
    returns=JsMentions,
    roles=frozenset({Role.TEST}),
    reads_excluded=True,
)


def _is_used(value: Node) -> bool:
    is_argument = call_taking(value) is not None
    return is_argument or value.field in ("function", "constructor", "object")


def _is_stub(script: Script, call: Node) -> bool:
    return (
        re.search(vocabulary().url_stubs, script.names.called(call) or called_name(call))
        is not None
    )


def _targets(call: Node) -> list[Node]:
    """The URL may follow a method, or stand in an object."""
    given = arguments_of(call)[: 2 if called_name(call) == "request" else 1]
    return [properties_of(node).get("url", node) for node in given]


def _whole(node: Node) -> Node:
    """The largest concatenation that a string is a part of."""
    while node.parent is not None and "+" in node.parent.tokens:
        node = node.parent
    return node


def _template(script: Script, node: Node, depth: int = 0) -> str:
    """Its text, with `ANY` for each part that is not known."""
    node = script.bindings.value_of(node)
    if node.kind in ("string_fragment", "escape_sequence"):
        return node.text
    is_joined = node.kind in (*_STRINGS, "template_substitution") or "+" in node.tokens
    if not is_joined or depth > _DEEPEST:
        return ANY
    return "".join(_template(script, child, depth + 1) for child in node.children)
