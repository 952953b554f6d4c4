"""The indexes that Cargo, Go and Bundler are told to use."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.other_ecosystems import go_directives
from lobbi_hooks.languages.manifests.toml_text import strings_at, table_at
from lobbi_hooks.project.registries.public import PUBLIC
from lobbi_hooks.project.registries.settings_files import (
    SettingsFiles,
    pairs,
    project_index,
    user_folders,
    yaml_table,
)
from lobbi_hooks.project.registries.web import Index

_GEM_MIRROR = re.compile(r"BUNDLE_MIRROR__(ALL|(HTTPS?://)?RUBYGEMS(__|\.)ORG/?)")
_OTHER_GEM_SOURCE = re.compile(r"(?m)^source\b(?!.*(//rubygems\.org|:rubygems|\bdo\b))")


def cargo_indexes(files: SettingsFiles, name: str, manifest: Path) -> list[Index]:
    folders = files.above(manifest)
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    homes = (*(folder / ".cargo" for folder in folders), home)
    configs = [files.toml(path / file) for path in homes for file in ("config", "config.toml")]
    manifests = (files.toml(folder / "Cargo.toml") for folder in folders)
    if any(name in table_at(table, "patch", "crates-io") for table in (*configs, *manifests)):
        return []

    def setting(*path: str) -> str:
        return next((value for config in configs for value in strings_at(config, *path)), "")

    chain = ["crates-io"]
    while (source := setting("source", chain[-1], "replace-with")) and source not in chain:
        chain.append(source)
    source = chain[-1]
    # A vendored folder holds copies of public crates.
    if source == "crates-io" or setting("source", source, "directory"):
        return [Index(PUBLIC[Ecosystem.CRATES])]
    address = setting("source", source, "registry") or setting("registries", source, "index")
    return [Index(address.removeprefix("sparse+"))] if address.startswith("sparse+") else []


def bundler_indexes(files: SettingsFiles, _: str, manifest: Path) -> list[Index]:
    folders = files.above(manifest)
    gemfiles = (folder / name for folder in folders for name in ("Gemfile", "gems.rb"))
    if _OTHER_GEM_SOURCE.search(next(filter(None, (files.read(f, str) for f in gemfiles)), "")):
        return []
    *own, users = (files.read(f / ".bundle/config", yaml_table) for f in (*folders, Path.home()))
    mirrors = (
        project_index(str(value))
        for table in (*own, os.environ, users)
        for key, value in table.items()
        if _GEM_MIRROR.fullmatch(key)
    )
    return [next(mirrors, Index(PUBLIC[Ecosystem.RUBYGEMS]))]


def go_indexes(files: SettingsFiles, name: str, manifest: Path) -> list[Index]:
    workspaces = (files.read(path / "go.work", str) for path in files.above(manifest))
    directives = (directive for text in workspaces for directive in go_directives(text))
    if any(verb == "replace" and words[:1] == [name] for _, verb, words, _ in directives):
        return []
    proxies = re.split("[,|]", _go_setting(files, "GOPROXY") or PUBLIC[Ecosystem.GO])
    stop = next((n for n, proxy in enumerate(proxies) if proxy in ("off", "direct")), None)
    return [Index(proxy if "://" in proxy else f"https://{proxy}") for proxy in proxies[:stop]]


def _go_setting(files: SettingsFiles, name: str) -> str:
    chosen = os.environ.get("GOENV")
    places = [Path(chosen)] if chosen else [folder / "go/env" for folder in user_folders()]
    values = (files.read(file, pairs).get(name) for file in places)
    return os.environ.get(name) or next(filter(None, values), "")


def is_private_module(files: SettingsFiles, module: str) -> bool:
    patterns = (_go_setting(files, "GONOPROXY") or _go_setting(files, "GOPRIVATE")).split(",")
    return any(
        fnmatchcase("/".join(module.split("/")[: glob.count("/") + 1]), glob)
        for glob in (pattern.strip().rstrip("/") for pattern in patterns)
    )
