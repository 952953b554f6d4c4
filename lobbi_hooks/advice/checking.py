"""Whether a draft is real code: it parses, uses only what is there, and clears its finding."""

import ast
import builtins
import gc
import json
import sys
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterable

from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.analysis.execution_context import is_in_browser
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import function_of
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import ChangeCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import EditedSnapshot
from lobbi_hooks.rule_runner import is_unscored
from lobbi_hooks.scan import Scanned

_JS_GLOBALS = frozenset({"Promise", "structuredClone", "process"})
_MANY_OBJECTS = 2_500_000
"""About 300 MB."""


def completed(path: str, old: str, new: str, project: Project) -> str | None:
    """With the imports that it needs. None unless it is code that can run where it stands."""
    try:
        if PYTHON.claims(path):
            return _as_python(old, new)
        if JAVASCRIPT.claims(path) and not _fits_script(path, old, new, project):
            return None
        if path.endswith(".toml"):
            tomllib.loads(new)
        elif path.endswith(".json") and "//" not in old.replace("://", "") and "/* " not in old:
            json.loads(new)
    except (SyntaxError, ValueError, RecursionError, UnreadableError):
        return None
    return new


def _as_python(old: str, new: str) -> str | None:
    with warnings.catch_warnings(action="ignore"):
        before, after = ast.parse(old), ast.parse(new)
        # Only the compiler refuses an `await` outside a coroutine. Nothing is run.
        compile(after, "", "exec", dont_inherit=True)
    homes, lacking = vocabulary().remedies.imports, _unbound(after) - _unbound(before)
    if not lacking <= homes.keys():
        return None
    lines, at = new.split("\n"), _line_for_imports(after)
    added = [f"from {homes[one]} " * bool(homes[one]) + f"import {one}" for one in sorted(lacking)]
    return "\n".join([*lines[:at], *added, *lines[at:]])


def _unbound(module: ast.Module) -> set[str]:
    read, bound = set[str](), set(dir(builtins))
    for node in ast.walk(module):
        match node:
            case ast.Name(name, ast.Load()):
                read.add(name)
            case ast.Name(name) | ast.arg(name):
                bound.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
    return read - bound


def _line_for_imports(module: ast.Module) -> int:
    """From 0: below the docstring and the imports from `__future__`."""
    at = 0
    for node in module.body:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_text and getattr(node, "module", "") != "__future__":
            break
        at = node.end_lineno or at
    return at


def _fits_script(path: str, old: str, new: str, project: Project) -> bool:
    before, after = (Script(SourceFile(path, Role.SOURCE, one.encode())) for one in (old, new))
    if not old:
        return after.is_whole
    known, used = ({node.text for node in it.tree.nodes("identifier")} for it in (before, after))
    in_browser = is_in_browser(project, path) or before.is_interface or before.component
    return (
        after.is_whole
        and used <= known | _JS_GLOBALS
        and _stray_awaits(after) <= _stray_awaits(before)
        and not (in_browser and new.count("process.env") > old.count("process.env"))
    )


def _stray_awaits(script: Script) -> int:
    """One at the top counts too, since CommonJS has none."""
    owners = map(function_of, script.tree.nodes("await_expression"))
    return sum(owner is None or "async" not in owner.tokens for owner in owners)


def clears(proposal: Proposal, path: str, data: bytes, scanned: Scanned) -> bool:
    """Its phase, scanned again with this file, lacks the finding and has no new serious one."""
    rule, before = proposal.rule, scanned.report.judgement
    if is_unscored(rule) or any(isinstance(check, ChangeCheck) for check in rule.checks):
        return False  # such a finding is missing from a plain scan, cured or not
    if sys.getallocatedblocks() > _MANY_OBJECTS:
        gc.collect()  # what the last scan linked, whose memory this one can then use
    after = scanned.judge(EditedSnapshot(scanned.project.snapshot, {path: data}), rule.phase)
    then, now = ([*judgement.findings, *judgement.dormant] for judgement in (before, after))
    stem = proposal.lead.id.partition("-")[0]
    gone = _tally(then) - _tally(now)
    brought = Counter(map(_rule_if_serious, now)) - Counter(map(_rule_if_serious, then))
    return (
        bool(gone[stem] and gone[rule.id])
        and not any(brought.keys() - {""})
        and len(after.crashes) <= len(before.crashes)
        and all(skipped.path != path for skipped in after.skipped)
    )


def _tally(findings: Iterable[Finding]) -> Counter[str]:
    """By rule and by id. An edit may change a finding's id, and copies of one are numbered."""
    return Counter(
        key for finding in findings for key in (finding.rule, finding.id.partition("-")[0])
    )


def _rule_if_serious(finding: Finding) -> str:
    is_serious = finding.severity.weight >= Severity.HIGH.weight and not finding.whole_project
    return finding.rule if is_serious else ""
