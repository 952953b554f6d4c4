"""How a comment is written in each kind of file."""

from collections.abc import Callable, Sequence

from lobbi_hooks.languages.templates import TEMPLATE

_LINE, _JSX, _HTML = "// {}", "{{/* {} */}}", "<!-- {} -->"
_BY_SUFFIX = (
    ((".jsx", ".tsx"), (_LINE, _JSX)),
    ((".vue", ".svelte"), (_LINE, _HTML)),
    ((".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".prisma", ".jsonc", ".json5"), (_LINE,)),
    ((".sql",), ("-- {}",)),
    ((".xml", ".md"), (_HTML,)),
)


def comment_forms(path: str, lines_of: Callable[[str], Sequence[str]]) -> tuple[str, ...]:
    """Patterns for `format`. Where there is a second, it is the one for between tags."""
    if TEMPLATE.claims(path):
        # A page that no engine renders would show a template's comment.
        is_plain = path.lower().endswith((".html", ".htm")) and "templates/" not in path
        is_static = is_plain and not any("{%" in line for line in lines_of(path))
        return (_HTML,) if is_static else ("{{# {} #}}",)
    if path.lower().endswith(".js") and any(
        "/>" in line or "</" in line for line in lines_of(path)
    ):
        return _LINE, _JSX
    return next(
        (forms for suffixes, forms in _BY_SUFFIX if path.lower().endswith(suffixes)), ("# {}",)
    )
