"""A template's tags in the IR."""

import re
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import OPAQUE, Node
from lobbi_hooks.languages.literals import LINK, SCRIPT
from lobbi_hooks.languages.python.lower import string
from lobbi_hooks.languages.templates import is_django
from lobbi_hooks.languages.templates.expressions import FILTER, Expressions
from lobbi_hooks.languages.templates.views import place_of
from lobbi_hooks.languages.text import TextFile

TAG = "%"
"""Starts the global name of a tag that the project or a library defines."""
RAW = "raw"
"""The trait of output that is not escaped."""

_MARKUP = (
    r"(?s)\{%-?\s*(?P<raw>comment|verbatim|raw)\b.*?(\{%-?\s*end(?P=raw)\b.*?%\}|\Z)"
    r"|\{%[-+]?(?P<tag>.{0,5000}?)[-+]?%\}"
    r"|\{\{-?(?P<value>.{0,2000}?)-?\}\}"
)
_IN_JINJA = re.compile(_MARKUP + r"|\{#.{0,5000}?#\}")
_IN_DJANGO = re.compile(_MARKUP + r"|\{#[^\n]{0,5000}?#\}")
_OPEN_COMMENT = r"\{#(?![^\n]{0,5000}?#\})"
_DEEPEST = 30


class Template(Struct, frozen=True, array_like=True):
    body: bytes
    """Encoded nodes, as are the blocks and partials."""
    blocks: dict[str, bytes]
    partials: dict[str, bytes]
    macros: dict[str, ir.Routine]
    parent: Node | None
    imports: dict[str, tuple[str, str]]
    """Each name that Jinja imports, with its template and, unless it is all of it, its macro."""
    names: tuple[str, ...]
    """The variables that it uses."""
    includes: tuple[str, ...]
    """The templates that it includes or extends; an empty name for one chosen at run time."""
    in_django: "Template | None" = None
    """As Django reads it, if it may be Jinja's and the two differ: Django's `{# #}` is one line."""


def template_of(file: TextFile) -> Template:
    for_django = is_django(file.path, file.text)
    template = _Reader(file.text, for_django=bool(for_django)).template()
    if for_django is None and re.search(_OPEN_COMMENT, file.text):
        return replace(template, in_django=_Reader(file.text, for_django=True).template())
    return template


def with_cached_parts(path: str, text: str) -> Template:
    """All that it may show, and not only what it does on each request."""
    return _Reader(text, for_django=bool(is_django(path, text)), reads_cached=True).template()


