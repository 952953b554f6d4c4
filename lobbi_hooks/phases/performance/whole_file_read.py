"""A file that is held in memory whole, only to be gone through or passed on."""

import ast
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import iteration_of, iteration_of_js
from lobbi_hooks.phases.performance.remedies.hoisting import where

_READS = ("read", "readlines", "read_text", "read_bytes")
_JS_READS = r"(fs|fs/promises|fs-extra|graceful-fs):(promises\.)?readFile(Sync)?"
_IN_MEMORY = ("BytesIO", "StringIO")
# They give the same content in another form.
_CONVERTS = ("decode", "strip", "rstrip", "toString", "trim", "trimEnd")
_WRAPS = ("enumerate", "StringIO", "TextIOWrapper", "BytesIO", "from", "Uint8Array")
_SPLITS = ("splitlines", "split")
_WALKS = ("forEach", "map", "filter", "reduce", "some", "every", "find", "flatMap", "entries")
_ROW_READERS = ("csv.reader", "csv.DictReader")
_WRITES = ("write", "writelines", "write_bytes", "write_text", "writeFile", "writeFileSync")
_MOST_VARIABLES = 4
_SIZE = r"(?i)\b(st_|get|file_?)?size\b|content[-_]?length"
_ORDERINGS = (("<",), ("<=",), (">",), (">=",))
_SHIPPED = r"__file__|__dirname|BASE_DIR|(^| )/(proc|sys|etc)/"

_Use = Literal["lines", "copy", "response"]
_TAKERS: dict[str, _Use] = {
    **dict.fromkeys(_WRITES, "copy"),
    **dict.fromkeys(("HttpResponse", "Response", "NextResponse", "send", "end"), "response"),
}
_PURPOSES = {"lines": "go through its lines", "copy": "write it out again", "response": "send it"}


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if ".read" not in module.text:
        return
    turns = iteration_of(module)
    code = turns.code
    for call in code.calls_of(_READS):
        is_whole = not code.positional(call) or call.method == "read_text"
        maker = code.calls.get(code.value_of(call.receiver)) if call.receiver else None
        if is_whole and call.receiver and not (maker and maker.method in _IN_MEMORY):
            yield from _hits(turns, call, call.receiver)


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    if "readFile" not in script.text and "arrayBuffer" not in script.text:
        return
    turns = iteration_of_js(script)
    for call in turns.code.calls.values():
        if re.fullmatch(_JS_READS, call.name) and (file := turns.code.argument(call, 0)):
            yield from _hits(turns, call, file)
        elif call.method == "arrayBuffer" and call.receiver:
            yield from _hits(turns, call, call.receiver)


def _hits(turns: Iteration, read: Call, file: Part) -> Iterator[Hit]:
    code = turns.code
    use = _only_use(turns, read.node, is_lines=read.method == "readlines")
    # What is shipped with the code does not grow with the data.
    if use is None or re.search(_SHIPPED, code.words(*code.sources(file, shared=True))):
        return
    if _is_rewritten(code, read, file) or _is_weighed_first(code, read):
        return
    function, name = where(code, read.node), code.written(file)
    name = name if name and "(" not in name else ""
    purpose = _PURPOSES[use]
    swaps = ((f"in {name}.readlines()", f"in {name}"),) if name and use == "lines" else ()
    yield code.hit(
        read.node,
        f"{opening(function)} reads all of {name or 'a file'} into memory, only to {purpose}.",
        Remedy(f"Stream {name or 'the file'} in {function}", swaps=swaps),
        impact=5,
    )


def _only_use(turns: Iteration, node: Part, *, is_lines: bool, depth: int = 0) -> _Use | None:
    """What becomes of the content, if one thing does and a stream would serve for it."""
    code = turns.code
    node = turns.awaiting(node)
    if stores := code.stores_of.get(node):
        use = _sole_use(turns, stores[0].target, node) if depth < _MOST_VARIABLES else None
        return _only_use(turns, use, is_lines=is_lines, depth=depth + 1) if use else None
    if turns.is_iterated(node):
        return "lines" if is_lines else None
    near = (code.calls[outer] for outer in islice(code.ancestors(node), 2) if outer in code.calls)
    call = next((one for one in near if node in (one.receiver, *code.arguments(one))), None)
    if call is None:
        return None
    if call.receiver is not node and call.method not in _WRAPS:
        return "lines" if call.name in _ROW_READERS else _TAKERS.get(call.method)
    if is_lines and call.method in _WALKS:
        return "lines"
    splits = call.method in _SPLITS and _is_by_line(code, call)
    if splits or call.method in (*_CONVERTS, *_WRAPS):
        return _only_use(turns, call.node, is_lines=is_lines or splits, depth=depth)
    return None


def _sole_use(turns: Iteration, target: Part, value: Part) -> Part | None:
    """A list that an outer loop goes through again has to be kept."""
    uses = turns.code.uses(target) if turns.code.written(target).isidentifier() else []
    is_once = len(uses) == 1 and set(turns.loops(uses[0])) <= set(turns.loops(value))
    return uses[0] if is_once else None


def _is_by_line(code: SyntaxView, split: Call) -> bool:
    separator = code.argument(split, 0)
    if split.method == "splitlines" or separator is None:
        return split.method == "splitlines"
    is_pattern = getattr(separator, "kind", "") == "regex" and "\\n" in separator.text
    is_named = code.written(separator).endswith(("EOL", "linesep"))
    return is_pattern or is_named or code.literal(separator) in ("\n", "\r\n", b"\n")


def _is_weighed_first(code: SyntaxView, read: Call) -> bool:
    """The function has compared the size with a limit, so it knows what it takes in."""
    function = code.function_of(read.node)
    before = takewhile(lambda node: node is not read.node, code.subtree(function or code.root))
    return any(re.search(_SIZE, code.words(node)) for node in before if _is_limit_test(node))


def _is_limit_test(node: Part) -> bool:
    if isinstance(node, ast.Compare):
        is_emptiness = getattr(node.comparators[0], "value", None) == 0
        return isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE) and not is_emptiness
    is_test = getattr(node, "kind", "") == "binary_expression"
    return is_test and node.tokens in _ORDERINGS and node.children[-1].text != "0"


def _is_rewritten(code: SyntaxView, read: Call, file: Part) -> bool:
    """The function writes the file that it reads, so it must read all of it first."""
    opener = code.calls.get(code.value_of(file))
    path = code.written(code.argument(opener, 0) or opener.receiver if opener else file)
    function = code.function_of(read.node)
    others = (
        (call for call in code.calls_in(function) if call not in (read, opener)) if function else ()
    )
    writers = (other for other in others if other.method in (*_WRITES, "open", "truncate"))
    touched = {
        code.written(one) for call in writers for one in (call.receiver, code.argument(call, 0))
    }
    return not touched.isdisjoint({path, code.written(file)} - {""})


RULE = DocumentedRule(
    id="whole-file-read",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="A file or upload is read whole, only to be iterated or copied.",
    cure="Iterate over the open file, or copy it as a stream.",
    impact=5,
    effort=8,
    confidence=0.8,
    standards=("CWE-400",),
    innovation=4,
    tags=("memory", "streaming"),
    concern="io",
    checks=(unless_cold(PYTHON, find), unless_cold(JAVASCRIPT, find_in_js)),
    module=__file__,
)
