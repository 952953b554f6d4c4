"""The members that a workspace declares: npm's, Yarn's, Bun's, pnpm's, Lerna's or uv's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import plain_table
from lobbi_hooks.languages.manifests.toml_text import load, strings_at
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.text import decode
from lobbi_hooks.models.index import expanded
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot

_MANIFESTS = {
    "package.json": "package.json",
    "pnpm-workspace.yaml": "package.json",
    "lerna.json": "package.json",
    "pyproject.toml": "pyproject.toml",
}
"""Each file that may declare a workspace, with the one that its members have."""
_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def members(project: Project) -> list[str]:
    """Their folders, without the workspace's own. Use as `project.once(members)`."""
    folders: dict[str, list[str]] = defaultdict(list)
    for path in [path for path in project.paths if path.endswith(tuple(_MANIFESTS))]:
        if (name := posixpath.basename(path)) in _MANIFESTS:
            folders[name].append(path.removesuffix(name))
    found = set()
    for name, manifest in _MANIFESTS.items():
        for root in folders[name]:
            inside = [home for home in folders[manifest] if home != root and home.startswith(root)]
            # A workspace among a project's test data is not the project's.
            if inside and project.roles.of(root + name) is Role.SOURCE:
                read = partial(_patterns, project.snapshot, root + name)
                content = project.snapshot.content_id(root + name)
                patterns = project.cache.remembered(list[str], read, "members", name, content)
                found |= {
                    home[:-1] for home in inside if _is_listed(home[len(root) : -1], patterns)
                }
    return sorted(found)


def _patterns(snapshot: Snapshot, path: str) -> list[str]:
    try:
        return list(_declared(posixpath.basename(path), decode(snapshot.read(path))))
    except UnreadableError:
        return []  # the package manager refuses such a file itself


def _declared(name: str, text: str) -> Iterator[str]:
    if name == "pyproject.toml":
        data = load(text)
        yield from strings_at(data, "tool", "uv", "workspace", "members")
        yield from (
            f"!{string}" for string in strings_at(data, "tool", "uv", "workspace", "exclude")
        )
    elif name == "package.json":
        data = plain_table(text)
        yield from strings_at(data, "workspaces") + strings_at(data, "workspaces", "packages")
    elif name == "lerna.json":
        yield from strings_at(plain_table(text), "packages")
    else:
        import yaml

        try:
            yield from strings_at(yaml.safe_load(text), "packages")
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise UnreadableError("not valid YAML") from error


def _is_listed(folder: str, patterns: list[str]) -> bool:
    def matches(pattern: str) -> bool:
        pieces = re.split(r"(\*\*/?|[*?])", posixpath.normpath(pattern.removeprefix("!")))
        glob = "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
        # `!**/test/**` leaves out that folder too.
        return any(
            re.fullmatch(glob, form)
            for form in (folder, f"{folder}/" * (pattern[:1] == "!"))
            if form
        )

    matching = list(filter(matches, expanded(tuple(patterns))))
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)