class _Reader:
    def __init__(self, text: str, *, for_django: bool, reads_cached: bool = False) -> None:
        self._reads_cached = reads_cached
        self._output: tuple[str, ...] = ()
        self._markup = _IN_DJANGO if for_django else _IN_JINJA
        self._names: set[str] = set()
        self._tags = self._lex(text)
        self._blocks: dict[str, bytes] = {}
        self._partials: dict[str, bytes] = {}
        self._macros: dict[str, ir.Routine] = {}
        self._imports: dict[str, tuple[str, str]] = {}
        self._includes: set[str] = set()
        self._parent: Node | None = None
        self._open: list[tuple[str, ...]] = []
        self._closer: tuple[str, Expressions, int] | None = None

    def _lex(self, text: str) -> Iterator[tuple[str, Expressions, int]]:
        line, position = 1, 0
        for match in self._markup.finditer(text) if "}" in text else ():
            line += text.count("\n", position, match.start())
            position = match.start()
            content = Expressions(match["tag"] or match["value"] or "", line, self._names)
            place = place_of(match) if self._reads_cached and match["value"] else ""
            if content.peek():
                yield content.take() if match["tag"] else place, content, line

    def template(self) -> Template:
        body = msgspec.msgpack.encode(self._until()[0])
        names, includes = tuple(sorted(self._names)), tuple(sorted(self._includes))
        return Template(
            body,
            self._blocks,
            self._partials,
            self._macros,
            self._parent,
            self._imports,
            names,
            includes,
        )

    def _until(self, *ends: str) -> tuple[tuple[Node, ...], str]:
        """The nodes up to one of the tags `ends`, and which it was; none if it is missing."""
        nodes = []
        self._open.append(ends)
        for name, content, line in self._tags:
            if name in ends:
                self._closer = name, content, line
                break
            if not name.startswith("end") and len(self._open) < _DEEPEST:
                nodes.append(_TAGS.get(name, _Reader._custom)(self, name, content, line))
        else:
            name = ""
        self._open.pop()
        return tuple(node for node in nodes if node is not OPAQUE), name

    def _value(self, place: str, content: Expressions, line: int) -> Node:
        if content.skip("block", ".", "super") or content.skip("super", "("):
            return ir.Block("")
        return ir.Operation(
            "text", (content.expression(),), line, traits=self._output or (place,) * bool(place)
        )

    def _autoescape(self, _: str, content: Expressions, __: int) -> Node:
        outer, self._output = self._output, (RAW,) * (content.take().lower() in ("off", "false"))
        body = self._until("endautoescape")[0]
        self._output = outer
        return ir.Attempt(body, ())

    def _if(self, _: str, content: Expressions, line: int) -> Node:
        test = content.expression()
        then, end = self._until("elif", "else", "endif")
        otherwise: tuple[Node, ...] = ()
        if end == "elif" and self._closer and len(self._open) < _DEEPEST:
            self._open.append(())
            otherwise = (self._if(*self._closer),)
            self._open.pop()
        elif end in ("elif", "else"):
            otherwise = self._until("endif")[0]
        if _picks_one_turn(test):
            # As a handler does, it runs at most once whatever loop is around it.
            return ir.Attempt(otherwise, (then,))
        return ir.Branch(test, then, otherwise, line)

    def _for(self, _: str, content: Expressions, line: int) -> Node:
        targets = []
        while content.peek() and not content.skip("in"):
            targets += [ir.Local(name)] if (name := content.take()).isidentifier() else []
        source = content.condition()
        test = content.condition() if content.skip("if") else None
        body, end = self._until("empty", "else", "endfor")
        otherwise = self._until("endfor")[0] if end in ("empty", "else") else ()
        body = (ir.Branch(test, body, (), line),) if test else body
        target = targets[0] if len(targets) == 1 else ir.Items(tuple(targets))
        loop = ir.Loop(target, source, body, line, line)
        return ir.Scoped({}, (loop, *otherwise))

    def _with(self, name: str, content: Expressions, _: int) -> Node:
        while content.peek() in ("with", "count", "trimmed"):
            content.take()
        values, bindings = content.arguments("as")
        if values and content.skip("as"):
            bindings[content.take()] = values[-1]
        return ir.Scoped(bindings, self._until(f"end{name}")[0])

    def _regroup(self, _: str, content: Expressions, line: int) -> Node:
        source, key = content.operand(), ""
        content.skip("by")
        while content.peek() not in ("", "as"):
            key += content.take()
        content.skip("as")
        arguments = source, string(key.partition("|")[0])
        grouped = ir.Call(ir.Global(FILTER + "regroup"), arguments, {}, line, line)
        return ir.Assign(ir.Local(content.take()), grouped)

    def _set(self, _: str, content: Expressions, line: int) -> Node:
        name = content.take()
        if content.skip("="):
            return ir.Assign(ir.Local(name), content.expression())
        return ir.Operation("other", tuple(content.arguments()[0]), line)

    def _include(self, _: str, content: Expressions, line: int) -> Node:
        template = content.operand()
        self._includes.add(ir.text(template) or "")
        bindings = content.arguments("only")[1] if content.skip("with") else {}
        only = content.skip("only") or content.skip("without", "context")
        return ir.Include(template, bindings, only, line)

    def _extends(self, _: str, content: Expressions, __: int) -> Node:
        self._parent = content.expression()
        self._includes.add(ir.text(self._parent) or "")
        return OPAQUE

    def _block(self, _: str, content: Expressions, __: int) -> Node:
        name = content.word()
        self._blocks[name] = msgspec.msgpack.encode(self._until("endblock")[0])
        return ir.Block(name)

    def _partialdef(self, _: str, content: Expressions, __: int) -> Node:
        name, body = content.word(), self._until("endpartialdef")[0]
        self._partials[name] = msgspec.msgpack.encode(body)
        return ir.Scoped({}, body) if content.skip("inline") else OPAQUE

    def _partial(self, _: str, content: Expressions, line: int) -> Node:
        return ir.Include(ir.Constant(f"#{content.word()}"), {}, False, line)

    def _macro(self, _: str, content: Expressions, line: int) -> Node:
        name = content.take()
        plain, defaults = content.arguments(")") if content.skip("(") else ([], {})
        parameters = tuple(map(ir.Parameter, [*map(ir.last_name, plain), *defaults]))
        body = msgspec.msgpack.encode(self._until("endmacro")[0])
        self._macros[name] = ir.Routine(name, line, parameters, body)
        return OPAQUE

    def _import(self, tag: str, content: Expressions, _: int) -> Node:
        template = ir.text(content.operand()) or ""
        content.take()  # `as`, or `import`
        while (name := content.take()) not in ("", "with", "without"):
            alias = content.take() if content.skip("as") else name
            self._imports[alias] = template, name if tag == "from" else ""
        return OPAQUE

    def _cache(self, *_: object) -> Node:
        """What a cached fragment does is not done on each request."""
        body = self._until("endcache")[0]
        return ir.Scoped({}, body) if self._reads_cached else OPAQUE

    def _custom(self, name: str, content: Expressions, line: int) -> Node:
        arguments, keywords = content.arguments("as")
        call = ir.Call(ir.Global(TAG + name), tuple(arguments), keywords, line, line)
        return ir.Assign(ir.Local(content.take()), call) if content.skip("as") else call


def _picks_one_turn(test: Node) -> bool:
    match test:
        case ir.Attribute(ir.Local("forloop" | "loop"), "first" | "last"):
            return True
    return False


_TAGS: dict[str, Callable[[_Reader, str, Expressions, int], Node]] = {
    **dict.fromkeys(("", SCRIPT, LINK), _Reader._value),
    "if": _Reader._if,
    "for": _Reader._for,
    "regroup": _Reader._regroup,
    "set": _Reader._set,
    "include": _Reader._include,
    "extends": _Reader._extends,
    "block": _Reader._block,
    "partialdef": _Reader._partialdef,
    "partial": _Reader._partial,
    "macro": _Reader._macro,
    "cache": _Reader._cache,
    "autoescape": _Reader._autoescape,
    "load": lambda *_: OPAQUE,
    **dict.fromkeys(("import", "from"), _Reader._import),
    **dict.fromkeys(("with", "blocktrans", "blocktranslate"), _Reader._with),
}
