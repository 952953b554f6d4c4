"""What Django's and Alembic's migrations do to tables and columns."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from msgspec.structs import replace

from lobbi_hooks.languages.python.migrations import ANY_TABLE, name_at, strings_in, table_of, undoes
from lobbi_hooks.languages.python.module import PythonModule, span
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.sql.operations import Operation, Operations, column_flags, operations_in
from lobbi_hooks.models.loader import vocabulary

_SIDES = {"state_operations": "state", "database_operations": "database"}
_SIDES_BY_POSITION = {"SeparateDatabaseAndState": ("database", "state")}
_OWN = ("django.", "sqlalchemy.", "sqlmodel.", "alembic.", "builtins.", LOCAL)
_GLOBAL_REGISTRY = ("django.apps.apps.get_model", "django.contrib.auth.get_user_model")


def operations_of(module: PythonModule) -> Operations:
    marks = {getattr(target, "id", ""): value for target, value in module.tree.assignments()}
    stem = PurePosixPath(module.path).stem
    calls = [call for call in module.tree.nodes(ast.Call) if not undoes(module, call)]
    if "down_revision" in marks:
        steps = (
            operation
            for call in calls
            for operation in _placed(module, call, _alembic(module, call))
        )
        revision, follows = (
            strings_in(module, marks.get(n)) for n in ("revision", "down_revision")
        )
        return Operations("alembic", (*steps, *_live(module)), "".join(revision), tuple(follows))
    if not any(cls.name == "Migration" for cls in module.tree.nodes(ast.ClassDef)):
        return Operations("", ())
    app = PurePosixPath(module.path).parent.parent.name.lower()
    steps = (
        operation
        for call in calls
        for operation in _placed(module, call, _django(module, call, app))
    )
    needed = strings_in(module, marks.get("dependencies"))
    return Operations(
        "django",
        (*steps, *_unread(module, marks.get("operations")), *_live(module)),
        stem,
        tuple(name for label, name in pairwise(needed) if label == app),
        tuple(strings_in(module, marks.get("replaces"))),
    )


def _placed(
    module: PythonModule, call: ast.Call, steps: Iterator[Operation]
) -> Iterator[Operation]:
    for step in steps:
        flags = list(step.flags)
        for outer in module.tree.ancestors(call):
            if isinstance(outer, ast.If | ast.IfExp | ast.Try):
                flags.append("conditional")
            elif isinstance(outer, ast.keyword) and outer.arg in _SIDES:
                flags.append(_SIDES[outer.arg])
            elif isinstance(outer, ast.Call):
                sides = zip(
                    _SIDES_BY_POSITION.get(called_name(outer), ()), outer.args, strict=False
                )
                flags += (side for side, node in sides if module.tree.contains(node, call))
        yield replace(step, flags=tuple(flags), line=call.lineno, end_line=span(call)[1])


def _given(module: PythonModule, call: ast.Call, position: int | None, *names: str) -> object:
    """An argument's value if it is a literal, else its expression; None if there is none."""
    node = argument(call, position, *names)
    found = node and module.names.value_of(node)
    return found.value if isinstance(found, ast.Constant) else found


def _size(given: object) -> int:
    return given if type(given) is int and given.bit_length() < 32 else 0


def _sql(module: PythonModule, call: ast.Call) -> Iterator[Operation]:
    given = _given(module, call, 0, "sql", "sqltext")
    if isinstance(given, ast.Call) and called_name(given) in ("text", "DDL", "dedent"):
        given = _given(module, given, 0)
    texts = [given] if isinstance(given, str) else [*map(text_of, getattr(given, "elts", [None]))]
    for text in texts:
        steps = operations_in(text) if text else [Operation("write")]
        yield from (replace(step, flags=(*step.flags, "database")) for step in steps)


def _django(module: PythonModule, call: ast.Call, app: str) -> Iterator[Operation]:
    called = called_name(call)
    if called in ("RunSQL", "execute"):
        yield from _sql(module, call)
    if called not in vocabulary().django_operations:
        return
    kind, *parameters = vocabulary().django_operations[called]
    given = [_given(module, call, place, name) for place, name in enumerate(parameters)]
    model, second, third = (*given, None, None, None)[:3]
    table = f"{app}_{model}".lower()
    if kind == "write":
        yield Operation(kind)
    elif not isinstance(model, str) or ("Field" in called and not isinstance(second, str)):
        yield Operation("unread")
    elif kind == "create":
        yield from _created(module, table, second, third)
    elif kind == "index":
        is_check = isinstance(second, ast.Call) and "Check" in called_name(second)
        names = strings_in(module, second) if isinstance(second, ast.expr) else []
        yield from [Operation(kind, table)] if names and not is_check else ()
    elif "Field" not in called:
        yield Operation(kind, table, name=f"{app}_{second}".lower())
    elif isinstance(third, ast.Call):
        yield _field(module, Operation(kind, table, str(second).lower()), third)
    else:
        yield Operation(
            kind, table, str(second).lower(), third.lower() if isinstance(third, str) else ""
        )


def _created(module: PythonModule, table: str, fields: object, meta: object) -> Iterator[Operation]:
    pairs = zip(meta.keys, meta.values, strict=True) if isinstance(meta, ast.Dict) else ()
    options = {text_of(key): getattr(value, "value", "") for key, value in pairs}
    flags = ("unmanaged",) if options.get("managed") is False else ()
    yield Operation("create", table, name=str(options.get("db_table", "")).lower(), flags=flags)
    for pair in getattr(fields, "elts", [None]):
        match pair:
            case ast.Tuple(elts=[ast.Constant(value=str(name)), ast.Call() as field]):
                yield _field(module, Operation("add", table, name.lower()), field)
            case _:
                yield Operation("unread", table)


