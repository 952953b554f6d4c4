"""How a sighting is put into words, and made a hit with its stack as evidence."""

import posixpath

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.wording import count
from lobbi_pytest.watch.joining.matching import Observation
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.records import Event, FrameKind

_MOST_PLACES = 12
_CERTAINTY = 0.95


def name_of(site: Site) -> str:
    """`Order.total()`, `OrderSerializer` or `orders.html`."""
    if not site.symbol:
        return posixpath.basename(site.path)
    return site.symbol if site.symbol.rpartition(".")[2][0].isupper() else f"{site.symbol}()"


def measure(seen: Observation) -> str:
    """`41 queries from orders.html:4 in test_order_list`."""
    number, test = seen.peak
    if seen.trace.sighting.event == Event.STALL:
        counted, site = count(number, "blocking call"), seen.trace.sites[-1]
    else:
        counted, site = f"{number:,} queries", seen.trace.sites[0]
    where = f"{posixpath.basename(site.path)}:{site.line}"
    return f"{counted} from {where} in {test.rpartition('::')[2]}"


def hit_of(
    seen: Observation,
    site: Site,
    message: str,
    *,
    home: Site,
    identity: str,
    sources: Sources,
    impact: int,
    remedy: Remedy,
    more_evidence: tuple[Evidence, ...] = (),
    tables: tuple[str, ...] = (),
) -> Hit:
    """`home` is the code that has the fault, and `identity` tells it from others there."""
    sighting = seen.trace.sighting
    what = digest("observed", sighting.what)
    module, definition = sources.module(home.path), sources.definition(home.path, home.line)
    scope = module.anchors.of_definition(definition).scope if module and definition else ""
    symbol = home.symbol or name_of(home)
    anchor = Anchor(digest(what, identity, symbol), what, symbol, scope)
    is_written = sighting.stack[0].kind not in (FrameKind.VIEW, FrameKind.LISTING)
    return Hit(
        message,
        site.path,
        site.line,
        site.end_line if is_written else site.line,
        anchor,
        (*more_evidence, *_stack(seen)[:_MOST_PLACES]),
        impact,
        _CERTAINTY,
        remedy=remedy,
        tables=tables,
    )


def _stack(seen: Observation) -> list[Evidence]:
    """Innermost first. Each is one line, or any comment in a class would silence it."""
    first, *outer = dict.fromkeys(seen.trace.sites)
    verb = "blocks" if seen.trace.sighting.event == Event.STALL else "is sent"
    notes = [(first, f"{seen.trace.sighting.what} {verb} here")]
    notes += [(site, f"reached from {name_of(site)}") for site in outer]
    return [Evidence(site.path, site.line, site.line, note) for site, note in notes]
