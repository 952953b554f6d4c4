"""Whether a browser takes the body of a response for HTML, by the type that the code gives it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.library import LibraryModels
from lobbi_hooks.analysis.dataflow.sources import Source
from lobbi_hooks.analysis.dataflow.terms import Guard, Site, Term
from lobbi_hooks.analysis.dataflow.values import Atom, Kind, Value, changed
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.languages.ir import RETURN
from lobbi_hooks.models.schema import Sink, each

_MAPPINGS = frozenset({"params", "headers", "cookies"})
_TAKES_HEADERS = r"[Hh]ead|^(set|update|append)$|Response"
_NAMES_THE_TYPE = r"(?i)(content[-_]?|media_|mime|)type|content-disposition|attachment"


def is_sent_as_text(library: LibraryModels, site: Site, sink: Sink) -> bool:
    """It is a response, and not known to be HTML."""
    if sink.sent_as is None:
        return False
    bodies = {term for selector in each(sink.at) for term in library.terms(site, selector)}
    # Flask's views return the headers beside the body.
    options = [arg for arg in site.arguments if arg not in bodies or site.name == RETURN]
    types = [*_types_in(library, [*options, terms.keywords_of(site)])]
    for setter in () if types else _setters(site):
        types += _set_by(library, setter)
    if types:
        return not any("html-type" in library.traits(term) for term in types)
    has_markup = any("html" in library.traits(body) for body in bodies)
    return sink.sent_as == "text" or (sink.sent_as == "sniffed" and not has_markup)


def as_sent(body: Value) -> Value:
    """JSON under the wrong type is, as a rule, fetched by a script and not opened as a page."""
    return changed(body, doubted=True) if Atom(Kind.TYPE, name="json-text") in body else body


def is_reflected(atom: Atom, source: Source) -> bool:
    """A whole mapping is sent as JSON."""
    is_whole = source.form != "text" or not _MAPPINGS.isdisjoint(atom.keys[-1:])
    return source.form != "upload" and bool(atom.formatted or source.fields or not is_whole)


def may_be_sent_as_json(source: Source, sink: Sink) -> bool:
    """A field of a JSON body may itself be an object, and a sentence that quotes it is no page."""
    return sink.sent_as == "html" and source.form == "json"


def by_its_body(library: LibraryModels, site: Site, sink: Sink) -> Sink:
    """A response in which markup is written out is a page, whatever fills it."""
    bodies = (term for selector in each(sink.at) for term in library.terms(site, selector))
    is_page = sink.sent_as == "html" and any("html" in library.traits(body) for body in bodies)
    return replace(sink, sent_as="sniffed") if is_page else sink


def _types_in(library: LibraryModels, given: list[Term]) -> Iterator[Term]:
    yield from (term for term in given if "media-type" in library.traits(term))
    for pack in (term for term in reachable(given, _contents) if isinstance(term, terms.Pack)):
        named = ((keys[0], term) for keys, term in pack.entries if keys)
        yield from (term for key, term in named if re.fullmatch(_NAMES_THE_TYPE, key))


def _contents(term: Term) -> list[Term]:
    match terms.definition_of(term):
        case terms.Pack(entries=entries) as pack:
            return [pack, *(one for _, one in entries)]
        case Site(name="Headers", arguments=arguments):
            return arguments
    return []


def _set_by(library: LibraryModels, setter: Site) -> list[Term]:
    if re.fullmatch(_NAMES_THE_TYPE, setter.name):
        return setter.arguments or [terms.UNKNOWN]
    if any("type-header" in library.traits(argument) for argument in setter.arguments[:1]):
        return setter.arguments[1:]
    given = [*setter.arguments, terms.keywords_of(setter)]
    return [*_types_in(library, given)]


def _setters(site: Site) -> Iterator[Site]:
    """The calls and stores on the same response that lie on one path with it."""
    owners = reachable(filter(None, [site.receiver]), terms.owners_of)
    response = {site, *(owner for owner in owners if isinstance(owner, terms.Parameter | Site))}
    for function in reachable([site.function], lambda func: filter(None, [func.outer])):
        for other in (*function.flow.sites, *function.flow.stores):
            if (
                other is not site
                and (
                    re.fullmatch(_NAMES_THE_TYPE, other.name)
                    or re.search(_TAKES_HEADERS, other.name)
                )
                and not response.isdisjoint(reachable([other], terms.owners_of))
                and (_follows(site.guard, other.guard) or _follows(other.guard, site.guard))
            ):
                yield other


def _follows(later: Guard | None, earlier: Guard | None) -> bool:
    while later is not earlier and later is not None:
        later = later.before
    return later is earlier
