"""Which model a call queries, and whether by id, by how it is written in any ORM."""

from collections.abc import Iterator

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.terms import Site
from lobbi_hooks.analysis.entrypoints import labels
from lobbi_hooks.analysis.entrypoints.labels import Labels
from lobbi_hooks.analysis.entrypoints.records import is_named

_NO_MODELS = ("objects", "query", "session", "db", "manager", "this", "self", "super")
_TAKE_A_TABLE = ("from", "delete", "update")


def model_of(site: Site, labelled: Labels) -> str | None:
    """None if it is no query; empty for raw SQL."""
    if not is_named("query", site.name):
        return None
    spelled = [spelling.split(".")[:-1] for spelling in terms.spellings_of(site.callee)]
    names = (name for one in spelled for name in reversed(one) if _is_class(name))
    if found := next(_given(site, labelled), None) or next(names, None):
        return found
    if is_named("raw_query", site.name):
        return "" if site.receiver and not labelled.of(site.receiver) & labels.REQUEST else None
    if site.receiver is None:
        return "" if site.name.endswith("404") else None
    return _member(site, spelled[0]) if spelled else None


def _is_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper() and not is_named("no_model", name)


def _given(site: Site, labelled: Labels) -> Iterator[str]:
    """As in `session.query(Order).filter(...)` and `db.delete(orders).where(...)`."""
    link: terms.Term | None = site
    while isinstance(link, Site):
        for first in map(terms.definition_of, link.arguments[:1]):
            if isinstance(first, terms.Name | terms.Get) and not labelled.of(first):
                names = terms.names_of(first)
                yield from (name for name in names if _is_class(name) or link.name in _TAKE_A_TABLE)
            elif isinstance(first, Site) and link.name.endswith("404"):
                yield from filter(None, [model_of(first, labelled)])
        link = link.receiver and terms.definition_of(link.receiver)


def _member(site: Site, receiver: list[str]) -> str | None:
    """As `prisma.order`, `user.orders` and `this.orderRepository`."""
    is_keyed = site.keywords or any(isinstance(arg, terms.Pack) for arg in site.arguments[:1])
    is_query = is_keyed or site.name.startswith("findBy")
    names = [one for one in receiver[1:] if one not in _NO_MODELS and not one.endswith("()")]
    return names[-1] if is_query and names and not is_named("no_model", names[-1]) else None


def names_id(site: Site, labelled: Labels) -> bool:
    """The key is among the columns that it compares."""
    keys = [*site.keywords, "id" * bool(site.arguments and is_named("by_id", site.name))]
    parts = [term for given in labels.given_to(site) for term in labels.written_in(given)]
    tests = (term for term in parts if isinstance(term, terms.Test) and term.operator == "!=")
    excluded = {operand for test in tests for operand in test.operands}
    for part in (term for term in parts if term not in excluded):
        if isinstance(part, terms.Pack):
            keys += (key for its, _ in part.entries for key in its)
        elif isinstance(part, terms.Get) and not labelled.of(part) & labels.OF_USER:
            keys.append(part.key)
    return any(is_named("id", key) for key in keys)


def names_reference(site: Site, labelled: Labels) -> bool:
    """The sender chooses a foreign key, as in a query for the user's membership of a team."""
    packs = (term for given in site.arguments for term in labels.written_in(given))
    entries = [pair for pack in packs if isinstance(pack, terms.Pack) for pair in pack.entries]
    named = (*site.keywords.items(), *((key, term) for keys, term in entries for key in keys))
    return any(
        key.lower().endswith("id") and labelled.of(term) & labels.INPUT for key, term in named
    )


def writes(site: Site, labelled: Labels) -> bool:
    if not is_named("write", site.name) or site.receiver is None or site.is_store:
        return False
    if not (site.arguments and is_named("ambiguous_write", site.name)):
        return True
    spelled = terms.spellings_of(site.receiver)
    is_stored = any(one[:1].isupper() or is_named("store", one) for one in spelled)
    return is_stored or bool(labelled.of(site.receiver) & labels.ROW)
