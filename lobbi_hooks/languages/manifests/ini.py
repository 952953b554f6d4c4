"""setup.cfg and tox.ini."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes, without_comments
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.manifests.requirements import dependencies
from lobbi_hooks.languages.manifests.tools import known_tools

_SECTION = r"\[(?P<name>[^\]]+)\]"
_OPTION = r"(?P<key>[^=:]*)[=:]?(?P<value>.*)"
_NOT_SETTINGS = frozenset({"install_requires", "tests_require", "setup_requires", "deps"})


class Section(Struct, frozen=True):
    line: int
    options: dict[str, list[tuple[int, str]]]
    """Each line of each value, with its number."""

    def text(self, key: str) -> str:
        return "\n".join(text for _, text in self.options.get(key, ()))


def sections(text: str) -> dict[str, Section]:
    """As `configparser` reads them, but with the line numbers that it drops."""
    found: dict[str, Section] = {}
    section = Section(0, {})
    value: list[tuple[int, str]] = []
    depth = len(text)
    for number, line in enumerate(text.split("\n"), 1):
        content, indent = without_comments(line).strip(), len(line) - len(line.lstrip())
        if not content or content.startswith(";"):
            continue
        if indent > depth:
            value.append((number, content))
        elif header := re.match(_SECTION, content):
            section, depth = found.setdefault(header["name"], Section(number, {})), len(text)
        elif option := re.match(_OPTION, content):
            value, depth = [(number, option["value"].strip())], indent
            section.options[option["key"].strip().lower().replace("-", "_")] = value
    return found


def recipes(found: dict[str, Section]) -> Iterator[Recipe]:
    for name, section in found.items():
        if name.partition(":")[0] == "testenv":
            script = "\n".join(section.text(k) for k in section.options if k.startswith("commands"))
            yield Recipe(name.rpartition(":")[2], section.line, script)


def read(text: str) -> Manifest:
    found, empty = sections(text), Section(0, {})
    options, name = found.get("options", empty), found.get("metadata", empty).text("name").strip()
    required = options.text("install_requires").strip()
    files = required.removeprefix("file:").split(",") if required.startswith("file:") else []
    extras = found.get("options.extras_require", empty).options.values()
    tools = {re.split(r"[.-]", section.removeprefix("tool:"))[0] for section in found}
    tools |= {"build-system"} if name else set()
    if found.get("options.entry_points", empty).text("console_scripts"):
        tools.add("entry-point")
    manifest = Manifest(
        is_package=bool(name or required),
        name=name,
        dependencies=(
            *dependencies(_items(options.options.get("install_requires", []))),
            *dependencies((line for lines in extras for line in _items(lines)), runtime=False),
        ),
        includes=tuple(file.strip() for file in files),
        configures=tuple(sorted(tools & known_tools().keys())),
    )
    return with_recipes(manifest, recipes(found), _settings(found))


def _items(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """On one line, setuptools takes a semicolon to end an item, not to start a marker."""
    return lines if len(lines) != 1 else [(lines[0][0], part) for part in lines[0][1].split(";")]


def _settings(found: dict[str, Section]) -> Iterator[str]:
    for name, section in found.items():
        if name not in ("metadata", "options.extras_require"):
            yield name
            yield from (section.text(key) for key in section.options if key not in _NOT_SETTINGS)
