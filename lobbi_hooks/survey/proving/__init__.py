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
        rivals = [one for one in firm if not one.folder] or firm
        if len(_witnesses(camp)) > 1 or len(_witnesses(rivals)) <= 1:
            chosen = min(camp, key=lambda one: _preference(one, camp), default=None)
            commands.append(_agreed(subject, key, chosen, camp, offers))
            home = chosen.folder if chosen and purpose is Purpose.TEST else home
        else:
            commands.append(_disputed(subject, key, rivals))
    return tuple(commands)


def _strongest(offers: list[Offer], home: str) -> list[Offer]:
    """The offers that agree and have the most witnesses. Of equals, those for the tested member."""

    def strength(camp: list[Offer]) -> tuple[bool, int, bool, int]:
        at_home = any(one.folder == home for one in camp)
        return bool(_run(camp)), len(_witnesses(camp)), at_home, len(_witnesses(_firm(camp)))

    marks = dict.fromkeys(mark for one in offers for mark in one.marks)
    camps = ([one for one in offers if mark in one.marks] for mark in marks)
    return max(camps, key=strength, default=[])


def _disputed(subject: Subject, key: str, offers: list[Offer]) -> Command:
    differing = _first_of_each(offers)
    said = "; ".join(f"the {one.witness} says `{one.command}`" for one in differing)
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
    others = {one.command: one for one in rivals if one not in camp}
    rest = list(others.values())[:_MOST_OTHERS]
    also = f" Also named: {' and '.join(f'`{one.command}`' for one in rest)}." if rest else ""
    testimonies = (
        *_testimonies(subject, key, backing, confidence, reason),
        *_testimonies(subject, key, rest, "LOW", "It was not chosen"),
    )
    return Command(key, chosen.command, f"{reason}.{also}", testimonies, safe_form(subject, chosen))


def _firm(offers: list[Offer]) -> list[Offer]:
    return [one for one in offers if one.is_firm]


def _run(offers: list[Offer]) -> list[Offer]:
    """Those that CI or a task runs. A tool's settings, or a hook, may be left over."""
    return [one for one in _firm(offers) if one.witness == CI or one.fitness[0] < SET_UP]


def _witnesses(offers: list[Offer]) -> list[str]:
    return [name for name in (MANIFEST, RUNNER, CI) if any(one.witness == name for one in offers)]


def _first_of_each(offers: list[Offer]) -> list[Offer]:
    first: dict[str, Offer] = {}
    for one in offers:
        first.setdefault(one.witness, one)
    return list(first.values())


def _preference(offer: Offer, camp: list[Offer]) -> tuple[bool, bool, tuple[int, ...]]:
    """A member's command gives way to the root's, if that is nearly as fit."""
    rivals = (one for one in _firm(camp) if not one.folder and offer.folder)
    gives_way = any(one.fitness[0] <= offer.fitness[0] + 1 for one in rivals)
    return bool(offer.missing), gives_way, offer.fitness


def _testimonies(
    subject: Subject, key: str, offers: list[Offer], confidence: Confidence, remark: str
) -> Iterator[Testimony]:
    for one in offers:
        tool = tool_of(one.tool.core) if one.tool else ""
        runs = f", which runs {tool}" if tool and one.task else ""
        verb = "gives" if one.is_firm else "suggests"
        is_indirect = one.caller and not one.command.endswith(one.caller.text)
        way = f" by way of `{one.caller.text}`" if one.caller and is_indirect else ""
        claim = f"{key}: the {one.witness} {verb} `{one.command}`{way}{runs}. {remark}."
        if fact := subject.fact(claim, confidence, one.path, *one.lines):
            yield Testimony(one.witness, one.command, fact, tool, one.missing)
