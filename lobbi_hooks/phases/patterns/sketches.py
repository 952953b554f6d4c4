"""The sketches that several of the phase's remedies share."""

from lobbi_hooks.core.finding import SAME_CODE
from lobbi_hooks.languages.python import PYTHON


def extracted(path: str, symbol: str) -> str:
    """Today's code, under the name of the function that is to take it."""
    name = symbol.rpartition(".")[2].strip("_")
    stem = "next" if name in ("", "default") else name
    new = f"_{name}_step" if PYTHON.claims(path) else f"{stem}Step"
    return noted(path, f"Move the work of this part into a function such as {new}().")


def noted(path: str, note: str) -> str:
    """Today's code, under a comment."""
    return f"{'#' if path.endswith('.py') else '//'} {note}\n{SAME_CODE}"
