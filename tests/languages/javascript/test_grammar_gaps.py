"""Valid code that tree-sitter's grammar rejects or misreads."""

import pytest

from lobbi_hooks.languages.javascript.structure import structure_of
from lobbi_hooks.languages.javascript.tree import arguments_of, callee_of
from scripts import script


def calls(text, path="src/a.tsx"):
    parsed = script(text, path)
    assert parsed.unread_line is None
    return [call.text for call in parsed.tree.nodes("call_expression")]


@pytest.mark.parametrize("path", ["a.ts", "a.tsx"])
@pytest.mark.parametrize("before", ["", "await ", "const a = ", "return 1 + "])
@pytest.mark.parametrize(
    ("tag", "types"),
    [
        ("sql", "<Row>"),
        ("db.$queryRaw", "<Row[]>"),
        ("db.$queryRaw", "<{ id: number }[]>"),
        ("sql", "<Array<Pick<Row, 'a' | \"b>\">>>"),
        ("sql", "<Row, Key>\n"),
        ("styled.div", "<{\n  /** It's > 0. */\n  on: () => void // don't\n  w: `${number}px`\n}>"),
    ],
)
def test_a_tagged_template_with_type_arguments_is_a_call(path, before, tag, types):
    parsed = script(f"{before}{tag}{types}`a ${{inner()}} b`;\nafter();", path)
    call, inner, after = parsed.tree.nodes("call_expression")
    assert callee_of(call).text == tag
    assert call.child("type_arguments").text == types.strip()
    assert [argument.text for argument in arguments_of(call)] == ["`a ${inner()} b`"]
    assert (inner.text, after.text, parsed.unread_line) == ("inner()", "after()", None)


def test_typed_templates_nest_and_follow_each_other():
    inner, other = "css<B[]>`${g()}`", "styled(A)<{ a: 1 }>`<b>`"
    outer = f"styled.div<{{ a: 1 }}>`${{{inner}}}`"
    assert calls(f"const a = {outer}\nconst b = {other}") == [
        outer,
        inner,
        "g()",
        other,
        "styled(A)",
    ]


def test_comments_among_type_arguments_stay_comments():
    parsed = script("const a = styled.div<{\n  // why\n  a: 1\n}>`b`")
    assert parsed.code_lines == [1, 3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "const a = b < c && d > `e`",
        "const a = html`<p>a<b>`, c = `d<a href='${e}'>`",
        "// Gives `Promise<T>`\nconst a = `b`",
        "const a = <p>b<i>`c`</i></p>",
        "const a = b.map((c) => `d`)",
    ],
)
def test_what_only_looks_like_type_arguments_is_left_alone(text):
    parsed = script(f"{text}\nconst last = tag<Row[]>`x`")
    assert parsed.unread_line is None
    assert [types.text for types in parsed.tree.nodes("type_arguments")] == ["<Row[]>"]


def test_a_typed_template_is_read_in_a_component():
    text = '<script setup lang="ts">\nconst a = gql<A[]>`b`\n</script>'
    assert calls(text, "A.vue") == ["gql<A[]>`b`"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("await api.get<Row>(url)", ["api.get<Row>(url)"]),
        ("await api.get<Row>(url).json()", ["api.get<Row>(url).json()", "api.get<Row>(url)"]),
        ("!await has<Row>(key)", ["has<Row>(key)"]),
        ("1 + size<A>() + size<B>()", ["size<A>()", "size<B>()"]),
        ("top + shape!.height()", ["shape!.height()"]),
        ("await (db as Db).run<A>()", ["(db as Db).run<A>()"]),
        ("(await make)<A>()", ["(await make)<A>()"]),
        ("await load<typeof import('a')>('a')", ["load<typeof import('a')>('a')", "import('a')"]),
        ("wrap<<T>(a: T) => T>(b)", ["wrap<<T>(a: T) => T>(b)"]),
    ],
)
def test_an_operator_applies_to_the_whole_call(text, expected):
    assert calls(f"const a = {text}") == expected


def test_an_awaited_call_with_type_arguments_keeps_its_released_fingerprint():
    parsed = script("async function f() { const a = await get<Row>(url).json() }")
    anchors = [parsed.anchors.of(call) for call in parsed.tree.nodes("call_expression")]
    assert [(anchor.code, anchor.shape, anchor.statement) for anchor in anchors] == [
        ("01e8967312fd", "4016de888981", "ceecf638b661"),
        ("24bb6c8a63a7", "b77c3c00340c", "ceecf638b661"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "import defer * as a from './a'",
        "const using = 1; b = using ? using : c(using)",
        "abstract = 1; abstract.b = 2",
        "abstract class A { abstract accessor a: 1; override accessor b = 1; accessor() {} }",
        "abstract class A { override abstract a(): void; abstract override readonly b: 1 }",
        "class A { static declare a: 1; static [key: string]: 1 }",
        "declare module 'a' {\n  global { var b: 1 }\n}",
        "interface A {\n  (a: 1): B\n  <T>(b: T): T\n  <\n    T extends C\n  >(): T\n}",
        "interface A {\n  a: 1\n  in_stock: 2\n  in?: 3\n}",
        "type A = [symbol: string, any?: B]",
        "let a: keyof import('a').B",
        "a<B>?.()",
        "const a = <b title='&frac12;'>&sup2;</b>",
        r"String.raw`C:\users\xavier`",
    ],
)
def test_rarer_syntax_is_read(text):
    assert calls(f"{text}\nafter()")[-1] == "after()"


def test_a_deferred_import_does_not_run_at_load():
    text = "import defer * as a from './a'\nimport defer from './b'\nimport.defer('./c')"
    parsed = script(text, "src/a.js")
    imports = [(one.module, one.at_load) for one in structure_of(parsed).imports]
    assert imports == [("./a", False), ("./b", True), ("./c", False)]
    assert parsed.bindings.at_top("a").module == "./a"


@pytest.mark.parametrize("types", ["<Row>", "<Row[]>", "<{ id: number }[]>"])
def test_a_typed_raw_query_in_a_loop_is_found(project, types):
    query = f"out.push(await prisma.$queryRaw{types}`SELECT id FROM berth WHERE id = ${{id}}`);"
    source = f"""
        import {{ PrismaClient }} from "@prisma/client";
        const prisma = new PrismaClient();
        export async function names(ids: number[], out: unknown[]) {{
          for (const id of ids) {{
            {query}
          }}
        }}
    """
    assert project.flagged("n-plus-one", {"src/berths.ts": source}) == [query]
