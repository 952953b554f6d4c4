"""Responses and cache entries in a form that is larger or slower to make than it need be."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.execution_context import Frequency
from lobbi_hooks.analysis.resources.memoization import is_cache
from lobbi_hooks.analysis.resources.responses import is_sent
from lobbi_hooks.analysis.resources.rows import model_read
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.core.sketching import (
    DROPPED,
)
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import warmth_of
from lobbi_hooks.phases.performance.requests_served import in_both_languages
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_PICKLES = ("pickle.dumps", "pickle.dump", "dill.dumps", "cloudpickle.dumps", "_pickle.dumps")
_FILE_READS = frozenset({"read", "read_bytes", "readFile", "readFileSync"})
_FOR_PEOPLE = r"(?i)attachment|content-disposition|pretty|debug|<pre"
_QUERYSET = (
    r"\b([A-Z]\w*)\.objects(\.(all|filter|exclude|order_by|select_related|prefetch_related"
    r"|annotate|distinct)\(\))+"
)
_FOR_DEVELOPMENT = r"(?i)dev|debug|local|test"
_ALCHEMY_ROWS = r"\.(query|scalars)(\(\))?(\.(filter|filter_by|order_by)\(\))*\.all\(\)$"
_DEEP = 3
_WIDE_SETTING = 0.75
"""The confidence of a setting, which holds for every response whether or not a request runs it."""


def find(code: SyntaxView) -> Iterator[Hit]:
    signs = {
        _indented: ("indent", "INDENT", "stringify"),
        _as_base64: ("base64",),
        _pickled: (".objects", ".all("),
        _whole_graph: ("serialize", "jsonpickle", "vars", "__dict__", "findMany"),
    }
    for check, words in signs.items():
        if any(word in code.text for word in words):
            yield from (hit for call in code.calls.values() for hit in check(code, call))
    yield from _settings(code)


def _indented(code: SyntaxView, call: Call) -> Iterator[Hit]:
    if call.name in vocabulary().json_dumpers or call.method == "model_dump_json":
        indent = code.argument(call, None if code.is_python else 2, "indent", "option")
    elif call.method == "JsonResponse" and (
        given := code.argument(call, None, "json_dumps_params")
    ):
        indent = code.entries(given).get("indent")
    else:
        return
    if indent is None or not (_is_set(code, indent) or "OPT_INDENT_2" in code.words(indent)):
        return
    function = code.function_of(call.node)
    if function and not re.search(_FOR_PEOPLE, code.words(function)) and is_sent(code, call.node):
        where = code.label(code.function_of(call.node))
        message = f"{call.method}() in {where} indents the JSON of a response."
        remedy = Remedy(
            f"Send compact JSON from {where}",
            swaps=((f", indent={DROPPED}", ""),),
            first_step=f"Drop the indent that {call.method}() is given.",
        )
        yield code.hit(call.node, message, remedy, impact=3)


def _is_set(code: SyntaxView, node: Part | None) -> bool:
    value = code.literal(node)
    return isinstance(value, int | str) and bool(value)


def _as_base64(code: SyntaxView, call: Call) -> Iterator[Hit]:
    given = (
        code.positional(call)
        if call.name in vocabulary().base64_encoders or call.method in ("toString", *_FILE_READS)
        else []
    )
    if call.name in vocabulary().base64_encoders and given:
        data = given[0]
    elif any(
        code.literal(one) == "base64" for one in (*given, *code.options(call).values()) if given
    ):
        data = call.node
    else:
        return
    reads = (inner.method for source in code.sources(data) for inner in code.calls_in(source))
    if not _FILE_READS.isdisjoint(reads) and is_sent(code, call.node):
        where = code.label(code.function_of(call.node))
        message = f"A file is sent as base64 from {where}, which takes four bytes for every three."
        yield code.hit(
            call.node,
            message,
            Remedy(f"Send the file itself, or its URL, from {where}"),
        )


def _queryset(code: SyntaxView, node: Part | None) -> str:
    """The model, if the value is all the whole rows of a query."""
    value = None if node is None else code.value_of(node)
    if (listed := code.calls.get(value)) and listed.name == "builtins.list":
        return _queryset(code, code.argument(listed, 0))
    found = re.fullmatch(_QUERYSET, code.written(value).removeprefix("models."))
    if found or not re.search(_ALCHEMY_ROWS, code.written(value)):
        return found[1] if found else ""
    return next(filter(None, (model_read(code, call) for call in code.calls_in(value))), "")


def _pickled(code: SyntaxView, call: Call) -> Iterator[Hit]:
    is_cached = code.is_python and call.method in ("set", "add") and is_cache(code, call)
    if (is_cached or call.name in _PICKLES) and (
        model := _queryset(code, code.argument(call, int(is_cached)))
    ):
        where = code.label(code.function_of(call.node))
        message = f"{call.method}() in {where} pickles a queryset of {model}, every row whole."
        remedy = Remedy(
            f"Keep only the values of {model} that are needed, in {where}",
            first_step=f"Keep a list of values of {model}, with the columns that are read.",
        )
        yield code.hit(call.node, message, remedy, impact=5, confidence=0.6 if is_cached else None)


def _whole_graph(code: SyntaxView, call: Call) -> Iterator[Hit]:
    what = ""
    if call.name == "django.core.serializers.serialize" and "fields" not in code.options(call):
        model = _queryset(code, code.argument(call, 1, "queryset"))
        what = model and f"every field of every {model} row"
    elif call.name == "jsonpickle.encode" or (
        call.name in vocabulary().json_dumpers and _follows_attributes(code, call)
    ):
        what = "every object that the value leads to"
    elif call.method == "findMany" and (depth := _included(code, code.options(call))) >= _DEEP:
        what = f"whole rows with {depth} levels of relations" if is_sent(code, call.node) else ""
    if what:
        where = code.label(code.function_of(call.node))
        message = f"{call.method}() in {where} has a request serialize {what}."
        yield code.hit(
            call.node,
            message,
            Remedy(
                f"Name the fields that {where} sends",
                first_step=f"Give {call.method}() only the fields that clients read.",
            ),
            impact=5,
            confidence=0.7,
        )


def _follows_attributes(code: SyntaxView, call: Call) -> bool:
    default = code.argument(call, None, "default")
    return default is not None and not {"vars", "__dict__"}.isdisjoint(code.words(default).split())


def _included(code: SyntaxView, options: dict[str, Part], depth: int = 0) -> int:
    """How deep Prisma's `include` goes."""
    relations = (
        code.entries(options["include"]).values() if "include" in options and depth < 9 else ()
    )
    return max(
        (_included(code, code.entries(relation), depth + 1) for relation in relations),
        default=depth,
    )


