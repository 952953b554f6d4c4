"""Prints and debugger stops as facts of one file, the same in every language."""

import re
from collections.abc import Sequence

from msgspec import Struct

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.languages.python import PYTHON

STOP_IMPACT = 7
"""A debugger stop hangs whatever runs it."""

_DEBUG_WORDS = r"(?i)^\W*(debug|dbg|xxx|(got |in )?here)\b|^\W*[\w.]+=$"


class Print(Struct, frozen=True, array_like=True):
    hit: Hit
    reads_as_output: bool
    """It would be a program's output, if only programs use its module."""
    at_load: bool


class Leftovers(Struct, frozen=True, array_like=True):
    stops: tuple[Hit, ...] = ()
    prints: tuple[Print, ...] = ()
    is_program: bool = False


def reads_as_output(texts: Sequence[str], *, is_in_calculation: bool) -> bool:
    """Not if it says that it is debugging, or shows raw values from within a calculation."""
    if texts and re.search(_DEBUG_WORDS, texts[0]):
        return False
    is_prose = any(text.lstrip()[:1].isupper() or len(text.split()) > 2 for text in texts)
    return is_prose or not is_in_calculation


def place_in(symbol: str) -> str:
    return f" in {symbol}" if symbol else " at module level"


def stop_remedy(path: str) -> Remedy:
    swaps = (("debugger;", ""), ("debugger", ""))
    step = "Delete it, and set the breakpoint in the debugger instead."
    return Remedy(
        f"Remove the debugger stops from {path}",
        first_step=step,
        swaps=() if PYTHON.claims(path) else swaps,
    )


def print_remedy(path: str, written: str, logger: str, values: int = 1) -> Remedy:
    """Python's logging needs a format for several `values`; 0 is for a call that it cannot take."""
    step = f"Delete those that only served a hunt for a bug, and give the rest to {logger}()."
    form = f'"{" ".join(["%s"] * values)}", ' if values > 1 else ""
    return Remedy(
        f"Delete or log the stray output of {path}",
        first_step=step,
        swap=(f"{written}(", f"{logger}({form}") if values else None,
    )
