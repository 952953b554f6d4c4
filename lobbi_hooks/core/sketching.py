"""Marks by which a remedy, which may hold no literal, speaks of the code that is there today."""

from lobbi_hooks.core.finding import SAME_CODE

KEPT = "\ue000"
"""In a swap, code with whole brackets, which the second half repeats in the same order.

At the end of the first half, it is the rest of a chain such as `.filter(a=1).all()`.
"""
DROPPED = "\ue001"
"""As `KEPT`, for code that the second half leaves out."""
OWNER = "\ue002"
"""At the start of a swap, the dotted names before a function's own, if there are any."""
COMMENT = "\ue003"
"""Starts a line of a sketch that is written as a comment of the file's language."""

Swap = tuple[str, str]


def under_comment(text: str) -> str:
    """Today's code, left whole, under what to do to it."""
    return f"{COMMENT}{text}\n{SAME_CODE}"


def as_sketch(text: str) -> str:
    """A table's text that does not place today's code is a comment on it."""
    return under_comment(text) if text and SAME_CODE not in text else text


def followed_by(code: str, where: str = "") -> str:
    """Today's code and an addition, with where that goes if not right there."""
    return "\n".join([SAME_CODE, *[f"{COMMENT}{where}:"] * bool(where), code])


def outlined(code: str) -> str:
    """Today's code and an outline that is too loose to be shown in its place."""
    return followed_by(code, "Reshape that along these lines")


def call_swaps(callee: str, new: str, arguments: str = KEPT) -> tuple[Swap, ...]:
    """Replace a call, however it was imported. In `new`, `{call}` is the callee as written."""
    name = callee.rpartition(".")[2]
    return (
        (f"{callee}({arguments})", new.replace("{call}", callee)),
        (f"{OWNER}{name}({arguments})", new.replace("{call}", OWNER + name)),
    )[not callee.count(".") :]
