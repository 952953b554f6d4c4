"""Runs bandit's own tests on a tree that is already parsed, and only where they can fire."""

import ast
import io
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from msgspec import Struct

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.phases.security.bandit_settings import BanditSettings

# Besides the names in bandit's blacklist and options, a call interests its tests only if its name
# holds one of these words, or it has one of these keywords. Check both when bandit is upgraded.
_CALL_WORDS = re.compile(
    r"\.run$|^requests|^httpx|extra$|RawSQL|mark_safe|Safe|exec|chmod|hashlib|[Cc]rypt|import"
    r"|transformers|datasets|huggingface_hub|ssl|SSL|jinja2|logging\.config|mako|Markup|torch"
    r"|pysnmp|set_missing_host_key_policy|extractall|yaml"
)
_CALL_KEYWORDS = frozenset({"shell", "method", "ssl_version"})
_NOSEC = re.compile("nosec")
_NODES: dict[str, type[ast.AST]] = {
    "Assert": ast.Assert,
    "Call": ast.Call,
    "ExceptHandler": ast.ExceptHandler,
    "FunctionDef": ast.FunctionDef,
    "Str": ast.Constant,
}


class Issue(Struct, frozen=True):
    """One of bandit's results, without its text, which may quote a password."""

    test_id: str
    severity: str
    confidence: str
    line: int
    node: ast.AST | None
    """None for a test of the whole file."""
    callee: str
    nosec: bool


class _Suite(Struct, frozen=True):
    tests: dict[str, list[tuple[Callable[..., Any], tuple[object, ...]]]]
    """By bandit's name for a kind of node, each with its options if it takes any."""
    named_calls: frozenset[str]
    reads_every_keyword: bool


def issues_in(module: PythonModule, settings: BanditSettings) -> list[Issue]:
    with _quietly():
        return list(_Run(module, _suite(settings)).issues())


@contextmanager
def _quietly() -> Iterator[None]:
    """Bandit logs to the root logger's stream, and importing it changes how warnings look."""
    formatter, disabled = warnings.formatwarning, logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        warnings.formatwarning = formatter
        logging.disable(disabled)


@cache
def _suite(settings: BanditSettings) -> _Suite:
    from bandit.core import config, test_set

    loaded = test_set.BanditTestSet(config.BanditConfig(), {"include": settings.tests})
    tests = defaultdict(list)
    named: set[str] = set()
    for kind, functions in loaded.tests.items():
        for test in functions:
            # Bandit keeps options on the function itself, where the next test set replaces them.
            options = _options_of(test, settings)
            tests[kind].append((test, (options,) if hasattr(test, "_config") else ()))
            named.update(_names_in(options))
    return _Suite(dict(tests), frozenset(named), reads_every_keyword="B106" in settings.tests)


def _options_of(test: Any, settings: BanditSettings) -> dict[str, Any]:
    plugin = getattr(test, "_takes_config", None)
    given = {
        one.name: list(one.value) if isinstance(one.value, tuple) else one.value
        for one in settings.options
        if one.plugin == plugin
    }
    return {**getattr(test, "_config", {}), **given}


def _names_in(options: dict[str, Any]) -> Iterator[str]:
    for value in options.values():
        for entry in value if isinstance(value, list) else ():
            yield from entry["qualnames"] if isinstance(entry, dict) else (entry,)


class _Run:
    """Takes the place of bandit's visitor, which builds a context for every node of the tree."""

    def __init__(self, module: PythonModule, suite: _Suite) -> None:
        from bandit.core import context, utils

        self._context, self._utils = context.Context, utils
        self._module, self._suite = module, suite
        self._imports: set[str] = set()
        self._aliases: dict[str, str] = {}
        self._shared = {
            "imports": self._imports,
            "import_aliases": self._aliases,
            "filename": f"./{module.path}",
        }

    def issues(self) -> Iterator[Issue]:
        tree = self._module.tree
        for node, parent in tree.parents.items():
            node._bandit_parent = parent  # type: ignore[attr-defined]
        kinds = [node for kind, node in _NODES.items() if kind in self._suite.tests]
        for node in tree.nodes(ast.Import, ast.ImportFrom, *kinds):
            if subject := self._subject(node):
                yield from self._test(node, *subject)
        if not self._module.text.isascii():
            yield from self._test(None, "File", {"file_data": io.BytesIO(self._module.data)})

    def _subject(self, node: ast.AST) -> tuple[str, dict[str, Any]] | None:
        """The kind of test that applies to a node and what it reads, if any can fire."""
        if isinstance(node, ast.Constant):
            is_value = not isinstance(self._module.tree.parents[node], ast.Expr)
            return ("Str", {"str": node.value}) if is_value and type(node.value) is str else None
        if isinstance(node, ast.Call):
            name = self._utils.get_call_name(node, self._aliases)
            if (
                name in self._suite.named_calls
                or _CALL_WORDS.search(name)
                or self._suite.reads_every_keyword
                or any(keyword.arg in _CALL_KEYWORDS for keyword in node.keywords)
            ):
                return "Call", {"call": node, "qualname": name, "name": name.rpartition(".")[2]}
            return None
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._note_import(node)
        return type(node).__name__, {}

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        source = getattr(node, "module", None)
        for alias in node.names:
            name = f"{source}.{alias.name}" if source else alias.name
            self._imports.add(name)
            if source or alias.asname:
                self._aliases[alias.asname or alias.name] = name

    def _test(self, node: ast.AST | None, kind: str, own: dict[str, Any]) -> Iterator[Issue]:
        context = self._context({**self._shared, **own, "node": node})
        for test, options in self._suite.tests.get(kind, ()):
            try:
                result = test(context, *options)
            except Exception:
                # Its tests stumble on odd calls, such as `mark_safe(s=x)`; bandit goes on too.
                continue
            if result is not None:
                test_id = result.test_id or test._test_id  # type: ignore[attr-defined]
                line = result.lineno or getattr(node, "lineno", 1)
                nosec = self._is_nosec(test_id, line, node)
                callee = own.get("qualname", "")
                yield Issue(test_id, result.severity, result.confidence, line, node, callee, nosec)

    @cached_property
    def _nosec_lines(self) -> dict[int, set[str] | None]:
        from bandit.core.manager import _parse_nosec_comment

        return {one.line: _parse_nosec_comment(one.text) for one in self._module.comments(_NOSEC)}

    def _is_nosec(self, test_id: str, line: int, node: ast.AST | None) -> bool:
        """The comment on the result's line, joined with the first within the node's lines."""
        if not self._nosec_lines:
            return False
        if isinstance(node, ast.Constant):
            node = self._module.tree.parents[node]
        lines = self._utils.linerange(node) if node else [0, 1]
        first = self._utils.get_nosec(self._nosec_lines, {"linerange": lines})
        comments = [ids for ids in (self._nosec_lines.get(line), first) if ids is not None]
        named = set().union(*comments)
        return bool(comments) and (not named or test_id in named)
