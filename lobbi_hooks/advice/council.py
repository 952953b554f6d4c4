"""Five specialists each take their rules' findings; a synthesizer merges and counts votes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lobbi_hooks.advice.proposals import Proposal, cure_of, gravity
from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Category
from lobbi_hooks.project.project import Project

SPECIALISTS: tuple[Category, ...] = ("performance", "security", "architecture", "ux", "dx")
_PER_VOTE = 0.15
_MOST_BY_VOTES = 0.99


def council(proposals: Sequence[Proposal], project: Project) -> list[Proposal]:
    functions = {f.id: _function_of(f, project) for one in proposals for f in one.findings}
    flagged: dict[Symbol, set[Category]] = defaultdict(set)
    for proposal in proposals:
        for finding in proposal.findings:
            if function := functions[finding.id]:
                flagged[function].add(_specialist(proposal))

    def voters(proposal: Proposal) -> set[Category]:
        found = (flagged[function] for f in proposal.findings if (function := functions[f.id]))
        return max(found, key=len, default=set()) | {_specialist(proposal)}

    return [_voted(one, voters(one)) for one in _without_duplicates(proposals)]


def merged(proposals: Sequence[Proposal]) -> Proposal:
    """The first, speaking for them all."""
    first, *others = proposals
    further = sorted((finding for other in others for finding in other.findings), key=gravity)
    return replace(
        first,
        findings=(*first.findings, *further),
        relevance=max(proposal.relevance for proposal in proposals),
    )


def _specialist(proposal: Proposal) -> Category:
    category = proposal.rule.category
    return category if category in SPECIALISTS else "dx"


def _voted(proposal: Proposal, voters: set[Category]) -> Proposal:
    raised = min(proposal.confidence + _PER_VOTE * (len(voters) - 1), _MOST_BY_VOTES)
    return replace(
        proposal,
        confidence=max(proposal.confidence, raised),
        votes=tuple(specialist for specialist in SPECIALISTS if specialist in voters),
    )


def _without_duplicates(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Different rules may ask for one cure: a long file and a tangled one are both to be split."""
    alike: dict[object, list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        lead = proposal.lead
        is_split = proposal.rule.category == "architecture" and lead.anchor.shape == "file"
        alike[lead.path if is_split else cure_of(proposal.remedy)].append(proposal)
    return [merged(group) for group in alike.values()]


def _function_of(finding: Finding, project: Project) -> Symbol | None:
    function = function_at(project, finding.path or "", finding.line or 0)
    return function if function.name else None
