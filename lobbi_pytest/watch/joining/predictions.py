"""What a static finding predicts of a test run, and whether a sighting matches it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import Evidence, Finding
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.phases.performance.n_plus_one import ALSO, EXPLICIT, ORIGIN
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.records import Event, FrameKind, Sighting

N_PLUS_ONE, BLOCKING = "n-plus-one", "blocking-in-async"


class Prediction(NamedTuple):
    """An `n-plus-one` finding, taken apart."""

    finding: Finding
    loop: Evidence
    origin: Evidence | None
    causes: tuple[Evidence, ...]
    """The lines through which its queries are made."""
    calls: tuple[Evidence, ...]
    """The way from the loop to its own line."""


def predictions(findings: Sequence[Finding]) -> Iterator[Prediction]:
    for finding in findings:
        rest = [evidence for evidence in finding.evidence if evidence.note != ORIGIN]
        if finding.rule != N_PLUS_ONE or not rest:
            continue
        origin = next((evidence for evidence in finding.evidence if evidence.note == ORIGIN), None)
        causes = [
            _place_of(finding),
            *(evidence for evidence in rest if evidence.note.startswith(ALSO)),
        ]
        calls = tuple(evidence for evidence in rest[1:] if not evidence.note.startswith(ALSO))
        if finding.message.startswith(EXPLICIT):
            causes += calls[:1]  # all that one callee of the loop queries is one finding
        yield Prediction(finding, rest[0], origin, tuple(causes), calls)


def _place_of(finding: Finding) -> Evidence:
    return Evidence(finding.path or "", finding.line or 0, finding.end_line or 0, "")


def _meets(site: Site, place: Evidence) -> bool:
    return site.path == place.path and site.line <= place.end_line and place.line <= site.end_line


class Trace:
    """A sighting, with each of its places found in the source."""

    def __init__(self, sighting: Sighting, sources: Sources) -> None:
        self.sighting = sighting
        self.sites = [sources.site(place) for place in sighting.stack]
        self._sources = sources

    def is_stall_of(self, finding: Finding) -> bool:
        is_stall = self.sighting.event == Event.STALL and finding.rule == BLOCKING
        return is_stall and _meets(self.sites[-1], _place_of(finding))

    def fit(self, prediction: Prediction) -> tuple[bool, ...] | None:
        """For a repeat: None if it is not what was predicted, or else how closely it is."""
        stack, last = self.sighting.stack, max(self.sighting.loops) + 1
        repeated = [
            site
            for place, site in zip(stack[:last], self.sites, strict=False)
            if place.kind not in (FrameKind.VIEW, FrameKind.LISTING)
        ]
        if not any(_meets(site, cause) for site in repeated for cause in prediction.causes):
            return None
        is_in_loop = self._is_in(prediction.loop)
        if not is_in_loop and not self._may_be_in(prediction):
            return None
        finding, relation = prediction.finding, self.sighting.relation
        said = " ".join([finding.message, *(evidence.note for evidence in finding.evidence)])
        is_named = relation is not None and relation.field in re.split(r"\W|__", said)
        is_nearest = any(_meets(repeated[0], cause) for cause in prediction.causes)
        return is_named, self._is_from(prediction.origin), is_in_loop, is_nearest

    def iterates(self, prediction: Prediction) -> bool:
        """Whether this is an iteration of the finding's loop, over the rows that it names."""
        if self.sighting.event != Event.ITERATIONS or not self._is_from(prediction.origin):
            return False
        loop, turning = prediction.loop, self.sites[0]
        if self.sighting.stack[0].kind != FrameKind.LISTING:
            return (turning.path, turning.line) == (loop.path, loop.line)
        # The loop is inside the library, and a finding puts it where the serializer is applied.
        is_written = self._sources.starts_loop(loop.path, loop.line)
        has_cause = any(
            _meets(turning, evidence)
            for evidence in (*prediction.causes, *prediction.finding.evidence)
        )
        return has_cause and not is_written and any(_meets(site, loop) for site in self.sites[1:])

    def _is_in(self, loop: Evidence) -> bool:
        here = [site for site in self.sites if site.path == loop.path]
        around = (self._sources.loops_around(site.path, site.line) for site in here)
        headers = (outer.header for loops in around for outer in loops)
        return any(_meets(site, loop) for site in (*here, *headers))

    def _may_be_in(self, prediction: Prediction) -> bool:
        """A loop of Jinja's or of a library's leaves no step of its own in a stack."""
        loop = prediction.loop
        if not PYTHON.claims(loop.path):
            return any(site.path == loop.path for site in self.sites)
        if self._sources.starts_loop(loop.path, loop.line):
            return False
        return all(any(_meets(site, call) for site in self.sites) for call in prediction.calls[:1])

    def _is_from(self, origin: Evidence | None) -> bool:
        """Whether the rows come from the finding's query, of several that a helper serves."""
        if origin is None or (origin.path, origin.line) in self.sighting.origins:
            return True
        if self._sources.is_in_function(origin.path, origin.line):
            return False
        return any(site.path == origin.path for site in self.sites if self._spans(site, origin))

    def _spans(self, site: Site, origin: Evidence) -> bool:
        """A class's own query is used by that class; a module's or template's, by the file."""
        owner = self._sources.definition(origin.path, origin.line)
        return owner is None or owner.name in site.symbol.split(".")
