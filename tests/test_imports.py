"""No module of Lobbi imports itself through others, even for types or inside a function."""

from graphlib import TopologicalSorter

import grimp


def test_imports_form_no_circle():
    graph = grimp.build_graph("lobbi_hooks", "lobbi_pytest", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
