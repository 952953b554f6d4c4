"""Where lock files say that packages came from, which holds where only CI has the settings."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.json_text import plain_table
from lobbi_hooks.languages.manifests.toml_text import load, strings_at, table_at
from lobbi_hooks.project.registries.public import is_public
from lobbi_hooks.project.registries.settings_files import SettingsFiles, tables_at
from lobbi_hooks.project.registries.web import Index


def is_locked_elsewhere(
    files: SettingsFiles, ecosystem: Ecosystem, name: str, manifest: Path
) -> bool:
    return any(
        canonicalize_name(name) in files.read(folder / file, parse)
        for folder in files.above(manifest)
        for file, parse in _READERS.get(ecosystem, {}).items()
    )


def _not_public(origins: Iterable[tuple[str, str]]) -> set[str]:
    return {canonicalize_name(name) for name, origin in origins if not is_public(Index(origin))}


def _python(text: str) -> set[str]:
    return _not_public(
        (str(package.get("name")), origin)
        for package in tables_at(load(text), "package")
        for key in ("registry", "url", "git", "path", "directory", "editable")
        for origin in strings_at(package, "source", key)
    )


def _npm(text: str) -> set[str]:
    data = plain_table(text or "{}")
    return _not_public(
        (str(table_at(package).get("name") or place.rpartition("node_modules/")[2]), origin)
        for place, package in (table_at(data, "packages") or table_at(data, "dependencies")).items()
        for origin in strings_at(package, "resolved")
    )


def _yarn(text: str) -> set[str]:
    entry = r'(?m)^"?(@?[^@\s"]+)@.*\n(?:  (?!resolved ).*\n)*+  resolved "?([^"\s]+)'
    return _not_public(re.findall(entry, text))


def _pnpm(text: str) -> set[str]:
    entry = r"(?m)^  '?/?(@?[^@\s']+)@.*\n    resolution: .*tarball: '?([^,}'\s]+)"
    return _not_public(re.findall(entry, text))


def _bundler(text: str) -> set[str]:
    def origins() -> Iterator[tuple[str, str]]:
        for section in text.split("\n\n"):
            for remote in re.findall(r"(?m)^  remote: (\S+)", section):
                yield from ((gem, remote) for gem in re.findall(r"(?m)^ {4}([\w.-]+) \(", section))

    return _not_public(origins())


_READERS: dict[Ecosystem, dict[str, Callable[[str], set[str]]]] = {
    Ecosystem.PYPI: {"uv.lock": _python, "poetry.lock": _python},
    Ecosystem.NPM: {
        "package-lock.json": _npm,
        "npm-shrinkwrap.json": _npm,
        "yarn.lock": _yarn,
        "pnpm-lock.yaml": _pnpm,
    },
    Ecosystem.RUBYGEMS: {"Gemfile.lock": _bundler, "gems.locked": _bundler},
}
