"""Classifying a proposal by its harm, which ranks it before any formula does."""

from enum import IntEnum

from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.project.roles import is_aside

_FELT = ("security", "performance", "ux")
_UNFELT_TAGS = frozenset({"complexity", "refactoring", "types"})
_SLIGHT_TAGS = frozenset({"bandit", "algorithm", "cpu"})
"""Unless such a finding would fail the gate, nothing shows that anyone feels it."""
_ESSENTIAL_TOOLS = ("no-linter", "no-ci")
_LEAST_IMPACT, _LEAST_EASE, _LEAST_CONFIDENCE = 6, 7, 0.8
_HALF_A_PHASE = 69
"""The weight that by itself halves a phase's score."""


class Harm(IntEnum):
    """The worst first."""

    INJECTION = 0
    CRITICAL = 1
    ATTACK = 2
    """A hole that would fail the gate."""
    FAULT = 3
    """A slow or broken page that would fail the gate, or that a test run showed."""
    RISKY_CALL = 4
    """It would fail the gate, though no outside data was followed to it."""
    FRICTION = 5
    """A sure fault that users notice and that is soon cured."""
    TANGLE = 6
    """It would fail the gate, and only maintainers feel it."""
    UPKEEP = 7
    """There are hardly any tests, or no linter, or no CI."""
    TRIVIA = 8


def harm(proposal: Proposal, config: Config) -> Harm:
    return min(harm_of(finding, proposal.rule, config) for finding in proposal.findings)


def harm_of(finding: Finding, rule: Rule, config: Config) -> Harm:
    if finding.caps:
        return Harm.INJECTION if "injection" in rule.tags else Harm.CRITICAL
    if finding.whole_project and finding.category == "dx":
        is_lacking = finding.rule in _ESSENTIAL_TOOLS and finding.confidence >= _LEAST_CONFIDENCE
        return Harm.UPKEEP if is_lacking or finding.weight >= _HALF_A_PHASE else Harm.TRIVIA
    if _is_serious(finding, config):
        if rule.category == "security":
            return Harm.RISKY_CALL if "bandit" in rule.tags else Harm.ATTACK
        if not _UNFELT_TAGS.isdisjoint(rule.tags):
            return Harm.TANGLE
        return Harm.FAULT if finding.impact > _LEAST_IMPACT else Harm.FRICTION
    if finding.confirmed and rule.category in _FELT:
        return Harm.FAULT
    return Harm.FRICTION if _is_noticed(finding, rule) else Harm.TRIVIA


def _is_serious(finding: Finding, config: Config) -> bool:
    """A gate that is set to let more through does not make a fault smaller."""
    least = Severity(config.fail_on if config.fail_on in ("low", "medium") else "high")
    return finding.severity.weight >= least.weight and finding.confidence >= config.min_confidence


def _is_noticed(finding: Finding, rule: Rule) -> bool:
    """A rule that lowers a finding's impact has seen why it is minor."""
    return (
        rule.category in _FELT
        and _SLIGHT_TAGS.isdisjoint(rule.tags)
        and finding.impact >= max(_LEAST_IMPACT, rule.impact)
        and finding.effort >= _LEAST_EASE
        and finding.confidence >= _LEAST_CONFIDENCE
        and not is_aside(finding.path or "")
    )
