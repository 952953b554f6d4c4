"""The words by which a JS/TS file can be found: what it calls, hands on, imports and defines."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.ir import RETURN
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.structure import bare_specifier
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    text_of,
)
from lobbi_hooks.languages.secrets import may_be_secret
from lobbi_hooks.languages.templates import naming

_NAMING = ("import_specifier", "pair_pattern", "shorthand_property_identifier_pattern")
_SET_AS_A_SINK = r"\b(body|location(\.href)?)$"
_RETURNS_A_RESPONSE = r"getServerSideProps|@(Redirect|Controller)\("
_RENDERING = ("render", "renderFile", "view", "include")
_TEMPLATE_NAME = r"[\w./-]{1,120}"
_SHOWING_HTML = ("innerHTML", "outerHTML", "dangerouslySetInnerHTML", "v-html", "@html")


def words_of(script: Script) -> str:
    return " ".join(sorted(set(filter(None, _words(script)))))


def stem_of(module: str) -> str:
    """What a default export is known by: its file's name, or the folder of an index."""
    names = [part.partition(".")[0] for part in module.split("/")]
    return names[-2] if names[-1] == "index" and len(names) > 1 else names[-1]


def template_named(node: Node) -> str:
    """The name, if it is the first argument of a call that renders a template."""
    call = call_taking(node)
    is_first = call and called_name(call) in _RENDERING and arguments_of(call)[0] is node
    text = (text_of(node) or "") if is_first else ""
    return text if re.fullmatch(_TEMPLATE_NAME, text) and not may_be_secret(text) else ""


def _words(script: Script) -> Iterator[str]:
    tree = script.tree
    modules = [text_of(node.child("source")) for node in tree.nodes("import_statement")]
    for call in tree.nodes(*CALLS):
        yield from _of_call(call)
        modules.append(imported_by(call))
    yield from (stem_of(bare_specifier(module)) for module in modules if module)
    yield from (_name(node.children[0] if node.children else node) for node in tree.nodes(*_NAMING))
    yield from (word for word in _SHOWING_HTML if word in script.text)
    yield from [RETURN] * bool(re.search(_RETURNS_A_RESPONSE, script.text))
    targets = (node.child("left") for node in tree.nodes("assignment_expression"))
    yield from (_name(node) for node in targets if node and re.search(_SET_AS_A_SINK, node.text))
    for clause in tree.nodes("extends_clause"):
        base = clause.child("value")
        binding = script.bindings.of(base)
        imported = binding and binding.module and "".join(binding.path or stem_of(binding.module))
        yield f"base:{imported or _name(base)}"
    for body in tree.nodes("class_body"):
        yield from (f"def:{name}" for node in body.children if (name := _name(node.child("name"))))


def _of_call(call: Node) -> Iterator[str]:
    callee, given, called = callee_of(call), arguments_of(call), called_name(call)
    yield from map(_name, (callee, *given))
    yield from (f"given:{name}" for name in map(_name, given) if name)
    if called in _RENDERING:
        yield from map(naming, filter(None, map(template_named, given)))
    if called.startswith(("create", "update", "upsert")):
        yield f"on:{dotted(callee).rpartition('.')[0].rpartition('.')[2]}"


def _name(node: Node | None) -> str:
    last = (node.child("property") or node) if node else None
    return last.text if last and "identifier" in last.kind else ""
