import ast
import sys

import pytest

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python.downlevel import downleveled
from lobbi_hooks.languages.python.parsing import parse
from lobbi_hooks.languages.python.placeholders import restore


def lowered(text):
    return restore(ast.parse(downleveled(text)))


@pytest.mark.parametrize(
    "text",
    [
        "type Pair[\n    T = int,  # note\n] = tuple[T, T]",
        "class Box[\n    T: (int, str)\n](Base): ...",
        "async def get[**P,\n    R](job): ...",
        "try: ...\nexcept A, B: ...",
        "try: ...\nexcept* A, B: ...",
        'a = f"{b["c"]} {\n    d  # note\n}"',
        'a = f"""{\nb\n=\n}"""',
        'a = (t"b{c}"  # note\n     t"d")',
        'a = not"b"f"{c["d"]}"',
        "lazy \\\n import a, b.c as d",
        "lazy from . import (\n    a,  # note\n    b,\n); c = 1",
        "a = [*\n    b for b in c]",
        "a = {**\n    b or {}  # note\n    for b in c}",
        "match a:\n    case +1 | {+2: _} if +b: ...",
    ],
)
def test_keeps_every_line_in_place(text):
    assert lowered(f"{text}\nlast()\n").body[-1].lineno == text.count("\n") + 2


@pytest.mark.parametrize(
    "text",
    [
        'f"a {b!r:>{c}} {{d}}"',
        'f"{a = } {b=:5} {c=!s}"',
        r'rf"\d{a}\{b}"',
        r'f"\N{DIGIT ONE}\t{a}" "b" f"{c}"',
        "f'\"{a}\"'",
        'f""',
        'f"{a:}"',
        "f\"{f'{a}'}\"",
    ],
)
def test_an_f_string_comes_back_as_python_reads_it(text):
    assert ast.unparse(lowered(text)) == ast.unparse(ast.parse(text))


def test_a_call_in_a_field_keeps_its_line():
    tree = lowered('a = f"""\n{b["c"]}\n{run(d)}"""')
    assert [one.lineno for one in ast.walk(tree) if isinstance(one, ast.Call)] == [3]


def test_a_t_string_is_neither_a_call_nor_formatted_text():
    kinds = [type(one).__name__ for one in ast.walk(lowered('t"id = {key}"').body[0].value)]
    assert kinds == ["TemplateStr", "Constant", "Interpolation", "Name", "Load"]


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="nothing is newer")
def test_rules_see_into_newer_syntax(project):
    source = 'def run[T](a):\n    return t"{eval(a["b"])}"\n'
    assert [one.line for one in project.findings("B307", {"a.py": source})] == [2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[*a for a in b]", "[*a for a in b]"),
        ("{*a.b() async for a in c}", "{*a.b() async for a in c}"),
        ("f(*a for a in b)", "f((*a for a in b))"),
        ("é(*a or () for a in b)", "é((*(a or ()) for a in b))"),
        ("f'{[*a for a in b]}'", "f'{[*a for a in b]}'"),
        ("{**a for a in b}", "{None: *a for a in b}"),
        ("{**a if a else {} for a in b}", "{None: *(a if a else {}) for a in b}"),
    ],
)
def test_a_comprehension_unpacks(text, expected):
    assert ast.unparse(parse(text)[0]) == expected


def test_a_lazy_import_is_an_import():
    tree, _ = parse("lazy import a.b as c, d\nlazy from ..e import f\nimport g\nlazy = 1")
    imports = tree.body[:3]
    assert [[alias.name for alias in one.names] for one in imports] == [["a.b", "d"], ["f"], ["g"]]
    assert [bool(getattr(one, "is_lazy", False)) for one in imports] == [True, True, False]
    assert (imports[1].module, imports[1].level) == ("e", 2)


def test_an_error_after_a_lazy_import_is_found_on_its_line():
    with pytest.raises(UnreadableError, match="syntax error on line 3"):
        parse("lazy import a\nb = [*c for c in a]\nd = [*a or b]\n")


@pytest.mark.parametrize(("keyword", "cycles"), [("lazy ", 0), ("", 1)])
def test_a_lazy_import_closes_no_cycle(project, keyword, cycles):
    files = {"a.py": "lazy import json\nimport b\n", "b.py": f"{keyword}from a import json\n"}
    assert len(project.findings("import-cycle", files)) == cycles


def test_rules_see_through_unpacking(project):
    source = """
        lazy from django.db import models

        class Author(models.Model):
            name = models.CharField(max_length=9)

        class Book(models.Model):
            author = models.ForeignKey(Author, models.CASCADE)

        def names(books=None):
            shelves = [Book.objects.all()]
            books = [*shelf for shelf in shelves]
            return {**{book.pk: book.author.name} for book in books}
    """
    assert [one.line for one in project.findings("n-plus-one", {"shop/models.py": source})] == [12]
