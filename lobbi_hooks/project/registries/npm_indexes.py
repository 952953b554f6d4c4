"""The registry that npm, Yarn, pnpm and Bun are told to use. All are read into .npmrc's keys."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from itertools import filterfalse
from pathlib import Path

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.toml_text import load, strings_at, table_at
from lobbi_hooks.project.registries.public import PUBLIC, is_public
from lobbi_hooks.project.registries.settings_files import (
    SettingsFiles,
    has_variable,
    pairs,
    project_index,
    user_folders,
    yaml_table,
)
from lobbi_hooks.project.registries.web import Index

_Settings = dict[str, str]


def npm_indexes(files: SettingsFiles, name: str, manifest: Path) -> list[Index]:
    """A scope's registry comes before the general one, and any other before the public one."""
    places = list(_places(files, manifest))
    keys = [f"{name.partition('/')[0]}:registry"] * name.startswith("@") + ["registry"]
    named = ([place[key] for place in places if place.get(key)] for key in keys)
    addresses = next(filter(None, named), [PUBLIC[Ecosystem.NPM]])
    address = min(addresses, key=lambda url: is_public(Index(url)))
    place = f"//{address.partition('//')[2].rstrip('/')}"
    while len(place) > len("//"):
        for key, scheme in (("_authToken", "Bearer"), ("_auth", "Basic")):
            spellings = (f"{place}/:{key}", f"{place}:{key}")
            values = filter(None, (table.get(form) for table in places for form in spellings))
            if value := next(filterfalse(has_variable, values), None):
                return [project_index(address, f"{scheme} {value}")]
        place = place.rpartition("/")[0]
    return [project_index(address)]


def _places(files: SettingsFiles, manifest: Path) -> Iterator[_Settings]:
    given = _environment("npm_config_")
    yield {"registry": _environment("yarn_").get("npm_registry_server", "")}
    yield from map(_environment, ("yarn_", "pnpm_config_", "bun_config_"))
    for folder in files.above(manifest):
        yield from (files.read(folder / name, parse) for name, parse in _OTHER_FILES.items())
        npmrc = files.read(folder / ".npmrc", pairs)
        yield {key: given[key] for key in npmrc.keys() & given.keys()}
        yield npmrc
    yield given
    home, node = Path.home(), Path(shutil.which("node") or "/usr/local/bin/node")
    users: list[tuple[Path, Callable[[str], _Settings]]] = [
        (Path(given.get("userconfig") or home / ".npmrc"), pairs),
        (home / ".yarnrc.yml", _yarn_berry),
        (home / ".yarnrc", _yarn_classic),
        *((folder / ".bunfig.toml", _bun) for folder in (home, *user_folders())),
        *((folder / "pnpm/config.yaml", _pnpm) for folder in user_folders()),
        *((folder / "pnpm/rc", pairs) for folder in user_folders()),
        (Path(given.get("globalconfig") or node.parent.parent / "etc/npmrc"), pairs),
    ]
    for file, parse in users:
        settings = files.read(file, parse).items()
        yield {os.path.expandvars(key): os.path.expandvars(value) for key, value in settings}


def _environment(prefix: str) -> _Settings:
    return {
        key[len(prefix) :].lower(): value
        for key, value in os.environ.items()
        if key.lower().startswith(prefix) and value
    }


def _registry(scope: str, urls: list[str], tokens: list[str]) -> _Settings:
    key = f"@{scope.removeprefix('@')}:registry" if scope.strip("@") else "registry"
    found = dict(zip([key], urls, strict=False))
    return found | {_token_key(url): token for url in urls for token in tokens}


def _token_key(url: str) -> str:
    return f"//{url.partition('//')[2].rstrip('/')}/:_authToken"


def _yarn_berry(text: str) -> _Settings:
    data = yaml_table(text)
    found: _Settings = {}
    for scope, table in (("", data), *table_at(data, "npmScopes").items()):
        urls = strings_at(table, "npmRegistryServer")
        found |= _registry(scope, urls, strings_at(table, "npmAuthToken"))
    for url, table in table_at(data, "npmRegistries").items():
        found |= {_token_key(url): token for token in strings_at(table, "npmAuthToken")}
    return found


def _yarn_classic(text: str) -> _Settings:
    lines = re.findall(r"""(?m)^[ \t]*"?(?:--(?:\w+\.)?)?([^\s"#]+?)"?:?[ \t]+"?([^\s"]+)""", text)
    return dict(lines)


def _pnpm(text: str) -> _Settings:
    """`registries` maps scopes to addresses, or addresses to their scopes."""
    data = yaml_table(text)
    found = _registry("", strings_at(data, "registry"), [])
    for key, value in table_at(data, "registries").items():
        found |= _registry("" if key == "default" else key, strings_at(value), [])
        for scope in strings_at(value, "scopes"):
            found |= _registry(scope, [key], [])
    return found


def _bun(text: str) -> _Settings:
    install = table_at(load(text), "install")
    found: _Settings = {}
    for scope, value in (("", install.get("registry")), *table_at(install, "scopes").items()):
        urls = strings_at(value) or strings_at(value, "url")
        found |= _registry(scope, urls, strings_at(value, "token"))
    return found


_OTHER_FILES: dict[str, Callable[[str], _Settings]] = {
    ".yarnrc.yml": _yarn_berry,
    ".yarnrc": _yarn_classic,
    "pnpm-workspace.yaml": _pnpm,
    "bunfig.toml": _bun,
}
