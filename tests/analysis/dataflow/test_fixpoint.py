"""`Fixpoint`, on the nodes that can be reached in a graph."""

import random

import pytest

from lobbi_hooks.analysis.dataflow.fixpoint import Fixpoint


class Reaching:
    def __init__(self, graph, budget=100_000):
        self.graph, self.memo, self.computed = graph, Fixpoint(budget), []

    def ask(self, node):
        def compute():
            self.computed.append(node)
            return frozenset({node}).union(*map(self.ask, self.graph.get(node, ())))

        return self.memo.ask(node, compute, frozenset())

    def solve(self, node):
        return self.memo.solve(lambda: self.ask(node))


def reached(graph, start):
    found = [start]
    for node in found:
        found += (one for one in dict.fromkeys(graph[node]) if one not in found)
    return set(found)


def test_without_a_cycle_each_query_is_computed_once():
    reaching = Reaching({"a": "bc", "b": "d", "c": "d"})
    assert reaching.solve("a") == set("abcd")
    assert reaching.solve("c") == set("cd")
    assert reaching.computed == list("abdc")


def test_a_cycle_is_computed_until_it_is_stable_and_then_kept():
    reaching = Reaching({"a": "bc", "b": "a"})
    assert reaching.solve("a") == reaching.solve("b") == set("abc")
    assert reaching.computed == list("abcab")


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_the_queries_does_not_matter(seed):
    chance = random.Random(seed)
    graph = {node: chance.choices(range(8), k=chance.randrange(4)) for node in range(8)}
    reaching = Reaching(graph)
    for node in chance.sample(range(8), 8):
        assert reaching.solve(node) == reached(graph, node)


@pytest.mark.parametrize("last", [[], [0]], ids=["chain", "ring"])
def test_depth_has_no_limit(last):
    reaching = Reaching({node: [node + 1] for node in range(1000)} | {1000: last})
    assert reaching.solve(0) == set(range(1001))
    assert reaching.solve(500) == set(range(0 if last else 500, 1001))


def test_once_the_budget_is_spent_a_query_gets_its_first_guess():
    reaching = Reaching({node: [node + 1] for node in range(9)}, budget=3)
    assert reaching.solve(0) == {0, 1, 2}
    assert not reaching.memo.is_whole


def test_each_query_has_a_budget_of_its_own_and_all_together_six():
    reaching = Reaching({(chain, n): [(chain, n + 1)] for chain in range(8) for n in range(9)}, 3)
    assert [len(reaching.solve((chain, 0))) for chain in range(8)] == [3] * 6 + [0, 0]


def test_what_was_cut_short_is_not_remembered():
    reaching = Reaching({node: [node + 1] for node in range(4)} | {4: []}, budget=4)
    assert reaching.solve(0) == {0, 1, 2, 3}
    assert reaching.solve(2) == {2, 3, 4}
    assert reaching.solve(0) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(("steps", "fits"), [(8, True), (9, False), (20, False)])
def test_other_work_is_paid_from_the_same_budget(steps, fits):
    memo = Fixpoint(10)
    assert memo.solve(lambda: memo.ask("read", lambda: memo.spend(steps), None)) is fits
    assert (memo.is_whole, memo.is_spent) == (fits, not fits)
    assert memo.solve(lambda: memo.ask("read", lambda: "again", None)) == (fits or "again")


def test_an_answer_that_grows_for_ever_is_cut_off():
    memo = Fixpoint(1000)

    def count():
        return memo.ask("count", lambda: count() + 1, 0)

    assert 1 < memo.solve(count) < 10


def test_the_values_of_a_dictionary_need_not_settle():
    memo = Fixpoint(1000)

    def trace():
        return memo.ask("trace", lambda: {"atom": trace().get("atom", 0) + 1}, {})

    assert memo.solve(trace) == {"atom": 2}
