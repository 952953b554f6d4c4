"""The calls that write or query with a mapping, or that take SQL, a command or a path."""

import ast
import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.routes import template_of
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.phases.security.flow.calls import RECEIVERS, parameter_of, reference


class Use(Enum):
    SQL = "becomes SQL text"
    COMMAND = "becomes a command"
    PATH = "becomes a file path"
    MAPPING = "is passed as a whole mapping"
    ATTRIBUTE = "chooses which attributes are set"


class Intake(Struct, frozen=True):
    value: ast.expr | None
    use: Use
    model: str = ""
    """It counts only if this name turns out to be a database model."""


def _named(module: str, names: str) -> list[str]:
    return [f"{module}.{name}" for name in names.split()]


_TWO_PATHS = [
    *_named("os", "rename replace"),
    *_named("shutil", "copy copy2 copyfile copytree move"),
]
_SUBPROCESS = _named("subprocess", "run call check_call check_output Popen")
_FIRST_ARGUMENT = {
    **dict.fromkeys(_named("os", "system popen"), Use.COMMAND),
    **dict.fromkeys(_named("subprocess", "getoutput getstatusoutput"), Use.COMMAND),
    "asyncio.create_subprocess_shell": Use.COMMAND,
    **dict.fromkeys(("builtins.open", "io.open", "codecs.open", "aiofiles.open"), Use.PATH),
    **dict.fromkeys(
        _named("os", "open remove unlink rmdir mkdir makedirs listdir chmod"), Use.PATH
    ),
    **dict.fromkeys((*_TWO_PATHS, "shutil.rmtree", "flask.send_file"), Use.PATH),
    "flask.send_from_directory": Use.PATH,
    **dict.fromkeys(
        ("fastapi.responses.FileResponse", "starlette.responses.FileResponse"), Use.PATH
    ),
    **dict.fromkeys(
        _named("sqlalchemy", "text sql.text sql.expression.text literal_column"), Use.SQL
    ),
    **dict.fromkeys(("sqlmodel.text", "django.db.models.expressions.RawSQL"), Use.SQL),
    **dict.fromkeys(_named("pandas", "read_sql read_sql_query"), Use.SQL),
}
_FIRST_KEYWORDS = ("file", "path", "path_or_file", "cmd", "command", "args", "sql", "query", "text")
_LOOKUPS = {"django.db.models.Q", *_named("django.shortcuts", "get_object_or_404 get_list_or_404")}
_PATH_METHODS = {
    *("read_text", "read_bytes", "write_text", "write_bytes", "unlink", "rmdir", "mkdir"),
    *("touch", "iterdir", "open"),
}
_SQL_METHODS = {
    *("execute", "executemany", "executescript", "exec_driver_sql", "execute_sql", "raw", "text"),
    *("fetch", "fetchrow", "fetchval", "fetch_all", "fetch_one"),
}
_QUERY_METHODS = {"create", "create_user", "update", "filter", "exclude", "get", "values"}
_ONLY_QUERY_METHODS = {"get_or_create", "update_or_create", "filter_by"}
_QUERY_STARTS = {"objects", "_default_manager", "query", "get_queryset", "queryset"}
_STATEMENTS = {*_named("sqlalchemy", "insert update"), *_named("sqlmodel", "insert update")}
_MONGO_METHODS = {
    *(f"{verb}_{count}" for verb in ("insert", "update", "delete") for count in ("one", "many")),
    *(f"find_one{end}" for end in ("", "_and_update", "_and_delete", "_and_replace", "_or_404")),
    *("replace_one", "count_documents"),
}
_CONNECTION = regex(r"(^|_)(cur|curs|cursor|con|conn|connection|db|database|session|engine)$")
_COLLECTION = regex(r"(^|_)(db|mongo|collection|MongoClient)$")
_SQL = regex(r"\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b", re.I | re.S)
_LONGEST_CHAIN = 40


def intakes(module: PythonModule, call: ast.Call) -> Iterator[Intake]:
    callee = module.names.callee(call) or ""
    if callee in _FIRST_ARGUMENT:
        yield Intake(argument(call, 0, *_FIRST_KEYWORDS), _FIRST_ARGUMENT[callee])
        if callee in _TWO_PATHS:
            yield Intake(argument(call, 1, "dst"), Use.PATH)
    elif callee in _SUBPROCESS:
        yield Intake(_command(module, call), Use.COMMAND)
    elif callee in _LOOKUPS:
        yield from _spread(call)
    elif callee == "builtins.setattr" and call.args and _is_row(module, call.args[0]):
        yield Intake(argument(call, 1), Use.ATTRIBUTE)
    else:
        if isinstance(call.func, ast.Attribute):
            yield from _of_text_method(module, call, call.func.value)
            yield from _of_query_method(module, call, call.func.value)
        if any(one.arg is None for one in call.keywords):
            yield from _of_model(module, call)


def _spread(call: ast.Call, model: str = "") -> Iterator[Intake]:
    mappings = (one.value for one in call.keywords if one.arg in (None, "defaults"))
    return (Intake(value, Use.MAPPING, model) for value in mappings)


def _of_model(module: PythonModule, call: ast.Call) -> Iterator[Intake]:
    is_factory = isinstance(call.func, ast.Attribute) and call.func.attr == "create"
    if model := reference(module, getattr(call.func, "value", call) if is_factory else call.func):
        yield from _spread(call, model)


