"""One manifest, and the reader for its format."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests import (
    ini,
    node,
    pipelines,
    python_files,
    requirements,
    scripts,
    toml,
)
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.source import Outline, SourceFile
from lobbi_hooks.languages.suppressions import suppressions_in, trailing_comments
from lobbi_hooks.languages.text import decode

_READERS: dict[Format | None, Callable[[str], Manifest]] = {
    Format.REQUIREMENTS: requirements.read,
    Format.INI: ini.read,
    Format.MAKE: scripts.read_makefile,
    Format.PIPELINE: pipelines.read_pipeline,
    Format.TASKFILE: pipelines.read_taskfile,
    Format.PACKAGE_JSON: node.read_package_json,
    Format.BIOME: node.read_biome,
    Format.DENO: node.read_deno,
    Format.TARGETS: node.read_targets,
    Format.DOCKERFILE: scripts.read_dockerfile,
    Format.SCRIPT: scripts.read_script,
    Format.NOTEBOOK: scripts.read_notebook,
    Format.SETTINGS: scripts.read_settings,
}
_INDIRECT = (
    r"(?i)#.*(\b(required|needed|pulled in) by\b|\bpinned (to|by|for|because)\b|\bthis pin\b"
    r"|\bCVE-|vulnerab|transitive|indirect|not directly)"
)


def _is_indirect(lines: list[str], number: int) -> bool:
    """Going by the comments on that line and just above it."""
    upward = (lines[index] for index in reversed(range(min(number, len(lines)))))
    own = next(upward, "")
    above = takewhile(lambda line: line.lstrip().startswith("#"), upward)
    return any(re.search(_INDIRECT, text) for text in [own, *above])


class Document:
    def __init__(self, file: SourceFile) -> None:
        self.role = file.role
        self._file = file
        self._format = format_of(file.path)
        self._name = file.path.rpartition("/")[2]

    @cached_property
    def text(self) -> str:
        data = self._file.data
        if self._format is Format.REQUIREMENTS:
            return requirements.decode(data)
        is_program = self._format is Format.SCRIPT and "." not in self._name and b"\0" in data
        return "" if is_program else decode(data)

    def outline(self) -> Outline:
        # Findings stand only on the lines that declare dependencies.
        if self._format not in (Format.REQUIREMENTS, Format.TOML, Format.INI):
            return Outline(self.role)
        lines = self.text.splitlines()
        return Outline(self.role, 0, suppressions_in(trailing_comments(lines), lines))

    def manifest(self) -> Manifest:
        manifest = self._read()
        lines = (
            self.text.split("\n")
            if manifest.dependencies and self._format is not Format.PYTHON
            else []
        )
        marked = (
            replace(dep, indirect=_is_indirect(lines, dep.line)) for dep in manifest.dependencies
        )
        return replace(manifest, dependencies=tuple(marked))

    def _read(self) -> Manifest:
        if self._format is Format.TOML:
            return toml.read(self._name, self.text)
        if self._format is not Format.PYTHON:
            return _READERS[self._format](self.text)
        try:
            return python_files.read(PythonModule(self._file))
        except UnreadableError:
            # It is listed as skipped source, which weighs more than a skipped manifest.
            return Manifest(unread=True)
