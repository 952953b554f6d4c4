import pytest


def function(complexity, indent=""):
    return f"{indent}def pick(a):\n{indent}    return {' or '.join(['a'] * complexity)}\n"


@pytest.mark.parametrize(
    ("complexity", "impacts"), [(20, []), (21, [5]), (30, [5]), (31, [6]), (41, [7])]
)
def test_impact_rises_with_complexity(project, complexity, impacts):
    findings = project.findings("complex-function", {"a.py": function(complexity)})
    assert [one.impact for one in findings] == impacts


def test_finds_a_method_of_a_class_inside_a_function(project):
    source = "def make():\n    class Inner:\n" + function(21, " " * 8)
    (finding,) = project.findings("complex-function", {"a.py": source})
    assert finding.message.startswith("make.Inner.pick() has a cyclomatic complexity of 21,")
    assert finding.line == 3


def test_inner_functions_do_not_add_up(project):
    assert not project.findings("complex-function", {"a.py": function(15) + function(15, "    ")})
