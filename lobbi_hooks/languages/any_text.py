"""Every file as text, whether or not a parser reads it."""

from contextlib import suppress

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.markup.page import PAGE, Page
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.source import (
    EVERY_ROLE,
    MAX_TEXT_BYTES,
    OWN_CODE,
    Language,
    Outline,
    SourceFile,
)
from lobbi_hooks.languages.text import decode_any, is_binary, plain_outline

CODE = (PYTHON, JAVASCRIPT, PAGE)


class AnyText:
    """The text of a binary file is empty."""

    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        self.code = _code_of(file)
        """The parsed form, if it has one."""
        self.role = self.code.role if self.code else file.role
        self.text = self.code.text if self.code else ""
        if not self.text and not is_binary(file.data):
            self.text = decode_any(file.data)

    def outline(self) -> Outline:
        """Python and scripts have their own, which tell a comment from a string."""
        is_parsed = isinstance(self.code, PythonModule | Script)
        return Outline(self.role) if is_parsed else plain_outline(self.role, self.text)


def _code_of(file: SourceFile) -> PythonModule | Script | Page | None:
    with suppress(UnreadableError):
        if PYTHON.claims(file.path):
            return file.parsed(PYTHON)
        if JAVASCRIPT.claims(file.path):
            script = file.parsed(JAVASCRIPT)
            return script if script.role not in OWN_CODE or script.tree else None
        if PAGE.claims(file.path):
            return file.parsed(PAGE)
    return None


def _claims(path: str) -> bool:
    return True


ANY_TEXT = Language(
    name="any-text",
    claims=_claims,
    parse=AnyText,
    outline=AnyText.outline,
    required=EVERY_ROLE,
    max_bytes=MAX_TEXT_BYTES,
)
