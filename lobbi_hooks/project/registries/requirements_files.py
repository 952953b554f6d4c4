"""The options of the requirements files with which a manifest's package is installed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.languages.manifests import requirements
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.project.registries.settings_files import SettingsFiles
from lobbi_hooks.project.registries.web import LookupFailedError

_SHORT = {"i": "index-url", "f": "find-links", "r": "requirement", "c": "constraint"}
_SHORT |= {"e": "editable"}
_LONG = (*_SHORT.values(), "extra-index-url", "no-index")
_OPTION = re.compile(r"""(?<!\S)(?:--([\w-]+)|-(\w))[\s=]*("[^"]*"|'[^']*'|[^\s-]\S*|)""")


class _File(Struct):
    options: list[tuple[str, str]]
    names: set[str]


def _parse(text: str) -> _File:
    from pip_requirements_parser import CommentLine, preprocess

    options = []
    for _, line in (entry for entry in preprocess(text) if not isinstance(entry, CommentLine)):
        if re.match(r"\.|\w[\w.-]*/", line):  # a folder to install, like one after `-e`
            options.append(("editable", line))
        for long, short, value in _OPTION.findall(line) if line.startswith("-") else ():
            # Pip takes any start of an option's name that fits only one.
            known = (flag for flag in _LONG if flag.startswith(long.replace("pypi-", "index-")))
            options.append(
                (_SHORT.get(short, "") if short else next(known, ""), value.strip("\"'"))
            )
    return _File(options, {dependency.key for dependency in requirements.read(text).dependencies})


class RequirementsFiles:
    def __init__(self, files: SettingsFiles) -> None:
        self._files = files
        self._all = [
            _normal(files.root / path)
            for path in files.paths
            if format_of(path) is Format.REQUIREMENTS
        ]
        self._reached: dict[Path, list[Path]] = {}

    def options(self, manifest: Path, name: str) -> Iterator[tuple[str, str, Path]]:
        """Each with its value and folder. One option holds for all the files of an install."""
        starts = [manifest] if format_of(manifest.name) is Format.REQUIREMENTS else []
        starts += [path for path in self._all if self._installs(path, manifest, name)]
        for file in dict.fromkeys(path for start in starts for path in self._reach(start)):
            for option, value in self._files.read(file, _parse).options:
                if option in ("requirement", "constraint") and re.search(r"://|\$\{", value):
                    raise LookupFailedError(f"{file.name} includes a file that is out of reach")
                yield option, value, file.parent

    def _installs(self, start: Path, manifest: Path, name: str) -> bool:
        """It includes the manifest or its project, or lists the package for the same project."""
        home = start.parent.parent if start.parent.name == "requirements" else start.parent
        is_near = manifest.is_relative_to(home)
        try:
            reached = self._reach(start)
        except LookupFailedError:
            if is_near:
                raise
            return False
        parsed = [self._files.read(file, _parse) for file in reached]
        projects = (
            _normal(home / re.split(r"[\[#]", value.removeprefix("file:"))[0])
            for file in parsed
            for option, value in file.options
            if option == "editable" and format_of(manifest.name) is not Format.REQUIREMENTS
        )
        is_listed = is_near and any(name in file.names for file in parsed)
        return manifest in reached or is_listed or manifest.parent in projects

    def _reach(self, start: Path) -> list[Path]:
        if start not in self._reached:
            found = [start]
            for file in found:
                included = (
                    _normal(file.parent / value.replace("\\", "/"))
                    for option, value in self._files.read(file, _parse).options
                    if option in ("requirement", "constraint")
                )
                found += [path for path in dict.fromkeys(included) if path not in found]
            self._reached[start] = found
        return self._reached[start]


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))
