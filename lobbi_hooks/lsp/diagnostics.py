"""A scan's findings as diagnostics, with columns in the editor's own units."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from lobbi_hooks.core.causes import cause_of
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.gate import is_serious
from lobbi_hooks.languages.encodings import decoded
from lobbi_hooks.scan import Scanned

_CODE_NAME = re.compile(r"\b(?:\w+\.)+(\w+)|\b(\w+)\(")
_Level = types.DiagnosticSeverity


class Diagnosis:
    """Each place of a cause has a diagnostic of its own."""

    def __init__(
        self, scanned: Scanned, codec: PositionCodec, half_typed: Mapping[str, str]
    ) -> None:
        self.scanned = scanned
        self.tree = scanned.project.snapshot
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in scanned.report.judgement.findings:
            if finding.path in self.tree and finding.path:
                self.findings[finding.path].append(finding)
        self.uris: dict[str, str] = {}
        """The editor's own spelling, for the files that are open."""
        self._codec = codec
        self._new = {cause_of(finding) for finding in scanned.report.findings if finding.new}
        self._lines: dict[str, list[str]] = {}
        self._moves = {path: _moves(self.lines(path), text) for path, text in half_typed.items()}

    def uri(self, path: str) -> str:
        return self.uris.get(path) or from_fs_path(os.path.normpath(self.tree.root / path)) or ""

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = [""]
            with suppress(UnreadableError):
                data = self.tree.read(path) if path in self.tree else b""
                self._lines[path] = decoded(path, data).split("\n")
        return self._lines[path]

    def of_file(self, path: str, *, accepted: bool) -> list[types.Diagnostic]:
        """Of a half-typed file, those whose lines are as they were."""
        return [
            self.of(finding)
            for finding in self.findings.get(path, ())
            if accepted or cause_of(finding) in self._new
            if path not in self._moves or (finding.line or 1) - 1 in self._moves[path]
        ]

    def of(self, finding: Finding) -> types.Diagnostic:
        path = finding.path or ""
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri(evidence.path), self._range(evidence.path, evidence.line)),
                evidence.note,
            )
            for evidence in finding.evidence
            if (evidence.path, evidence.line) != (path, finding.line)
        ]
        return types.Diagnostic(
            self._range(path, finding.line or 1, finding.message),
            finding.message,
            self._level(finding),
            code=finding.rule,
            source="lobbi",
            related_information=related or None,
        )

    def position(self, path: str, index: int, column: int) -> types.Position:
        units = self._codec.client_num_units(self.lines(path)[index][:column])
        return types.Position(self._moves.get(path, {}).get(index, index), units)

    def _level(self, finding: Finding) -> types.DiagnosticSeverity:
        if cause_of(finding) not in self._new:
            return _Level.Hint
        if is_serious(finding, self.scanned.project.config) and not finding.whole_project:
            return _Level.Error
        return _Level.Information if finding.severity is Severity.LOW else _Level.Warning

    def _range(self, path: str, line: int, message: str = "") -> types.Range:
        lines = self.lines(path)
        index = max(0, min(line, len(lines)) - 1)
        start, end = next(_spans(lines[index], message))
        return types.Range(self.position(path, index, start), self.position(path, index, end))


def _moves(scanned: list[str], text: str) -> dict[int, int]:
    """Where the text has each of the scanned lines that it still has."""
    blocks = SequenceMatcher(None, scanned, re.split(r"\r\n?|\n", text)).get_matching_blocks()
    return {old + step: new + step for old, new, size in blocks for step in range(size)}


def _spans(line: str, message: str) -> Iterator[tuple[int, int]]:
    """The code that the message names before its cure, if the line has it once; else the line."""
    for named in _CODE_NAME.finditer(message.partition("; ")[0]):
        found = list(re.finditer(rf"\b(?:\w+\.)*{named[1] or named[2]}\b", line))
        if len(found) == 1:
            yield found[0].span()
    yield len(line) - len(line.lstrip()), max(len(line.rstrip()), len(line) - len(line.lstrip()))
