"""Matching what the tests did with the findings that predicted it."""

from collections.abc import Sequence
from typing import NamedTuple

from lobbi_hooks.core.finding import Finding
from lobbi_pytest.watch.joining.predictions import Prediction, Trace, predictions
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.records import Event, Log, Peak

_RAW_SQL = "() of SQL"


class Observation(NamedTuple):
    trace: Trace
    peak: Peak


class Matched(NamedTuple):
    confirmed: dict[Finding, Observation]
    not_reproduced: set[Finding]
    unpredicted: list[Observation]
    """The highest first."""


def match(findings: Sequence[Finding], log: Log, sources: Sources) -> Matched:
    predicted = list(predictions(findings))
    everything = sorted(log.peaks.items(), key=lambda pair: (pair[1].order(), str(pair[0].stack)))
    matched = Matched({}, set(), [])
    repeated: set[Finding] = set()
    for sighting, peak in everything:
        seen = Observation(trace := Trace(sighting, sources), peak)
        paths = {site.path for site in trace.sites}
        if sighting.event == Event.ITERATIONS:
            matched.not_reproduced.update(
                prediction.finding
                for prediction in filter(_is_watched, predicted)
                if prediction.loop.path in paths and trace.iterates(prediction)
            )
            continue
        if sighting.event == Event.STALL:
            meant = [
                finding
                for finding in findings
                if finding.path in paths and trace.is_stall_of(finding)
            ]
        else:
            fits = _fits(trace, paths, predicted)
            meant = [finding for finding, fit in fits.items() if fit == max(fits.values())]
            repeated.update(fits)
        for finding in meant:
            matched.confirmed.setdefault(finding, seen)
        if not meant and not sighting.is_doubtful:
            matched.unpredicted.append(seen)
    matched.not_reproduced.difference_update(repeated)
    return matched


def _fits(
    trace: Trace, paths: set[str], predicted: Sequence[Prediction]
) -> dict[Finding, tuple[bool, ...]]:
    near = (
        prediction
        for prediction in predicted
        if any(cause.path in paths for cause in prediction.causes)
    )
    return {prediction.finding: fit for prediction in near if (fit := trace.fit(prediction))}


def _is_watched(prediction: Prediction) -> bool:
    """SQL given as text may go straight to a driver, where silence proves nothing."""
    return _RAW_SQL not in prediction.finding.message
