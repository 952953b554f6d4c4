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
from itertools import chain
from typing import Any

from msgspec import Struct

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.phases.security.bandit_settings import BanditSettings
from lobbi_hooks.phases.security.bandit_triggers import Trigger, Triggers

_NOSEC = re.compile("nosec")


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


_Tests = dict[str, list[tuple[Callable[..., Any], tuple[object, ...]]]]
"""By bandit's name for a kind of node, each with its options if it takes any."""


def issues_in(module: PythonModule, settings: BanditSettings) -> list[Issue]:
    triggers = Triggers(module, settings)
    each = iter(triggers)
    if (first := next(each, None)) is None:
        return []
    with _quietly():
        run = _Run(module, _tests(settings), triggers)
        return [issue for trigger in chain([first], each) for issue in run.test(trigger)]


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
def _tests(settings: BanditSettings) -> _Tests:
    from bandit.core import config, test_set

    loaded = test_set.BanditTestSet(config.BanditConfig(), {"include": settings.tests})
    tests = defaultdict(list)
    for kind, functions in loaded.tests.items():
        for test in functions:
            # Bandit keeps options on the function itself, where the next test set replaces them.
            options = _options_of(test, settings)
            tests[kind].append((test, (options,) if hasattr(test, "_config") else ()))
    return dict(tests)


def _options_of(test: Any, settings: BanditSettings) -> dict[str, Any]:
    plugin = getattr(test, "_takes_config", None)
    given = {
        option.name: list(option.value) if isinstance(option.value, tuple) else option.value
        for option in settings.options
        if option.plugin == plugin
    }
    return {**getattr(test, "_config", {}), **given}


class _Run:
    """Takes the place of bandit's visitor, which builds a context for every node of the tree."""

    def __init__(self, module: PythonModule, tests: _Tests, triggers: Triggers) -> None:
        from bandit.core import context, utils

        self._context, self._utils = context.Context, utils
        self._module, self._tests = module, tests
        self._shared = {
            "imports": triggers.imports,
            "import_aliases": triggers.aliases,
            "filename": f"./{module.path}",
            "file_data": io.BytesIO(module.data),
        }
        for node, parent in module.tree.parents.items():
            node._bandit_parent = parent  # type: ignore[attr-defined]

    def test(self, trigger: Trigger) -> Iterator[Issue]:
        node = trigger.node
        context = self._context({**self._shared, **trigger.context, "node": node})
        for test, options in self._tests.get(trigger.kind, ()):
            try:
                result = test(context, *options)
            except Exception:
                # Its tests stumble on odd calls, such as `mark_safe(s=x)`; bandit goes on too.
                continue
            if result is not None:
                test_id = result.test_id or test._test_id  # type: ignore[attr-defined]
                line = result.lineno or getattr(node, "lineno", 1)
                nosec = self._is_nosec(test_id, line, node)
                callee = trigger.context.get("qualname", "")
                yield Issue(test_id, result.severity, result.confidence, line, node, callee, nosec)

    @cached_property
    def _nosec_lines(self) -> dict[int, set[str] | None]:
        from bandit.core.manager import _parse_nosec_comment

        return {
            comment.line: _parse_nosec_comment(comment.text)
            for comment in self._module.comments(_NOSEC)
        }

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
