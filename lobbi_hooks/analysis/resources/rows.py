"""Which models or tables a call reads and a file writes, by the way the calls are spelled."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView, root_of

_MANAGER = r"\b([A-Z]\w*)\.(?:objects|query|_default_manager)\b"
_PRISMA = r"\b(?:\w*[pP]risma\w*|db|tx|client)(?:\(\))?\.(?:client\.)?([a-z]\w*)$"
_CLASS = r"(?:^|\.)([A-Z][a-z]\w*)$"
_NO_MODELS = frozenset({"Object", "Array", "Reflect", "Promise", "Buffer", "Path"})
_FINDS = r"find(Unique|First|Many|One|All|By(Id|Pk))?(OrThrow)?|count|aggregate|groupBy"
_CHANGES = r"""(?x)
    a?(create|update|upsert|delete|destroy|insert|(get|update)_or_create|bulk_(create|update))
    (Many|One)? | find\w+And(Update|Delete|Remove) | bulkCreate"""
_SELECTS = re.compile(r"^\s*select\b.*?\bfrom\s+[\"`]?(\w+)", re.IGNORECASE | re.DOTALL)
_ALTERS = re.compile(r"^\s*(?:update|insert\s+into|delete\s+from)\s+[\"`]?(\w+)", re.IGNORECASE)
_RUNS_SQL = frozenset(
    {"execute", "executemany", "query", "text", "prepare", "fetch", "fetchrow", "fetchval"}
)
_REGISTERS = ("admin.register", "admin.site.register")
_EDITORS = ("ModelForm", "ModelSerializer", "ModelAdmin", "CreateView", "UpdateView", "DeleteView")
_SAVES = _RUNS_SQL | {"register", "add", "merge", "commit", "save", "asave"}


def model_read(code: SyntaxView, call: Call) -> str:
    """The model or table that a call queries; else empty."""
    if re.fullmatch(_CHANGES, call.method):
        return ""
    if call.method in _RUNS_SQL and (table := _table(code, call, _SELECTS)):
        return table
    if not code.is_python:
        return _called_on(code, call) if re.fullmatch(_FINDS, call.method) else ""
    takes_model = call.method in ("query", "select", "get_object_or_404", "aget_object_or_404") or (
        call.method == "get" and _is_on_session(code, call)
    )
    return _given(code, call) if takes_model else _called_on(code, call)


def _called_on(code: SyntaxView, call: Call) -> str:
    chain = code.written(call.receiver)
    found = (
        re.search(_MANAGER, chain)
        if code.is_python
        else re.search(_PRISMA, chain) or re.search(_CLASS, chain)
    )
    return found[1] if found and found[1] not in _NO_MODELS else ""


def _given(code: SyntaxView, call: Call) -> str:
    names = code.written(code.argument(call, 0)).split(".")
    return next((name for name in names if re.fullmatch(_CLASS, name)), "")


def _table(code: SyntaxView, call: Call, statement: re.Pattern[str]) -> str:
    text = code.literal(code.argument(call, 0))
    found = statement.search(text) if isinstance(text, str) else None
    return found[1] if found else ""


def models_written(code: SyntaxView) -> Iterator[tuple[str, Part]]:
    """Each model or table that the file changes or lets people edit, with the place."""
    for call in code.calls.values():
        if _may_write(call.method):
            yield from ((name, call.node) for name in _written_by(code, call) if name)
    if code.is_python and any(word in code.text for word in _EDITORS):
        yield from (
            (code.written(setting.value).rpartition(".")[2], setting.node)
            for setting in code.settings("model")
        )


@lru_cache(maxsize=4096)
def _may_write(method: str) -> bool:
    return method in _SAVES or re.fullmatch(_CHANGES, method) is not None


def _written_by(code: SyntaxView, call: Call) -> list[str]:
    changes = re.fullmatch(_CHANGES, call.method)
    if call.method in _RUNS_SQL:
        return [_table(code, call, _ALTERS)]
    if call.name.endswith(_REGISTERS) or (changes and call.name.startswith("sqlalchemy.")):
        return [_given(code, call)]
    if changes and (model := _called_on(code, call)):
        return [model]
    return [name for row in _rows_saved(code, call) for name in _models_of(code, row)]


def _rows_saved(code: SyntaxView, call: Call) -> list[Part]:
    if _is_on_session(code, call) and call.method in ("add", "delete", "merge"):
        return code.positional(call)[:1]
    if call.method == "commit":
        function = code.function_of(call.node)
        targets = (store.target for store in code.stores if "." in code.written(store.target))
        return [target for target in targets if function and code.function_of(target) is function]
    is_save = call.method in ("save", "asave", "delete", "update", "destroy")
    return [call.receiver] if is_save and call.receiver else []


def _is_on_session(code: SyntaxView, call: Call) -> bool:
    return code.written(call.receiver).endswith(("session", "db"))


def _models_of(code: SyntaxView, row: Part) -> list[str]:
    """A row is named after its model, or was loaded or made here."""
    origin = code.root_origin(row)
    values = (row, *(origin.values if origin and origin.kind == "local" else ()))
    calls = [call for value in values for call in code.calls_in(value)]
    named = (
        model_read(code, call) or call.method * bool(re.fullmatch(_CLASS, call.method))
        for call in calls
    )
    return [root_of(code.written(row)), next(filter(None, named), "")]


def same_table(name: str) -> str:
    """The same for `PriceList`, `priceList` and `price_lists`."""
    return name.lower().replace("_", "").removesuffix("s")
