from itertools import islice

from lobbi_hooks.analysis.graphs import reachable, strongly_connected


def test_each_node_is_reached_once_and_the_nearest_first():
    graph = {"a": "bc", "b": "da", "c": "d", "d": "", "e": "a"}
    assert "".join(reachable("aa", graph.__getitem__)) == "abcd"


def test_it_walks_only_as_far_as_it_is_read():
    assert list(islice(reachable([0], lambda node: [node + 1]), 3)) == [0, 1, 2]


def test_rings_are_found_and_what_hangs_from_them_is_not():
    graph = {"a": "b", "b": "ca", "c": "d", "d": "ef", "e": "c", "g": "ag"}
    assert sorted(strongly_connected(graph)) == [["a", "b"], ["c", "d", "e"]]


def test_a_long_ring_needs_no_recursion():
    graph = {str(n): [str((n + 1) % 5000)] for n in range(5000)}
    assert [len(group) for group in strongly_connected(graph)] == [5000]
