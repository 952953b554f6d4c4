"""Findings and proposals with chosen ratings, and advice on a sandbox."""

from itertools import count

from lobbi_hooks.advice import Wish, advised
from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.core.finding import Anchor, Finding, Remedy, Severity
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.scan import Options, run_on_folder

_numbers = count()


def rule(name="trial", category="performance", **fields):
    usual = {"summary": "Always.", "cure": "Mend it.", "impact": 5, "effort": 7, "checks": ()}
    return Rule(id=name, category=category, **usual | {"phase": "patterns"} | fields)


def finding(of, path="a.py", line=1, **fields):
    usual = {
        "severity": Severity.of_impact(of.impact),
        "impact": of.impact,
        "effort": of.effort,
        "confidence": of.confidence,
        "message": "It is wrong.",
        "end_line": line,
        "whole_project": of.whole_project,
        "evidence": (),
        "anchor": Anchor(""),
    }
    own = {"rule": of.id, "phase": of.phase, "category": of.category}
    return Finding(id=str(next(_numbers)), path=path, line=line, **own, **usual | fields)


def proposal(of, relevance=1, remedy=None, **fields):
    """Of one finding, with its rule's id for a title."""
    return Proposal(
        findings=(finding(of, **fields),),
        rule=of,
        remedy=remedy or Remedy(of.id),
        relevance=relevance,
        confidence=of.confidence,
    )


def advise(project, *phases, **wish):
    """The report, with advice."""
    options = Options(phases=phases, debug=True, quick=wish.get("mode") == "quick")
    return advised(run_on_folder(project.root, options), Wish(**wish))
