"""String literals, by the name under which the code keeps, passes or compares them."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.secrets import needs_parent

# Parameters that are commonly passed by position, by the last names of what is called.
_POSITIONAL = {
    **dict.fromkeys(
        ("login", "simple_bind_s", "HTTPBasicAuth", "HTTPDigestAuth", "BasicAuth"), (1, "password")
    ),
    **dict.fromkeys(("set_password", "make_password"), (0, "password")),
    **dict.fromkeys(("create_user", "create_superuser"), (2, "password")),
    **dict.fromkeys(
        ("Fernet", "URLSafeSerializer", "URLSafeTimedSerializer", "hmac.new", "AES.new"),
        (0, "secret_key"),
    ),
    **dict.fromkeys(("jwt.encode", "jwt.decode"), (1, "secret_key")),
}
_POSITIONAL_ENDS = {name.rpartition(".")[2] for name in _POSITIONAL}
# Calls whose result is their first argument in another form.
_WRAPPERS = frozenset(
    {"str", "bytes", "SecretStr", "SecretBytes", "Secret", "Field", "b64decode", "fromhex"}
)
_METHODS = frozenset({"encode", "decode", "strip"})
_LOOK_UPS = frozenset({"get", "getenv", "pop", "setdefault", "env", "config", "str", "getattr"})
_DEFAULTS = ("default", "fallback", "default_value", "default_var")

_OPTION = r"([a-z]+_)?(secret|key|token|password)(_key)?"
_SIGNERS = r"(jose\.)?jwt\.(en|de)code|itsdangerous\..+|.+\.SessionMiddleware"
_SIGNING_SETTINGS = frozenset({"SECRET_KEY", "JWT_SECRET_KEY", "JWT_SECRET"})
_SIGNS_OF_SETTINGS = ("INSTALLED_APPS", ".config", "class Config", "import jwt")

_Label = tuple[str | None, ast.expr, ast.AST]


class Labelled(Struct, frozen=True):
    name: str
    text: str
    node: ast.expr
    holder: ast.AST
    """What names it: a statement, a keyword, a parameter, a key or a call."""


def labelled_strings(module: PythonModule, wanted: Callable[[str], object]) -> Iterator[Labelled]:
    """The literals that a wanted name can stand for, as a default or a branch too."""
    for name, value, holder in _labels(module):
        if wanted(name):
            yield from (Labelled(name, *literal, holder) for literal in _literals(module, value))


def signing_keys(module: PythonModule) -> Iterator[tuple[Labelled, bool]]:
    """The literals that sign sessions or tokens, each with whether it is only a setting."""
    for name, value, holder in _labels(module):
        is_setting = name in _SIGNING_SETTINGS
        if _sets_up_signing(module, holder) if is_setting else _signs(module, name, holder):
            yield from (
                (Labelled(name, *literal, holder), is_setting)
                for literal in _literals(module, value)
            )


def _sets_up_signing(module: PythonModule, holder: ast.AST) -> bool:
    """The same name also holds the keys of clients, and the names of fields."""
    if isinstance(holder, ast.Assign | ast.AnnAssign | ast.keyword):
        return any(word in module.text for word in _SIGNS_OF_SETTINGS)
    return False


def _signs(module: PythonModule, name: str, holder: ast.AST) -> bool:
    if name not in ("secret_key", "key", "cookie_secret"):
        return False
    if isinstance(holder, ast.Assign):
        owner = _name(getattr(holder.targets[0], "value", None)) or ""
        return name == "secret_key" and owner.lower().endswith(("app", "application"))
    call = module.tree.parents[holder] if isinstance(holder, ast.keyword) else holder
    if not isinstance(call, ast.Call):
        return False
    names = (module.names.qualified(node) or "" for node in (call.func, *call.args[:1]))
    return name == "cookie_secret" or any(re.fullmatch(_SIGNERS, one) for one in names)


@lru_cache(maxsize=1)
def _labels(module: PythonModule) -> list[tuple[str, ast.expr, ast.AST]]:
    kinds = (_assigned, _keyed, _qualified, _defaults, _compared, _passed)
    return [(name, value, at) for kind in kinds for name, value, at in kind(module) if name]


def literal_text(node: ast.AST) -> str | None:
    """The text of a string or bytes literal, or of a sum of them."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        right = literal_text(node.right)
        left = right and literal_text(node.left)
        return left + right if left and right else None
    if isinstance(node, ast.JoinedStr) and len(node.values) == 1:
        return text_of(node.values[0])
    if isinstance(node, ast.Constant) and isinstance(node.value, bytes):
        text = node.value.decode("latin-1")
        return text if text.isascii() else node.value.hex()
    return text_of(node)


def _name(node: ast.AST | None) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript():
            return text_of(node.slice)
        case ast.Call(args=[first, *_]) if called_name(node) in _LOOK_UPS:
            return text_of(first)
    return text_of(node)


