"""Bandit's checks, as one rule for each of its ids."""

import ast
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import msgspec

from lobbi_hooks.analysis.clues import Clues
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.workspace import MANIFESTS
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.fixes import load_yaml_safely
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import header_span
from lobbi_hooks.languages.python.tree import DEFINITIONS
from lobbi_hooks.phases.security.bandit_catalogue import (
    CATALOGUE,
    CONFIDENCES,
    LOW,
    impact_of,
    noqa_aliases,
)
from lobbi_hooks.phases.security.bandit_remedies import remedy_of
from lobbi_hooks.phases.security.bandit_runner import Issue, issues_in
from lobbi_hooks.phases.security.bandit_settings import BanditSettings, read_settings
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

_STRING_BUILDERS = (ast.JoinedStr, ast.BinOp, ast.Attribute, ast.keyword)


def _extract(module: PythonModule, settings: BanditSettings) -> tuple[tuple[str, Hit], ...]:
    if not settings.tests or settings.excludes(module.path):
        return ()
    issues = (
        issue
        for issue in issues_in(module, settings)
        if issue.severity != LOW or issue.test_id in settings.requested
    )
    judged = ((issue.test_id, _judged(module, issue)) for issue in issues)
    return tuple((test_id, hit) for test_id, hit in judged if hit)


def _judged(module: PythonModule, issue: Issue) -> Hit | None:
    clues = Clues(reading_of(module), _built_on(module, issue.node or module.tree.root))
    return clues.judged(issue.test_id, _hit(module, issue))


def _built_on(module: PythonModule, node: ast.AST) -> ast.AST:
    """All of the text that a literal is a part of."""
    for parent in module.tree.ancestors(node) if isinstance(node, ast.Constant) else ():
        is_method = isinstance(parent, ast.Call) and parent.func is node
        if not (is_method or isinstance(parent, ast.JoinedStr | ast.BinOp | ast.Attribute)):
            break
        node = parent
    return node


def _hit(module: PythonModule, issue: Issue) -> Hit:
    node, anchors = issue.node, module.anchors
    if node is None:
        first = last = issue.line
        anchor = Anchor(digest(module.text.splitlines()[issue.line - 1].strip()), "file")
    else:
        first, last = header_span(_whole(module, node))
        anchor = anchors.of_definition(node) if isinstance(node, DEFINITIONS) else anchors.of(node)
    return Hit(
        _message(issue, anchor.symbol),
        module.path,
        issue.line,
        max(last, issue.line),
        anchor,
        impact=impact_of(issue.test_id, issue.severity),
        confidence=CONFIDENCES[issue.confidence],
        silenced=issue.nosec,
        opening_line=first,
        remedy=remedy_of(issue.test_id, issue.callee.lstrip("."), module.path),
    )


def _whole(module: PythonModule, node: ast.AST) -> ast.AST:
    """A string with the expression that builds on it and the call that takes it."""
    if not isinstance(node, ast.Constant):
        return node
    for parent in module.tree.ancestors(node):
        if not isinstance(parent, _STRING_BUILDERS):
            return parent if isinstance(parent, ast.Call | ast.Assign | ast.Return) else node
        node = parent
    return node


def _message(issue: Issue, symbol: str) -> str:
    summary = _documentation().checks[issue.test_id].summary.removesuffix(".")
    callee = issue.callee.lstrip(".")
    call = f"{callee}()" if callee and f"`{callee}" not in summary else ""
    place = " ".join(filter(None, [call, symbol and f"in {symbol}"]))
    return f"{summary} ({place})." if place else f"{summary}."


RESULTS = Extractor(
    name="bandit",
    language=PYTHON,
    extract=_extract,
    returns=tuple[tuple[str, Hit], ...],
    settings=read_settings,
)


def _hits_by_test(project: Project) -> dict[str, list[Hit]]:
    hits = defaultdict(list)
    for results in project.facts(RESULTS).values():
        for test_id, hit in results:
            hits[test_id].append(hit)
    if "B413" in hits and not _requires_pycrypto(project):
        del hits["B413"]
    return hits


def _requires_pycrypto(project: Project) -> bool:
    """Its maintained fork, pycryptodome, is imported under the same name."""
    manifests = project.facts(MANIFESTS).values()
    return any(dep.name.lower() == "pycrypto" for m in manifests for dep in m.dependencies)


def _find(test_id: str, project: Project, _: RuleSettings) -> list[Hit]:
    return project.once(_hits_by_test).get(test_id, [])


class _Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    summary: str
    cure: str


class _Documentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    checks: dict[str, _Wording]
    harms: dict[str, str]
    examples: dict[str, Example]


@cache
def _documentation() -> _Documentation:
    text = Path(__file__).with_suffix(".toml").read_bytes()
    return msgspec.toml.decode(text, type=_Documentation)


class _BanditRule(Rule, frozen=True, kw_only=True):
    """Its words are in the TOML file beside this module, read only to be shown."""

    @property  # type: ignore[misc]
    def summary(self) -> str:
        return _documentation().checks[self.id].summary

    @property  # type: ignore[misc]
    def cure(self) -> str:
        return _documentation().checks[self.id].cure

    @property  # type: ignore[misc]
    def explanation(self) -> str:
        harms = _documentation().harms
        return harms.get(self.id) or harms[f"CWE-{CATALOGUE[self.id].cwe}"]

    @property  # type: ignore[misc]
    def example(self) -> Example | None:
        return _documentation().examples.get(self.id)


RULES = [
    _BanditRule(
        id=test_id,
        phase="security",
        category="security",
        summary="",
        cure="",
        impact=impact_of(test_id, entry.worst),
        effort=7,
        fix=load_yaml_safely if test_id == "B506" else None,
        aliases=noqa_aliases(test_id),
        innovation=2,
        tags=("bandit",),
        standards=(f"CWE-{entry.cwe}",),
        enabled=entry.worst != LOW,
        checks=(ProjectCheck(partial(_find, test_id), needs=(RESULTS,)),),
    )
    for test_id, entry in CATALOGUE.items()
]
