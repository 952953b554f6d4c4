"""An HTML page, or a Django or Jinja template, as elements."""

import re
from functools import cached_property

from lobbi_hooks.languages.generated import says_generated
from lobbi_hooks.languages.hits import HitsInMarkup
from lobbi_hooks.languages.markup import holes
from lobbi_hooks.languages.markup.document import Document
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.places import is_in_manual, is_sample
from lobbi_hooks.languages.offsets import Text
from lobbi_hooks.languages.source import OWN_CODE, Language, Outline, Role, SourceFile
from lobbi_hooks.languages.suppressions import Comment, comments_at, suppressions_in
from lobbi_hooks.languages.templates import is_django
from lobbi_hooks.languages.text import decode

_PAGE = re.compile(r".*\.(html?|djhtml)(\.(j2|jinja2?))?|[^.]+\.(j2|jinja2?)", re.IGNORECASE)
_GENERATED = (
    r"""(?i)<meta\s[^>]*name=["']?generator\b[^>{]*>"""
    r"|@generated\b|<title>[^<{]*\b(coverage (report|for)|(lighthouse|test|bandit) report)"
    r"|<!DOCTYPE NETSCAPE-Bookmark|<!-- saved from url="
)
_COMMENT = r"<!--([^>]*)"
_HEAD = 3000


class Page(HitsInMarkup):
    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        self.text = decode(file.data)
        self.role = file.role
        head = self.text[:_HEAD]
        comments = "\n".join(re.findall(_COMMENT, head))
        if self.role in OWN_CODE and (re.search(_GENERATED, head) or says_generated(comments)):
            self.role = Role.GENERATED

    @cached_property
    def _source(self) -> Text:
        return Text(self.text)

    @cached_property
    def _document(self) -> Document:
        for_django = bool(is_django(self.path, self.text))
        found = holes.in_template(self._source.data, is_django=for_django)
        return Document(self._source, found, is_component=False)

    @property
    def markup(self) -> Element:
        """An element without a tag, which holds all the others."""
        return self._document.root

    @cached_property
    def elements(self) -> list[Element]:
        return [inner for inner in self.markup.descendants() if isinstance(inner, Element)]

    @cached_property
    def comments(self) -> list[Comment]:
        return comments_at(self._source, self._document.comments)

    def outline(self) -> Outline:
        if self.role not in OWN_CODE or not self.elements:
            return Outline(self.role)
        lines = self._source.lines_outside((*self._document.comments, *self._document.raw.values()))
        suppressions = suppressions_in(self.comments, self.text.split("\n"))
        return Outline(self.role, len(lines), suppressions, has_markup=True)


def _claims(path: str) -> bool:
    is_page = _PAGE.fullmatch(path, path.rfind("/") + 1) is not None
    return is_page and not is_in_manual(path) and not is_sample(path)


PAGE = Language(name="page", claims=_claims, parse=Page, outline=Page.outline)
