"""The whole rows that a file's responses send, and the tables that it declares."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.exposure.columns import is_confidential
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript import tree as js
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

_QUERY_WORDS = (
    r"\.(find[A-Z(]|(select\w*|returning)\(\)|(create|update|\w+AndReturn|save|upsert)\()"
)
_RESPONSE_WORDS = r"json\(|\.send\(|@Controller|@Injectable"
_PYTHON_WORDS = r"objects\b.*\.values\(\)|\b(fastapi|FastAPI)\b"
_COLUMN_WORDS = r"[pP]ass(word|wd|_?[hH]ash)|[sS]ecret|[rR]eset_?[tT]oken"
_DEEPEST = 6


class Rows(Struct, frozen=True, array_like=True):
    table: str
    """As the query spells it, and then each relation that leads on, after a dot."""
    cure: str = ""
    callee: str = ""
    """Instead: the rows are whatever this function returns."""


class RowFacts(Struct, frozen=True, array_like=True, omit_defaults=True):
    sent: tuple[tuple[Rows, Hit], ...] = ()
    returned: dict[str, tuple[Rows, ...]] = {}
    """By the key of a function."""
    columns: tuple[tuple[str, str], ...] = ()
    """Each confidential one that a query gives unless it is told otherwise, after its table."""
    omitted: tuple[str, ...] = ()
    """The columns that a Prisma client never gives."""


def _in_python(module: PythonModule) -> RowFacts:
    text = module.text
    may_send = any(word in text for word in (".values()", "fastapi", "FastAPI"))
    return RowFacts(
        tuple(_sent(reading_of(module))) if may_send and re.search(_PYTHON_WORDS, text) else ()
    )


def _in_js(script: Script) -> RowFacts:
    text, view = script.text, reading_of(script)
    may_return = "@Injectable" in text or re.search(_QUERY_WORDS, text)
    returned = {
        view.key(function): rows
        for function in (view.functions if may_return else ())
        if (rows := tuple(r for result in view.returned(function) for r in _returned(view, result)))
    }
    has_columns = re.search(_COLUMN_WORDS, text)
    clients = view.calls_of(["PrismaClient", "super"]) if has_columns and "omit" in text else []
    return RowFacts(
        tuple(_sent(view)) if re.search(_RESPONSE_WORDS, text) else (),
        returned,
        tuple(_columns(view)) if has_columns else (),
        tuple(filter(is_confidential, view.words(*(client.node for client in clients)).split())),
    )


def _returned(view: SyntaxView, value: Part) -> Iterator[Rows]:
    """Of the calls, only those that a method hands on to another are followed."""
    is_handed_on = view.written(value).startswith("this.")
    return (rows for rows in _rows_in(view, value) if rows.table or is_handed_on)


def _sent(view: SyntaxView) -> Iterator[tuple[Rows, Hit]]:
    known = vocabulary().exposure
    bodies = [
        (call.node, body)
        for call in view.calls.values()
        if re.search(known.senders, view.written(call.node))
        for body in view.positional(call)[:1]
    ]
    for function in view.functions:
        wrappers = (
            wrapper for wrapper in view.wrappers(function) if function not in view.subtree(wrapper)
        )
        routes = [wrapper for wrapper in wrappers if re.search(known.routes, view.written(wrapper))]
        is_filtered = getattr(function, "returns", None) or "response_model" in view.words(*routes)
        bodies += (
            [(result, result) for result in view.returned(function)]
            if routes and not is_filtered
            else []
        )
    for place, body in bodies:
        yield from ((rows, view.parsed.hit(place, "")) for rows in _rows_in(view, body))


def _rows_in(view: SyntaxView, node: Part, depth: int = 0) -> Iterator[Rows]:
    call = view.calls.get(node)
    if call and call.method not in vocabulary().exposure.copies:
        yield from _queried(view, call)
    elif depth < _DEEPEST:
        for part in _parts(view, node):
            yield from _rows_in(view, part, depth + 1)


def _parts(view: SyntaxView, node: Part) -> list[Part]:
    """The expressions whose values it holds whole."""
    if call := view.calls.get(node):
        return view.positional(call) or [call.receiver or node]
    if origin := view.origin(node):
        steps = () if view.is_python else getattr(view.parsed.bindings.of(node), "path", ())
        is_whole = origin.is_plain if view.is_python else all(map(str.isdigit, steps))
        is_sure = is_whole and len(origin.values) == 1 and not _is_scrubbed(view, node)
        return list(origin.values) if is_sure else []
    if isinstance(node, ast.Await):
        return [node.value]
    if getattr(node, "kind", "") in ("await_expression", "spread_element", "subscript_expression"):
        return list(node.children[:1])
    return [] if any(map(is_confidential, view.entries(node))) else view.items(node)


def _is_scrubbed(view: SyntaxView, name: Part) -> bool:
    """Its function deletes or overwrites a confidential member of anything."""
    function = view.function_of(name)
    changed = (*view.deleted, *(store.target for store in view.stores))
    members = (
        view.written(one).partition(".")[2] for one in changed if view.function_of(one) is function
    )
    return any(is_confidential(member.rpartition(".")[2]) for member in members)


def _queried(view: SyntaxView, call: Call) -> Iterator[Rows]:
    known, code = vocabulary().exposure, _reduced(view, call.node)
    for query in known.queries:
        if found := re.fullmatch(query.code, code):
            options = view.options(call)
            if known.narrowing.isdisjoint(options):
                yield Rows(found["table"], query.cure)
            paths = _included(view, call.node, found["table"]) if not view.is_python else ()
            yield from (Rows(path, "Give the relation a `select`") for path in paths)
            return
    if not view.is_python and (callee := view.parsed.references.called(call.node)):
        yield Rows("", callee=callee)


def _included(view: SyntaxView, node: Part, path: str) -> Iterator[str]:
    """The relations that Prisma loads whole."""
    options = view.options(view.calls[node]) if node in view.calls else js.properties_of(node)
    for key in ("include", "select"):
        for name, value in js.properties_of(options.get(key)).items():
            inner = js.properties_of(value)
            is_whole = inner and vocabulary().exposure.narrowing.isdisjoint(view.entries(value))
            if name.isidentifier() and (value.kind == "true" or is_whole):
                yield f"{path}.{name}"
            yield from _included(view, value, f"{path}.{name}") if inner else ()


def _reduced(view: SyntaxView, node: Part) -> str:
    """A chain of calls, with each argument as `{}`, a name or `_`."""
    call = view.calls.get(node)
    if call is None or call.receiver is None:
        return view.written(node)
    names = ("{}" if view.entries(arg) else view.written(arg) for arg in view.positional(call))
    given = ",".join(name if name and "(" not in name else "_" for name in names)
    return f"{_reduced(view, call.receiver)}.{call.method}({given})"


def _columns(view: SyntaxView) -> Iterator[tuple[str, str]]:
    known, tree = vocabulary().exposure, view.parsed.tree
    tables: list[tuple[str, dict[str, Part]]] = []
    for call in view.calls_of(known.table_makers):
        names = [store.target for store in view.stores_of.get(call.node, ())] or [call.receiver]
        tables.append((view.written(names[0]), view.options(call)))
    for entity in tree.nodes(*js.CLASSES) if "@Entity" in view.text else ():
        fields = tree.within(entity, "public_field_definition")
        named = {
            js.key_of(field.child("name")) or "": field
            for field in fields
            if "@Column" in field.text
        }
        tables.append((view.key(entity), named))
    for table, columns in () if re.search(known.own_json, view.text) else tables:
        sent = (
            name for name, column in columns.items() if not re.search(known.unsent, column.text)
        )
        bare = re.sub("(?i)_?(schema|entity)$", "", table)
        yield from ((bare, name) for name in sent if is_confidential(name))


PYTHON_ROWS = Extractor(name="python-rows", language=PYTHON, extract=_in_python, returns=RowFacts)
JS_ROWS = Extractor(name="js-rows", language=JAVASCRIPT, extract=_in_js, returns=RowFacts)
