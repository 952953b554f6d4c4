"""What to watch, from a scan of the performance phase before the tests."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.templates import TEMPLATE
from lobbi_hooks.scan import Options, run_on_folder
from lobbi_pytest.watch.joining.predictions import BLOCKING, N_PLUS_ONE, predictions
from lobbi_pytest.watch.records import WatchPlan


def plan_for(folder: Path) -> WatchPlan | None:
    """None if both rules are off, or if the scan fails: the one after the tests then says why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            scanned = run_on_folder(folder, Options(phases=("performance",), use_baseline=False))
    except (LobbiError, OSError):
        return None
    project, rules = scanned.project, scanned.report.judgement.rules
    if N_PLUS_ONE not in rules and BLOCKING not in rules:
        return None
    roles = {p: project.role(p) for p in project.paths if PYTHON.claims(p) or TEMPLATE.claims(p)}
    own = [path for path, role in roles.items() if role is Role.SOURCE and PYTHON.claims(path)]
    contents = zip(own, project.snapshot.read_many(own), strict=True) if BLOCKING in rules else ()
    texts = {path: data for path, data in contents if isinstance(data, bytes)}
    predicted = list(predictions(scanned.report.judgement.findings))
    return WatchPlan(
        roles={path: role.value for path, role in roles.items()},
        loops=_by_path(prediction.loop for prediction in predicted),
        origins=_by_path(prediction.origin for prediction in predicted if prediction.origin),
        has_coroutines=any(b"async def" in text for text in texts.values()),
        sleepers=[path for path, text in texts.items() if b"sleep" in text],
    )


def _by_path(places: Iterable[Evidence]) -> dict[str, list[int]]:
    lines = defaultdict(set)
    for place in places:
        lines[place.path].add(place.line)
    return {path: sorted(found) for path, found in lines.items()}
