"""`.lobbi-baseline.json`: the findings that a project has accepted."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Anchor
from lobbi_hooks.core.history import Past
from lobbi_hooks.core.likeness import PastFinding
from lobbi_hooks.project.settings import BASELINE_FILE, refuse_link_outside, setting_file
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.project.writing import rewrite

_READ_JS = ":scripts"
_JS_FILES = r"(\.[cm]?[jt]s|\.[jt]sx|\.vue|\.svelte|(^|/)package\.json)$"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class BaselineFinding(_Strict):
    path: str
    rule: str
    symbol: str = Field("", description="The enclosing function or class.")
    code: str = Field(description="Digest of the offending code.")
    shape: str = Field("", description="Digest of that code without its names.")
    scope: str = Field("", description="Digest of the enclosing function without its names.")
    kind: str = Field("", description="The sort of fault within its rule.")
    terms: str = Field("", description="Short digests of the words of what it works on.")
    subjects: str = Field("", description="Digests of the models and fields that it concerns.")
    sources: str | None = Field(None, description="A short digest for each value that reaches it.")


_OF_ANCHOR = BaselineFinding.model_fields.keys() - {"path", "rule"}


class Baseline(_Strict):
    """The findings that a project has accepted."""

    version: Literal[1, 2]
    rules: list[str] = Field(
        description="The rules that ran, and `<phase>:scripts` where they read JavaScript. "
        "Others only annotate."
    )
    skipped: dict[str, str] = Field({}, description="The git blob id of each skipped file.")
    findings: list[BaselineFinding]


def load_baseline(snapshot: Snapshot) -> Past | None:
    text = setting_file(snapshot, BASELINE_FILE)
    if text is None:
        return None
    try:
        stored = Baseline.model_validate_json(text)
    except ValidationError as invalid:
        raise LobbiError(f"{BASELINE_FILE}: {_problem(invalid, text)}") from invalid
    return _migrated(stored)


def _migrated(stored: Baseline) -> Past:
    """The first baselines list rules that read no JavaScript; later ones mark phases that do."""
    marks = {rule for rule in stored.rules if rule.endswith(_READ_JS)}
    phases = frozenset(mark.removesuffix(_READ_JS) for mark in marks)
    findings = tuple(
        PastFinding(finding.rule, finding.path, Anchor(**finding.model_dump(include=_OF_ANCHOR)))
        for finding in stored.findings
    )
    return Past(findings, stored.skipped, frozenset(stored.rules) - marks, phases, _JS_FILES)


def _problem(invalid: ValidationError, text: str) -> str:
    errors = invalid.errors()
    version = next((error["input"] for error in errors if error["loc"] == ("version",)), None)
    if isinstance(version, int) and version > 2:
        return f"version {version} was written by a newer Lobbi; upgrade Lobbi"
    cure = "restore it from git, or write it again with `lobbi baseline`"
    if "\n<<<<<<< " in text:
        return f"holds a merge conflict; resolve it, {cure}"
    key = ".".join(str(part) for part in errors[0]["loc"])
    return f"{key}{': ' if key else ''}{errors[0]['msg']}; {cure}"


def write_baseline(root: Path, past: Past) -> None:
    """One sorted entry to a line and no line numbers, so that branches merge without conflict."""
    entries = sorted(
        BaselineFinding(
            path=finding.path,
            rule=finding.rule,
            **{name: getattr(finding.anchor, name) for name in _OF_ANCHOR},
        ).model_dump_json(exclude_defaults=True)
        for finding in past.findings
    )
    skipped = (f"{json.dumps(path)}: {json.dumps(blob)}" for path, blob in past.skipped.items())
    rules = (*past.rules, *(phase + _READ_JS for phase in past.phases))
    members = (
        '"version": 2',
        f'"rules": [{_lines(json.dumps(rule) for rule in rules)}]',
        f'"skipped": {{{_lines(skipped)}}}',
        f'"findings": [{_lines(entries)}]',
    )
    refuse_link_outside(root / BASELINE_FILE)
    rewrite(root / BASELINE_FILE, "{\n  " + ",\n  ".join(members) + "\n}\n")


def _lines(items: Iterable[str]) -> str:
    joined = ",\n    ".join(sorted(items))
    return f"\n    {joined}\n  " if joined else ""
