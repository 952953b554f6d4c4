"""The development tools that Lobbi knows: what each is for, and where it is configured."""

from collections.abc import Collection
from functools import cache

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.models.loader import vocabulary

RUFF_SETTINGS = "ruff settings"
"""Settings that Ruff's linter and its formatter both read."""


@cache
def known_tools() -> dict[str, frozenset[Purpose]]:
    return vocabulary().js_tools | vocabulary().python_tools


@cache
def tools_by_file() -> dict[str, tuple[str, ...]]:
    """By a file's name, the tools that it configures just by being there."""
    known, found = vocabulary(), dict[str, tuple[str, ...]]()
    for tool, names in known.tool_files.items():
        found |= {name: (*found.get(name, ()), tool) for name in names}
    for tool, stems in known.tool_file_stems.items():
        found |= {f"{stem}.{end}": (tool,) for stem in stems for end in known.tool_file_endings}
    return found


def ruff_tools(keys: Collection[str]) -> list[str]:
    """Which of Ruff's halves a table with these keys sets up."""
    lint = {"lint", "select", "extend-select", "ignore", "per-file-ignores"}.intersection(keys)
    tools = ["ruff"] * bool(lint) + ["ruff format"] * ("format" in keys)
    return [*tools, RUFF_SETTINGS] if not tools or set(keys) - lint - {"format"} else tools
