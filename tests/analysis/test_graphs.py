from itertools import islice

from lobbi_hooks.analysis.graphs import reachable


def test_each_node_is_reached_once_and_the_nearest_first():
    graph = {"a": "bc", "b": "da", "c": "d", "d": "", "e": "a"}
    assert "".join(reachable("aa", graph.__getitem__)) == "abcd"


def test_it_walks_only_as_far_as_it_is_read():
    assert list(islice(reachable([0], lambda node: [node + 1]), 3)) == [0, 1, 2]
