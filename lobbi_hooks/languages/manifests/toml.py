"""pyproject.toml, Pipfile, and the TOML files of single tools."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.languages.manifests import ini
from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes
from lobbi_hooks.languages.manifests.facts import Dependency, Manifest, squashed
from lobbi_hooks.languages.manifests.requirements import dependency
from lobbi_hooks.languages.manifests.toml_text import KeyLines, load, strings_at, table_at, value_at
from lobbi_hooks.languages.manifests.tools import known_tools, ruff_tools

_Table = dict[str, Any]

_TASK_TABLES = frozenset({"scripts", "tasks", "env", "aliases"})
_TASK_RUNNERS = frozenset({"hatch", "poe", "pdm", "rye", "taskipy", "pixi", "tox", "mise", "uv"})
_HOOK_MANAGERS = frozenset({"prek", "lefthook"})
# Under these keys a package is listed or described, not used.
_NOT_SETTINGS = (
    r"([\w-]+-)?dependencies|deps|requires|sources|group|name|description|help|keywords"
    r"|classifiers|extras|urls|authors|repo"
)
_ELSEWHERE = frozenset({"path", "git", "url", "file", "source"})
_VERSIONS = r"[\d\s.,*^~<>=!|a-z]{0,40}"


def read(name: str, text: str) -> Manifest:
    data = load(text)
    lines = KeyLines(text)
    if name == "Pipfile":
        return _pipfile(data, lines)
    if name == "pyproject.toml":
        return _pyproject(data, lines)
    tool = name.removeprefix(".").removesuffix(".toml").removesuffix("_tasks")
    tools = table_at(data, "tool") or {tool: data}
    return with_recipes(
        Manifest(configures=_configured(tools)), recipes(tools, lines), _texts(data)
    )


def _texts(value: object) -> Iterator[str]:
    """The keys and strings of settings, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from () if re.fullmatch(_NOT_SETTINGS, key) else (key, *_texts(item))


def _pipfile(data: _Table, lines: KeyLines) -> Manifest:
    declared = (
        *_keyed(data, lines, "packages", runtime=True),
        *_keyed(data, lines, "dev-packages", runtime=False),
    )
    return with_recipes(Manifest(dependencies=declared), _tasks(table_at(data, "scripts"), lines))


def _pyproject(data: _Table, lines: KeyLines) -> Manifest:
    project, tools = table_at(data, "project"), table_at(data, "tool")
    poetry = table_at(tools, "poetry")
    names = strings_at(project, "name") + strings_at(poetry, "name")
    commands = [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")]
    builds = bool(names) or "build-system" in data
    manifest = Manifest(
        is_package=builds or bool(project or poetry),
        name=names[0] if names else "",
        dependencies=tuple(_with_sources(_dependencies(data, lines), tools)),
        includes=(
            *strings_at(tools, "setuptools", "dynamic", "dependencies", "file"),
            *strings_at(tools, "hatch", "metadata", "hooks", "requirements_txt", "files"),
        ),
        configures=_configured(tools)
        + ("build-system",) * builds
        + ("entry-point",) * any(commands),
    )
    settings = _texts([tools, commands, project.get("entry-points")])
    return with_recipes(manifest, recipes(tools, lines), settings)


def _dependencies(data: _Table, lines: KeyLines) -> Iterator[Dependency]:
    poetry = "tool", "poetry"
    yield from _listed(data, lines, "project", "dependencies", runtime=True)
    # Beside a standard list, Poetry's table only adds detail to its entries.
    is_main = value_at(data, "project", "dependencies") is None
    yield from _keyed(data, lines, *poetry, "dependencies", runtime=is_main)
    yield from _keyed(data, lines, *poetry, "dev-dependencies", runtime=False)
    for group in table_at(data, *poetry, "group"):
        path = *poetry, "group", group, "dependencies"
        yield from _keyed(data, lines, *path, runtime=group == "main")
    yield from _listed(data, lines, "tool", "uv", "dev-dependencies", runtime=False)
    for groups in (
        "project.optional-dependencies",
        "dependency-groups",
        "tool.pdm.dev-dependencies",
    ):
        for group in table_at(data, *groups.split(".")):
            yield from _listed(data, lines, *groups.split("."), group, runtime=False)


def _with_sources(declared: Iterator[Dependency], tools: _Table) -> Iterator[Dependency]:
    elsewhere = {squashed(name) for name in table_at(tools, "uv", "sources")}
    for dep in declared:
        yield replace(dep, from_registry=False) if squashed(dep.name) in elsewhere else dep


def _listed(data: _Table, lines: KeyLines, *path: str, runtime: bool) -> Iterator[Dependency]:
    for text in strings_at(data, *path):
        if found := dependency(text, lines.of_item(text, *path), runtime=runtime):
            yield found


def _keyed(data: _Table, lines: KeyLines, *path: str, runtime: bool) -> Iterator[Dependency]:
    for name, value in table_at(data, *path).items():
        # Pipenv makes up a key for a package that is installed from a path.
        if name.lower() != "python" and value_at(value, "path") != ".":
            versions = "".join(strings_at(value) or strings_at(value, "version"))
            yield Dependency(
                name,
                lines.of_key(*path, name),
                runtime and not value_at(value, "optional"),
                versions if re.fullmatch(_VERSIONS, versions) else "",
                from_registry=_ELSEWHERE.isdisjoint(table_at(value)),
            )


def _configured(tools: _Table) -> tuple[str, ...]:
    found = [tool for tool in tools if tool in known_tools() and tool != "ruff"]
    if "ruff" in tools:
        found += ruff_tools(table_at(tools, "ruff"))
    environments = table_at(tools, "hatch", "envs")
    found += ["hatch test"] * ("hatch-test" in environments)
    found += ["hatch fmt"] * ("hatch-static-analysis" in environments)
    return tuple(found)


def recipes(tools: _Table, lines: KeyLines) -> Iterator[Recipe]:
    for tool, table in tools.items():
        if tool in _TASK_RUNNERS:
            yield from _tasks_below(table, lines, "tool", tool)
        elif tool in _HOOK_MANAGERS:
            yield Recipe("", 1, "\n".join(_texts(table)).replace("ruff-", "ruff "))
    if usual := table_at(tools, "tox", "env_run_base"):
        yield Recipe("testenv", lines.of_key("tool", "tox", "env_run_base"), _script(usual))
    for text in strings_at(tools, "tox", "legacy_tox_ini"):
        line = lines.of_key("tool", "tox", "legacy_tox_ini")
        yield from (
            Recipe(recipe.name, line, recipe.script) for recipe in ini.recipes(ini.sections(text))
        )


def _tasks_below(table: object, lines: KeyLines, *path: str) -> Iterator[Recipe]:
    for key, value in table_at(table).items():
        if key in _TASK_TABLES and (key != "env" or "tox" in path):
            yield from _tasks(table_at(value), lines, *path, key)
        else:
            yield from _tasks_below(value, lines, *path, key)


def _tasks(table: _Table, lines: KeyLines, *path: str) -> Iterator[Recipe]:
    for name, value in table.items():
        yield Recipe(name, lines.of_key(*(path or ["scripts"]), name), _script(value))


def _script(value: object) -> str:
    """A list holds whole commands or, if none of its items has a space, the words of one."""
    if isinstance(value, dict):
        return "\n".join(
            _script(v) for key, v in value.items() if not re.fullmatch(_NOT_SETTINGS, key)
        )
    if isinstance(value, list):
        parts = [_script(item) for item in value]
        return ("\n" if any(" " in part for part in parts) else " ").join(parts)
    return value if isinstance(value, str) else ""
