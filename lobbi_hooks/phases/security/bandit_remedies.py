"""The cure of each of bandit's checks, shown in the user's own line."""

from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.core.sketching import call_swaps
from lobbi_hooks.models.loader import vocabulary


def remedy_of(test_id: str, callee: str, path: str) -> Remedy:
    """The hits of one check on one callee in one file share it."""
    known = vocabulary().bandit
    row = next(row for row in known.remedies if test_id in row.about)
    action = row.action.replace("{call}", f"{callee}()" if callee else "the code") + f" in {path}"
    swaps, step = row.swaps, known.first_steps.get(test_id, "")
    if row.call and callee:
        swaps += call_swaps(callee, row.call)
    return Remedy(action, first_step=step, swaps=swaps)
