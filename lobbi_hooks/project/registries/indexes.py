"""Which indexes to ask for a package: those from which its manifest would install it."""

import netrc
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.registries import other_indexes
from lobbi_hooks.project.registries.lock_files import is_locked_elsewhere
from lobbi_hooks.project.registries.npm_indexes import npm_indexes
from lobbi_hooks.project.registries.public import is_public
from lobbi_hooks.project.registries.python_indexes import PythonIndexes
from lobbi_hooks.project.registries.settings_files import SettingsFiles
from lobbi_hooks.project.registries.web import Index, LookupFailedError, basic

OVERRIDES = {
    Ecosystem.PYPI: "LOBBI_PYPI_URL",
    Ecosystem.NPM: "LOBBI_NPM_URL",
    Ecosystem.CRATES: "LOBBI_CRATES_URL",
    Ecosystem.GO: "LOBBI_GO_URL",
    Ecosystem.RUBYGEMS: "LOBBI_RUBYGEMS_URL",
}
"""The environment variables that come before any other setting."""


class Indexes:
    def __init__(self, root: Path, paths: Iterable[str] = ()) -> None:
        """`paths` are the project's files, among which one may include another."""
        self._files = files = SettingsFiles(root, paths)
        self._logins = _netrc_logins()
        self._configured: dict[Ecosystem, Callable[[str, Path], list[Index]]] = {
            Ecosystem.PYPI: PythonIndexes(files).of,
            Ecosystem.NPM: partial(npm_indexes, files),
            Ecosystem.CRATES: partial(other_indexes.cargo_indexes, files),
            Ecosystem.GO: partial(other_indexes.go_indexes, files),
            Ecosystem.RUBYGEMS: partial(other_indexes.bundler_indexes, files),
        }

    def of(self, ecosystem: Ecosystem, name: str, manifest: str) -> list[Index]:
        """In the order in which to ask, or `LookupFailedError` if none may be."""
        found = self._allowed(ecosystem, name, self._files.root / manifest)
        if not found:
            raise LookupFailedError("its settings name no index that may be asked")
        return [index.with_login(self._logins) for index in found]

    def _allowed(self, ecosystem: Ecosystem, name: str, manifest: Path) -> list[Index]:
        if ecosystem is Ecosystem.GO and other_indexes.is_private_module(self._files, name):
            return []
        override = [Index(word) for word in os.environ.get(OVERRIDES[ecosystem], "").split()]
        if override and not is_public(override[0]):
            return override
        found = self._configured[ecosystem](name, manifest)
        if not any(map(is_public, found)):
            return found
        others = [index for index in found if not is_public(index)]
        if not is_locked_elsewhere(self._files, ecosystem, name, manifest):
            return [*others, *(override or [next(filter(is_public, found))])]
        if not others:
            raise LookupFailedError("the lock file takes it from an index that no setting names")
        return others


def _netrc_logins() -> dict[str, str]:
    """By host. The file's `default` is for any host, and a cloned project could name its own."""
    chosen = os.environ.get("NETRC")
    for file in [chosen] if chosen else [str(Path.home() / name) for name in (".netrc", "_netrc")]:
        with suppress(OSError, ValueError, netrc.NetrcParseError):
            return {
                host.lower(): basic(f"{login or account}:{password}")
                for host, (login, account, password) in netrc.netrc(file).hosts.items()
                if host != "default"
            }
    return {}
