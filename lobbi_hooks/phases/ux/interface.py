"""One body for a rule, over the elements of every dialect."""

import posixpath
from collections.abc import Callable, Iterable
from functools import partial

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.page import PAGE, Page
from lobbi_hooks.project.extractor import FileCheck

Markup = Script | Page
_Find = Callable[[Markup], Iterable[Hit]]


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


def opening_of(file: Markup, element: Element) -> str:
    """The start of its opening tag, as the file spells it."""
    opening = f"<{element.tag}"
    return opening.upper() if opening not in file.text and opening.upper() in file.text else opening
