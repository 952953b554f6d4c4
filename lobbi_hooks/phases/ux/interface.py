"""One body for a rule, over the elements of every dialect."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial

from lobbi_hooks.core.finding import WORD_PART, Hit
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.core.sketching import Swap
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.page import PAGE, Page
from lobbi_hooks.project.extractor import FileCheck

Markup = Script | Page
_Find = Callable[[Markup], Iterable[Hit]]

_PICTURE = regex(
    r"(?i)(?<![\w.}-])([a-z][a-z_-]{2,})\.(?:png|jpe?g|gif|svg|webp|avif)\b"
    r"|(avatar|logo|photo|cover|thumbnail|banner|screenshot|poster)"
)
"""The name of an image's file, or a word for a kind of picture."""


def in_every_dialect(find: _Find) -> tuple[FileCheck, ...]:
    return tuple(FileCheck(language, partial(_run, find)) for language in (JAVASCRIPT, PAGE))


def _run(find: _Find, file: Markup, _: RuleSettings) -> Iterable[Hit]:
    return find(file) if is_interface(file) else ()


def is_interface(file: Markup) -> bool:
    return isinstance(file, Page) or file.is_interface


def owner_of(file: Markup, element: Element) -> str:
    """The component that renders it, or else its file."""
    symbol = file.naming.symbol(element.node) if isinstance(file, Script) else ""
    return f"<{symbol.partition('.')[0]}>" if symbol[:1].isupper() else file_name(file.path)


def file_name(path: str) -> str:
    """With its folder, since so many are called `index` or `page`."""
    return posixpath.join(*path.split("/")[-2:])


def takes_attributes(file: Markup, element: Element) -> bool:
    """Vue puts the attributes that a component is given on its one outermost element."""
    return file.path.endswith(".vue") and element.is_whole_component


def adding(file: Markup, element: Element, attribute: str) -> tuple[str, str]:
    """The swap that writes an attribute into an opening tag."""
    opening = f"<{element.tag}"
    is_in_capitals = opening not in file.text and opening.upper() in file.text
    written = opening.upper() if is_in_capitals else opening
    return written, f"{written} {attribute}"


def described(file: Markup, element: Element, attribute: str) -> Swap | None:
    """The swap that adds an `alt` or a label, if the element's own attributes give the words."""
    if attribute == "alt":
        found = _PICTURE.search(f"{element.written('src')} {element.written('class')}")
        name = found[1] or found[2] if found else ""
    else:
        name = element.fixed("name") or element.fixed("id") or ""
    parts = WORD_PART.findall(name) if re.fullmatch(r"[A-Za-z_-]{3,}", name) else []
    told = " ".join(one for one in parts if one.lower() != "id").capitalize()
    return adding(file, element, f'{attribute}="{told}"') if told else None
