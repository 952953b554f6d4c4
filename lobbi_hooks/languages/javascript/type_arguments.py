"""Type arguments that the grammar misreads.

It rejects ``sql<Row[]>`...` `` and takes ``sql<Row>`...` `` for two comparisons.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from lobbi_hooks.languages.javascript.tree import Node
from lobbi_hooks.languages.offsets import Span, blanked

if TYPE_CHECKING:
    from tree_sitter import Node as Parsed

TYPE_PREFIX = b"let _:_"
"""Makes a statement of a list of type arguments."""

_WORDS = rb"""[^<>()\[\]{}"'`/=|&]++ | => | [|&](?![|&]) | //[^\n]{0,2000}+ | /\*.{0,5000}?\*/
    | "[^"\n]{0,2000}+" | '[^'\n]{0,2000}+' | `[^`]{0,2000}+`"""
_DEEPEST = 10
_NESTED = (rb"(?:%s|[<(\[{]" % _WORDS) * _DEEPEST + rb"[>)\]}])*+" * _DEEPEST
_BEFORE_ARGUMENTS = rb"(?sx) <%s> (?=\s*(?:`|\(|\?\.\())" % _NESTED
_SUSPECT = rb">\s*(?:`|\?\.\()|<\s*typeof\s+import\b|<<\s*[A-Z]"
_NOT_CODE = ("comment", "string_fragment", "jsx_opening_element", "type_parameters")
_MOST_PARSES = 3


def without_misread(
    data: bytes, parsed: "Parsed", parse: Callable[[bytes], "Parsed"]
) -> tuple["Parsed", list[Span]]:
    """The code parsed without the type arguments that mislead the grammar, and where they are.

    A pattern only proposes them. Each must parse as types, and leave a call when it is blanked.
    """
    if not parsed.has_error and not re.search(_SUSPECT, data):
        return parsed, []
    spans = [
        found.span()
        for found in re.finditer(_BEFORE_ARGUMENTS, data)
        if _may_be_misread(parsed, found.span()) and not parse(TYPE_PREFIX + found[0]).has_error
    ]
    for _ in range(_MOST_PARSES):
        if not spans:
            break
        plainer = parse(blanked(data, spans))
        confirmed = [span for span in spans if _is_in_call(plainer, span)]
        if confirmed == spans:
            return plainer, spans
        spans = confirmed
    return parsed, []


def _may_be_misread(parsed: "Parsed", span: Span) -> bool:
    holder = parsed.descendant_for_byte_range(*span) or parsed
    if holder.type == "type_arguments":
        return holder.parent is None or holder.parent.type != "call_expression"
    # After an error, code may have been taken for the text of a template.
    return holder.type not in _NOT_CODE or (parsed.has_error and holder.type == "string_fragment")


def _is_in_call(parsed: "Parsed", span: Span) -> bool:
    holder = parsed.descendant_for_byte_range(*span) or parsed
    arguments = holder.child_by_field_name("arguments")
    is_call = holder.type in ("call_expression", "new_expression")
    return is_call and arguments is not None and arguments.start_byte >= span[1]


def put_back(lists: Sequence[Node], nodes: Iterable[Node]) -> None:
    """Give each list of type arguments to the call whose arguments come next."""
    if not lists:
        return
    following = sorted((n for n in nodes if n.field == "arguments"), key=attrgetter("start"))
    for types in lists:
        arguments = following[bisect_left(following, types.end, key=attrgetter("start"))]
        types.field, types.parent = "type_arguments", arguments.parent
        if arguments.parent:
            arguments.parent.children.insert(-1, types)
