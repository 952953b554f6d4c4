"""Which tables' rows a Django project caches, by its settings for cachalot or cacheops."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec import Struct

from lobbi_hooks.analysis.schema.model import DJANGO, Model
from lobbi_hooks.analysis.settings_modules import DEVELOPMENT, SETTINGS
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import text_of
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

_LIBRARIES = ("cachalot", "cacheops")
_SWITCHES = ("CACHALOT_ENABLED", "CACHEOPS_ENABLED")
# Each list of cachalot's: what makes an entry a pattern of tables, and whether those are cached.
_LISTS = {
    "CACHALOT_UNCACHABLE_TABLES": ("", False),
    "CACHALOT_UNCACHABLE_APPS": ("_*", False),
    "CACHALOT_ONLY_CACHABLE_TABLES": ("", True),
    "CACHALOT_ONLY_CACHABLE_APPS": ("_*", True),
}


class Policy(Struct, frozen=True, array_like=True, order=True):
    """Of those that match a table, the least decides."""

    rank: int
    is_cached: bool
    tables: str


_OFF = Policy(0, False, "*")


class Caching(Struct, frozen=True, array_like=True):
    installed: tuple[str, ...] = ()
    policies: tuple[Policy, ...] = ()


def _extract(module: PythonModule) -> Caching:
    if not any(library in module.text.lower() for library in _LIBRARIES):
        return Caching()
    # An app that is installed under a condition may be missing in production.
    always = (
        statement
        for statement in module.tree.root.body
        if isinstance(statement, ast.Assign | ast.AugAssign)
    )
    lists = (node.value for node in always if "_APPS" in ast.unparse(node).partition("=")[0])
    apps = {text_of(part) for node in lists for part in ast.walk(node)}
    values = {getattr(name, "id", ""): value for name, value in module.tree.assignments()}
    policies = (policy for name in values for policy in _policies(name, values))
    return Caching(tuple(library for library in _LIBRARIES if library in apps), tuple(policies))


def _policies(name: str, values: dict[str, ast.expr]) -> Iterator[Policy]:
    """A setting that is computed may turn the cache off."""
    value = values[name]
    if name in _SWITCHES and ast.unparse(value) != "True":
        yield _OFF
    elif name in _LISTS:
        end, is_cached = _LISTS[name]
        entries = [text_of(one) for one in getattr(value, "elts", [value])]
        yield from (Policy(1, is_cached, entry + end) if entry else _OFF for entry in entries)
        yield from [Policy(2, False, "*")] if is_cached and entries else ()
    elif name == "CACHEOPS" and isinstance(value, ast.Dict):
        usual = _operations(values.get("CACHEOPS_DEFAULTS")) or set()
        for key, profile in zip(value.keys, value.values, strict=True):
            own, tables = _operations(profile), (text_of(key) or "*").lower()
            gets = isinstance(profile, ast.Dict) and {"get", "all"} & (
                usual if own is None else own
            )
            tables = tables.replace("*.*", "**").replace(".", "_")
            yield Policy(1 + tables.count("*"), bool(gets), tables)


def _operations(profile: ast.expr | None) -> set[str | None] | None:
    pairs = zip(profile.keys, profile.values, strict=True) if isinstance(profile, ast.Dict) else ()
    given = next((value for key, value in pairs if text_of(key) == "ops"), None)
    return {text_of(node) for node in ast.walk(given)} if given else None


CACHING = Extractor(name="python-query-cache", language=PYTHON, extract=_extract, returns=Caching)


class QueryCaches:
    """Use as `project.once(QueryCaches)`, with `CACHING` among the check's needs."""

    def __init__(self, project: Project) -> None:
        paths = (path for path in project.paths if path.endswith(".py") and SETTINGS.search(path))
        live = (project.facts_of(CACHING, path) for path in paths if not DEVELOPMENT.search(path))
        found = list(filter(None, live))
        self._library = next((name for caching in found for name in caching.installed), "")
        self._policies = sorted(policy for caching in found for policy in caching.policies)

    def of(self, model: Model) -> str:
        """The library that caches look-ups of its rows, if any does."""
        table = model.table or ("auth_user" if model.name == "User" else "")
        verdicts = (
            policy.is_cached for policy in self._policies if fnmatchcase(table, policy.tables)
        )
        is_cached = model.orm == DJANGO and next(verdicts, self._library == "cachalot")
        return self._library if is_cached else ""
