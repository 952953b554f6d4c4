from linking import linked

from lobbi_hooks.analysis.imports import ImportGraph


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
