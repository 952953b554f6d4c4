"""The copies of its dependencies that a project has on this machine."""

import os
import re
from collections.abc import Iterable
from functools import cache
from glob import escape
from pathlib import Path

from packaging.utils import canonicalize_name

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.project.registries.services import go_escaped
from lobbi_hooks.survey.library_docs import description
from lobbi_hooks.survey.library_docs.description import Description
from lobbi_hooks.survey.library_docs.environments import distributions_in, environment_of
from lobbi_hooks.survey.library_docs.package_files import in_folder, text_of
from lobbi_hooks.survey.library_docs.versions import folders_up

Found = tuple[Path, Description]

_NAME = re.compile(r"@?\w[\w.~-]*(/\w[\w.~-]*)*", re.ASCII)
_GEM_HOMES = (
    ".gem/ruby/*",
    ".local/share/gem/ruby/*",
    ".rbenv/versions/*/lib/ruby/gems/*",
    ".rvm/gems/*",
    ".asdf/installs/ruby/*/lib/ruby/gems/*",
)


def is_package_name(name: str) -> bool:
    """Only such a name becomes part of a path or an address."""
    return len(name) <= 214 and _NAME.fullmatch(name) is not None


class Installed:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._distributions = cache(self._distributions_for)
        self.damaged: set[DirectDependency] = set()
        """Those for which `find` met a copy that it could not read."""

    def find(self, dependency: DirectDependency, locked: str) -> Found | None:
        """Folders that all projects share hold many versions, so there the locked one is needed."""
        folders, name = (
            folders_up(self._root, dependency.path),
            dependency.published_as or dependency.name,
        )
        if not is_package_name(dependency.name) or not is_package_name(name):
            return None
        try:
            if dependency.ecosystem is Ecosystem.PYPI:
                file = self._distributions(dependency.path).get(canonicalize_name(name))
                found = file and (file.parent, description.of_distribution(text_of(file)))
            elif dependency.ecosystem is Ecosystem.NPM:
                found = _node_package(folders, dependency.name)
            else:
                found = _SHARED[dependency.ecosystem](folders, name, locked) if locked else None
        except (UnreadableError, OSError):
            self.damaged.add(dependency)
            return None
        if found and not found[1].version:
            self.damaged.add(dependency)
            return None
        return found or None

    def _distributions_for(self, manifest: str) -> dict[str, Path]:
        environment = environment_of(folders_up(self._root, manifest), self._root)
        return distributions_in(environment) if environment else {}


def _first(places: Iterable[Path]) -> Path | None:
    return next((place for place in places if place.is_dir()), None)


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable, "").split(os.pathsep)[0] or Path.home() / default)


def _node_package(folders: list[Path], name: str) -> Found | None:
    place = _first(folder / "node_modules" / name for folder in folders)
    return (place, description.of_node_package(in_folder(place))) if place else None


def _crate(folders: list[Path], name: str, version: str) -> Found | None:
    vendored = (
        folder / "vendor" / stem for folder in folders for stem in (f"{name}-{version}", name)
    )
    shared = sorted(_home("CARGO_HOME", ".cargo").glob(f"registry/src/*/{name}-{escape(version)}"))
    places = (path for path in (*vendored, *shared) if (path / "Cargo.toml").is_file())
    found = ((place, description.of_crate(in_folder(place))) for place in places)
    return next((pair for pair in found if pair[1].version == version), None)


def _go_module(folders: list[Path], name: str, version: str) -> Found | None:
    """The module cache comes first: `go mod vendor` leaves out go.mod."""
    shared = Path(os.environ.get("GOMODCACHE") or _home("GOPATH", "go") / "pkg/mod")
    vendored = (
        folder / "vendor" / name
        for folder in folders
        if f"# {name} {version}\n" in text_of(folder / "vendor/modules.txt")
    )
    place = _first((shared / go_escaped(f"{name}@{version}"), *vendored))
    return (place, description.of_go_module(in_folder(place), version)) if place else None


def _gem(folders: list[Path], name: str, version: str) -> Found | None:
    homes = [home for folder in folders for home in sorted(folder.glob("vendor/bundle/*/*"))]
    given = (os.environ.get(name, "") for name in ("GEM_HOME", "GEM_PATH"))
    homes += [Path(part) for places in given for part in places.split(os.pathsep) if part]
    homes += [home for pattern in _GEM_HOMES for home in sorted(Path.home().glob(pattern))]
    for home in homes:
        # A gem with compiled parts has its platform after its version.
        patterns = (f"specifications/{name}-{version}{platform}.gemspec" for platform in ("", "-*"))
        for file in (path for pattern in patterns for path in sorted(home.glob(pattern))):
            place = home / "gems" / file.stem
            return place, description.of_installed_gem(in_folder(place), text_of(file), version)
    return None


_SHARED = {Ecosystem.CRATES: _crate, Ecosystem.GO: _go_module, Ecosystem.RUBYGEMS: _gem}
