"""Which handlers the URLs and route names of tests lead to."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from lobbi_hooks.analysis.handlers import Handler
from lobbi_hooks.analysis.testing.mentions import OPEN, RouteName, Url, url_of
from lobbi_hooks.core.finding import digest


class _Pattern(Struct, frozen=True):
    url: Url
    handler: Handler


class RouteTable:
    def __init__(self, handlers: Iterable[Handler]) -> None:
        self._by_name: dict[str, list[Handler]] = defaultdict(list)
        self._by_segment: dict[str, list[_Pattern]] = defaultdict(list)
        for handler in handlers:
            for name in handler.names:
                self._by_name[digest(name)].append(handler)
            for url in map(url_of, handler.urls):
                # The last known segment is the one that tells routes apart.
                last = next((one for one in reversed(url) if one and one != OPEN), "")
                self._by_segment[last].append(_Pattern(url, handler))

    def named(self, route: RouteName) -> list[Handler]:
        viewsets = (handler for stem in route.stems for handler in self._by_name.get(stem, ()))
        found = [*self._by_name.get(route.name, ()), *(v for v in viewsets if v.framework == "drf")]
        return [
            handler for handler in found if route.namespace in map(digest, handler.namespaces)
        ] or found

    def at(self, url: Url) -> list[Handler]:
        """The handlers that match exactly or, with none, those that come nearest.

        The settings may add a prefix that the source does not show, and a viewset or a `path`
        converter serves more than its pattern.
        """
        near = [
            pattern
            for key in dict.fromkeys([*url, ""])
            for pattern in self._by_segment.get(key, ())
        ]
        shared = [_agreement(pattern.url, url) for pattern in near]
        most = max([1, *shared])
        # A pattern with an unknown beginning gives way to one that explains more of the URL.
        exact = [
            pattern.handler
            for pattern, count in zip(near, shared, strict=True)
            if count >= (most if OPEN in pattern.url else 0)
        ]
        if exact:
            return exact
        scores = [_nearness(pattern, url) for pattern in near]
        best = max([1, *scores])
        return [
            pattern.handler for pattern, score in zip(near, scores, strict=True) if score == best
        ]


def _agreement(pattern: Url, url: Url) -> int:
    """How many known segments the two share; -1 if they cannot be the same URL."""
    is_pattern_open, is_url_open = pattern[:1] == (OPEN,), url[:1] == (OPEN,)
    pattern, url = pattern[is_pattern_open:], url[is_url_open:]
    spare = len(url) - len(pattern)
    if (spare > 0 and not is_pattern_open) or (spare < 0 and not is_url_open):
        return -1
    shared = 0
    for ours, theirs in zip(reversed(pattern), reversed(url), strict=False):
        if ours and theirs and ours != theirs:
            return -1
        shared += bool(ours and theirs)
    return -1 if is_url_open and not shared else shared


def _nearness(pattern: _Pattern, url: Url) -> int:
    known = [one for one in pattern.url if one != OPEN]
    loose = (OPEN, *(known[1:] if known[:1] == [""] else known))
    goes_on = pattern.handler.framework == "drf" or pattern.url[-1:] == ("",)
    ends = range(1, len(url) + 1) if goes_on else [len(url)]
    return max(
        (_agreement(loose, url[:end]) for end in ends if end >= len(loose) - 1 or OPEN in url),
        default=-1,
    )
