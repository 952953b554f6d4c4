"""Finding a project's files outside git."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import LobbiError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# What tools install or leave behind. It is never the project's, ignored or not.
_INSTALLED = frozenset(
    """.git .hg .svn .venv .tox .nox .eggs __pycache__ __pypackages__ site-packages node_modules
    bower_components .lobbi_cache .mypy_cache .pytest_cache .ruff_cache .hypothesis""".split()  # noqa: SIM905
)
_MOST_IGNORE_BYTES = 1_000_000
_MOST_STARS = 5
_BUILT = ("build", "dist")


def is_installed(path: str) -> bool:
    return not _INSTALLED.isdisjoint(path.split("/"))


def is_regular(address: str) -> bool:
    """Whether it is an ordinary file: a link may lead anywhere, and a pipe may never end."""
    try:
        return stat.S_ISREG(os.lstat(address).st_mode)
    except PermissionError:
        return True  # so that it is listed as skipped
    except OSError:
        return False


def walk(root: Path) -> Iterator[str]:
    inherited: dict[str, list[tuple[str, GitIgnoreSpec]]] = {"": []}
    for folder, subfolders, names in os.walk(root):
        here = "" if Path(folder) == root else Path(folder).relative_to(root).as_posix() + "/"
        specs = inherited.pop(here)
        if ".gitignore" in names and is_regular(ignore := f"{folder}{os.sep}.gitignore"):
            specs = [*specs, (here, _spec_in(Path(ignore)))]
        subfolders[:] = [
            name
            for name in subfolders
            if name not in _INSTALLED
            and here + name not in _BUILT
            and not Path(folder, name, "pyvenv.cfg").exists()
            and not _is_ignored(f"{here}{name}/", specs)
        ]
        inherited |= {f"{here}{name}/": specs for name in subfolders}
        yield from (here + name for name in names if not _is_ignored(here + name, specs))


def _spec_in(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    if file.stat().st_size > _MOST_IGNORE_BYTES:
        raise LobbiError(f"{file} is larger than 1 MB; shorten it, or run `git init`")
    lines = file.read_text("utf-8-sig", "replace").splitlines()
    return GitIgnoreSpec.from_lines(filter(is_valid_pattern, lines))


def is_valid_pattern(pattern: str) -> bool:
    """Git passes over a malformed pattern, where pathspec refuses the whole file.

    A row of stars is passed over too, since each multiplies the time that pathspec takes.
    """
    from pathspec import GitIgnoreSpec

    if any(part.count("*") > _MOST_STARS for part in pattern.split("/")):
        return False
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: str, specs: "list[tuple[str, GitIgnoreSpec]]") -> bool:
    """The deepest `.gitignore` that says anything of the path decides."""
    verdicts = (spec.check_file(path[len(folder) :]).include for folder, spec in reversed(specs))
    return next((verdict for verdict in verdicts if verdict is not None), False)
