"""Putting thresholds into the configuration, keeping its comments and layout."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.score import Scores
from lobbi_hooks.project.settings import PYPROJECT
from lobbi_hooks.project.writing import editable_text

MARGIN = 5

Thresholds = Mapping[str | None, float]
"""`fail_under` by phase; the overall one is under None."""
_Table = MutableMapping[str, Any]


def changed_thresholds(config: Config, scores: Scores, *, reset: bool) -> Thresholds:
    """Each score less the margin, where that raises its threshold or, with `reset`, differs."""
    changed = {}
    for phase in (None, *scores.phases):
        if score := scores.of(phase):
            least = max(0.0, round(score.value - MARGIN, 1))
            before = (config.phase(phase) if phase else config).fail_under
            if before is None or least > before or (reset and least != before):
                changed[phase] = int(least) if least.is_integer() else least
    return changed


def with_thresholds(file: Path, thresholds: Thresholds) -> str:
    """The text of a configuration file, with these thresholds and nothing else changed."""
    text = editable_text(file)
    home = ["tool", "lobbi"] if file.name == PYPROJECT else []
    places = {
        (*home, "phases", phase) if phase else tuple(home): least
        for phase, least in thresholds.items()
    }
    wanted = tomllib.loads(text)
    for keys, least in places.items():
        _table(wanted, keys, lambda *_: {})["fail_under"] = least
    # Tomlkit can misplace a key among dotted ones, so its work is read back.
    with suppress(TOMLKitError, tomllib.TOMLDecodeError, ValueError):
        for keys, least in places.items():
            document = tomlkit.parse(text)
            _table(document, keys, _new_table)["fail_under"] = least
            text = tomlkit.dumps(document)
        if tomllib.loads(text) == wanted:
            return text
    raise LobbiError(f"{file.name} cannot be edited safely; move Lobbi's settings to lobbi.toml")


def _table(table: _Table, keys: Sequence[str], new: Callable[[_Table, bool], _Table]) -> _Table:
    for position, key in enumerate(keys, 1):
        if key not in table:
            table[key] = new(table, position == len(keys))
        table = table[key]
    return table


def _new_table(parent: _Table, is_last: bool) -> _Table:
    is_inline = isinstance(parent, InlineTable)
    return tomlkit.inline_table() if is_inline else tomlkit.table(is_super_table=not is_last)
