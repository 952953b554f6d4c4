"""Request data that reaches a query, a command or a path within one function."""

import ast
from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name
from lobbi_hooks.project.extractor import FileCheck

_BANDIT = tuple(f"B{number}" for number in range(602, 612))
_INPUT = {"POST", "GET", "body", "data", "json", "get_json", "form", "args", "query_params"}
_COPYING = {"get", "copy", "dict", "to_dict", "strip", "lower", "format", "join", "loads", "str"}
_TEXT_SINKS = {
    **dict.fromkeys(("os.system", "os.popen", "subprocess.getoutput"), "a shell command"),
    **dict.fromkeys(("builtins.open", "os.remove", "os.unlink", "shutil.rmtree"), "a file path"),
    **dict.fromkeys(("sqlalchemy.text", "sqlalchemy.sql.text"), "SQL text"),
}


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    for call in module.tree.nodes(ast.Call) if "request" in module.text else ():
        for value, what in _sinks(module, call):
            if source := _source(module, value, set()):
                message = f"Request data becomes {what} in {called_name(call)}(), unvalidated."
                evidence = module.evidence(source, "The request is read here.")
                yield module.hit(call, message, evidence=(evidence,))


def _sinks(module: PythonModule, call: ast.Call) -> Iterator[tuple[ast.expr | None, str]]:
    callee = module.names.callee(call) or ""
    receiver = getattr(call.func, "value", None)
    owner = getattr(receiver, "attr", None) or getattr(receiver, "id", None)
    shell = argument(call, None, "shell")
    if callee in _TEXT_SINKS:
        yield argument(call, 0), _TEXT_SINKS[callee]
    elif callee.startswith("subprocess.") and getattr(shell, "value", False):
        yield argument(call, 0, "args"), "a shell command"
    elif called_name(call) == "execute" and owner in ("cursor", "cur", "conn", "db", "session"):
        yield argument(call, 0), "SQL text"
    elif owner in ("objects", "query"):
        yield from ((one.value, "a whole row or filter") for one in call.keywords if not one.arg)


def _source(module: PythonModule, node: ast.AST | None, seen: set[ast.AST]) -> ast.AST | None:
    if node is None or node in seen or _is_tested(module, node):
        return None
    seen.add(node)
    if isinstance(node, ast.Attribute):
        name = module.names.qualified(node.value) or ast.unparse(node.value)
        is_request = name in ("flask.request", "request", "self.request")
        return node if is_request and node.attr in _INPUT else None
    return next(filter(None, (_source(module, one, seen) for one in _parts(module, node))), None)


def _is_tested(module: PythonModule, node: ast.AST) -> bool:
    """Whether its function looks the variable up in a collection, as an allow-list does."""
    function = module.tree.enclosing_function(node)
    if not isinstance(node, ast.Name) or function is None:
        return False
    tests = module.tree.within(function, ast.Compare)
    looked_up = (one.left for one in tests if isinstance(one.ops[0], ast.In | ast.NotIn))
    return any(getattr(one, "id", None) == node.id for one in looked_up)


def _parts(module: PythonModule, node: ast.AST) -> list[ast.AST | None]:
    match node:
        case ast.Name():
            return [one.value for one in module.names.bindings_of(node)]
        case ast.Await(value=one) | ast.Subscript(value=one) | ast.FormattedValue(value=one):
            return [one]
        case ast.JoinedStr() | ast.BoolOp() | ast.BinOp(op=ast.Add() | ast.Mod()):
            return list(ast.iter_child_nodes(node))
        case ast.Call() if called_name(node) in _COPYING and not argument(node, None, "type"):
            given = [] if called_name(node) == "get" else node.args
            return [getattr(node.func, "value", None), *given]
        case ast.Call(func=ast.Attribute() as method):
            return [method]
    return []


_VIEW = "from .models import Tag\ndef add(request):\n    Tag.objects.create({})\n"

RULE = Rule(
    id="unvalidated-input",
    phase="security",
    category="security",
    summary="Request data reaches a query as a whole mapping, or becomes SQL, a command or a path.",
    explanation="""
        The sender then chooses which columns are written, or what is run or opened. A single
        bound value is safe, and so is what a form, schema or any unknown function returns.
    """,
    cure="Pass the data through a form or schema, bind SQL values, and give commands as lists.",
    impact=8,
    effort=6,
    standards=("CWE-20",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT)),
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={"views.py": _VIEW.format("**request.POST.dict()")},
        good={"views.py": _VIEW.format('name=request.POST["name"]')},
    ),
)
