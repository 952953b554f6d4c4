"""The Python environments that are a project's own. They are read as files, and never started."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from lobbi_hooks.survey.library_docs.package_files import text_of

_SITES = ("lib/*/site-packages", "Lib/site-packages")
_USUAL_NAMES = (".venv", "venv", "env", ".env")


def environment_of(folders: list[Path], root: Path) -> Path | None:
    """The one in use for the project; else the nearest in one of these folders."""
    active = _active()
    if active and active.is_relative_to(root.resolve()):
        return next((path for path in _within(folders[:1]) if path.parent != root), active)
    if nearest := next(_within(folders), None):
        return nearest
    if active and Path.cwd().resolve().is_relative_to(root.resolve()):
        return active
    return next((path for path in (active, Path(sys.prefix)) if path and _holds(path, root)), None)


def _within(folders: list[Path]) -> Iterator[Path]:
    for folder in folders:
        found = {path.parent.name for path in folder.glob("*/pyvenv.cfg")}
        usual = [name for name in _USUAL_NAMES if name in found or any(_sites(folder / name))]
        yield from (folder / name for name in usual)
        # Under an unusual name, Lobbi's own may have been made for Lobbi alone.
        yield from (folder / name for name in sorted(found) if not _is_lobbis(folder / name))


def _is_lobbis(environment: Path) -> bool:
    return environment.resolve() == Path(sys.prefix).resolve()


def _active() -> Path | None:
    """Pre-commit activates the environment that it made for Lobbi, which is not the project's."""
    given = os.environ.get
    conda = given("CONDA_PREFIX") if given("CONDA_DEFAULT_ENV") != "base" else None
    place = given("VIRTUAL_ENV") or given("UV_PROJECT_ENVIRONMENT") or conda
    if not place or ("PRE_COMMIT" in os.environ and _is_lobbis(Path(place))):
        return None
    return Path(place).resolve() if Path(place).is_dir() else None


def _sites(environment: Path) -> Iterator[Path]:
    return (site for pattern in _SITES for site in sorted(environment.glob(pattern)))


def _holds(environment: Path, root: Path) -> bool:
    """Whether the project itself was installed into it from its folder."""
    address = f'"{root.resolve().as_uri()}"'
    files = (path for site in _sites(environment) for path in site.glob("*/direct_url.json"))
    return any(address in text_of(file) for file in files)


def distributions_in(environment: Path) -> dict[str, Path]:
    """The metadata file of each, by its canonical name."""
    return {
        canonicalize_name(file.parent.stem.partition("-")[0]): file
        for site in _sites(environment)
        for pattern in ("*.egg-info/PKG-INFO", "*.dist-info/METADATA")
        for file in sorted(site.glob(pattern))
    }
