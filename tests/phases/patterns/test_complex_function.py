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


@pytest.mark.parametrize(
    ("body", "figure"),
    [
        ("if (a) {} else if (b) {} else {}", 3),
        ("for (;;) {} for (b of a) {} for (b in a) {} while (a) {} do {} while (a);", 6),
        ("switch (a) { case 1: case 2: break; default: }", 3),
        ("try {} catch {} finally {}", 2),
        ("a && b || (c ?? d); a ||= b; return a ? b : c;", 6),
        ("const { b = 1 } = a?.c?.();", 1),
        ("class Inner { b = a || c; static { if (a) {} } }", 1),
    ],
)
def test_counts_the_branches_of_a_script(project, body, figure):
    files = {
        "lobbi.toml": "[rules.complex-function]\nlimit = 0",
        "a.ts": f"function f(a) {{{body}}}",
    }
    (finding,) = project.findings("complex-function", files)
    assert finding.message.startswith(f"f() has a cyclomatic complexity of {figure},")


def test_a_callback_has_its_own_figure_and_a_name(project):
    source = f"function Board() {{ useEffect(() => {' || '.join(['a'] * 21)}); }}"
    (finding,) = project.findings("complex-function", {"a.jsx": source})
    assert finding.message.startswith("The callback of useEffect() in Board has a cyclomatic")


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def f(a):\n" + " if a: ...\n" * 10 + " for b in a:\n" + "  if b: ...\n" * 10),
        (
            "a.js",
            "function f(a) {\n" + "if (a);\n" * 10 + "for (b of a) {\n" + "if (b);" * 10 + "}}",
        ),
    ],
)
def test_the_remedy_moves_about_half_of_the_branches(project, path, source):
    (finding,) = project.findings("complex-function", {path: source})
    assert finding.remedy.place.line == 12
    assert "takes 11 off its 22" in finding.remedy.first_step


@pytest.mark.parametrize(
    ("path", "start", "clause", "end", "impact"),
    [
        ("a.py", "def f(a):\n", " if a == {0} or a is None: raise E\n", "", 5),
        ("a.py", "def f(a):\n for b in a:\n  if b: pass\n", "  elif b == {0}: g()\n", "", 5),
        ("a.py", "def f(a):\n match a:\n", "  case {0}: return 1\n", "", 5),
        ("a.py", "def f(a):\n", " if a == {0}:\n  for b in a: g()\n", "", 7),
        ("a.js", "function f(a) { switch (a) {", "case {0}: return 1;", "} }", 5),
        ("a.js", "function f(a) {", "if (a == {0} || !a) return 1;", "}", 5),
        ("a.js", "function f(a) { switch (a) {", "case {0}: for (b of a) if (b) g();", "} }", 7),
    ],
)
def test_flat_cases_and_guard_clauses_raise_no_impact(project, path, start, clause, end, impact):
    source = start + "".join(map(clause.format, range(45))) + end
    (finding,) = project.found("patterns", "complex-function", {path: source})
    assert (finding.impact, "flat cases" in finding.message) == (impact, impact == 5)
