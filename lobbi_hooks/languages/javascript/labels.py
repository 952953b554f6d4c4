"""String literals, by the names under which a JS/TS file keeps, passes or compares them."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    key_of,
    member_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets import needs_parent

# Parameters that are passed by position, by the last name of what is called.
_POSITIONAL = {
    **dict.fromkeys(("sign", "verify", "jwtVerify", "createHmac"), (1, "secret_key")),
    **dict.fromkeys(
        ("createCipheriv", "createDecipheriv", "encrypt", "decrypt"), (1, "secret_key")
    ),
    **dict.fromkeys(("login", "signIn", "authenticate"), (1, "password")),
    **dict.fromkeys(("Sequelize", "signInWithEmailAndPassword"), (2, "password")),
    **dict.fromkeys(("hash", "hashSync"), (0, "password")),
    "cookieParser": (0, "secret"),
    "twilio": (1, "auth_token"),
}
# Calls whose result is their first argument in another form, or has it as a default.
_WRAPPERS = frozenset({"from", "encode", "String", "atob", "btoa", "default", "ref", "useState"})
_SIGNERS = (
    r"(?P<second>jsonwebtoken:(sign|verify)|jwt-simple:(en|de)code)"
    r"|(express-session|cookie-session|cookie-parser|express-jwt|koa-jwt):\w*"
    r"|@nestjs/jwt:JwtModule\.register|passport-jwt:Strategy"
)
_SIGNING_OPTIONS = ("secret", "keys", "secretOrKey")
_UUID = r"[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}"
_EQUALITY = frozenset({"===", "==", "!==", "!="})
_DECLARING = (
    "variable_declarator",
    "public_field_definition",
)
_DEFAULTING = ("assignment_pattern", "object_assignment_pattern", "required_parameter")
_ILLUSTRATIONS = frozenset({"example", "examples", "placeholder"})
# The key beside one of these only identifies a search index or a Firebase application.
_BESIDE_PUBLIC_KEY = frozenset({"indexName", "authDomain"})


def literals(script: Script) -> Iterator[tuple[str, Node]]:
    """Each string or sum of strings. What a template substitutes stands as `${}`."""
    for node in script.tree.nodes("string", "template_string"):
        text = _text(node)
        while (sum_ := node.parent) and "+" in sum_.tokens and node.field == "left":
            if (more := text_of(sum_.child("right"))) is None:
                break
            text, node = text + more, sum_
        is_added = node.field == "right" and node.parent and "+" in node.parent.tokens
        if not (is_added and node.parent and _is_literal(node.parent.children[0])):
            yield text, node


def signing_keys(script: Script) -> Iterator[tuple[str, Node]]:
    """The literals that sign sessions or tokens."""
    if not any(word in script.text for word in ("jsonwebtoken", "jwt", "session", "cookie-")):
        return
    for call in script.tree.nodes("call_expression", "new_expression"):
        signer = re.fullmatch(_SIGNERS, script.names.of(callee_of(call)) or "")
        if signer is None:
            continue
        arguments = arguments_of(call)[1:2] if signer["second"] else arguments_of(call)[:1]
        waiting = [script.bindings.value_of(argument) for argument in arguments]
        for node in waiting:
            options = properties_of(node)
            parts = [options[key] for key in _SIGNING_OPTIONS if key in options]
            if node.kind == "array" or {"||", "??"} & set(node.tokens):
                parts = node.children
            waiting += (one for one in map(script.bindings.value_of, parts) if one not in waiting)
            if (text := text_of(node)) is not None:
                yield text, node


def _text(node: Node) -> str:
    pieces = (
        "${}" if child.kind == "template_substitution" else child.text for child in node.children
    )
    return text_of(node) or "".join(pieces)


def _is_literal(node: Node) -> bool:
    while "+" in node.tokens and text_of(node.child("right")) is not None:
        node = node.children[0]
    return text_of(node) is not None


def illustrates(node: Node) -> bool:
    """Whether it is an example in the description of an API or a form, or a type."""
    holders = (outer for outer in node.ancestors() if outer.kind in ("pair", "jsx_attribute"))
    is_type = node.parent is not None and node.parent.kind == "literal_type"
    return is_type or any(key_of(holder.children[0]) in _ILLUSTRATIONS for holder in holders)


def labels_of(script: Script, value: Node) -> Iterator[str]:
    """The names that a value goes by, as a default or a branch and through a variable too."""
    values = [value]
    for node in values:
        parent = node.parent
        if parent is None:
            continue
        yield from filter(None, _names(node, parent))
        if outer := _carrier(node, parent):
            values.append(outer)
        elif parent.kind == "variable_declarator" and len(values) < 20:
            binding = script.bindings.of(parent.child("name"))
            values += script.bindings.uses(binding) if binding else ()


def _carrier(node: Node, parent: Node) -> Node | None:
    """The expression around it that may evaluate to it, or that lists it."""
    if parent.kind in ("array", "jsx_expression") or {"||", "??"} & set(parent.tokens):
        return parent
    if parent.kind == "ternary_expression":
        return None if node.field == "condition" else parent
    call = call_taking(node)
    if call is None:
        return None
    is_fallback = called_name(call) in ("get", "env", "getEnv") and node is not parent.children[0]
    return call if is_fallback or called_name(call) in _WRAPPERS else None


def _name(node: Node | None) -> str | None:
    if node is not None and (member := member_of(node)):
        return member[1]
    if node is not None and node.kind == "call_expression":
        return next(map(text_of, arguments_of(node)), None)
    if node is not None and node.kind == "array_pattern" and node.children:
        return key_of(node.children[0])
    return key_of(node)


def _names(node: Node, parent: Node) -> Iterator[str | None]:
    if parent.kind == "pair" and node.field == "value":
        yield from _keyed(parent)
    elif node.kind == "shorthand_property_identifier":
        yield node.text
    elif parent.kind in (*_DECLARING, *_DEFAULTING, *ASSIGNMENTS) and node is parent.children[-1]:
        yield _name(parent.child("name") or parent.child("left") or parent.child("pattern"))
    elif parent.kind == "enum_assignment" and not re.fullmatch(_UUID, text_of(node) or ""):
        yield _name(parent.child("name"))
    elif parent.kind == "jsx_attribute":
        yield parent.children[0].text
    elif parent.kind == "binary_expression":
        yield _other_operand(node, parent)
    elif parent.kind == "return_statement" or (parent.kind in FUNCTIONS and node.field == "body"):
        function = function_of(node)
        yield own_name(function) if function else None
    elif call := call_taking(node):
        yield from _passed(call, arguments_of(call).index(node))


def _other_operand(node: Node, operation: Node) -> str | None:
    """What a value is compared with, or is the fallback of."""
    is_compared = not _EQUALITY.isdisjoint(operation.tokens) and not _refuses(operation)
    if not is_compared and {"||", "??"}.isdisjoint(operation.tokens):
        return None
    other = next((child for child in operation.children if child is not node), node)
    return _name(other.child("left") or other) if text_of(other) is None else None


def _keyed(pair: Node) -> Iterator[str | None]:
    key, holder = key_of(pair.child("key")) or "", pair.parent
    beside = properties_of(holder)
    if holder is None or not _BESIDE_PUBLIC_KEY.isdisjoint(beside):
        return
    if key == "value":
        yield text_of(beside.get("name") or beside.get("key"))
    elif needs_parent(key) and holder.parent:
        yield from (f"{outer}.{key}" for outer in _names(holder, holder.parent) if outer)
    else:
        yield key


def _refuses(comparison: Node) -> bool:
    """`if (KEY === "...") throw` names a value in order to forbid it."""
    statement = comparison.enclosing("if_statement")
    body = statement.child("consequence") if statement else None
    throws = body is not None and "throw_statement" in (
        node.kind for node in (body, *body.children)
    )
    return throws and not {"===", "=="}.isdisjoint(comparison.tokens)


def _passed(call: Node, position: int) -> Iterator[str | None]:
    name = called_name(call)
    if position:  # `headers.set("X-Api-Key", ...)`, `config.get("TOKEN", ...)`
        yield text_of(arguments_of(call)[position - 1])
    elif name.startswith(("set", "with")):
        yield name
    at, label = _POSITIONAL.get(name, (None, ""))
    is_digest = at == 0 and name.startswith("hash") and "crypt" not in dotted(callee_of(call))
    yield label if position == at and not is_digest else None