def _field(module: PythonModule, step: Operation, field: ast.Call) -> Operation:
    def has(*names: str) -> bool:
        return any(_given(module, field, None, name) not in (None, False) for name in names)

    kind = called_name(field)
    # Another's field class may set any option by itself.
    is_plain = (module.names.callee(field) or "").startswith("django.")
    is_plain &= (
        all(keyword.arg for keyword in field.keywords)
        and kind not in vocabulary().self_filling_fields
    )
    is_blank = has("blank") and not has("null") and kind in vocabulary().text_fields
    has_default = _given(module, field, None, "default") is not None
    flags = {
        "required": is_plain and not has("null"),
        "default": has_default or is_blank or has("auto_now", "auto_now_add"),
        "stored default": _given(module, field, None, "db_default") is not None,
        "computed": kind == "GeneratedField" and has("db_persist"),
        "index": has("db_index") and kind not in vocabulary().relation_fields,
        "unique": has("unique", "primary_key") or kind == "OneToOneField",
    }
    size = _given(module, field, None, "max_length")
    return replace(
        step,
        name=name_at(module, field, None, "db_column"),
        type=kind.lower(),
        size=_size(size),
        flags=tuple(flag for flag, holds in flags.items() if holds),
    )


def _unread(module: PythonModule, listed: ast.expr | None) -> Iterator[Operation]:
    """The operations that are not Django's own, by the names that they are given."""
    found = listed and module.names.value_of(listed)
    for one in getattr(found, "elts", [found] if found else []):
        callee = module.names.callee(module.names.value_of(one)) or ""
        if not callee.startswith("django."):
            names = [text.lower() for text in strings_in(module, one) if text.isidentifier()]
            yield from (Operation("unread", name=name) for name in names or [""])


def _alembic(module: PythonModule, call: ast.Call) -> Iterator[Operation]:
    kind = vocabulary().alembic_operations.get(called_name(call))
    if kind == "sql":
        yield from _sql(module, call)
    elif kind == "write":
        yield Operation(kind)
    elif kind and not _given(module, call, None, "postgresql_concurrently"):
        table, position = table_of(module, call, int(kind == "index"))
        steps = _on_table(module, call, Operation(kind, table), position)
        yield from steps if table != ANY_TABLE else ()


def _on_table(
    module: PythonModule, call: ast.Call, step: Operation, at: int
) -> Iterator[Operation]:
    if step.kind in ("create", "add"):
        yield from [step] if step.kind == "create" else ()
        for node in map(module.names.value_of, (*call.args, *(one.value for one in call.keywords))):
            if isinstance(node, ast.Call) and called_name(node) == "Column":
                yield _column(module, step.table, node)
    elif step.kind == "rename":
        yield replace(step, name=name_at(module, call, 1, "new_table_name"))
    elif not called_name(call).endswith("_column"):
        yield step
    elif column := name_at(module, call, at, "column_name"):
        step = replace(step, column=column)
        if before := argument(call, None, "existing_type"):
            yield replace(_typed(module, step, before), flags=("state",))
        flags = ("required",) if _given(module, call, None, "nullable") is False else ()
        yield replace(_typed(module, step, argument(call, None, "type_")), flags=flags)
        if new := name_at(module, call, None, "new_column_name"):
            yield replace(step, kind="rename", name=new)


def _column(module: PythonModule, table: str, column: ast.Call) -> Operation:
    default = argument(column, None, "server_default")
    makers = {called_name(arg) for arg in column.args if isinstance(arg, ast.Call)}
    is_computed = default and "computed" in column_flags(ast.unparse(default).lower())
    flags = {
        "required": _given(module, column, None, "nullable") is False,
        "default": _given(module, column, None, "server_default") is not None
        or bool(_given(module, column, None, "primary_key"))
        or not all(keyword.arg for keyword in column.keywords),
        "computed": is_computed or makers & {"Computed", "Identity"},
        "index": _given(module, column, None, "index"),
        "unique": _given(module, column, None, "unique"),
    }
    step = Operation("add", table, name_at(module, column, 0, "name"))
    step = _typed(module, step, argument(column, 1, "type_"))
    return replace(step, flags=tuple(flag for flag, holds in flags.items() if holds))


def _typed(module: PythonModule, step: Operation, node: ast.expr | None) -> Operation:
    size = _given(module, node, 0, "length") if isinstance(node, ast.Call) else 0
    name = module.names.qualified(getattr(node, "func", node)) or ""
    return replace(step, type=name.rpartition(".")[2].lower(), size=_size(size))


def _live(module: PythonModule) -> Iterator[Operation]:
    """The application's own models that it queries, each where it is imported."""
    tree, names, seen = module.tree, module.names, set()
    used = [
        node.value for node in tree.nodes(ast.Attribute) if node.attr in vocabulary().model_members
    ]
    for call in tree.nodes(ast.Call):
        used += call.args[:1] if called_name(call) in vocabulary().model_queries else ()
    for use in (node for node in used if not undoes(module, node)):
        value = names.value_of(use)
        source = value.func if isinstance(value, ast.Call) else value
        dotted = names.qualified(source) or LOCAL
        name = dotted.rpartition(".")[2]
        if dotted in _GLOBAL_REGISTRY:
            name, place = f"{name}()", span(value)
        elif name[:1].isupper() and not name.isupper() and not dotted.startswith(_OWN):
            bindings = names.bindings_of(tree.within(source, ast.Name)[0])
            place = span((bindings and tree.statement(bindings[0].node)) or use)
        else:
            continue
        if place not in seen:
            seen.add(place)
            yield Operation("live", name=name, line=place[0], end_line=place[1], use=use.lineno)
