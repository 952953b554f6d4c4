"""Lobbi's short cuts give radon's own figures."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from radon.complexity import cc_visit
from radon.metrics import mi_visit

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.phases.patterns import metrics

STATEMENTS = [
    "a = b + 1",
    "a += 1; b = a[1:]; c = -a;",
    "a = {\n    1: 2,  # note\n\n    # more\n    3: 4,\n}",
    "a: int = lambda: b or c",
    '"""One line."""',
    '"""Many\n\nlines\nof\nprose\nthat\ngo\non."""',
    '"""Two\nlines."""  # note',
    "# note",
    'b"""' + "prose\n" * 60 + '"""',
    "",
    "a = 1 + \\\n    2",
    "if a < b < c: pass\nelif b: a; b\nelse:\n    pass",
    "for a in b:\n    pass\nelse:\n    pass",
    "try:\n    pass\nexcept A:\n    pass\nelse:\n    pass\nfinally:\n    pass",
    "match a:\n    case 1 if b: pass\n    case _: pass",
    "assert a and b",
    "a = [b if c else d for b in e if f if g]",
    "@wrap(a or b)\nclass Inner:\n    def method(self):\n        return a and b",
]
BODIES = st.lists(st.sampled_from(STATEMENTS), max_size=12).map(
    lambda parts: "def outer():\n    pass\n    " + "\n".join(parts).replace("\n", "\n    ") + "\n"
)


def module_of(text):
    return PythonModule(SourceFile("a.py", Role.SOURCE, text.encode()))


@given(BODIES)
def test_the_index_is_radons_and_never_under_its_bound(text):
    module = module_of(text)
    index = metrics.maintainability(module)
    assert index == pytest.approx(mi_visit(text, multi=True))
    assert metrics.least_maintainability(module) <= index


@given(BODIES)
def test_complexity_is_radons_and_never_over_its_bound(text):
    tree = module_of(text).tree
    outer, expected = tree.functions()[0], cc_visit(text)[0].complexity
    assert metrics.complexity(outer) == expected
    assert outer in metrics.may_exceed(tree, expected - 1)


def test_an_f_string_counts_the_same_on_every_python():
    formatted, plain = (module_of(f'a = b + 1\nc = {start}"{{a:>5}}"\n') for start in ("f", ""))
    assert metrics.maintainability(formatted) == metrics.maintainability(plain)
