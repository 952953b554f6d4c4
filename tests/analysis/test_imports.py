from linking import linked

from lobbi_hooks.analysis.imports import ImportGraph, strongly_connected


def test_edges_lead_to_the_file_that_is_read(project):
    files = dict.fromkeys(["shop/__init__.py", "shop/a.py", "shop/b.py", "shop/c.py"], "")
    files["shop/main.py"] = """
        from typing import TYPE_CHECKING
        from shop import a, VERSION
        if TYPE_CHECKING:
            import shop.b
        def late():
            from .c import thing
    """
    edges = linked(project, files).once(ImportGraph).edges["shop/main.py"]
    assert [(edge.target, edge.at_load) for edge in edges] == [
        ("shop/a.py", True),
        ("shop/__init__.py", True),
        ("shop/b.py", False),
        ("shop/c.py", False),
    ]


def test_rings_are_found_and_what_hangs_from_them_is_not():
    graph = {"a": "b", "b": "ca", "c": "d", "d": "ef", "e": "c", "g": "ag"}
    assert sorted(strongly_connected(graph)) == [["a", "b"], ["c", "d", "e"]]


def test_a_long_ring_needs_no_recursion():
    graph = {str(n): [str((n + 1) % 5000)] for n in range(5000)}
    assert [len(group) for group in strongly_connected(graph)] == [5000]
