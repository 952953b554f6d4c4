"""pyproject.toml, Pipfile, and the TOML files of single tools."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests import ini
from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes, without_comments
from lobbi_hooks.languages.manifests.facts import Dependency, Manifest
from lobbi_hooks.languages.manifests.requirements import dependency
from lobbi_hooks.languages.manifests.tools import TOOLS, ruff_tools

_Table = dict[str, Any]

_TASK_TABLES = frozenset({"scripts", "tasks", "env", "aliases"})
_TASK_RUNNERS = frozenset({"hatch", "poe", "pdm", "rye", "taskipy", "pixi", "tox", "mise", "uv"})
_HOOK_MANAGERS = frozenset({"prek", "lefthook"})
# Under these keys a package is listed or described, not used.
_NOT_SETTINGS = re.compile(
    r"([\w-]+-)?dependencies|deps|requires|sources|group|name|description|help|keywords"
    r"|classifiers|extras|urls|authors|repo"
)
_HEADER = re.compile(r"\s*\[([\w\s.\"'-]+)\]\s*")
_VERSIONS = re.compile(r"[\d\s.,*^~<>=!|a-z]{0,40}")


def read(name: str, text: str) -> Manifest:
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(
            f"not valid TOML{''.join(re.findall(r' .at .*', str(error)))}"
        ) from error
    lines = _Lines(text)
    if name == "Pipfile":
        return _pipfile(data, lines)
    if name == "pyproject.toml":
        return _pyproject(data, lines)
    tool = name.removeprefix(".").removesuffix(".toml").removesuffix("_tasks")
    tools = _table(data, "tool") or {tool: data}
    return with_recipes(
        Manifest(configures=_configured(tools)), _recipes(tools, lines), _texts(data)
    )


class _Lines:
    """Where things are written, which `tomllib` does not tell."""

    def __init__(self, text: str) -> None:
        self._lines = [without_comments(line) for line in text.split("\n")]
        self._keys: dict[str, int] = {}
        table = ""
        for number, line in enumerate(self._lines, 1):
            if header := _HEADER.fullmatch(line):
                table = header[1] + "."
            key = header[1] if header else table + line.partition("=")[0]
            self._keys.setdefault(re.sub(r"[\s\"']", "", key), number)

    def of_key(self, *path: str) -> int:
        """The line of a key or, if it is written inline, of the nearest one around it."""
        keys = (".".join(path[:end]) for end in range(len(path), 0, -1))
        return next((self._keys[key] for key in keys if key in self._keys), 1)

    def of_item(self, item: str, *path: str) -> int:
        first = self.of_key(*path)
        start = re.split(r"[\"']", item)[0]
        end = "[\"']" if start == item else ""
        written = re.compile(f"[\"']{re.escape(start)}{end}")
        later = enumerate(self._lines[first - 1 :], first)
        return next((number for number, line in later if written.search(line)), first)


def _at(data: object, *path: str) -> object:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _table(data: object, *path: str) -> _Table:
    found = _at(data, *path)
    return found if isinstance(found, dict) else {}


def _strings(data: object, *path: str) -> list[str]:
    found = _at(data, *path)
    return [one for one in (found if isinstance(found, list) else [found]) if isinstance(one, str)]


def _texts(value: object) -> Iterator[str]:
    """The keys and strings of settings, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from () if _NOT_SETTINGS.fullmatch(key) else (key, *_texts(item))


def _pipfile(data: _Table, lines: _Lines) -> Manifest:
    declared = (
        *_keyed(data, lines, "packages", runtime=True),
        *_keyed(data, lines, "dev-packages", runtime=False),
    )
    return with_recipes(Manifest(dependencies=declared), _tasks(_table(data, "scripts"), lines))


