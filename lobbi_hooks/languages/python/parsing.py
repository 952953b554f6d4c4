"""From bytes to a syntax tree, whichever Python runs Lobbi."""

import ast
import importlib.util
import sys
import warnings

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python.placeholders import restore
from lobbi_hooks.languages.text import refuse_binary

TOO_DEEP = "nested too deeply to analyse"


def decode(data: bytes) -> str:
    refuse_binary(data)
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        cure = "save it as UTF-8 or give it the right coding line"
        raise UnreadableError(f"not in the encoding it declares; {cure}") from error


def parse(text: str) -> tuple[ast.Module, str]:
    """The tree, and the text that this Python's tokenizer can read for it, line for line."""
    try:
        try:
            tree = _parse(text)
        except SyntaxError as error:
            return _parse_newer(text, error.lineno or 1)
        may_unpack = sys.version_info >= (3, 15) and "**" in text
        return restore(tree) if may_unpack else tree, text
    except SyntaxError as error:
        # Only the parser's own words: its message may go on to quote the line.
        words = error.msg.partition(": ")[0]
        raise UnreadableError(f"syntax error on line {error.lineno}: {words}") from error
    except (RecursionError, MemoryError) as error:
        raise UnreadableError(TOO_DEEP) from error


def _parse_newer(text: str, suspect: int) -> tuple[ast.Module, str]:
    from lobbi_hooks.languages.python import diagnosis, downlevel

    try:
        lowered = downlevel.downleveled(text)
    except SyntaxError as refusal:
        lowered = diagnosis.with_sound_start_lowered(text, suspect, refusal)
    return restore(_parse(lowered)), lowered


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        # Under `-W error` a stray backslash in the project's code would be a syntax error.
        warnings.simplefilter("ignore")
        return ast.parse(text)
