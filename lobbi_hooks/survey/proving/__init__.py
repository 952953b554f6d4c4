"""The proving commands: how to test, build, lint, type-check and run, by three witnesses."""

from collections.abc import Iterator

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.wording import listing
from lobbi_hooks.survey.facts import Command, Confidence, Testimony
from lobbi_hooks.survey.proving.safe_forms import safe_form
from lobbi_hooks.survey.proving.tools import KEYS, tool_of
from lobbi_hooks.survey.proving.witnesses import CI, MANIFEST, RUNNER, SET_UP, Offer, Witnesses
from lobbi_hooks.survey.subject import Subject

_MOST_OTHERS = 6


def proving_commands(subject: Subject) -> tuple[Command, ...]:
    witnesses = Witnesses(subject)
    commands, home = [], ""
    for purpose, key in KEYS.items():
        offers = witnesses.offers(purpose)
        camp = _strongest(offers, home)
        # What a member does for itself contradicts nothing that is said of the whole.
        firm = _run(offers) or _firm(offers)
        rivals = [offer for offer in firm if not offer.folder] or firm
        if len(_witnesses(camp)) > 1 or len(_witnesses(rivals)) <= 1:
            chosen = min(camp, key=lambda offer: _preference(offer, camp), default=None)
            commands.append(_agreed(subject, key, chosen, camp, offers))
            home = chosen.folder if chosen and purpose is Purpose.TEST else home
        else:
            commands.append(_disputed(subject, key, rivals))
    return tuple(commands)


def _strongest(offers: list[Offer], home: str) -> list[Offer]:
    """The group of agreeing offers with the most witnesses; on a tie, the tested member's."""

    def strength(camp: list[Offer]) -> tuple[bool, int, bool, int]:
        at_home = any(offer.folder == home for offer in camp)
        return bool(_run(camp)), len(_witnesses(camp)), at_home, len(_witnesses(_firm(camp)))

    marks = dict.fromkeys(mark for offer in offers for mark in offer.marks)
    camps = ([offer for offer in offers if mark in offer.marks] for mark in marks)
    return max(camps, key=strength, default=[])


def _disputed(subject: Subject, key: str, offers: list[Offer]) -> Command:
    differing = _first_of_each(offers)
    said = "; ".join(f"the {offer.witness} says `{offer.command}`" for offer in differing)
    shown = _testimonies(subject, key, differing, "LOW", "The witnesses all differ")
    return Command(key, None, f"The witnesses all differ, so none is chosen: {said}.", (*shown,))


def _agreed(
    subject: Subject, key: str, chosen: Offer | None, camp: list[Offer], offers: list[Offer]
) -> Command:
    if chosen is None:
        return Command(key, None, "No witness names one.")
    backing, agreeing = _first_of_each([chosen, *camp]), _witnesses(camp)
    reason = (
        f"The {listing(agreeing)} agree" if agreeing[1:] else f"Only the {agreeing[0]} names it"
    )
    confidence: Confidence = "HIGH" if agreeing[1:] else "MED" if chosen.is_firm else "LOW"
    # One custom is as good as another, so none is passed over in silence.
    rivals = _firm(offers) if _firm(camp) else offers
    others = {rival.command: rival for rival in rivals if rival not in camp}
    rest = list(others.values())[:_MOST_OTHERS]
    also = f" Also named: {' and '.join(f'`{offer.command}`' for offer in rest)}." if rest else ""
    testimonies = (
        *_testimonies(subject, key, backing, confidence, reason),
        *_testimonies(subject, key, rest, "LOW", "It was not chosen"),
    )
    return Command(key, chosen.command, f"{reason}.{also}", testimonies, safe_form(subject, chosen))


def _firm(offers: list[Offer]) -> list[Offer]:
    return [offer for offer in offers if offer.is_firm]


def _run(offers: list[Offer]) -> list[Offer]:
    """The offers that CI or a task really runs. A tool's settings, or a hook, may be stale."""
    return [offer for offer in _firm(offers) if offer.witness == CI or offer.fitness[0] < SET_UP]


def _witnesses(offers: list[Offer]) -> list[str]:
    return [
        name for name in (MANIFEST, RUNNER, CI) if any(offer.witness == name for offer in offers)
    ]


def _first_of_each(offers: list[Offer]) -> list[Offer]:
    first: dict[str, Offer] = {}
    for offer in offers:
        first.setdefault(offer.witness, offer)
    return list(first.values())


def _preference(offer: Offer, camp: list[Offer]) -> tuple[bool, bool, tuple[int, ...]]:
    """A sort key, by which a member's command yields to the root's if that is nearly as fit."""
    rivals = (other for other in _firm(camp) if not other.folder and offer.folder)
    gives_way = any(rival.fitness[0] <= offer.fitness[0] + 1 for rival in rivals)
    return bool(offer.missing), gives_way, offer.fitness


def _testimonies(
    subject: Subject, key: str, offers: list[Offer], confidence: Confidence, remark: str
) -> Iterator[Testimony]:
    for offer in offers:
        tool = tool_of(offer.tool.core) if offer.tool else ""
        runs = f", which runs {tool}" if tool and offer.task else ""
        verb = "gives" if offer.is_firm else "suggests"
        is_indirect = offer.caller and not offer.command.endswith(offer.caller.text)
        way = f" by way of `{offer.caller.text}`" if offer.caller and is_indirect else ""
        claim = f"{key}: the {offer.witness} {verb} `{offer.command}`{way}{runs}. {remark}."
        if fact := subject.fact(claim, confidence, offer.path, *offer.lines):
            yield Testimony(offer.witness, offer.command, fact, tool, offer.missing)
