"""Something that only a pointer can work."""

import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import FUNCTIONS
from lobbi_hooks.languages.markup import accessibility, clicks
from lobbi_hooks.languages.markup.elements import Attribute, Element
from lobbi_hooks.phases.ux.interface import Markup, in_every_dialect, opening_of, owner_of

_LEFT_TO_THE_BROWSER = frozenset(
    {"label", "option", "details", "dialog", "audio", "video", "form", "body", "html"}
    | {"input", "template", "slot", "component", "mesh", "group"}
)
# The widget around these takes the keys.
_PARTS_OF_WIDGETS = ("option", "gridcell", "treeitem")
_MAY_BE_GIVEN_A_CONTROL = 0.5
_NEAR = 4
_CALLED = r"(\w+)(?:\(|$)"
_ARROW = r"ArrowDown|keydown\.down"


def find(file: Markup) -> Iterator[Hit]:
    for element in file.elements:
        click = element.attributes.get("onclick")
        code = _code_of(file, click) if click and _needs_keys(element) else ""
        if code and clicks.acts(element, code) and not _is_option(file, element):
            owner = owner_of(file, element)
            yield file.hit_on(
                element,
                f"<{element.tag}> in {owner} answers a click but no key, "
                "so it cannot be used from the keyboard.",
                confidence=_MAY_BE_GIVEN_A_CONTROL if clicks.holds_a_slot(element) else None,
                remedy=_remedy(file, element, owner),
            )


def _needs_keys(element: Element) -> bool:
    return not (
        element.is_component
        or element.tag in _LEFT_TO_THE_BROWSER
        or element.fixed("role") in _PARTS_OF_WIDGETS
        or "contenteditable" in element.attributes
        or _takes_keys(element)
        or (_is_widget(element) and any(map(_takes_keys, element.ancestors())))
        or accessibility.is_control(element)
        or any(
            ancestor.tag == "a" and accessibility.is_control(ancestor)
            for ancestor in element.ancestors()
        )
        or accessibility.is_open_ended(element)
        or accessibility.is_presentational(element)
        or accessibility.is_hidden(element)
        or clicks.is_backdrop(element)
        or clicks.may_hold_its_control(element)
    )


def _takes_keys(element: Element) -> bool:
    return any(name.startswith("onkey") for name in element.attributes)


def _is_widget(element: Element) -> bool:
    """It is an item of a list, or can have the focus, so a handler further out may serve it."""
    return element.tag in ("li", "tr", "td") or bool({"role", "tabindex"} & set(element.attributes))


def _is_option(file: Markup, element: Element) -> bool:
    """Of a combobox: a field nearby takes the arrows, and chooses as a click on this does."""
    around = list(element.ancestors())[:_NEAR]
    parts = (
        (inner for inner in around[-1].descendants() if isinstance(inner, Element))
        if around
        else ()
    )
    fields = [part for part in parts if part.tag.lower().endswith(("input", "textarea"))]
    if any("aria-activedescendant" in field.attributes for field in fields):
        return any(outer.fixed("role") == "listbox" for outer in around)
    chooser = re.search(_CALLED, element.written("onclick"))
    if not (chooser and any(map(_takes_keys, fields)) and re.search(_ARROW, file.text)):
        return False
    return re.search(rf"(?s)\b[eE]nter\b[^<]{{0,200}}?\b{chooser[1]}\b", file.text) is not None


def _code_of(file: Markup, click: Attribute) -> str:
    if isinstance(file, Script) and click.expression:
        handler = file.bindings.value_of(click.expression)
        return (handler if handler.kind in FUNCTIONS else click.expression).text
    return click.value


def _remedy(file: Markup, element: Element, owner: str) -> Remedy:
    opening = opening_of(file, element)
    if element.tag in ("div", "span", "a"):
        action = f"Make each clickable <{element.tag}> in {owner} a <button>"
        step = "Change the opening and the closing tag, and reset the button's style."
        button = '<button type="button"'
        whole = (f"{opening}{KEPT}</{opening[1:]}>", f"{button}{KEPT}</button>")
        swaps = (whole,) * (not _holds(element, element.tag))
        return Remedy(action, swaps=swaps, first_step=step)
    return Remedy(
        f"Move the click of each <{element.tag}> in {owner} to a <button>",
        first_step=f"Put a button in or around the <{element.tag}>, and give it the handler.",
    )


def _holds(element: Element, tag: str) -> bool:
    inside = (child for child in element.children if isinstance(child, Element))
    return any(inner.tag == tag or _holds(inner, tag) for inner in inside)


RULE = DocumentedRule(
    id="click-without-key",
    phase="ux",
    category="ux",
    summary="A non-interactive element has a click handler and no key handler.",
    cure="Use a `<button>` or a link, or add a key handler with a `role` and a `tabindex`.",
    impact=6,
    effort=8,
    confidence=0.85,
    innovation=2,
    tags=("accessibility",),
    standards=("WCAG 2.2 SC 2.1.1",),
    aliases=(
        "eslint:click-events-have-key-events",
        "biome:a11y/useKeyWithClickEvents",
        "svelte:a11y_click_events_have_key_events",
    ),
    checks=in_every_dialect(find),
    module=__file__,
)
