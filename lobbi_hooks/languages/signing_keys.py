"""Hiding the keys that only a parser can tell from other words: by the call that takes them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript import labels as js_labels
from lobbi_hooks.languages.python import PYTHON, labels
from lobbi_hooks.languages.secrets.masking import MASK
from lobbi_hooks.languages.source import Role, SourceFile

_MAY_SIGN = r"(?i)jwt|jsonwebtoken|session|cookie|itsdangerous|secret"
_INSIDE = r"""(?s)(?<=["'`]).+(?=["'`])"""


def without_signing_keys(path: str, data: bytes, text: str) -> str:
    """`text` is the decoded data. Every line stays where it is."""
    if not re.search(_MAY_SIGN, text):
        return text
    with suppress(UnreadableError):
        for literal in _literals(SourceFile(path, Role.SOURCE, data)):
            text = text.replace(literal, re.sub(_INSIDE, _masked, literal))
    return text


def _masked(inside: re.Match[str]) -> str:
    return re.sub(r"\S[^\n]*", MASK, inside[0])


def _literals(file: SourceFile) -> Iterator[str]:
    """As they are written."""
    if PYTHON.claims(file.path):
        module = file.parsed(PYTHON)
        nodes = (one.node for one, _ in labels.signing_keys(module))
        yield from filter(None, (ast.get_source_segment(module.text, node) for node in nodes))
    elif JAVASCRIPT.claims(file.path):
        yield from (node.text for _, node in js_labels.signing_keys(file.parsed(JAVASCRIPT)))