def _pyproject(data: _Table, lines: _Lines) -> Manifest:
    project, tools = _table(data, "project"), _table(data, "tool")
    poetry = _table(tools, "poetry")
    names = _strings(project, "name") + _strings(poetry, "name")
    commands = [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")]
    builds = bool(names) or "build-system" in data
    manifest = Manifest(
        is_package=builds or bool(project or poetry),
        name=names[0] if names else "",
        dependencies=tuple(_dependencies(data, lines)),
        includes=(
            *_strings(tools, "setuptools", "dynamic", "dependencies", "file"),
            *_strings(tools, "hatch", "metadata", "hooks", "requirements_txt", "files"),
        ),
        configures=_configured(tools)
        + ("build-system",) * builds
        + ("entry-point",) * any(commands),
    )
    settings = _texts([tools, commands, project.get("entry-points")])
    return with_recipes(manifest, _recipes(tools, lines), settings)


def _dependencies(data: _Table, lines: _Lines) -> Iterator[Dependency]:
    poetry = "tool", "poetry"
    yield from _listed(data, lines, "project", "dependencies", runtime=True)
    # Beside a standard list, Poetry's table only adds detail to its entries.
    is_main = _at(data, "project", "dependencies") is None
    yield from _keyed(data, lines, *poetry, "dependencies", runtime=is_main)
    yield from _keyed(data, lines, *poetry, "dev-dependencies", runtime=False)
    for group in _table(data, *poetry, "group"):
        path = *poetry, "group", group, "dependencies"
        yield from _keyed(data, lines, *path, runtime=group == "main")
    yield from _listed(data, lines, "tool", "uv", "dev-dependencies", runtime=False)
    for groups in (
        "project.optional-dependencies",
        "dependency-groups",
        "tool.pdm.dev-dependencies",
    ):
        for group in _table(data, *groups.split(".")):
            yield from _listed(data, lines, *groups.split("."), group, runtime=False)


def _listed(data: _Table, lines: _Lines, *path: str, runtime: bool) -> Iterator[Dependency]:
    for text in _strings(data, *path):
        if found := dependency(text, lines.of_item(text, *path), runtime=runtime):
            yield found


def _keyed(data: _Table, lines: _Lines, *path: str, runtime: bool) -> Iterator[Dependency]:
    for name, value in _table(data, *path).items():
        # Pipenv makes up a key for a package that is installed from a path.
        if name.lower() != "python" and _at(value, "path") != ".":
            versions = "".join(_strings(value) or _strings(value, "version"))
            yield Dependency(
                name,
                lines.of_key(*path, name),
                runtime and not _at(value, "optional"),
                versions if _VERSIONS.fullmatch(versions) else "",
            )


def _configured(tools: _Table) -> tuple[str, ...]:
    found = [tool for tool in tools if tool in TOOLS and tool != "ruff"]
    if "ruff" in tools:
        found += ruff_tools(_table(tools, "ruff"))
    environments = _table(tools, "hatch", "envs")
    found += ["hatch test"] * ("hatch-test" in environments)
    found += ["hatch fmt"] * ("hatch-static-analysis" in environments)
    return tuple(found)


def _recipes(tools: _Table, lines: _Lines) -> Iterator[Recipe]:
    for tool, table in tools.items():
        if tool in _TASK_RUNNERS:
            yield from _tasks_below(table, lines, "tool", tool)
        elif tool in _HOOK_MANAGERS:
            yield Recipe("", 1, "\n".join(_texts(table)).replace("ruff-", "ruff "))
    if usual := _table(tools, "tox", "env_run_base"):
        yield Recipe("testenv", lines.of_key("tool", "tox", "env_run_base"), _script(usual))
    for text in _strings(tools, "tox", "legacy_tox_ini"):
        line = lines.of_key("tool", "tox", "legacy_tox_ini")
        yield from (Recipe(one.name, line, one.script) for one in ini.recipes(ini.sections(text)))


def _tasks_below(table: object, lines: _Lines, *path: str) -> Iterator[Recipe]:
    for key, value in _table(table).items():
        if key in _TASK_TABLES and (key != "env" or "tox" in path):
            yield from _tasks(_table(value), lines, *path, key)
        else:
            yield from _tasks_below(value, lines, *path, key)


def _tasks(table: _Table, lines: _Lines, *path: str) -> Iterator[Recipe]:
    for name, value in table.items():
        yield Recipe(name, lines.of_key(*(path or ["scripts"]), name), _script(value))


def _script(value: object) -> str:
    """A list holds whole commands or, if none of its items has a space, the words of one."""
    if isinstance(value, dict):
        return "\n".join(_script(v) for key, v in value.items() if not _NOT_SETTINGS.fullmatch(key))
    if isinstance(value, list):
        parts = [_script(item) for item in value]
        return ("\n" if any(" " in part for part in parts) else " ").join(parts)
    return value if isinstance(value, str) else ""
