"""Adding calls, arguments and imports to a libcst tree, laid out like the code around them."""

import sys
from collections.abc import Sequence
from typing import Any

import libcst as cst
from libcst.helpers import get_full_name_for_node


def called(owner: Any, method: str, values: Sequence[str] = (), *, same_line: bool = True) -> Any:
    """`owner.method(values)`. Unless `same_line`, it starts a line if the call before it does."""
    before = getattr(owner, "func", owner)
    dot = cst.Dot()
    if not same_line and isinstance(before, cst.Attribute):
        dot = cst.Dot(whitespace_before=_without_comments(before.dot.whitespace_before))
    arguments = [cst.Arg(cst.parse_expression(value)) for value in values]
    return cst.Call(cst.Attribute(owner, cst.Name(method), dot), arguments)


def extended(node: Any, values: Sequence[str]) -> Any:
    """A call, tuple or list with more members, each on its own line if the others are."""
    is_call = isinstance(node, cst.Call)
    members = list(node.args if is_call else node.elements)
    for value in map(cst.parse_expression, values):
        new: Any = cst.Arg(value) if is_call else cst.Element(value)
        members[-1:] = _followed(members[-1], new, _opening(node)) if members else [new]
    return node.with_changes(**{"args" if is_call else "elements": members})


def _opening(node: Any) -> Any:
    if isinstance(node, cst.Call):
        return node.whitespace_before_args
    brackets = [node.lbracket] if isinstance(node, cst.List) else node.lpar
    return brackets[-1].whitespace_after if brackets else None


def _followed(last: Any, new: Any, opening: Any) -> list[Any]:
    if isinstance(last, cst.Arg):
        new = new.with_changes(whitespace_after_arg=last.whitespace_after_arg)
        last = last.with_changes(whitespace_after_arg=cst.SimpleWhitespace(""))
    if not isinstance(last.comma, cst.Comma):
        return [last, new]
    closing = last.comma.whitespace_after
    if not isinstance(opening, cst.ParenthesizedWhitespace):
        is_on_one_line = isinstance(closing, cst.SimpleWhitespace)
        comma = cst.MaybeSentinel.DEFAULT
        kept = comma if is_on_one_line else last.comma
        return [last.with_changes(comma=comma), new.with_changes(comma=kept)]
    between = _without_comments(opening)
    if isinstance(closing, cst.ParenthesizedWhitespace):
        between = between.with_changes(first_line=closing.first_line)
        closing = closing.with_changes(first_line=cst.TrailingWhitespace())
    return [
        last.with_changes(comma=cst.Comma(whitespace_after=between)),
        new.with_changes(comma=cst.Comma(whitespace_after=closing)),
    ]


def _without_comments(space: Any) -> Any:
    if not isinstance(space, cst.ParenthesizedWhitespace):
        return space
    return space.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())


def with_import(file: cst.Module, module: str, name: str) -> cst.Module:
    """With `import module`, or `from module import name`, among the imports at its top."""
    body: list[Any] = list(file.body)
    start = int(file.get_docstring() is not None)
    sources: dict[int, str] = {}
    for at, line in enumerate(body[start:], start):
        source = _source(line)
        if source is None and (sources or isinstance(line, cst.BaseCompoundStatement)):
            break
        if source == "__future__":
            start = at + 1
        elif source is not None:
            sources[at] = source
    for at in (at for at, source in sources.items() if name and source == module):
        if merged := _merged(body[at], name, file):
            return file.with_changes(body=[*body[:at], merged, *body[at + 1 :]])
    new = cst.parse_statement(f"from {module} import {name}" if name else f"import {module}")
    return file.with_changes(body=_inserted(new, module, body, sources, start))


def _inserted(
    new: Any, module: str, body: list[Any], sources: dict[int, str], start: int
) -> list[Any]:
    at = _position(sources, module) if sources else start
    if _is_standard(module):
        at = _before_from_imports(at, body, sources)
    if sources and at == min(sources):  # the blank lines above the imports stay above them
        above = body[at].leading_lines
        gap = next((n for n, line in enumerate(above) if line.comment), len(above))
        new = new.with_changes(leading_lines=above[:gap])
        apart = [cst.EmptyLine()] * (_is_standard(module) and not _is_standard(sources[at]))
        body[at] = body[at].with_changes(leading_lines=[*apart, *above[gap:]])
    return [*body[:at], new, *body[at:]]


def _before_from_imports(at: int, body: list[Any], sources: dict[int, str]) -> int:
    return min([at, *(n for n in sources if isinstance(body[n].body[0], cst.ImportFrom))])


def _source(line: Any) -> str | None:
    """The module that a line imports, or imports from."""
    first = line.body[0] if isinstance(line, cst.SimpleStatementLine) else None
    if isinstance(first, cst.Import):
        return first.names[0].evaluated_name
    if not isinstance(first, cst.ImportFrom):
        return None
    return "." * len(first.relative) + (get_full_name_for_node(first.module or "") or "")


def _merged(line: Any, name: str, file: cst.Module) -> Any:
    """A short `from` import with one more name, in order; None for any other line."""
    first, *others = line.body
    if not isinstance(first, cst.ImportFrom) or isinstance(first.names, cst.ImportStar):
        return None
    if "\n" in file.code_for_node(first):
        return None
    names = list(first.names)
    at = sum(import_key(alias.evaluated_name) < import_key(name) for alias in names)
    names.insert(at, cst.ImportAlias(cst.Name(name)))
    return line.with_changes(body=[first.with_changes(names=names), *others])


def import_key(name: str) -> tuple[bool, bool, str]:
    """As isort and ruff order names by default: constants, classes, then the rest."""
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), name.lower()


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _position(sources: dict[int, str], module: str) -> int:
    """Where an import sorter would most likely want it."""
    package = module.partition(".")[0]
    if _is_standard(module):
        later = (at for at, other in sources.items() if other > module or not _is_standard(other))
        return min(later, default=max(sources) + 1)
    kin = [at for at, value in sources.items() if value.partition(".")[0] == package]
    if not kin:
        return max(sources) + 1
    return max((at + 1 for at in kin if sources[at] <= module), default=kin[0])
