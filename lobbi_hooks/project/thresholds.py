"""Putting thresholds into the configuration, keeping its comments and layout."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Anchor, Finding, Severity
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.score import SCORE_VERSION, score
from lobbi_hooks.project.settings import PYPROJECT, refuse_link_outside
from lobbi_hooks.project.writing import editable_text

MARGIN, SLIDE = 5, 5
"""A threshold leaves room for this many points or this many findings, whichever is more."""

Thresholds = Mapping[str | None, float]
"""`fail_under` by phase; the overall one is under None."""
_Table = MutableMapping[str, Any]


def changed_thresholds(config: Config, report: Report, *, reset: bool) -> Thresholds:
    """The thresholds to write: those that rise or, with `reset`, those that differ."""
    changed = {}
    slid = [
        score(report.judgement.phases, [*report.findings, *_slide(phase, report)])
        for phase, today in report.scores.phases.items()
        if today
    ]
    for phase in (None, *report.scores.phases):
        if today := report.scores.of(phase):
            after = (found.value for scores in slid if (found := scores.of(phase)))
            least = max(0.0, round(min([today.value - MARGIN, *after]), 1))
            before = (config.phase(phase) if phase else config).fail_under
            if before is None or least > before or (reset and least != before):
                changed[phase] = int(least) if least.is_integer() else least
    return changed


def _slide(phase: str, report: Report) -> Iterator[Finding]:
    """Made-up medium findings, each of another rule, for which a threshold leaves room."""
    on_project = sum(rule.whole_project for rule in report.rules.values() if rule.phase == phase)
    for number in range(SLIDE):
        yield Finding(
            id=f"slide {number}",
            rule=f"slide {number}",
            phase=phase,
            category="",
            severity=Severity.MEDIUM,
            impact=5,
            effort=1,
            confidence=1.0,
            message="",
            path=None,
            line=None,
            end_line=None,
            evidence=(),
            anchor=Anchor(""),
            whole_project=number < on_project,
        )


def with_thresholds(file: Path, thresholds: Thresholds, *, dated: bool = False) -> str:
    """The text of a configuration file, with these thresholds and nothing else changed.

    `dated` also says that they are for today's score.
    """
    refuse_link_outside(file)
    text = editable_text(file)
    home = ["tool", "lobbi"] if file.name == PYPROJECT else []
    entries = [(home, "score_version", SCORE_VERSION)] if dated else []
    own = (([*home, "phases", p] if p else home, "fail_under", n) for p, n in thresholds.items())
    for keys, name, least in (*entries, *own):
        wanted = tomllib.loads(text)
        _table(wanted, keys, lambda *_: {})[name] = least
        edited = _edited(text, keys, name, least, wanted)
        if edited is None:
            cure = "move Lobbi's settings to lobbi.toml, under [table] headers"
            raise LobbiError(f"{file.name} cannot be edited safely; {cure}")
        text = edited
    return text


def _edited(text: str, keys: Sequence[str], name: str, least: float, wanted: _Table) -> str | None:
    """The text with one key set. Tomlkit misplaces some tables, so dotted keys are tried too."""
    for depth in range(len(keys), -1, -1):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text)
            dotted: Any = tomlkit.key([*keys[depth:], name])
            table = _table(document, keys[:depth], _new_table)
            table[dotted if keys[depth:] else name] = least
            if tomllib.loads(edited := tomlkit.dumps(document)) == wanted:
                return edited
    return None


def _table(table: _Table, keys: Sequence[str], new: Callable[[_Table, bool], _Table]) -> _Table:
    for position, key in enumerate(keys, 1):
        if key not in table:
            table[key] = new(table, position == len(keys))
        table = table[key]
    return table


def _new_table(parent: _Table, is_last: bool) -> _Table:
    is_inline = isinstance(parent, InlineTable)
    return tomlkit.inline_table() if is_inline else tomlkit.table(is_super_table=not is_last)
