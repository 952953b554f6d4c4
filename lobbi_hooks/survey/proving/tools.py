"""What a command is for, going by its program or by the name of its task."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.languages.manifests.tools import known_tools
from lobbi_hooks.models.loader import vocabulary

KEYS = {
    Purpose.TEST: "test_cmd",
    Purpose.BUILD: "build_cmd",
    Purpose.LINT: "lint_cmd",
    Purpose.TYPES: "typecheck_cmd",
    Purpose.DEV: "run_cmd",
}
_PROVES_NOTHING = frozenset({"--version", "--help", "install", "--install-only", "--collect-only"})
_SIDE_JOB = re.compile(r"\b(docs?|watch|fix|update|snapshots?|clean|install|ui|release|deploy)\b")
LOOSELY_NAMED = 50


@cache
def _purposes() -> dict[str, frozenset[Purpose]]:
    return known_tools() | vocabulary().other_tools


def tool_of(core: Sequence[str]) -> str:
    """The known tool that a command runs, such as `cargo test`; empty if there is none."""
    if not core or not _PROVES_NOTHING.isdisjoint(core):
        return ""
    program = posixpath.basename(core[0])
    operand = next((word for word in core[1:] if not word.startswith(("-", "+"))), "")
    names = [
        f"{program} {operand}",
        program,
        *["node test"] * (program == "node" and "--test" in core),
    ]
    return next(
        (
            tool
            for name in names
            if (tool := vocabulary().tool_aliases.get(name, name)) in _purposes()
        ),
        "",
    )


def purposes_of(core: Sequence[str]) -> frozenset[Purpose]:
    tool = tool_of(core)
    if tool == "tsc":
        return frozenset({Purpose.TYPES if "--noEmit" in core else Purpose.BUILD})
    if tool.endswith("compose up") and "-d" in core:
        return frozenset()
    return _purposes().get(tool, frozenset())


def rank_of_name(name: str, purpose: Purpose) -> int | None:
    """How usual a task's name is for the purpose, the most usual being 0."""
    names, plain = vocabulary().usual_task_names[purpose], re.sub(r"[_:]", "-", name.lower())
    return names.index(plain) if plain in names else None


def is_variant(name: str, purpose: Purpose) -> bool:
    """Such as `test:unit`."""
    return rank_of_name(re.split(r"[-_:]", name)[0], purpose) is not None


def is_side_job(name: str) -> bool:
    return _SIDE_JOB.search(name.replace("_", "-")) is not None
