"""The tasks and tools that package.json, Biome, Deno, Angular and Nx declare."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.json_text import commented_table, plain_table, strings_in, table_of
from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.models.loader import vocabulary

_HOOK_KEYS = ("lint-staged", "nano-staged", "husky", "simple-git-hooks", "pre-commit", "gitHooks")
_DOES_NOTHING = r"\s*(echo\b.*|exit\b.*|true|false|:)?\s*"
_QUOTED = r""""[^"]*"|'[^']*'"""
_DENO = ("deno lint", "deno fmt", "deno check", "deno test")


def read_package_json(text: str) -> Manifest:
    data = plain_table(text)
    tools = tuple(tool for key, tool in vocabulary().package_json_tools.items() if key in data)
    hooks = (Recipe("", 1, one) for key in _HOOK_KEYS for one in strings_in(data.get(key)))
    recipes = [*_tasks(data.get("scripts")), *_tasks(data.get("wireit")), *hooks]
    return with_recipes(Manifest(configures=tools), recipes)


def read_deno(text: str) -> Manifest:
    """Deno brings its own tools."""
    return with_recipes(Manifest(configures=_DENO), _tasks(commented_table(text).get("tasks")))


def read_biome(text: str) -> Manifest:
    data = commented_table(text)
    on: list[str] = []
    off: list[str] = []
    for key, tool in (("linter", "biome lint"), ("formatter", "biome format")):
        general = table_of(data.get(key)).get("enabled")
        is_on = table_of(table_of(data.get("javascript")).get(key)).get("enabled", general)
        (off if is_on is False else on).append(tool)
    return Manifest(configures=tuple(on), disables=tuple(off))


def read_targets(text: str) -> Manifest:
    """Angular and Nx name a builder for each task, and no command."""
    data = commented_table(text)
    projects = [data, *map(table_of, table_of(data.get("projects")).values())]
    keys = ("targets", "architect", "targetDefaults")
    names = [name for project in projects for key in keys for name in table_of(project.get(key))]
    return with_recipes(Manifest(), (Recipe(name, 1, "builder") for name in names))


def _tasks(table: object) -> Iterator[Recipe]:
    """A placeholder, such as the test script that `npm init` writes, is none."""
    for name, value in table_of(table).items():
        script = "\n".join(strings_in(value))
        commands = re.split(r"[&|;\n]+", re.sub(_QUOTED, "x", script))
        if not all(re.fullmatch(_DOES_NOTHING, text) for text in commands):
            yield Recipe(name, 1, script)
