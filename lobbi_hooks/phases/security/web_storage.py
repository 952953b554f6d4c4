"""What a script writes to `localStorage` and `sessionStorage`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import WORD_PART, Hit, Remedy
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.bindings import Binding
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    dotted,
    key_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets.naming import is_plain_name
from lobbi_hooks.phases.security.html_risks import words
from lobbi_hooks.project.extractor import Extractor

_STORE = r"(^|[.:$])((local|session)Storage)(\(\))?$"
_HOOK = r"(use|set|saveTo|writeTo|atomWith)(Local|Session|)Storage(State|Item|Value)?"
_MAY_MATTER = r"Storage|[tT]oken|TOKEN|jwt|JWT"
_ENDINGS = words("key name storage local session value string str data v item")
_OF_AUTH = words("auth access refresh id session user bearer oauth jwt login api")
_OTHER_KINDS = words("""
    csrf xsrf antiforgery verification push fcm apns gcm firebase device notification messaging page
    pagination next prev previous continuation cursor sync design theme color colour style cancel
    captcha recaptcha turnstile max min num count total has is show remember selected search cart
    checkout share invite invitation anonymous public swap
""")
_CONSTANTS = ("true", "false", "null", "undefined", "number")
_MARKER = r"\d?|[A-Za-z_-]{1,15}"
"""A word that is written in the source is no credential."""


class StorageUse(Struct, frozen=True, array_like=True):
    written: tuple[Hit, ...] = ()
    handed: tuple[tuple[str, Hit], ...] = ()
    """Tokens given, with a key, to a function that may be a wrapper."""
    wrappers: tuple[str, ...] = ()
    """The functions that store under a key which their caller chooses."""


def _use_of(script: Script) -> StorageUse:
    if not re.search(_MAY_MATTER, script.text):
        return StorageUse()
    written, handed, wrappers = [], [], []
    for node, store, key, value in _writes(script):
        token = _token(script, key, value)
        if token and store:
            written.append(_hit(script, node, token, store))
        elif token and ":" in (reference := script.references.called(node) or ""):
            handed.append((reference, _hit(script, node, token, "web storage")))
        elif store:
            names = map(script.bindings.of, script.tree.subtree(script.bindings.value_of(key)))
            wrappers += [script.naming.key(b.scope) for b in names if b and _is_argument(b)]
    return StorageUse(tuple(written), tuple(handed), tuple(wrappers))


def _is_argument(binding: Binding) -> bool:
    return binding.kind == "parameter" and binding.scope.kind != "catch_clause"


def _writes(script: Script) -> Iterator[tuple[Node, str, Node, Node | None]]:
    """Each with its store, its key and its value. Without a store, it is any call with two."""
    for call in script.tree.nodes("call_expression"):
        given, method = arguments_of(call), method_of(call)
        if hook := given and re.fullmatch(_HOOK, called_name(call)):
            yield call, f"{hook[2].lower()}Storage" if hook[2] else "web storage", given[0], None
        elif len(given) >= 2:
            is_set = method is not None and method[1] in ("setItem", "set")
            yield call, _store(script, method[0]) if method and is_set else "", given[0], given[1]
    for write in script.tree.nodes("assignment_expression") if "Storage" in script.text else ():
        target = write.children[0]
        owner, key = target.child("object"), target.child("property") or target.child("index")
        if owner and key and (store := _store(script, owner)):
            yield write, store, key, write.child("right")


def _store(script: Script, node: Node) -> str:
    value = script.bindings.value_of(node)
    if value.kind == "ternary_expression":
        return next(filter(None, (_named_store(script, child) for child in value.children[1:])), "")
    return _named_store(script, node)


def _named_store(script: Script, node: Node) -> str:
    """One that the file declares for itself is something else."""
    is_declared = script.bindings.of(node) is not None
    reference = script.names.of(node) or ("" if is_declared else dotted(node))
    if reference == "Storage()":
        return "web storage"
    found = re.search(_STORE, reference) if not (is_declared and reference[:1] == ":") else None
    if found:
        return found[2]
    # `const storage = () => window.localStorage`, and the like
    name = called_name(node)
    functions = script.tree.nodes(*FUNCTIONS) if "stor" in name.lower() else ()
    makers = (function for function in functions if own_name(function).rpartition(".")[2] == name)
    returned = (result for maker in makers for result in script.tree.returned(maker))
    names = (dotted(one) for value in returned for one in (value, *value.children[1:]))
    return next((match[2] for one in names if (match := re.search(_STORE, one))), "")


def _token(script: Script, key: Node, value: Node | None) -> str:
    """The name that shows it to be an auth token, if one does."""
    text = text_of(value) if value else None
    if (value and value.kind in _CONSTANTS) or (text is not None and re.fullmatch(_MARKER, text)):
        return ""
    keys = list(_key_names(script, key))
    if any(_OTHER_KINDS.intersection(_words(one)[-3:]) for one in keys):
        return next(filter(_names_token, keys[:1]), "")
    names = (*keys, *(_value_names(script, value) if value else ()))
    return next(filter(_names_token, names), "")


def _key_names(script: Script, key: Node) -> Iterator[str]:
    value = script.bindings.value_of(key)
    if owner := value.child("object"):
        entries = properties_of(script.bindings.value_of(owner))
        value = entries.get(key_of(value.child("property")) or "", value)
    if value.kind in ("string", "template_string", "binary_expression"):
        yield "_".join(node.text for node in script.tree.within(value, "string_fragment"))
    binding = script.bindings.of(key)
    if binding is None or binding.kind != "parameter":
        yield dotted(key).rpartition(".")[2]


def _value_names(script: Script, value: Node) -> Iterator[str]:
    values = [value]
    for node in values:
        if len(values) > 50:
            return
        if node.kind in ("object", "template_string", "template_substitution", "spread_element"):
            values += node.children
        elif node.kind == "pair" and node.children[-1].kind not in _CONSTANTS:
            yield key_of(node.child("key")) or ""
            values += node.of_kind("object")
        elif node.kind in ("string", "string_fragment"):
            yield "Bearer" if node.text.strip("\"'") == "Bearer " else ""
        elif called_name(node) in ("stringify", "btoa", "String"):
            values += arguments_of(node)[:1]
        elif {"||", "??", "+"} & set(node.tokens):
            values += node.children
        elif name := dotted(node):
            yield name.rpartition(".")[2] if "(" not in name[-2:] else ""
            held = script.bindings.value_of(node)
            values += [held] if held is not node else []


def _words(name: str) -> list[str]:
    return [one.lower() for one in WORD_PART.findall(name)]


def _names_token(name: str) -> bool:
    said = _words(name)
    while said and said[-1] in _ENDINGS:
        said.pop()
    if not said:
        return False
    noun, before = said[-1], said[-3:-1]
    if noun.endswith(("token", "tokens")) and (glued := noun.partition("token")[0]):
        noun, before = noun.removeprefix(glued), [*before, glued]
    is_auth = (not _OF_AUTH.isdisjoint(before[-1:]) and before[-1] != "id") or before == ["id"]
    if not _OTHER_KINDS.isdisjoint(before) and not (is_auth and before[0] not in ("has", "is")):
        return False
    return noun in ("token", "jwt", "bearer", "authorization") or (noun == "tokens" and is_auth)


def _hit(script: Script, node: Node, token: str, store: str) -> Hit:
    name = f"`{token}`" if is_plain_name(token) else "An auth token"
    remedy = Remedy(f"Move the auth token from {store} to an HttpOnly cookie")
    message = f"{name} is written to {store}, where any script on the page can read it."
    return script.hit(node, message, remedy=remedy)


STORAGE = Extractor(
    name="javascript-storage", language=JAVASCRIPT, extract=_use_of, returns=StorageUse
)
