"""Adding one step to a hook manager's file, with all else kept as it is written.

Each function raises ValueError for a file that it cannot edit safely.
"""

import json
import re
import textwrap
import tomllib
from collections.abc import Sequence
from functools import reduce
from typing import Any

import tomlkit
import yaml

_PREAMBLE = r"(?s:.*_/husky\.sh[^\n]*\n)|(#!.*\n)*"
_OTHER_LANGUAGE = r"#!(?!.*\b(ba|da|z|k)?sh\b)"


def in_script(text: str, command: str) -> str:
    """Insert the command first, since a later line may never run, or run in another folder."""
    if re.match(_OTHER_LANGUAGE, text):
        raise ValueError("not a shell script")
    text += "" if text.endswith("\n") or not text else "\n"
    cut = preamble.end() if (preamble := re.match(_PREAMBLE, text)) else 0
    return f"{text[:cut]}{command} || exit\n{text[cut:]}"


def in_settings(text: str, suffix: str, keys: Sequence[str], command: str) -> str:
    """With the command as the value at these keys, ahead of any that is there."""
    if suffix == ".toml":
        return _in_toml(text, keys, command)
    if suffix.endswith("js"):
        raise ValueError("a program")
    try:
        # YAML reads JSON too, but for its tabs.
        expected = _with_command(yaml.safe_load(text.replace("\t", " ")), keys, command)
        edited = _in_yaml(text, keys, reduce(dict.__getitem__, keys, expected))
        if yaml.safe_load(edited.replace("\t", " ")) == expected:
            return edited
    except (yaml.YAMLError, TypeError) as error:
        raise ValueError("not valid") from error
    raise ValueError("the edit would change more")


def _with_command(data: Any, keys: Sequence[str], command: str) -> Any:
    if not keys:
        return f"{command} || exit; {data}" if data else command
    data = dict(data or {})
    return data | {keys[0]: _with_command(data.get(keys[0]), keys[1:], command)}


def _in_toml(text: str, keys: Sequence[str], command: str) -> str:
    table = f"{text.rstrip()}\n\n[{'.'.join(keys[:-1])}]\n"
    edited = table + tomlkit.dumps({keys[-1]: command})
    tomllib.loads(edited)  # an inline table cannot be extended
    return edited


def _in_yaml(text: str, keys: Sequence[str], value: str) -> str:
    text += "" if text.endswith("\n") else "\n"
    parent = None
    node: Any = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    while keys and (member := _member(node, keys[0])):
        (parent, node), keys = member, keys[1:]
    added = _with_command(None, keys, value)
    if not keys:
        return text[: node.start_mark.index] + json.dumps(value) + text[node.end_mark.index :]
    if getattr(node, "flow_style", False):
        start = text.index("{", node.start_mark.index) + 1
        space = re.split(r"\S", text[start:], maxsplit=1)[0]
        comma = "," if node.value else ""
        return f"{text[:start]}{space}{json.dumps(added)[1:-1]}{comma}{text[start:]}"
    block = yaml.safe_dump(added, allow_unicode=True, width=1000)
    if parent is None:
        return text + block
    has_members = isinstance(node, yaml.MappingNode)
    indent = node.value[0][0].start_mark.column if has_members else parent.start_mark.column + 2
    return after_line(text, parent.end_mark.index, block, indent)


def _member(node: Any, name: str) -> Any:
    members = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((member for member in members if member[0].value == name), None)


def after_line(text: str, position: int, block: str, indent: int) -> str:
    cut = text.index("\n", position) + 1
    return text[:cut] + textwrap.indent(block, " " * indent) + text[cut:]
