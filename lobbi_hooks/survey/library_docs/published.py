"""A package's description from its registry, at addresses that its protocol or its replies give."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import yaml
from msgspec.structs import replace

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import plain_table, table_of
from lobbi_hooks.languages.manifests.toml_text import strings_at, table_at
from lobbi_hooks.languages.text import decode_any
from lobbi_hooks.project.registries.indexes import Indexes
from lobbi_hooks.project.registries.services import (
    MALFORMED,
    crate_folder,
    go_escaped,
    python_files,
)
from lobbi_hooks.project.registries.settings_files import yaml_table
from lobbi_hooks.project.registries.web import MAX_BYTES, Index, LookupFailedError, MissingError
from lobbi_hooks.survey.library_docs import description
from lobbi_hooks.survey.library_docs.description import Description, fact
from lobbi_hooks.survey.library_docs.installed import is_package_name
from lobbi_hooks.survey.library_docs.package_files import in_archive, members
from lobbi_hooks.survey.library_docs.versions import best

_Pick = Callable[[dict[str, bool]], str]
"""Chooses among versions, each with whether it is withdrawn."""
_WITHDRAWN = "this version is withdrawn (yanked)"
_ONE_FOLDER = "[^/]+/"


def look_up(dependency: DirectDependency, locked: str, indexes: Indexes) -> Description:
    """From the first index that has the package, or `LookupFailedError`."""
    name = dependency.published_as or ""
    if not is_package_name(name):
        raise LookupFailedError("it does not come from a registry")

    def pick(versions: dict[str, bool]) -> str:
        kept = (number for number, is_withdrawn in versions.items() if not is_withdrawn)
        if version := best(dependency, locked, kept) or best(dependency, locked, versions):
            return version
        raise MissingError("the registry has no version that the project allows")

    failure = MissingError("the registry does not have it")
    for index in indexes.of(dependency.ecosystem, name, dependency.path):
        try:
            if dependency.ecosystem is Ecosystem.GO:
                return _go_module(index, name, locked)
            return _READERS[dependency.ecosystem](index, name, pick)
        except MissingError as missing:
            failure = missing
        except UnreadableError:
            raise LookupFailedError(MALFORMED) from None
    raise failure


def _distribution(index: Index, name: str, pick: _Pick) -> Description:
    files = python_files(index, name)
    available = {str(version) for version, file in files if file.yanked is False}
    version = pick({str(version): str(version) not in available for version, _ in files})
    its_files = (file for other, file in files if str(other) == version)
    file = max(
        its_files, key=lambda file: (bool(file.core_metadata), file.filename.endswith(".whl"))
    )
    address, metadata = file.url.partition("#")[0], ""
    if file.core_metadata:
        with suppress(MissingError):  # some mirrors copy the mark and not the file
            metadata = decode_any(index.follow(f"{name}/", f"{address}.metadata"))
    if not metadata:
        top = r"[^/]+\.dist-info/" if file.filename.endswith(".whl") else _ONE_FOLDER
        packed = in_archive(index.follow(f"{name}/", address), top)
        metadata = packed.get("METADATA") or packed.get("PKG-INFO", "")
    found = description.of_distribution(metadata)
    if not found.version:
        raise UnreadableError
    return found if version in available else replace(found, deprecation=_WITHDRAWN)


def _node_package(index: Index, name: str, pick: _Pick) -> Description:
    page = quote(name, safe="@")
    package = plain_table(decode_any(index.get(page, "application/json")))
    versions = {key: table_of(value) for key, value in table_at(package, "versions").items()}
    version = pick({key: bool(release.get("deprecated")) for key, release in versions.items()})
    manifest = versions[version] | {"version": version}
    return description.of_node_manifest(manifest, {})


def _crate(index: Index, name: str, pick: _Pick) -> Description:
    folder = crate_folder(name)
    lines = filter(str.strip, decode_any(index.get(f"{folder}/{name.lower()}")).split("\n"))
    releases = {
        "".join(strings_at(release, "vers")): release for release in map(plain_table, lines)
    }
    version = pick({key: bool(release.get("yanked")) for key, release in releases.items()})
    template = "".join(strings_at(plain_table(decode_any(index.get("config.json"))), "dl"))
    address = template if "{" in template else f"{template}/{{crate}}/{{version}}/download"
    markers = {
        "crate": name,
        "version": version,
        "prefix": folder,
        "lowerprefix": folder,
        "sha256-checksum": "".join(strings_at(releases[version], "cksum")),
    }
    for marker, value in markers.items():
        address = address.replace(f"{{{marker}}}", quote(value))
    found = description.of_crate(in_archive(index.follow("", address), _ONE_FOLDER))
    deprecation = _WITHDRAWN if releases[version].get("yanked") else found.deprecation
    return replace(found, version=version, deprecation=deprecation)


def _go_module(index: Index, name: str, version: str) -> Description:
    archive = index.get(quote(go_escaped(f"{name}/@v/{version}.zip"), safe="/!@+"))
    return description.of_go_module(in_archive(archive, re.escape(f"{name}@{version}/")), version)


def _gem(index: Index, name: str, pick: _Pick) -> Description:
    lines = decode_any(index.get(f"info/{name}")).partition("---\n")[2].splitlines()
    # Of a version's builds, the one for any platform has the shortest name, and is kept.
    builds = sorted((line.partition(" ")[::2] for line in lines), key=lambda build: -len(build[0]))
    releases = {build.partition("-")[0]: (build, rest) for build, rest in builds}
    version = pick(dict.fromkeys(releases, False))
    build, rest = releases[version]
    gems, _, conditions = rest.partition("|")
    needs = [*re.findall(r"\bruby:[^,]*", conditions), *gems.split(",")]
    parts = members(
        index.get(f"gems/{quote(f'{name}-{build}')}.gem"), r"\w+(\.tar)?\.gz", MAX_BYTES
    )
    found = description.of_packed_gem(
        in_archive(parts.get("data.tar.gz", b""), ""),
        _gem_specification(parts.get("metadata.gz", b"")),
        (need.replace(":", " ").replace("&", " ") for need in needs),
    )
    return replace(found, version=fact(version))


def _gem_specification(packed: bytes) -> dict[str, Any]:
    try:
        return yaml_table(gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_BYTES))
    except (OSError, EOFError, RecursionError, zlib.error, yaml.YAMLError) as error:
        raise UnreadableError from error


_READERS: dict[Ecosystem, Callable[[Index, str, _Pick], Description]] = {
    Ecosystem.PYPI: _distribution,
    Ecosystem.NPM: _node_package,
    Ecosystem.CRATES: _crate,
    Ecosystem.RUBYGEMS: _gem,
}
