"""Finding and reading the project's configuration."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from lobbi_hooks.core.config import Config, parse_config
from lobbi_hooks.core.errors import LobbiError, UnreadableError
from lobbi_hooks.core.score import SCORE_VERSION
from lobbi_hooks.core.toml import parse_toml
from lobbi_hooks.languages.text import decode
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.git import nearest_top
from lobbi_hooks.project.roles import matcher
from lobbi_hooks.project.snapshot import Snapshot

OWN_FILE = "lobbi.toml"
PYPROJECT = "pyproject.toml"
BASELINE_FILE = ".lobbi-baseline.json"
_PROJECT_MARKS = (".git", PYPROJECT, OWN_FILE, BASELINE_FILE, "setup.py", "package.json")


class Settings(Struct, frozen=True):
    config: Config
    source: str
    """The file that holds it, or would."""
    notes: tuple[str, ...] = ()


def project_root(given: str | Path | None) -> Path:
    """The folder given; without one, the nearest above that is set up for Lobbi, or this one."""
    if given is not None:
        root = Path(given).resolve()
        if not root.is_dir():
            raise LobbiError(f"{given} is not a folder; give the folder of a project")
        return root
    return project_around(Path.cwd().resolve())


def project_around(folder: Path) -> Path:
    """The nearest project at or above a folder if it is set up for Lobbi, or else the folder."""
    nearest = next(filter(is_project, (folder, *folder.parents)), folder)
    return nearest if is_set_up(nearest) else folder


def project_holding(given: str | Path) -> Path:
    """The project that a file or folder is, or lies in."""
    path, here = Path(given).resolve(), Path.cwd().resolve()
    if not path.exists():
        raise LobbiError(f"{given} does not exist; give a project, or a folder or file in one")
    folders = [folder for folder in (path, *path.parents) if folder.is_dir()]
    if marked := next(filter(is_project, folders), None):
        return marked
    if path.is_file() and here in folders and not Path(given).is_absolute():
        return here
    return next((folder for folder in folders if not (folder / "__init__.py").exists()), folders[0])


def is_project(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _PROJECT_MARKS)


def is_set_up(folder: Path) -> bool:
    if (folder / OWN_FILE).exists() or (folder / BASELINE_FILE).exists():
        return True
    file = folder / PYPROJECT
    return file.is_file() and not leads_outside(file) and b"[tool.lobbi" in file.read_bytes()


def leads_outside(file: Path) -> bool:
    """It is a link out of its repository or, outside git, out of its folder."""
    if not file.is_symlink():
        return False
    top = nearest_top(file.parent) or file.parent
    return not Path(os.path.realpath(file)).is_relative_to(top.resolve())


def refuse_link_outside(file: Path) -> None:
    """For a file of settings that is about to be written."""
    if leads_outside(file):
        raise LobbiError(f"{file.name} is a link out of the project; replace it with a file")


def setting_file(snapshot: Snapshot, name: str) -> str | None:
    """The text of a file that steers the scan. On disk it counts even if git ignores it."""
    try:
        if snapshot.is_on_disk(name):
            file = snapshot.root / name
            if not file.exists() or leads_outside(file):
                return None
            if not file.is_file():
                raise UnreadableError("is no ordinary file; remove it")
            return decode(file.read_bytes())
        return decode(snapshot.read_any_size(name)) if name in snapshot else None
    except (UnreadableError, OSError) as error:
        raise LobbiError(f"{name}: {getattr(error, 'strerror', error)}") from error


def read_toml(snapshot: Snapshot, name: str) -> dict[str, Any] | None:
    text = setting_file(snapshot, name)
    try:
        return None if text is None else parse_toml(text)
    except ValueError as error:
        raise LobbiError(f"{name}: not valid TOML: {error}") from error


def tool_table(snapshot: Snapshot, tool: str) -> object:
    """`[tool.<name>]` of pyproject.toml, or None."""
    tools = (read_toml(snapshot, PYPROJECT) or {}).get("tool", {})
    if not isinstance(tools, dict):
        raise LobbiError(f"{PYPROJECT}: tool: Input should be a table")
    return tools.get(tool)


def load_settings(snapshot: Snapshot, cache: Cache | None = None) -> Settings:
    notes = [
        f"{name} is not in what is being judged, so it does not apply; `git add` it"
        for name in (OWN_FILE, BASELINE_FILE)
        if not snapshot.is_on_disk(name)
        and name not in snapshot
        and (snapshot.root / name).exists()
    ]
    notes += [
        f"{name} is a link out of the project, so it does not apply; replace it with a file"
        for name in (OWN_FILE, PYPROJECT, BASELINE_FILE)
        if leads_outside(snapshot.root / name)
    ]
    table: object = read_toml(snapshot, OWN_FILE)
    pyproject = setting_file(snapshot, PYPROJECT)
    if table is not None or pyproject is None:
        source = OWN_FILE
        if "[tool.lobbi" in (pyproject or ""):
            notes.append(f"[tool.lobbi] in {PYPROJECT} does not apply, since there is a {OWN_FILE}")
    else:
        source, table = PYPROJECT, tool_table(snapshot, "lobbi")
    parse = partial(parse_config, {} if table is None else table, source)
    config = cache.remembered(Config, parse, "config", repr(table)) if cache else parse()
    _check_patterns(config, source)
    if config.has_thresholds and config.score_version < SCORE_VERSION:
        notes.append(
            f"the thresholds in {source} are taken to be for version 1 of the score; run "
            f"`lobbi init --reset`, or check them and add `score_version = {SCORE_VERSION}`"
        )
    return Settings(config, source, tuple(notes))


def _check_patterns(config: Config, source: str) -> None:
    lists = {f"rules.{name}.exclude": rule.exclude for name, rule in config.rules.items()}
    for key, patterns in ({"exclude": config.exclude, "models": config.models} | lists).items():
        try:
            matcher(patterns)
        except ValueError as error:
            raise LobbiError(f"{source}: {key}: {error}") from error
