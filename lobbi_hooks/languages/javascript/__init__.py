"""JavaScript and TypeScript with JSX, and Vue and Svelte files."""

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.source import OWN_CODE, Language

__all__ = ["JAVASCRIPT", "SUFFIXES", "Script"]

SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte")
"""In the order in which an import tries them."""


def _claims(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


JAVASCRIPT = Language(
    name="javascript",
    claims=_claims,
    parse=Script,
    outline=Script.outline,
    required=OWN_CODE,
)
