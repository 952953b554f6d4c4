"""The YAML of CI services, hook managers and Task."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.text import without_surrogates

if TYPE_CHECKING:
    from yaml import Node

# Services name the key for commands in many ways, so it is the other keys that are listed.
_NOT_COMMANDS = (
    r"name|displayName|label|desc|description|summary|title|body|message|if|on|needs|stages?|key"
    r"|cache|paths?|files|exclude|glob|branches|repo|rev|skip|additional_dependencies|packages"
)
_NAMES_A_TOOL = frozenset({"uses", "id"})
_NAME_PARTS = r"(?<!super)-|[/@_]"


def read_pipeline(text: str) -> Manifest:
    seen: set[int] = set()
    return with_recipes(Manifest(), (step for root in roots(text) for step in _steps(root, seen)))


def read_taskfile(text: str) -> Manifest:
    recipes = [
        Recipe(
            name, task.start_mark.line + 1, "\n".join(step.script for step in _steps(task, set()))
        )
        for root in roots(text)
        for name, task in entries_of(entries_of(root).get("tasks")).items()
    ]
    return with_recipes(Manifest(), recipes)


def roots(text: str) -> "list[Node]":
    """Nodes, not values: they have lines, and a service's own tags need no constructor."""
    import yaml

    try:
        return list(yaml.compose_all(without_surrogates(text), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise UnreadableError(f"not valid YAML{where}") from error


def entries_of(node: "Node | None") -> "dict[str, Node]":
    if node is None or not _is(node, "mapping"):
        return {}
    return {key.value: value for key, value in node.value if _is(key, "scalar")}


def _is(node: "Node", kind: str) -> bool:
    return getattr(node, "id", None) == kind


def _steps(node: "Node", seen: set[int]) -> Iterator[Recipe]:
    # An alias is the very node that it names, and may lie inside it.
    if id(node) in seen:
        return
    seen.add(id(node))
    line = node.start_mark.line + 1
    if _is(node, "scalar"):
        yield Recipe("", line, node.value)
    elif _is(node, "sequence"):
        yield from (step for item in node.value for step in _steps(item, seen))
    entries = entries_of(node)
    for key, value in entries.items():
        if key in _NAMES_A_TOOL and _is(value, "scalar"):
            yield Recipe("", line, _action(value.value, entries))
        elif not re.fullmatch(_NOT_COMMANDS, key):
            yield from _steps(value, seen)


def _action(name: str, step: "dict[str, Node]") -> str:
    """A hook or an action as the command that it stands for: `ruff-format` is `ruff format`."""
    arguments = entries_of(step.get("with")).get("args")
    given = arguments.value if arguments and _is(arguments, "scalar") else ""
    return f"{re.sub(_NAME_PARTS, ' ', name)} {given}"
