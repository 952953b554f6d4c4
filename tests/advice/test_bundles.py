"""A bundle is one piece of work that serves two suggestions."""

import pytest
from advising import proposal, rule

from lobbi_hooks.advice.bundles import pairings

LOOP = proposal(rule("n-plus-one"), path="views.py", line=4, tables=("Order",))


@pytest.mark.parametrize(
    ("name", "line", "table", "is_bundle"),
    [
        ("unbounded-query", 4, "Order", True),
        ("unbounded-query", 9, "Order", False),
        ("unbounded-query", 4, "Line", False),
        ("missing-index", 4, "Order", False),
        ("large-file", 4, "Order", False),
    ],
)
def test_only_two_cures_of_one_query_are_a_bundle(name, line, table, is_bundle):
    other = proposal(rule(name), path="views.py", line=line, tables=(table,))
    assert list(pairings([LOOP, other], [LOOP, other])) == [(LOOP, other)] * is_bundle
