"""The cure of each of bandit's checks, shown in the user's own line."""

from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.core.sketching import DROPPED, KEPT, Swap, as_sketch, call_swaps
from lobbi_hooks.models.loader import vocabulary


def without_shell(callee: str, arguments: str = "[program, *arguments]") -> tuple[Swap, ...]:
    """A call of `subprocess` keeps its other arguments."""
    if callee.rpartition(".")[2] == "system":
        return call_swaps(callee, f"subprocess.call({arguments})", DROPPED)
    new = f"{{call}}({arguments},{KEPT}shell=False{KEPT})"
    return call_swaps(callee, new, f"{DROPPED},{KEPT}shell=True{KEPT}")


def remedy_of(test_id: str, callee: str, path: str) -> Remedy:
    """The hits of one check on one callee in one file share it."""
    known = vocabulary().bandit
    row = next(row for row in known.remedies if test_id in row.about)
    action = row.action.replace("{call}", f"{callee}()" if callee else "the code") + f" in {path}"
    swaps, step = row.swaps, known.first_steps.get(test_id, "")
    if row.call and callee:
        swaps += call_swaps(callee, row.call)
    if successor := known.successors.get(callee):
        swaps += call_swaps(callee, f"{successor}({KEPT})")
    if test_id in ("B602", "B605") and callee:
        swaps += without_shell(callee)
    return Remedy(action, as_sketch(row.sketch), first_step=step, swaps=swaps)
