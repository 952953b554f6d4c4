"""The same download, file or model, brought in again for each request."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.reads import (
    COMMAND,
    DOWNLOAD,
    MODEL,
    SECRET,
    TABLE,
    TEXT,
    TOTAL,
    Read,
    constant_reads,
)
from lobbi_hooks.core.finding import Hit, Layer, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.phases.performance.requests_served import if_repeated, in_both_languages

_DEEDS: dict[str, tuple[str, int, float, Layer]] = {
    DOWNLOAD: ("downloads the same address", 6, 0.7, "network"),
    SECRET: ("fetches the same secret", 6, 0.8, "network"),
    TOTAL: ("adds up the same rows", 5, 0.5, "database"),
    MODEL: ("loads the same model", 6, 0.9, "backend"),
    TABLE: ("reads and parses the same file", 5, 0.8, "backend"),
    TEXT: ("reads the same file", 4, 0.6, "backend"),
    COMMAND: ("runs the same command", 5, 0.7, "backend"),
}
"""With the impact, the confidence and the layer."""


def find(code: SyntaxView) -> Iterator[Hit]:
    """A function's reads of one kind are one finding, since one cache can hold them."""
    alike: dict[tuple[Part, str], dict[Part, Read]] = defaultdict(dict)
    for read in constant_reads(code):
        alike[code.function_of(read.call.node), read.kind][read.call.node] = read
    for (function, kind), reads in alike.items():
        first, *others = (one.call for one in reads.values())
        deed, impact, confidence, layer = _DEEDS[kind]
        name, where = f"{first.method}()", code.label(function)
        also = f", as with {count(len(others), 'other call')} there" if others else ""
        hit = code.hit(
            first.node,
            f"{name} in {where} {deed} for every request{also}.",
            _remedy(code, name, where, may_change=layer != "backend"),
            impact=impact,
            confidence=confidence,
            evidence=tuple(code.evidence(other.node, "this is repeated too") for other in others),
        )
        yield replace(hit, layer=layer)


def _remedy(code: SyntaxView, name: str, where: str, *, may_change: bool) -> Remedy:
    if may_change:
        action = f"Cache the result of {name} in {where}, with an expiry"
        python = "@cachetools.cached(cachetools.TTLCache(maxsize=1, ttl=...))"
        script = "Keep the result, and do this only once it has expired."
    else:
        action = f"Call {name} once, at start-up or on first use, instead of in {where}"
        python, script = "@functools.cache", "Move this to the top of the module."
    comment = f"Move this into a function under {python}." if code.is_python else script
    return Remedy(action, first_step=comment)


RULE = DocumentedRule(
    id="uncached-read",
    phase="performance",
    category="performance",
    summary="A request path repeats an expensive call with constant arguments.",
    cure="Load it once, or cache it with an expiry.",
    impact=5,
    effort=8,
    confidence=0.75,
    level=2,
    innovation=4,
    tags=("caching", "io"),
    layer="backend",
    concern="caching",
    checks=in_both_languages(find, if_repeated),
    module=__file__,
)
