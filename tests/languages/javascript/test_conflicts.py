import pytest

from lobbi_hooks.core.errors import UnreadableError
from scripts import script


def conflict(ours="a();", theirs="b();"):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", f"first();\n{conflict()}"),
        ("a.ts", f"function f() {{\n{conflict('if (a) {', 'if (b) {')}}}}}"),
        ("a.ts", f"interface A {{\n{conflict('a: 1', 'b: 2')}}}"),
        ("a.ts", f"const a = `${{\n{conflict('a', 'b')}}}`"),
        ("a.tsx", f"const a = <p>\n{conflict('a', 'b')}</p>"),
        ("a.ts", f"first();\n{conflict()}".replace("\n", "\r\n")),
        ("a.ts", "first();\n=======\nlast();"),
        ("a.ts", "first();\n>>>>>>> topic\n"),
        ("a.ts", "first();\n||||||| base\nlast();"),
        ("A.vue", f"<script>\n{conflict()}</script>"),
        ("A.vue", f"<template>\n{conflict('<a/>', '<b/>')}</template>"),
        ("A.vue", f'<template><p :a="{{\n{conflict("a", "b")}}}"/></template>'),
        ("A.vue", f"<style>\n{conflict('a {}', 'b {}')}</style>"),
        ("A.svelte", f"<p>\n{conflict('{a}', '{b}')}</p>"),
    ],
)
def test_a_conflict_makes_a_file_unreadable(path, text):
    with pytest.raises(UnreadableError, match="holds a merge conflict on line 2"):
        script(text.encode(), path).outline()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", f"const a = `\n{conflict()}`"),
        ("a.ts", f"const a = tag<A[]>`\n{conflict('${a}')}`"),
        ("a.ts", f"/*\n{conflict()}*/"),
        ("a.ts", "const a = 'b\\\n<<<<<<< HEAD'"),
        ("a.tsx", "const a = <pre>\nTitle\n=======\n</pre>"),
        ("A.vue", f"<script>const a = `\n{conflict()}`</script>"),
        ("A.vue", f"<template><!--\n{conflict()}--><pre>\n=======\n</pre></template>"),
        ("A.vue", f"<style>/*\n{conflict()}*/</style>"),
        ("A.svelte", f"<pre>{{`\n{conflict()}`}}</pre>"),
    ],
)
def test_markers_in_text_are_no_conflict(path, text):
    assert script(text.encode(), path).outline().unread_line is None


def test_a_conflict_fails_the_gate(repo):
    repo.commit({"src/a.ts": "export const a = 1;\n"}).write({"src/a.ts": conflict()})
    repo.git("add", "-A")
    done = repo.lobbi("check", "--base", "HEAD")
    assert done.status == 1
    assert "holds a merge conflict on line 1" in " ".join(done.text.split())
