"""The order of proposals, and the choice of what to show."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.advice.council import merged
from lobbi_hooks.advice.harm import Harm, harm, harm_of
from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.advice.relevance import BEING_CHANGED
from lobbi_hooks.core.advice import Mode
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.rule import Category
from lobbi_hooks.project.roles import is_aside

USUAL_COUNT = 3


def rank(proposal: Proposal, mode: Mode) -> float:
    if mode == "quick":
        return round(0.4 * proposal.impact + 0.3 * proposal.effort + 0.3 * proposal.relevance, 6)
    return round(
        0.3 * proposal.impact
        + 0.2 * proposal.effort
        + 0.25 * (10 * proposal.confidence)
        + 0.15 * proposal.relevance
        + 0.1 * proposal.rule.innovation,
        6,
    )


def shortlist(
    proposals: Iterable[Proposal],
    config: Config,
    mode: Mode,
    most: int,
    focus: Category | None = None,
) -> list[Proposal]:
    """The worst of each rule. A reader who asks for more, or for a focus, then gets the rest."""
    ranked = _with_one_chore(sorted(proposals, key=partial(_order, config, mode)))
    critical = [proposal for proposal in ranked if proposal.is_critical]
    rules = dict.fromkeys(proposal.rule.id for proposal in critical)
    urgent = [
        _carrying([proposal for proposal in critical if proposal.rule.id == rule]) for rule in rules
    ]
    room = most if focus in (None, "security") else 1
    if len(urgent) > room:
        urgent = [*urgent[: room - 1], _carrying(urgent[room - 1 :])]

    wanted = [
        proposal
        for proposal in ranked
        if not proposal.is_critical and focus in (None, proposal.rule.category)
    ]
    pressing = _pressing([proposal for proposal in wanted if proposal.rule.id not in rules], config)
    shown = set(map(id, pressing))
    rest = (
        [proposal for proposal in wanted if id(proposal) not in shown]
        if focus or most > USUAL_COUNT
        else []
    )
    return [*urgent, *pressing, *rest][:most]


def _pressing(ranked: Sequence[Proposal], config: Config) -> list[Proposal]:
    """Tangled code is one card: if it is being changed, is the worst fault, or a chore follows."""
    levels = [(harm(proposal, config), proposal) for proposal in ranked]
    has_chore = any(level is Harm.UPKEEP and _is_chore(proposal) for level, proposal in levels)
    firsts: dict[object, Proposal] = {}
    for level, one in levels:
        if level is Harm.TANGLE and (has_chore or not firsts or one.relevance == BEING_CHANGED):
            firsts.setdefault(level, one)
        elif level not in (Harm.TANGLE, Harm.TRIVIA):
            firsts.setdefault(one.rule.id, one)
    return list(firsts.values())


def _is_chore(proposal: Proposal) -> bool:
    return proposal.rule.phase == "health" and proposal.rule.whole_project


def _order(config: Config, mode: Mode, proposal: Proposal) -> tuple[object, ...]:
    """The formula decides only among faults of like harm."""
    level = harm(proposal, config)
    worst = [f for f in proposal.findings if harm_of(f, proposal.rule, config) is level]
    return (
        level,
        not proposal.is_confirmed,
        not any(finding.new for finding in worst),
        all(is_aside(finding.path or "") for finding in worst),
        -round(max(finding.impact * finding.confidence for finding in worst)),
        -rank(proposal, mode),
        -round(sum(finding.points for finding in proposal.findings), 6),
        proposal.remedy.action,
    )


def _with_one_chore(ranked: Sequence[Proposal]) -> list[Proposal]:
    """Setting up tools is one suggestion, where the first of them stood."""
    chores = list(filter(_is_chore, ranked))
    if len(chores) < 2:
        return list(ranked)
    whole = replace(merged(chores), parts=tuple(chore.remedy.action for chore in chores))
    others = {id(chore) for chore in chores[1:]}
    return [
        whole if proposal is chores[0] else proposal
        for proposal in ranked
        if id(proposal) not in others
    ]


def _carrying(critical: Sequence[Proposal]) -> Proposal:
    """No critical finding is left off the list: the first names the others as its steps."""
    parts = tuple(
        part for proposal in critical for part in proposal.parts or (proposal.remedy.action,)
    )
    return replace(merged(critical), parts=parts) if len(critical) > 1 else critical[0]
