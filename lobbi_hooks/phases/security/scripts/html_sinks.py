"""The places where a script or a component turns text into HTML."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS
from lobbi_hooks.languages.javascript.tree import (
    Node,
    arguments_of,
    called_name,
    dotted,
    member_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.markup.elements import Content
from lobbi_hooks.phases.security.scripts.parts import Parts, merged, picked

REACT = "dangerouslySetInnerHTML"
_PROPERTIES = ("innerHTML", "outerHTML")
_ATTRIBUTES = {"v-html": "v-html", "innerhtml": "innerHTML"}
_SAYS_HTML = regex(r"(is|as|use|allow|enable|raw)_?html|\w*(trusted|escape\w*)", re.IGNORECASE)
_DOCUMENTS = ("document", "contentDocument", "ownerDocument")
_HOLD_NO_ELEMENTS = ("textarea", "style", "script")


class HtmlSink(Struct, frozen=True, array_like=True):
    hit: Hit
    """Its message is the name of the sink."""
    parts: Parts
    is_meant: bool = False
    """It fills a script or a style, or stands under a condition such as `if (isHtml)`."""


def html_sinks(script: Script, traced: Callable[[Node], Parts]) -> Iterator[HtmlSink]:
    for node, name, values, tag in _written(script):
        parts = merged(map(traced, values))
        parts = picked(parts, "__html") if name == REACT else parts
        if parts:
            is_meant = tag.lower() in _HOLD_NO_ELEMENTS or _is_opted_into(script, node)
            hit = replace(script.hit(node, name), opening_line=_line_of_tag(script, node))
            yield HtmlSink(hit, parts, is_meant)


def _line_of_tag(script: Script, value: Node) -> int | None:
    """A comment that silences an attribute stands above its tag, as HTML allows none inside."""
    holders = (
        element
        for element in script.elements
        if any(one.expression is value for one in element.attributes.values())
    )
    return next((one.line for one in holders), None)


def _is_opted_into(script: Script, node: Node) -> bool:
    tests = filter(None, (one.child("condition") for one in node.ancestors()))
    names = (one.text for test in tests for one in script.tree.subtree(test) if not one.children)
    return any(map(_SAYS_HTML.fullmatch, names))


_Written = tuple[Node, str, list[Node], str]
"""Where, which sink, the values, and the element's tag if that is known."""


def _written(script: Script) -> Iterator[_Written]:
    if "erHTML" in script.text:
        yield from _assigned(script)
    if "insertAdjacentHTML" in script.text or ".write" in script.text:
        yield from _called(script)
    if REACT in script.text or script.component:
        yield from _in_markup(script)


def _assigned(script: Script) -> Iterator[_Written]:
    for write in script.tree.nodes(*ASSIGNMENTS):
        target, value = member_of(write.child("left")), write.child("right")
        if target and value and target[1] in _PROPERTIES:
            maker = script.bindings.value_of(target[0])
            tags = arguments_of(maker) if called_name(maker) == "createElement" else []
            if (tag := next(map(text_of, tags), None) or "") not in _HOLD_NO_ELEMENTS:
                yield write, target[1], [value], tag
    for call in script.tree.nodes("call_expression"):
        is_assigning = dotted(call) == "Object.assign()"
        is_element = called_name(call) in ("createElement", "h")
        for options in map(
            properties_of, arguments_of(call)[1:] if is_assigning or is_element else ()
        ):
            for name in (*_PROPERTIES, REACT):
                yield from [(options[name], name, [options[name]], "")] if name in options else ()


def _called(script: Script) -> Iterator[_Written]:
    for call in script.tree.nodes("call_expression"):
        receiver, name = method_of(call) or (call, "")
        if name == "insertAdjacentHTML":
            yield call, f"{name}()", arguments_of(call)[1:], ""
        elif name in ("write", "writeln"):
            owner = dotted(script.bindings.value_of(receiver)).rpartition(".")[2]
            if owner in _DOCUMENTS:
                yield call, f"document.{name}()", arguments_of(call), ""


def _in_markup(script: Script) -> Iterator[_Written]:
    for element in script.elements:
        for attribute in element.attributes.values():
            name = REACT if attribute.name == REACT.lower() else _ATTRIBUTES.get(attribute.name)
            if name and (value := attribute.expression):
                yield value, name, [value], element.tag
    for part in script.markup.descendants() if script.component else ():
        if isinstance(part, Content) and part.expression and part.text.startswith("{@html"):
            # Svelte has no other way to put a value into a stylesheet.
            is_style = part.expression.text.lstrip("`'\" \t\r\n").startswith("<style")
            yield part.expression, "{@html}", [part.expression], "style" if is_style else ""
