"""Which version of a dependency a project means: the one it has locked, or the newest it allows."""

import operator
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import plain_table
from lobbi_hooks.languages.manifests.toml_text import load, strings_at, table_at
from lobbi_hooks.project.git import nearest_top
from lobbi_hooks.project.registries.settings_files import yaml_table
from lobbi_hooks.survey.library_docs.package_files import text_of

_LOCK_FILES = {
    Ecosystem.PYPI: ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"),
    Ecosystem.NPM: ("npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"),
    Ecosystem.CRATES: ("Cargo.lock",),
    Ecosystem.RUBYGEMS: ("Gemfile.lock", "gems.locked"),
}
_VERSION = re.compile(r"v?\d[\w.+!-]{0,80}", re.ASCII)
_STABLE = re.compile(r"v?\d+(\.\d+)*(\+[\w.-]+)?")
_CLAUSE = re.compile(r"(~>|[<>!=]=|[~^<>=])?\s*v?(\d{1,18}(?:\.\d{1,18})*)(\.[x*])?(?:[-+]\S*)?")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}


def folders_up(root: Path, manifest: str) -> list[Path]:
    """From a manifest's own up to the top of the repository, where a workspace installs."""
    inside = [root / parent for parent in Path(manifest).parents]
    top = nearest_top(root) or root
    return [*inside, *(parent for parent in root.parents if parent.is_relative_to(top))]


class Locks:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._read = cache(self._locked_in)
        self.unreadable: list[str] = []

    def version_of(self, dependency: DirectDependency) -> str:
        """Empty if nothing holds it to one."""
        if dependency.ecosystem is Ecosystem.GO:
            return dependency.requirement if _VERSION.fullmatch(dependency.requirement) else ""
        name = (
            dependency.name
            if dependency.ecosystem is Ecosystem.NPM
            else dependency.published_as or dependency.name
        )
        for folder in folders_up(self._root, dependency.path):
            for file in _LOCK_FILES[dependency.ecosystem]:
                by_key = self._read(folder / file)
                keys = map(canonicalize_name, (f"{name}@{dependency.requirement}", name))
                locked = next(filter(None, map(by_key.get, keys)), [])
                if fitting := [version for version in locked if allows(dependency, version)]:
                    return max(fitting, key=_numbers)
        return ""

    def _locked_in(self, file: Path) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        try:
            for name, version in _pairs(file.name, text_of(file)) if file.is_file() else ():
                if _VERSION.fullmatch(version):
                    found.setdefault(canonicalize_name(name), []).append(version)
        except (UnreadableError, yaml.YAMLError, RecursionError):
            self.unreadable.append(f"{file.name} cannot be read, so its versions were not used")
        return found


def _pairs(file_name: str, text: str) -> Iterator[tuple[str, str]]:
    """Versions by name or, where a file holds several of one package, by `name@requirement`."""
    if file_name in _LOCK_FILES[Ecosystem.RUBYGEMS]:
        yield from re.findall(r"(?m)^ {4}([\w.-]+) \(([\w.]+)", text)
    elif file_name == "yarn.lock":
        for keys, version in re.findall(r'(?m)^([^\s#].*): *\n  version:? "?([^"\s]+)', text):
            yield from (
                (part.strip('"').replace("@npm:", "@"), version) for part in keys.split(", ")
            )
    elif file_name == "pnpm-lock.yaml":
        yield from _pnpm_pairs(text)
    elif file_name == "Pipfile.lock":
        for packages in plain_table(text).values():
            for name, entry in table_at(packages).items():
                yield name, "".join(strings_at(entry, "version")).removeprefix("==")
    elif file_name.endswith(".json"):
        for place, entry in table_at(plain_table(text), "packages").items():
            if place.count("node_modules/") == 1:
                yield place.partition("node_modules/")[2], "".join(strings_at(entry, "version"))
    else:
        packages = load(text).get("package")
        for entry in packages if isinstance(packages, list) else ():
            yield "".join(strings_at(entry, "name")), "".join(strings_at(entry, "version"))


def _pnpm_pairs(text: str) -> Iterator[tuple[str, str]]:
    data = yaml_table(text)
    for member in (data, *table_at(data, "importers").values()):
        for kind in ("dependencies", "devDependencies", "optionalDependencies"):
            for name, value in table_at(member, kind).items():
                wanted, version = ("".join(strings_at(value, k)) for k in ("specifier", "version"))
                yield f"{name}@{wanted}", version.partition("(")[0]


def best(dependency: DirectDependency, locked: str, versions: Iterable[str]) -> str:
    """The locked version; else the newest that is allowed, a pre-release last. Empty: none."""
    if locked:
        return next((version for version in versions if is_same(version, locked)), "")
    fitting = (
        version
        for version in versions
        if _VERSION.fullmatch(version) and allows(dependency, version)
    )
    return max(
        fitting, key=lambda version: (_is_stable(version), _numbers(version), version), default=""
    )


def is_same(version: str, other: str) -> bool:
    with suppress(InvalidVersion):
        return Version(version) == Version(other)
    return version == other


def _is_stable(version: str) -> bool:
    return _STABLE.fullmatch(re.sub(r"\.post\d+$", "", version)) is not None


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"v?(\d{1,18}(?:\.\d{1,18})*)", version)
    return tuple(map(int, found[1].split("."))) if found else ()


def allows(dependency: DirectDependency, version: str) -> bool:
    """A requirement that is not understood allows anything."""
    if dependency.ecosystem is Ecosystem.PYPI:
        with suppress(InvalidSpecifier, InvalidVersion):
            return SpecifierSet(dependency.requirement).contains(version, prereleases=True)
    ranges = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", dependency.requirement).split("||")
    bare = "^" if dependency.ecosystem is Ecosystem.CRATES else "="
    return any(
        all(
            _holds(_numbers(version), sign or ("=" if wild else bare), _numbers(limit))
            for sign, limit, wild in _CLAUSE.findall(clauses)
        )
        for clauses in ranges
    )


def _holds(version: tuple[int, ...], sign: str, limit: tuple[int, ...]) -> bool:
    padded = (*version, *[0] * len(limit))[: len(limit)]
    if sign in _COMPARISONS:
        return bool(_COMPARISONS[sign](padded, limit))
    fixed = {
        "^": next((place + 1 for place, number in enumerate(limit) if number), len(limit)),
        "~": 2,
        "~>": max(len(limit) - 1, 1),
    }.get(sign, len(limit))
    return padded >= limit and padded[:fixed] == limit[:fixed]
