"""package.json, and the tsconfig and jsconfig files."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from lobbi_hooks.languages.json_text import commented_table, plain_table, strings_in, table_of
from lobbi_hooks.languages.text import TextFile, text_language

_TSCONFIG = r"(^|/)[jt]sconfig([.-][^/]+)?\.json$"
_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_STARTS_THE_APPLICATION = r"(start|dev|serve|watch|debug|prod|worker)"
_RUN_FILE = (
    r"\b(?:node|tsx|ts-node|vite-node|babel-node|bun|zx|jiti)\s[^&"
    r"|;]*?(?<!\S)([\w./-]+\.[cm]?[jt]s)\b"
)
_LOCAL = ("workspace:", "file:", "link:", "portal:")
_PUBLISHED = ("exports", "module", "types", "typings", "files", "bin", "peerDependencies")
_MANAGERS = ("pnpm", "yarn", "bun", "npm")
_FROM_REGISTRY = (
    r"(npm:(?P<name>(@[\w.-]+/)?[\w.-]+)(@|$))?(?P<versions>catalog:[\w-]*|[\w .*^~<>=|+-]{0,80})"
)
_MAJOR = r"[\^~=v\s]*(\d{1,4})\b"


class Requirement(Struct, frozen=True, array_like=True):
    name: str
    table: str
    """Such as `dependencies`."""
    line: int
    is_local: bool
    """It is taken from the repository, as by `workspace:*`."""
    major: int | None = None
    """The first number of the versions allowed."""
    versions: str | None = None
    """The range or tag; None for a path, a repository or an address, which may hold a secret."""
    published_as: str = ""
    """Its name in the registry, if it is installed under an alias."""


class Package(Struct, frozen=True):
    name: str = ""
    requirements: tuple[Requirement, ...] = ()
    entries: dict[str, tuple[str, ...]] = {}
    """The files that `.`, `./sub`, `./*` or `#inner` may stand for."""
    workspaces: tuple[str, ...] = ()
    is_private: bool = False
    programs: tuple[str, ...] = ()
    """The files that it installs as commands, or that its scripts run for a chore."""
    is_library: bool = False
    """It says what others may import or run, beyond the `main` that `npm init` writes."""
    manager: str = ""
    """The program that its `packageManager` names."""
    scripts_line: int = 0
    """Where `scripts` opens, if its entries stand on the lines below."""

    def requires(self, *names: str) -> bool:
        return any(requirement.name in names for requirement in self.requirements)


class TsConfig(Struct, frozen=True):
    """Paths are as written, from the file's own folder. None: the file does not say."""

    extends: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    base_url: str | None = None
    paths: dict[str, tuple[str, ...]] | None = None
    switches: dict[str, bool] = {}
    """The compiler's options that are true or false."""
    inputs: tuple[str, ...] | None = None
    """The patterns of `files` and `include`."""
    lines: dict[str, int] = {}
    """Where each switch stands, and `compilerOptions`."""


def _is_package(path: str) -> bool:
    return path.rpartition("/")[2] == "package.json"


def _is_tsconfig(path: str) -> bool:
    return re.search(_TSCONFIG, path) is not None


PACKAGE_JSON = text_language("package-json", _is_package)
TSCONFIG = text_language("tsconfig", _is_tsconfig)


def package_of(file: TextFile) -> Package:
    data = plain_table(file.text)
    workspaces = data.get("workspaces")
    return Package(
        name=next(strings_in(data.get("name")), ""),
        requirements=tuple(_requirements(data, file.text)),
        entries=_entries(data),
        workspaces=tuple(strings_in(table_of(workspaces).get("packages", workspaces))),
        is_private=bool(data.get("private")),
        programs=(*strings_in(data.get("bin")), *_chores(data)),
        is_library=any(map(data.get, _PUBLISHED)),
        manager=next((m for m in _MANAGERS if str(data.get("packageManager")).startswith(m)), ""),
        scripts_line=_line_of(r'"scripts"\s*:\s*\{$', file.text),
    )


def _chores(data: dict[str, Any]) -> Iterator[str]:
    for name, command in table_of(data.get("scripts")).items():
        yield from (
            () if re.match(_STARTS_THE_APPLICATION, name) else re.findall(_RUN_FILE, str(command))
        )


def _requirements(data: dict[str, Any], text: str) -> Iterator[Requirement]:
    for table in _TABLES:
        openings = list(re.finditer(rf'^([ \t]*+).*?"{table}"\s*:', text, re.MULTILINE))
        position = min(openings, key=lambda opening: len(opening[1])).end() if openings else 0
        for name, version in table_of(data.get(table)).items():
            position = max(position, text.find(f'"{name}"', position))
            line = text.count("\n", 0, position) + 1
            major = int(match[1]) if (match := re.match(_MAJOR, str(version))) else None
            wanted = re.fullmatch(_FROM_REGISTRY, str(version))
            versions, real = (wanted["versions"], wanted["name"] or "") if wanted else (None, "")
            is_local = str(version).startswith(_LOCAL)
            yield Requirement(name, table, line, is_local, major, versions, real)


def _line_of(pattern: str, text: str) -> int:
    """Of the first match outside a comment, or 0."""
    match = re.search(rf"^(?![ \t]*(//|/?\*)).*?{pattern}", text, re.MULTILINE)
    return text.count("\n", 0, match.start()) + 1 if match else 0


def _entries(data: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    exports = data.get("exports")
    subpaths = {key: value for key, value in table_of(exports).items() if key.startswith(".")}
    main = [data.get(key) for key in ("source", "svelte", "module", "main", "types")]
    listed = subpaths | {".": [subpaths.get(".") if subpaths else exports, main]}
    found = {
        key: tuple(strings_in(value))
        for key, value in (listed | table_of(data.get("imports"))).items()
    }
    return {key: files for key, files in found.items() if files}


def tsconfig_of(file: TextFile) -> TsConfig:
    data = commented_table(file.text)
    options = table_of(data.get("compilerOptions"))
    paths = {key: tuple(strings_in(value)) for key, value in table_of(options.get("paths")).items()}
    switches = {key: option for key, option in options.items() if isinstance(option, bool)}
    inputs = [data[key] for key in ("files", "include") if key in data]
    return TsConfig(
        extends=tuple(strings_in(data.get("extends"))),
        references=tuple(strings_in(data.get("references"))),
        base_url=next(strings_in(options.get("baseUrl")), None),
        paths=paths if "paths" in options else None,
        switches=switches,
        inputs=tuple(strings_in(inputs)) if inputs else None,
        lines={
            key: _line_of(f'"{re.escape(key)}"', file.text)
            for key in (*switches, "compilerOptions")
        },
    )