def _settings(code: SyntaxView) -> Iterator[Hit]:
    pretty = [
        setting.node
        for setting in code.settings("JSONIFY_PRETTYPRINT_REGULAR")
        if _is_set(code, setting.value)
    ]
    pretty += [
        setting.node
        for setting in code.settings("compact")
        if code.written(setting.target).endswith("json.compact")
        and code.literal(setting.value) is False
    ]
    pretty += [
        call.node
        for call in code.calls_of(["set"])
        if code.literal(code.argument(call, 0)) == "json spaces"
        and _is_set(code, code.argument(call, 1))
    ]
    for node in pretty:
        if not code.conditions(node) and not re.search(
            _FOR_DEVELOPMENT, " ".join([code.path, *map(code.word, code.ancestors(node))])
        ):
            remedy = Remedy(
                f"Indent JSON only in development, in {code.path}",
                first_step="Set this only in development.",
            )
            yield code.hit(
                node,
                "This setting indents every JSON response.",
                remedy,
                impact=3,
                confidence=_WIDE_SETTING,
            )
    for setting in code.settings("depth") if "rest_framework" in code.text else ():
        depth = code.number(setting.value) or 0
        if (
            depth >= 2
            and code.function_of(setting.node) is None
            and "Meta" in map(code.word, code.ancestors(setting.node))
        ):
            owner = [name for name in map(code.word, code.ancestors(setting.node)) if name][-1]
            message = f"{owner} nests every field of every related row, {depth} levels deep."
            remedy = Remedy(
                f"Replace the depth of {owner} with serializers that name their fields",
                first_step="Delete this, and declare a serializer for each relation.",
            )
            yield code.hit(setting.node, message, remedy, impact=5, confidence=_WIDE_SETTING)


def _review(project: Project, hit: Hit) -> Hit | None:
    warmth = warmth_of(project, hit)
    is_setting = hit.confidence == _WIDE_SETTING and not is_aside(hit.path or "")
    return hit if is_setting or warmth is Frequency.REQUEST else None


RULE = DocumentedRule(
    id="costly-serialization",
    phase="performance",
    category="performance",
    summary="A request path serializes a whole large object graph, or uses a wasteful form.",
    cure="Send only the fields that are needed, in a compact form.",
    impact=4,
    effort=8,
    confidence=0.8,
    level=2,
    tags=("payload", "serialization"),
    layer="backend",
    concern="payload",
    checks=in_both_languages(find, _review),
    module=__file__,
)
