"""Writing thresholds into the configuration, keeping its comments and layout."""

from collections.abc import MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from lobbi_hooks.core.score import Scores
from lobbi_hooks.project.settings import PYPROJECT, Settings
from lobbi_hooks.project.writing import editable_text, rewrite

MARGIN = 5


def write_thresholds(root: Path, settings: Settings, scores: Scores, *, reset: bool) -> list[str]:
    """Set each `fail_under` to its score less the margin, never lowering one unless `reset`.

    Returns a description of each change.
    """
    file = root / settings.source
    document = tomlkit.parse(editable_text(file))
    home = ["tool", "lobbi"] if settings.source == PYPROJECT else []
    changes = []
    for phase in (None, *scores.phases):
        score = scores.of(phase)
        before = (settings.config.phase(phase) if phase else settings.config).fail_under
        least = max(0.0, round(score.value - MARGIN, 1)) if score else before
        if least is None or least == before or (before and least < before and not reset):
            continue
        table = _table(document, [*home, "phases", phase] if phase else home)
        table["fail_under"] = int(least) if least.is_integer() else least
        changes.append(f"{phase or 'overall'} {least:g}")
    if changes:
        rewrite(file, tomlkit.dumps(document))
    return changes


def _table(table: MutableMapping[str, Any], keys: Sequence[str]) -> MutableMapping[str, Any]:
    for position, key in enumerate(keys, 1):
        if key not in table:
            is_inline = isinstance(table, InlineTable)
            table[key] = (
                tomlkit.inline_table() if is_inline else tomlkit.table(position < len(keys))
            )
        table = table[key]
    return table
