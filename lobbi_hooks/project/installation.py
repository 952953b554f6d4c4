"""Which Lobbi is running, and on what: the facts that a bug report needs."""

import json
import platform
import re
import subprocess
from contextlib import suppress
from importlib import metadata
from urllib.parse import urlparse
from urllib.request import url2pathname

from lobbi_hooks import __version__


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
    origin = json.loads(metadata.distribution("lobbi").read_text("direct_url.json") or "{}")
    source = "commit unknown"
    if "vcs_info" in origin:
        source = f"commit {origin['vcs_info']['commit_id'][:12]}"
    elif "dir_info" in origin:
        folder = url2pathname(urlparse(origin["url"]).path)
        if commit := _git(f"--git-dir={folder}/.git", "rev-parse", "--short=12", "HEAD"):
            source = f"from a clone now at {commit}"
    return f"{source}, Python {platform.python_version()}, {platform.platform(terse=True)}"


def _git(*arguments: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(
            ["git", *arguments], stderr=subprocess.DEVNULL, text=True
        ).strip()
    return ""