def _assigned(module: PythonModule) -> Iterator[_Label]:
    for target, value in module.tree.assignments():
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = zip(target.elts, value.elts, strict=False)
            yield from ((_name(node), part, part) for node, part in pairs)
        else:
            yield _name(target), value, module.tree.parents[target]
    for walrus in module.tree.nodes(ast.NamedExpr):
        yield walrus.target.id, walrus.value, walrus
    for statement in module.tree.nodes(ast.Return):
        function = module.tree.parents[statement]
        if statement.value and isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            yield function.name, statement.value, statement


def _keyed(module: PythonModule) -> Iterator[_Label]:
    for mapping in module.tree.nodes(ast.Dict):
        for key, value in zip(mapping.keys, mapping.values, strict=True):
            yield text_of(key), value, key or value
    for pair in module.tree.nodes(ast.Tuple):
        if len(pair.elts) == 2:
            yield text_of(pair.elts[0]), pair.elts[1], pair


def _qualified(module: PythonModule) -> Iterator[_Label]:
    """An entry under its dictionary's name too: `API_KEYS = {"prod": ...}`."""
    for target, mapping in module.tree.assignments():
        if isinstance(mapping, ast.Dict) and (outer := _name(target)):
            yield from (
                (f"{outer}.{inner}", value, key)
                for key, value in zip(mapping.keys, mapping.values, strict=True)
                if key and (inner := text_of(key)) and needs_parent(inner)
            )


def _defaults(module: PythonModule) -> Iterator[_Label]:
    for signature in module.tree.nodes(ast.arguments):
        positional = reversed(signature.posonlyargs + signature.args)
        for parameter, default in (
            *zip(positional, reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ):
            if default:
                yield parameter.arg, default, parameter


def _compared(module: PythonModule) -> Iterator[_Label]:
    for comparison in module.tree.nodes(ast.Compare):
        left, right = comparison.left, comparison.comparators[0]
        if _refuses(module, comparison):
            continue
        if text_of(left) is None:
            yield _name(left), right, comparison
        elif isinstance(comparison.ops[0], ast.Eq | ast.NotEq):
            yield _name(right), left, comparison


def _refuses(module: PythonModule, comparison: ast.Compare) -> bool:
    """`if KEY == "...": raise` names a value in order to forbid it."""
    if not isinstance(comparison.ops[0], ast.Eq | ast.In):
        return False
    parent = module.tree.parents[comparison]
    if isinstance(parent, ast.BoolOp):
        parent = module.tree.parents[parent]
    return isinstance(parent, ast.If) and isinstance(parent.body[-1], ast.Raise)


def _passed(module: PythonModule) -> Iterator[_Label]:
    for call in module.tree.nodes(ast.Call):
        for keyword in call.keywords:
            yield keyword.arg, keyword.value, keyword
            if keyword.arg in _DEFAULTS:
                yield from ((text_of(arg), keyword.value, call) for arg in call.args)
            elif keyword.arg == "auth" and isinstance(keyword.value, ast.Tuple):
                yield from (("password", element, keyword) for element in keyword.value.elts[1:])
        if call.args:
            yield from _by_position(call)


def _by_position(call: ast.Call) -> Iterator[_Label]:
    called = called_name(call)
    for first, second in pairwise(call.args):
        # `getenv("TOKEN", ...)`, `setattr(user, "password", ...)`
        yield text_of(first), second, call
        if called in ("compare_digest", "constant_time_compare"):
            yield from ((_name(first), second, call), (_name(second), first, call))
    if called not in _POSITIONAL_ENDS:
        return
    owner = _name(getattr(call.func, "value", None))
    position, name = _POSITIONAL.get(called) or _POSITIONAL.get(f"{owner}.{called}", (0, ""))
    if name and position < len(call.args):
        yield name, call.args[position], call


def _literals(module: PythonModule, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    waiting, seen = [value], set()
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if (text := literal_text(node)) is not None:
            yield text, node
        else:
            waiting += reversed(_sources(module, node))


def _sources(module: PythonModule, node: ast.expr) -> list[ast.expr]:
    """The expressions that this one may evaluate to, or hold."""
    match node:
        case ast.Name():
            return [module.names.value_of(node)]
        case ast.BoolOp(values=parts) | ast.List(elts=parts) | ast.Tuple(elts=parts):
            return parts
        case ast.Set():
            return node.elts
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in _METHODS:
            return [owner]
        case ast.Call():
            return _passed_through(node)
    return []


def _passed_through(call: ast.Call) -> list[ast.expr]:
    called = called_name(call)
    if default := argument(call, None, *_DEFAULTS):
        return [default]
    if called == "get" and _names_an_option(call):
        return []
    if called in _LOOK_UPS and len(call.args) > 1 + (called == "getattr"):
        return call.args[-1:]
    is_setting = called == "str" and isinstance(call.func, ast.Attribute)  # `env.str("NAME")`
    return call.args[:1] if called in _WRAPPERS and not is_setting else []


def _names_an_option(call: ast.Call) -> bool:
    """ConfigParser's `get("site", "secret")` takes a section and an option, and no default."""
    section, option, *_ = (*(literal_text(arg) or "" for arg in call.args), "", "")
    is_section = section.islower() and not re.search(_OPTION, section)
    return is_section and re.fullmatch(_OPTION, option) is not None
