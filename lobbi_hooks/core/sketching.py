"""Wildcards for a remedy's swaps, which match today's code without holding its literals."""

KEPT = "\ue000"
"""In a swap, code with whole brackets, which the second half repeats in the same order.

At the end of the first half, it is the rest of a chain such as `.filter(a=1).all()`.
"""
DROPPED = "\ue001"
"""As `KEPT`, for code that the second half leaves out."""
OWNER = "\ue002"
"""At the start of a swap, the dotted names before a function's own, if there are any."""
COMMENT = "\ue003"
"""Starts a line of a sketch that is a note, and is left out of the code."""
BINDS_SQL = "binds-sql"
"""As a remedy's operand: advice is to bind the values of the SQL that the hit's call runs."""

Swap = tuple[str, str]


def call_swaps(callee: str, new: str, arguments: str = KEPT) -> tuple[Swap, ...]:
    """Replace a call, however it was imported. In `new`, `{call}` is the callee as written."""
    name = callee.rpartition(".")[2]
    return (
        (f"{callee}({arguments})", new.replace("{call}", callee)),
        (f"{OWNER}{name}({arguments})", new.replace("{call}", OWNER + name)),
    )[not callee.count(".") :]
