"""Adding Lobbi's hook to pre-commit's or prek's configuration."""

import json
import posixpath
import shlex
import textwrap
import tomllib
from contextlib import suppress
from itertools import pairwise
from typing import Any

import tomlkit
import yaml

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.hook_steps import after_line
from lobbi_hooks.project.installation import InstallSource
from lobbi_hooks.project.writing import editable_text

CONFIG_FILE = ".pre-commit-config.yaml"


def _parsed(text: str, file: str) -> Any:
    return (tomllib.loads(text) if file.endswith(".toml") else yaml.safe_load(text)) or {}


def has_hook(repository: Repository, file: str) -> bool:
    """Whether one of Lobbi's hooks judges this project already."""
    try:
        config = _parsed(editable_text(repository.top / file), file)
        hooks = [hook for repo in config.get("repos") or () for hook in repo.get("hooks") or ()]
        return posixpath.normpath(repository.prefix) in map(_project_of, hooks)
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise LobbiError(f"{file} is not valid{where}; repair it") from error


def _project_of(hook: dict[str, Any]) -> str | None:
    """The folder that a hook of Lobbi's judges; None for any other hook."""
    entry = str(hook.get("entry", ""))
    if str(hook.get("id")).partition("-")[0] != "lobbi" and "lobbi hook" not in entry:
        return None
    words = [*shlex.split(entry), *map(str, hook.get("args") or ())]
    words = [part for word in words for part in word.split("=", 1)]
    folder = next((value for flag, value in pairwise(words) if flag == "--path"), "")
    return posixpath.normpath(folder)


def with_hook(repository: Repository, file: str, source: InstallSource) -> str:
    """The text of pre-commit's configuration, with the hook `lobbi` added and nothing else lost."""
    text = editable_text(repository.top / file)
    config = _parsed(text, file)
    arguments = ["--path", repository.prefix.rstrip("/")] if repository.prefix else []
    entry = _entry(source, arguments)
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError):
        is_toml = file.endswith(".toml")
        edited = (
            f"{text}\n{tomlkit.dumps({'repos': [entry]})}" if is_toml else _inserted(text, entry)
        )
        if _parsed(edited, file) == config | {"repos": [*(config.get("repos") or ()), entry]}:
            return edited
    cure = "add the hook `lobbi` by hand, and run `lobbi init` again"
    raise LobbiError(f"{file} cannot be edited safely; {cure}")


def _entry(source: InstallSource, arguments: list[str]) -> dict[str, Any]:
    hook: dict[str, Any] = {"id": "lobbi"} | ({"args": arguments} if arguments else {})
    if source.revision:
        return {"repo": source.url, "rev": source.revision, "hooks": [hook]}
    hook |= {
        "name": "lobbi",
        "entry": "lobbi hook",
        "language": "python",
        "additional_dependencies": [source.requirement],
        "stages": ["pre-commit"],
    }
    hook |= {"pass_filenames": False} | dict.fromkeys(["always_run", "verbose"], True)
    return {"repo": "local", "hooks": [hook]}


def _inserted(text: str, entry: dict[str, Any]) -> str:
    """The text with one more item under `repos`, in the style of those that are there."""
    text += "\n" if text and not text.endswith("\n") else ""
    root = yaml.compose(text, yaml.SafeLoader)
    members = root.value if isinstance(root, yaml.MappingNode) else []
    repos = next((value for key, value in members if key.value == "repos"), None)
    if repos is None:
        return f"{text}repos:\n{textwrap.indent(_block(entry, 2), '  ')}"
    if not repos.value:
        start, end = repos.start_mark.index, repos.end_mark.index
        return after_line(text[:start].rstrip(" ") + text[end:], start - 1, _block(entry, 2), 2)
    if repos.flow_style:
        end = repos.value[-1].end_mark.index
        return f"{text[:end]}, {json.dumps(entry)}{text[end:]}"
    last = repos
    while isinstance(last, yaml.CollectionNode) and last.value and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    first_line = text.split("\n")[repos.start_mark.line]
    indent = len(first_line) - len(first_line.lstrip())
    # An alias points back at its anchor, so then only the end of the list is a safe place.
    end = last.end_mark.index
    if end < repos.value[-1].start_mark.index or "*" in text[end : repos.end_mark.index]:
        end = repos.end_mark.index
    return after_line(text, end - 1, _block(entry, indent), indent)


class _IndentedLists(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _block(entry: dict[str, Any], indent: int) -> str:
    """Its lists are indented if the file's are, or yamllint and Prettier would object."""
    dumper = _IndentedLists if indent else yaml.SafeDumper
    return yaml.dump([entry], Dumper=dumper, sort_keys=False, allow_unicode=True, width=1000)
