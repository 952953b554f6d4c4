"""The commands that continuous integration runs."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests.formats import is_ci
from lobbi_hooks.languages.manifests.pipelines import entries_of, roots
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.survey.proving.shell import Step, steps_in, within
from lobbi_hooks.survey.subject import Subject

if TYPE_CHECKING:
    from yaml import Node

_COMMANDS = frozenset({"run", "script", "command", "commands", "bash", "sh", "test_script"})
_NOT_STEPS = frozenset({"env", "with", "services", "strategy", "on", "variables"})
_FOLDER_KEYS = ("working-directory", "working_directory", "workingDirectory")
_IN_JENKINS = re.compile(r"""\bsh[ (]+(?:script: *)?('''|\"\"\"|["'])(.+?)\1""", re.DOTALL)


def items_of(node: "Node | None") -> "list[Node]":
    """Those of a list; anything else is its own only item."""
    if node is None:
        return []
    return list(node.value) if getattr(node, "id", "") == "sequence" else [node]


def scalars_of(node: "Node | None") -> "list[Node]":
    return [item for item in items_of(node) if getattr(item, "id", "") == "scalar"]


def ci_steps(subject: Subject) -> Iterator[Step]:
    for path in filter(is_ci, subject.source):
        text = subject.text(path)
        try:
            for script, folder, line in _scripts(path, text):
                yield from steps_in(script, folder, path, text.split("\n"), line)
        except UnreadableError as error:
            subject.unreadable[path] = str(error)


def _scripts(path: str, text: str) -> Iterator[tuple[str, str, int]]:
    """Each with its folder and its first line."""
    if path.endswith((".yml", ".yaml")):
        for root in roots(text):
            yield from _below(root, "", set())
    elif "jenkinsfile" in path.lower():
        for match in _IN_JENKINS.finditer(text):
            yield match[2], "", text.count("\n", 0, match.start(2)) + 1
    elif not path.endswith((".py", ".kts", ".jsonnet", ".star")):
        yield text, "", 1


def _below(node: "Node", folder: str, seen: set[int]) -> Iterator[tuple[str, str, int]]:
    # An alias is the very node that it names, and may lie inside it.
    if id(node) in seen:
        return
    seen.add(id(node))
    entries = entries_of(node)
    settings = entries_of(entries_of(entries.get("defaults")).get("run")) | entries
    for given in (scalar for key in _FOLDER_KEYS for scalar in scalars_of(settings.get(key))):
        folder = within("", given.value)
    for scalar in scalars_of(entries.get("uses")):
        arguments = scalars_of(entries_of(entries.get("with")).get("args"))
        command = vocabulary().action_commands.get(scalar.value.partition("@")[0], "")
        if command and not any("format" in given.value for given in arguments):
            yield command, folder, scalar.start_mark.line + 1
    for key, value in entries.items():
        if key in _COMMANDS and (commands := scalars_of(value)):
            yield (
                "\n".join(node.value for node in commands),
                folder,
                commands[0].start_mark.line + 1,
            )
        elif key not in _NOT_STEPS:
            yield from (found for item in items_of(value) for found in _below(item, folder, seen))
