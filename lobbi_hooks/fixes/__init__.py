"""The rewrites that rules name as their `fix`. Each loads libcst only once it has work to do."""

from importlib import import_module

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Declined
from lobbi_hooks.languages.python import PYTHON

Outcome = bytes | Declined | None
LEAST_CONFIDENCE = 0.8


class Advised(Declined, frozen=True):
    """A rewrite that is not shown to be safe, so it is printed and never applied."""

    data: bytes


def low_confidence(finding: Finding) -> str:
    """The reason to leave a doubtful finding alone; empty for a sure one."""
    is_sure = finding.confidence >= LEAST_CONFIDENCE
    return "" if is_sure else f"the finding's confidence is only {finding.confidence:.2f}"


def load_eagerly(finding: Finding, data: bytes) -> Outcome:
    return _as_analysed("eager_loading", finding, data)


def count_in_database(finding: Finding, data: bytes) -> Outcome:
    return _as_analysed("counting", finding, data)


def unblock(finding: Finding, data: bytes) -> Outcome:
    return _as_analysed("unblocking", finding, data)


def load_yaml_safely(finding: Finding, data: bytes) -> Outcome:
    return _rewritten("safe_yaml", finding, data)


def drop_debugger_stop(finding: Finding, data: bytes) -> Outcome:
    # Prints are what the rule counts, and they may be wanted as log lines.
    return None if finding.counted else _rewritten("debugger_stops", finding, data)


def _as_analysed(rewriter: str, finding: Finding, data: bytes) -> Outcome:
    """A rewrite that rests on what the flow analysis put in the remedy."""
    remedy = finding.remedy
    if remedy and remedy.obstacle:
        return Declined(remedy.obstacle)
    return _rewritten(rewriter, finding, data) if remedy and remedy.operands else None


def _rewritten(rewriter: str, finding: Finding, data: bytes) -> Outcome:
    place = finding.cure_place
    if place is None or not PYTHON.claims(place.path):
        return None
    from lobbi_hooks.fixes.draft import Draft, UnsureError

    try:
        draft = Draft(finding, place, data)
        import_module(f"{__name__}.{rewriter}").rewrite(draft)
        doubt = draft.doubt or low_confidence(finding)
        return Advised(doubt, draft.result()) if doubt else draft.result()
    except (UnsureError, UnreadableError) as error:
        return Declined(str(error))
