"""Password hashes and secrets that a response sends, and privileges that a request can set."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.clues import doubted
from lobbi_hooks.analysis.exposure.columns import is_confidential, kind_of
from lobbi_hooks.analysis.exposure.linking import EXPOSURE_FACTS, Exposures, Leak
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_DISCLOSURE, _MASS_ASSIGNMENT = "CWE-200", "CWE-915"
_LIST = "List in `fields` only what a sender may see and set"
_HIDE = "Leave it out of the fields, or make it `write_only` in DRF and `exclude=True` in pydantic"
_FIX = "Leave it out of the fields that a request fills, or make it `read_only` in DRF"
_MOST_USES = 3


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    exposures, by_place = Exposures(project), defaultdict(list)
    for leak in (*exposures.in_serializers(), *exposures.in_responses()):
        by_place[leak.hit].append(leak)
    return map(_judged, by_place.values())


def _doubt(leak: Leak) -> str:
    if leak.use and not leak.place:
        return "No view was seen to use it."
    kind = kind_of(leak.column, leak.table)
    if leak.use and kind == "privilege" and leak.use.audience != "anyone":
        return "See that only administrators reach it."
    return "Its owner may be meant to see it." if kind == "secret" else ""


def _judged(leaks: list[Leak]) -> Hit:
    leaks = [leak for leak in leaks if not _doubt(leak)] or leaks
    first, columns = leaks[0], sorted({leak.column for leak in leaks})
    sent = [f"`{column}`" for column in columns if is_confidential(column)]
    written = [f"`{column}`" for column in columns if not is_confidential(column)]
    faults = [f"sends {listing(sent)}"] * bool(sent)
    faults += [f"lets the sender set {listing(written)}"] * bool(written)
    subject = f"`{first.use.name}`" if first.use else f"A response of whole `{first.table}` rows"
    cure = f"{first.cure or (_LIST if sent and written else _HIDE if sent else _FIX)}."
    action = f"Keep {listing(columns)} out of reach in {first.hit.path}"
    hit = replace(
        first.hit,
        message=f"{subject} {' and '.join(faults)}. {cure}",
        evidence=tuple(dict.fromkeys(leak.place for leak in leaks if leak.place))[:_MOST_USES],
        remedy=Remedy(action, first_step=cure),
        standards=(_DISCLOSURE,) * bool(sent) + (_MASS_ASSIGNMENT,) * bool(written),
    )
    return doubted(hit, _doubt(first)) if _doubt(first) else hit


RULE = DocumentedRule(
    id="exposed-field",
    phase="security",
    category="security",
    summary="A response sends a password hash or a secret, or a request can set a privilege.",
    cure="List the fields that may be sent or set, and leave this one out.",
    impact=8,
    effort=8,
    tags=("authorization", "privacy"),
    standards=(_DISCLOSURE, _MASS_ASSIGNMENT),
    aliases=("nosec",),
    checks=(ProjectCheck(find, needs=EXPOSURE_FACTS),),
    module=__file__,
)
