"""The abstract domain, and the bounds that keep it finite."""

import pytest

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.terms import ENTRY, ITEM, KEYS
from lobbi_hooks.analysis.dataflow.values import NOWHERE, Atom, Kind, Trace
from lobbi_hooks.core.finding import Evidence

PLACES = ("0", "1", "a", "b", ITEM, ENTRY, KEYS)


@pytest.mark.parametrize(
    ("key", "places"),
    [
        ("0", {"0", ITEM, ENTRY}),
        ("-1", {"0", "1", ITEM}),
        ("a", {"a", ENTRY}),
        (ITEM, {"0", "1", ITEM, KEYS}),
        (ENTRY, {"0", "1", "a", "b", ITEM, ENTRY}),
        (KEYS, {KEYS}),
    ],
)
def test_what_a_key_may_take_from_a_container(key, places):
    assert {place for place in PLACES if values.holds(place, key)} == places


def test_an_atom_covers_what_is_taken_from_it():
    body = Atom(Kind.GLOBAL, name="request", keys=("body",))
    assert body.covers(body)
    assert body.covers(values.taken(body, "a"))
    assert not values.taken(body, "a").covers(body)
    assert not body.covers(Atom(Kind.GLOBAL, name="request", keys=("args",)))
    assert not body.covers(Atom(Kind.GLOBAL, name="session", keys=("body",)))
    assert not body.covers(Atom(Kind.RESULT, name="request", keys=("body",)))


@pytest.mark.parametrize("count", [47, 48, 49, 200])
def test_a_crowded_value_keeps_its_sources_and_says_that_there_is_more(count):
    source = Atom(Kind.SOURCE)
    atoms = [*(Atom(Kind.RESULT, name=str(n)) for n in range(count - 1)), source]
    value = values.value_of((atom, NOWHERE) for atom in atoms)
    assert len(value) == min(count, 48)
    assert source in value
    assert (Atom(Kind.UNKNOWN) in value) == (count > 48)


def test_a_long_access_path_keeps_its_start_and_its_last_key():
    atom = Atom(Kind.PARAMETER)
    for key in "abcdefghi":
        atom = values.taken(atom, key)
    assert atom.keys == tuple("abcdei")
    assert [one.under for one in values.nested({atom: NOWHERE}, *"abcdefghi")] == [tuple("abcdef")]


def test_a_long_trace_keeps_its_last_steps_once_each():
    steps = [Evidence("a.py", line, line, "") for line in range(20)]
    assert Trace().then(*steps).then(steps[-2]).steps == tuple(steps[4:])


def test_what_is_safe_for_every_sink_is_dropped():
    value = {Atom(Kind.SOURCE): NOWHERE}
    for kind in sorted(values.EVERY_KIND):
        assert value
        value = values.cleared(value, frozenset({kind}))
    assert not value


def test_terms_are_told_apart_by_identity():
    """They are the keys of the solver's memo, and their graph has cycles."""
    kinds = [
        one for one in vars(terms).values() if getattr(one, "__module__", "") == terms.__name__
    ]
    classes = [one for one in kinds if isinstance(one, type)]
    assert terms.Site in classes
    assert [kind for kind in classes if kind.__struct_config__.eq] == []
    assert len({terms.Literal(), terms.Literal()}) == 2
