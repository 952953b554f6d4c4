"""Which form fields of one file have a label."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise, takewhile

from lobbi_hooks.languages.markup.accessibility import may_hold_text, names_itself
from lobbi_hooks.languages.markup.elements import Attribute, Content, Element

_POINTERS = ("for", "html-for", "labelfor", "label-for", "controlid", "inputid", "input-id")
_WRAPS_A_FIELD = r"(?i)label|field|control|form[.-]?(item|group|row)|setting"
_WRITES_A_LABEL = (
    r"label_tag|label_for|\.label\s*(\(|-?\}\})|\blabel\w*\(|\{%-?\s*(include|call|\w*label)"
)
_OPENS_A_FIELD = r"\{%-?\s*(call\b|(?!end)\w*(field|label))"


def key_of(attribute: Attribute) -> str:
    """An id, or the code that computes it, whatever its spacing and quotes."""
    return re.sub(r"""[\s"'`{}]""", "", attribute.value)


class Labels:
    def __init__(self, elements: Sequence[Element]) -> None:
        self._elements = elements
        self._writers: dict[Element, tuple[bool, set[str]]] = {}

    @cached_property
    def _pointers(self) -> dict[str, Attribute]:
        """The `for` of each label that says something."""
        return {
            key_of(element.attributes[name]): element.attributes[name]
            for element in self._elements
            for name in _POINTERS
            if name in element.attributes and _is_label(element)
        }

    @cached_property
    def loose(self) -> dict[str, Attribute]:
        """The `for` of each label whose field is not plainly in this file."""
        ids = {
            key_of(element.attributes["id"])
            for element in self._elements
            if "id" in element.attributes
        }
        return {key: attribute for key, attribute in self._pointers.items() if key not in ids}

    def may_name(self, field: Element) -> bool:
        own = field.attributes.get("id")
        if any(ancestor.tag == "label" and _is_label(ancestor) for ancestor in field.ancestors()):
            return True
        return own is not None and (
            key_of(own) in self._pointers
            or any(own.is_computed or attribute.is_computed for attribute in self.loose.values())
        )

    def may_be_named_from_outside(self, field: Element) -> bool:
        """By a component around it, by whatever uses this file, or by what a template writes."""
        parent, own = field.container, field.attributes.get("id")
        inside_form = list(takewhile(lambda ancestor: ancestor.tag != "form", field.ancestors()))
        form = next((ancestor for ancestor in field.ancestors() if ancestor.tag == "form"), None)
        if (parent and parent.is_component) or any(map(_may_wrap_in_label, inside_form)):
            return True
        if (
            field.is_whole_component
            or _is_whole_partial(field)
            or (own and own.is_computed and form is None)
        ):
            return True
        if field in self._opened:
            return True
        return own is not None and self._may_write_label(form or inside_form[-1], own)

    @cached_property
    def _opened(self) -> set[Element | Content]:
        """What follows a template's tag that opens a field."""
        parents = {element.parent for element in self._elements}
        return {
            part
            for parent in filter(None, parents)
            for before, part in pairwise(parent.children)
            if isinstance(before, Content) and re.match(_OPENS_A_FIELD, before.text)
        }

    def _may_write_label(self, holder: Element, own: Attribute) -> bool:
        if holder not in self._writers:
            parts = list(holder.descendants())
            components = (part for part in parts if isinstance(part, Element) and part.is_component)
            given = {attr.value for part in components for attr in part.attributes.values()}
            self._writers[holder] = any(map(_may_be_any_label, parts)), given
        writes_any, given = self._writers[holder]
        return writes_any or own.value in given


def _is_label(element: Element) -> bool:
    is_spoken = element.tag == "label" and (names_itself(element) or may_hold_text(element))
    return element.is_component or is_spoken


def _is_whole_partial(field: Element) -> bool:
    """A widget of Django or Angular Material, or a file of one field, is labelled by its user."""
    values = (attribute.value for attribute in field.attributes.values())
    is_widget = "matinput" in field.attributes or any("widget." in value for value in values)
    siblings = field.parent.children if field.parent and not field.container else []
    others = (part for part in siblings if isinstance(part, Element) or part.kind == "text")
    return is_widget or list(islice(others, 2)) == [field]


def _may_wrap_in_label(element: Element) -> bool:
    is_called_so = re.search(_WRAPS_A_FIELD, element.tag) or "label" in element.attributes
    return element.is_component and bool(is_called_so)


def _may_be_any_label(part: Element | Content) -> bool:
    if isinstance(part, Content):
        return part.kind == "output" and re.search(_WRITES_A_LABEL, part.text) is not None
    return part.tag == "slot" or ("label" in part.tag.lower() and part.has_spread)
