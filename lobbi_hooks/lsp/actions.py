"""Code actions: the rewrite that `lobbi fix` would make, and a comment that accepts a finding."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from lsprotocol import types

from lobbi_hooks.core.finding import Finding, Hit
from lobbi_hooks.fixes.planning import Planner, marked_new
from lobbi_hooks.languages.any_text import ANY_TEXT, CODE
from lobbi_hooks.languages.comment_forms import comment_forms
from lobbi_hooks.languages.encodings import decoded
from lobbi_hooks.languages.source import Language
from lobbi_hooks.languages.templates.views import VIEW
from lobbi_hooks.lsp.buffers import Buffers, as_saved
from lobbi_hooks.lsp.diagnostics import Diagnosis
from lobbi_hooks.project.project import outlines_of
from lobbi_hooks.project.snapshot import EditedSnapshot, read_file

_PARSED: tuple[Language[Any], ...] = (*CODE, VIEW)
Edits = dict[str, list[str]]
"""The lines that each changed file should have."""


class Actions:
    def __init__(self, buffers: Buffers, diagnosis: Diagnosis, texts: Mapping[str, str]) -> None:
        """`texts` are the open files, by path."""
        self._buffers = buffers
        self._diagnosis = diagnosis
        self._texts = texts
        self._made: dict[str, list[tuple[types.CodeAction, Edits]]] = {}

    def at(self, path: str, first: int, last: int) -> list[types.CodeAction]:
        """For the findings that start on these lines. The fixes come first."""
        found = [
            finding
            for finding in self._diagnosis.findings.get(path, ())
            if first <= (finding.line or 1) <= last and path not in self._buffers.half_typed
        ]
        for finding in found:
            if finding.id not in self._made:
                self._made[finding.id] = list(self._actions(finding, path))
        made = (pair for finding in found for pair in self._made[finding.id])
        actions = (action for action, edits in made if all(map(self._is_as_scanned, edits)))
        return sorted(actions, key=lambda action: not action.is_preferred)

    def _is_as_scanned(self, path: str) -> bool:
        """Another program may have written a closed file since."""
        tree = self._diagnosis.tree
        return path in self._texts or read_file(tree.root / path) == tree.read(path)

    def _actions(self, finding: Finding, path: str) -> Iterator[tuple[types.CodeAction, Edits]]:
        fix = self._fix(finding)
        where = "file" if finding.line is None else "line"
        for title, edits in (
            fix,
            (f"Accept {finding.rule} on this {where}", self._suppression(finding, path)),
        ):
            if edits:
                changes = {
                    self._diagnosis.uri(name): list(self._text_edits(name, lines))
                    for name, lines in edits.items()
                }
                action = types.CodeAction(
                    title,
                    types.CodeActionKind.QuickFix,
                    [self._diagnosis.of(finding)],
                    is_preferred=edits is fix[1],
                    edit=types.WorkspaceEdit(changes),
                )
                yield action, edits

    def _fix(self, shown: Finding) -> tuple[str, Edits]:
        tree, rule = self._diagnosis.tree, self._diagnosis.scanned.report.rules[shown.rule]
        if rule.fix is None:
            return "", {}
        before = self._buffers.scan_of(tree, rule.phase).report.judgement

        def rescan(files: Mapping[str, bytes], phases: Sequence[str]) -> Sequence[Finding]:
            after = self._buffers.scan_of(EditedSnapshot(tree, files), *phases).report
            return marked_new(after.judgement, before, tree)

        plan = Planner(tree, {rule.id: rule}, rescan).plan(
            before.findings, lambda finding: finding.id == shown.id, lambda _: None
        )
        if self._buffers.half_typed.keys() & plan.files:
            return "", {}
        title = next((finding.remedy.action for finding in plan.fixed if finding.remedy), rule.cure)
        return title, {path: decoded(path, data).split("\n") for path, data in plan.files.items()}

    def _suppression(self, finding: Finding, path: str) -> Edits:
        """The first comment that is read as one: a string or a tag may have no room for it."""
        scanned = self._diagnosis.scanned
        readers = [language for language in _PARSED if language.claims(path)] or [ANY_TEXT]
        for lines in _commented(finding, path, self._diagnosis.lines(path)):
            tree = EditedSnapshot(self._diagnosis.tree, {path: as_saved(path, "\n".join(lines))})
            moved = len(lines) - len(self._diagnosis.lines(path))
            hit = Hit("", path, finding.line, (finding.end_line or finding.line or 0) + moved)
            read = (
                scanned.project.facts_in(tree, outlines_of(reader), [path]) for reader in readers
            )
            found = (
                suppression for facts in read if facts for suppression in facts[path].suppressions
            )
            if any(one.silences(scanned.report.rules[finding.rule], hit) for one in found):
                return {path: lines}
        return {}

    def _text_edits(self, path: str, new: list[str]) -> Iterator[types.TextEdit]:
        """One for each run of changed lines, so that the editor's marks and folds stay."""
        old = self._diagnosis.lines(path)
        is_crlf = "\r\n" in (
            self._texts.get(path) or self._diagnosis.tree.read(path).decode("latin-1")
        )
        was, now = ([*(f"{line}\n" for line in lines[:-1]), lines[-1]] for lines in (old, new))

        def before(index: int) -> types.Position:
            if index < len(old):
                return types.Position(index, 0)
            return self._diagnosis.position(path, index - 1, len(old[-1]))

        for tag, start, end, first, last in SequenceMatcher(None, was, now).get_opcodes():
            if tag != "equal":
                text = "".join(now[first:last]).replace("\n", "\r\n" if is_crlf else "\n")
                yield types.TextEdit(types.Range(before(start), before(end)), text)


def _commented(finding: Finding, path: str, lines: list[str]) -> Iterator[list[str]]:
    """The file with the comment above the finding, and then after its last line."""
    words = f"lobbi: ignore{'' if finding.line else '-file'}[{finding.rule}]"
    comments = [form.format(words) for form in comment_forms(path, lambda _: lines)]
    if finding.line is None:
        yield from (
            [*lines[: -1 if lines[-1] == "" else None], comment, ""] for comment in comments
        )
        return
    first, last = finding.line - 1, (finding.end_line or finding.line) - 1
    indent = lines[first].removesuffix(lines[first].lstrip())
    if first == 0 or not lines[first - 1].endswith("\\"):
        yield from ([*lines[:first], indent + comment, *lines[first:]] for comment in comments)
    yield from (
        [*lines[:last], f"{lines[last]}  {comment}", *lines[last + 1 :]] for comment in comments
    )
