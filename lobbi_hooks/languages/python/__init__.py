"""Python, up to the syntax of 3.15."""

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.source import OWN_CODE, Language

__all__ = ["PYTHON", "PythonModule"]


def _claims(path: str) -> bool:
    return path.lower().endswith((".py", ".pyw"))


PYTHON = Language(
    name="python",
    claims=_claims,
    parse=PythonModule,
    outline=PythonModule.outline,
    required=OWN_CODE,
)
