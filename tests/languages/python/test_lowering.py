import ast
import sys

import pytest

from lobbi_hooks.languages.python.lowering import lower, restore_strings


def lowered(text):
    return restore_strings(ast.parse(lower(text)))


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
