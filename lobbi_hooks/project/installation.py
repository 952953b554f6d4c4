"""Which Lobbi is running and where it came from, for hooks to install and for bug reports."""

import json
import platform
import re
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from msgspec import Struct

from lobbi_hooks import __version__
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.git import Repository

_MANIFEST = ".pre-commit-hooks.yaml"


class InstallSource(Struct, frozen=True):
    """A git repository and a revision or, with no revision, anything that pip can install."""

    url: str
    revision: str | None = None

    @property
    def is_on_this_machine(self) -> bool:
        return self.url.startswith("file:") or Path(self.url).is_absolute()

    @property
    def requirement(self) -> str:
        """As pip takes it."""
        url = re.sub(r"^([\w.-]+@[\w.-]+):/?", r"ssh://\1/", self.url)
        url = url if "://" in url else Path(url).resolve().as_uri()
        # With a name before it, pip 23.0 refuses a git URL that has no host.
        return f"git+{url}@{self.revision}" if self.revision else f"lobbi @ {url}"


def source_of_hook(url: str | None, revision: str | None) -> InstallSource:
    """What the user names, or else where this Lobbi was installed from."""
    if url and revision:
        return InstallSource(url, revision)
    if url:
        raise LobbiError("--repo needs --rev; give a tag or commit of that repository")
    if not (origin := _origin()):
        raise LobbiError("there is no record of where Lobbi came from; give --repo and --rev")
    if "vcs_info" in origin:
        return InstallSource(origin["url"], revision or origin["vcs_info"]["commit_id"])
    if "dir_info" in origin:
        folder = _folder_of(origin)
        checkout = Repository.around(folder) if (folder / ".git").exists() else None
        if checkout and checkout.ask("cat-file", "-e", f"HEAD:{_MANIFEST}") is not None:
            return InstallSource(str(folder), revision or checkout.commit("HEAD"))
    if revision:
        raise LobbiError("Lobbi was not installed from git, so --rev needs --repo")
    return InstallSource(origin["url"])


def _origin() -> Any:
    """What the installer recorded, as PEP 610 has it. Empty for a package from an index."""
    return json.loads(metadata.distribution("lobbi").read_text("direct_url.json") or "{}")


def _folder_of(origin: Any) -> Path:
    return Path(url2pathname(urlparse(origin["url"]).path))


def in_brief() -> str:
    return f"lobbi {__version__}, {_build()}"


def in_full() -> str:
    names = (re.split(r"[^\w.-]", require)[0] for require in metadata.requires("lobbi") or ())
    libraries = dict.fromkeys(names, "missing")
    for name in libraries:
        with suppress(metadata.PackageNotFoundError):
            libraries[name] = metadata.version(name)
    for point in metadata.entry_points(group="lobbi"):
        if point.dist and point.dist.name != "lobbi":
            libraries[f"plugin {point.dist.name}"] = point.dist.version
    listed = ", ".join(f"{name} {version}" for name, version in libraries.items())
    return f"lobbi {__version__}\n{_build()}, {_git('--version') or 'no git'}\n{listed}"


def _build() -> str:
    """Many commits share a version. The URL is left out: it may hold a password."""
    origin, source = _origin(), "commit unknown"
    if "vcs_info" in origin:
        source = f"commit {origin['vcs_info']['commit_id'][:12]}"
    elif "dir_info" in origin:
        folder = _folder_of(origin)
        if commit := _git(f"--git-dir={folder}/.git", "rev-parse", "--short=12", "HEAD"):
            source = f"from a clone now at {commit}"
    return f"{source}, Python {platform.python_version()}, {platform.platform(terse=True)}"


def _git(*arguments: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(
            ["git", *arguments], stderr=subprocess.DEVNULL, text=True
        ).strip()
    return ""
