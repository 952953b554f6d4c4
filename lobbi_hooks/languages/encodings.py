"""A file's text and its bytes: UTF-8, unless a Python file's coding line says otherwise."""

from contextlib import suppress
from io import BytesIO
from tokenize import detect_encoding

from lobbi_hooks.languages import text
from lobbi_hooks.languages.python import PYTHON, parsing


def decoded(path: str, data: bytes) -> str:
    return parsing.decode(data) if PYTHON.claims(path) else text.decode(data)


def encoded(path: str, source: str, errors: str = "strict") -> bytes:
    data = source.encode(errors=errors)
    with suppress(SyntaxError):
        if PYTHON.claims(path):
            coding, _ = detect_encoding(BytesIO(data).readline)
            return source.removeprefix("\N{BOM}").encode(coding, errors)
    return data
