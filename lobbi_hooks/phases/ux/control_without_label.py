"""A form field or a button with no accessible name."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.core.finding import Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.icon_components import icon_components_of
from lobbi_hooks.languages.markup import accessibility
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.labels import Labels, key_of
from lobbi_hooks.languages.markup.page import PAGE
from lobbi_hooks.languages.markup.widgets import is_icon, native_tag
from lobbi_hooks.phases.ux.interface import (
    Markup,
    is_interface,
    owner_of,
    takes_attributes,
)
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

_NEED_NO_LABEL = ("hidden", "submit", "reset", "image")
_SHOW_NO_PLACEHOLDER = ("checkbox", "radio", "range", "color", "file", "button")
_MAY_BE_GIVEN_ONE = 0.5


class Controls(Struct, frozen=True, array_like=True):
    nameless: tuple[tuple[Hit, str, tuple[str, ...]], ...] = ()
    """Each with a digest of its id, if a label in another file may point at it, and with the
    components in it that leave it nameless only if they are drawings."""
    pointed_at: tuple[str, ...] = ()
    """Digests of the ids that this file has a label for, and no field."""
    drawings: tuple[str, ...] = ()


def controls_of(file: Markup) -> Controls:
    if not is_interface(file):
        return Controls()
    labels = Labels(file.elements)
    nameless = (element for element in file.elements if _is_nameless(element, labels))
    return Controls(
        tuple(
            (_hit(file, element), _open_id(element), _unknown_in(element)) for element in nameless
        ),
        tuple(map(digest, labels.loose)),
        icon_components_of(file) if isinstance(file, Script) else (),
    )


CONTROLS = tuple(
    Extractor(
        name=f"{language.name}-controls",
        language=language,
        extract=controls_of,
        returns=Controls,
        reads_excluded=True,
    )
    for language in (JAVASCRIPT, PAGE)
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    files = {path: one for extractor in CONTROLS for path, one in project.facts(extractor).items()}
    pointed_at = {key for one in files.values() for key in one.pointed_at}

    def is_drawing(path: str, reference: str) -> bool:
        found = project.once(JsSymbols).function(path, reference)
        return found is not None and found.name in files.get(found.path, Controls()).drawings

    for path, controls in files.items():
        for hit, key, components in controls.nameless:
            if key not in pointed_at and all(is_drawing(path, one) for one in components):
                yield hit


def _unknown_in(control: Element) -> tuple[str, ...]:
    parts = () if _is_field(control) else control.descendants()
    return tuple(part.origin for part in parts if isinstance(part, Element) and _is_unknown(part))


def _is_unknown(part: Element) -> bool:
    """A component that linking may find the code of."""
    is_hidden = part.fixed("aria-hidden") in ("true", "")
    return bool(part.origin) and not (is_icon(part) or native_tag(part) or is_hidden)


def _may_be_icon(part: Element) -> bool:
    return is_icon(part) or (_is_unknown(part) and not part.children)


def _is_field(element: Element) -> bool:
    return element.tag in ("input", "select", "textarea")


def _is_nameless(control: Element, labels: Labels) -> bool:
    is_button = native_tag(control) == "button" or (
        control.fixed("role") == "button" and not control.is_component
    )
    if _is_field(control):
        is_bare = not _field_names_itself(control) and not labels.may_be_named_from_outside(control)
    else:
        is_bare = is_button and _is_icon_only(control)
    return is_bare and not (
        accessibility.names_itself(control)
        or accessibility.is_open_ended(control)
        or accessibility.is_hidden(control)
        or labels.may_name(control)
    )


def _field_names_itself(field: Element) -> bool:
    kind = (field.fixed("type") or "").lower()
    if accessibility.may_be(field, "type", *_NEED_NO_LABEL):
        return True
    if kind == "button":
        return accessibility.is_given(field, "value")
    shows_placeholder = field.tag != "select" and kind not in _SHOW_NO_PLACEHOLDER
    return shows_placeholder and accessibility.is_given(field, "placeholder")


def _is_icon_only(button: Element) -> bool:
    if button.tag == "img" or accessibility.may_hold_text(button, _may_be_icon):
        return False
    # An empty one is nameless too, unless a script finds it and fills it.
    is_found = not {"id", "ref"}.isdisjoint(button.attributes)
    is_drawn = "class" in button.attributes or (
        button.tag == "button" and not any(name.startswith("data-") for name in button.attributes)
    )
    return bool(button.children) or (is_drawn and not is_found)


def _open_id(control: Element) -> str:
    """A field in a form of its own file has its label there too."""
    own = control.attributes.get("id")
    is_in_form = any(ancestor.tag == "form" for ancestor in control.ancestors())
    return digest(key_of(own)) if own and not is_in_form else ""


def _hit(file: Markup, control: Element) -> Hit:
    owner = owner_of(file, control)
    if _is_field(control):
        fault = "has no label, so a screen reader cannot say what it is for"
        remedy = Remedy(
            f"Label each form field in {owner}",
            first_step="If text beside the field already names it, make that text its <label>.",
        )
    else:
        fault = 'has no text or aria-label, so a screen reader calls it just "button"'
        remedy = Remedy(
            f"Name each icon-only button in {owner}",
        )
    confidence = _MAY_BE_GIVEN_ONE if takes_attributes(file, control) else None
    message = f"<{control.tag}> in {owner} {fault}."
    return file.hit_on(control, message, confidence=confidence, remedy=remedy)


RULE = DocumentedRule(
    id="control-without-label",
    phase="ux",
    category="ux",
    summary="A form control or icon-only button has no accessible name.",
    cure="Tie a `<label>` to the field, or give the button text or an `aria-label`.",
    impact=6,
    effort=9,
    confidence=0.85,
    innovation=2,
    tags=("accessibility",),
    standards=("WCAG 2.2 SC 4.1.2", "WCAG 2.2 SC 1.3.1"),
    aliases=(
        "eslint:control-has-associated-label",
        "eslint:form-control-has-label",
        "eslint:require-input-label",
        "biome:*/useControlLabel",
        "svelte:a11y_consider_explicit_label",
    ),
    checks=(ProjectCheck(find, (*CONTROLS, *JS_FACTS)),),
    module=__file__,
)