def _command(module: PythonModule, call: ast.Call) -> ast.expr | None:
    """The text that a shell will read, if there is a shell."""
    command, shell = argument(call, 0, "args"), argument(call, None, "shell")
    match module.names.value_of(command) if command else None:
        case ast.List([program, ast.Constant("-c"), script, *_]):
            return script if (text_of(program) or "").endswith("sh") else None
    is_on = shell and getattr(module.names.value_of(shell), "value", None) in (True, 1)
    return command if is_on else None


def _of_text_method(module: PythonModule, call: ast.Call, receiver: ast.expr) -> Iterator[Intake]:
    name = called_name(call)
    if name in _PATH_METHODS:
        yield Intake(receiver, Use.PATH)
    elif name == "save" and call.args and "files" in _chain(module, receiver):
        yield Intake(call.args[0], Use.PATH)
    elif name in _SQL_METHODS and (sql := argument(call, 0, "sql", "query", "raw_query")):
        chain = _chain(module, receiver)
        is_database = chain & _QUERY_STARTS or any(map(_CONNECTION.search, chain))
        if is_database or _SQL.match(template_of(module, sql)):
            yield Intake(sql, Use.SQL)
    elif name == "extra" and _chain(module, receiver) & _QUERY_STARTS:
        for one in (one.value for one in call.keywords if one.arg in ("where", "select")):
            clauses = getattr(one, "elts", None) or getattr(one, "values", ())
            yield from (Intake(clause, Use.SQL) for clause in clauses)


def _of_query_method(module: PythonModule, call: ast.Call, receiver: ast.expr) -> Iterator[Intake]:
    name = called_name(call)
    spellings = {name, name.removeprefix("a")}  # Django's `acreate`
    if name in _MONGO_METHODS or (name == "find" and _is_collection(module, receiver)):
        for document in call.args[: 1 if name in ("find", "find_one") else 2]:
            yield from (Intake(one, Use.MAPPING) for one in _documents(module, document))
    elif spellings & _ONLY_QUERY_METHODS or (
        spellings & _QUERY_METHODS and any(_spread(call)) and _is_query(module, receiver)
    ):
        yield from _spread(call)
    elif call.args:
        yield Intake(_row_given(module, call, receiver), Use.MAPPING)


def _row_given(module: PythonModule, call: ast.Call, receiver: ast.expr) -> ast.expr | None:
    """The argument that is a mapping of columns, where it is not spread."""
    match called_name(call), receiver:
        case "bulk_insert_mappings" | "bulk_update_mappings", _:
            return argument(call, 1, "mappings")
        case "update", ast.Attribute(owner, "__dict__"):
            return call.args[0] if _is_row(module, owner) else None
        case "update", _ if _is_query(module, receiver) and not _is_field(module, receiver):
            return call.args[0]
        # A queryset's `values` takes the names of fields; a statement's takes a row.
        case "values", _ if _chain(module, receiver) & {"insert", "update"}:
            return call.args[0]
    return None


def _documents(module: PythonModule, node: ast.expr) -> Iterator[ast.expr]:
    yield node
    if isinstance(literal := module.names.value_of(node), ast.Dict):
        entries = zip(literal.keys, literal.values, strict=True)
        yield from (value for key, value in entries if text_of(key) in ("$set", "$match"))


def _is_collection(module: PythonModule, node: ast.expr) -> bool:
    return any(map(_COLLECTION.search, _chain(module, node)))


def _is_query(module: PythonModule, node: ast.expr) -> bool:
    """A variable that is merely called `query` may well be a dictionary."""
    chain = _chain(module, node, with_variables=False)
    is_related = any(name.endswith("_set") for name in chain)
    is_related |= any(_is_users(one) for one in module.tree.within(node, ast.Attribute))
    return is_related or bool(chain & (_QUERY_STARTS | _STATEMENTS | {"insert", "update"}))


def _is_users(node: ast.Attribute) -> bool:
    """`request.user.orders`."""
    match node.value:
        case ast.Attribute(ast.Name("request") | ast.Attribute(attr="request"), "user"):
            return True
    return False


def _is_field(module: PythonModule, node: ast.expr) -> bool:
    """In `row.settings.update(...)`, the receiver is only a value of a row."""
    value = module.names.value_of(node)
    return isinstance(value, ast.Attribute) and value.attr not in _QUERY_STARTS


def _is_row(module: PythonModule, node: ast.expr) -> bool:
    """It came from a query or from the caller, or its function stores something."""
    if (parameter := parameter_of(module, node)) and parameter.arg not in RECEIVERS:
        return True
    function = module.tree.enclosing_function(node)
    calls = module.tree.within(function, ast.Call) if function else []
    stores = any(called_name(one) in ("save", "asave", "commit", "flush") for one in calls)
    return stores or _is_query(module, node)


def _chain(module: PythonModule, start: ast.expr, *, with_variables: bool = True) -> set[str]:
    """The names in `a.b().c`, and in whatever its variable was given."""
    names: set[str] = set()
    nodes: list[ast.AST | None] = [start]
    for node in nodes:
        match node if len(nodes) < _LONGEST_CHAIN else None:
            case ast.Attribute(inner, name):
                names.add(name)
                nodes.append(inner)
            case ast.Call(inner) | ast.Subscript(inner) | ast.Await(inner):
                nodes.append(inner)
            case ast.Name(name) as variable:
                names.add(name if with_variables else module.names.qualified(variable) or "")
                nodes += (
                    b.value for b in module.names.bindings_of(variable) if b.value not in nodes
                )
    return names
