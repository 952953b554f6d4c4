import pytest

EVERY_ONE = {"lobbi.toml": "[rules.any-type]\nlimit = 0"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("function save(row: any) {}", "`any` in the type of row, in save."),
        ("function load(): Promise<any> {}", "`any` in the type of a result, in load."),
        ("const load = () => use(window as any);", "`any` in a cast, in load."),
        ("const n = <any>text;", "`any` in a cast."),
        ("interface Row { cells: any[] }", "`any` in the type of cells."),
        ("const seen = new Map<string, any>();", "`any` as a type argument."),
    ],
)
def test_says_where_it_stands(project, source, message):
    findings = project.findings("any-type", EVERY_ONE | {"a.ts": source})
    assert [one.message for one in findings] == [message]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", "const any = Promise.any([]); // any\nconst s: unknown = ': any';"),
        ("a.d.ts", "declare const a: any;"),
        ("a.ts", "function once<F extends (...args: any[]) => any>(f: F) {}"),
        ("a.ts", "type Made<C> = C extends new (...args: any[]) => infer T ? T : never;"),
        ("a.test.ts", "let a: any;"),
        ("flow.js", "// @flow\nlet a: any;"),
        ("a.ts", "// eslint-disable-next-line @typescript-eslint/no-explicit-any\nlet a: any;"),
        ("a.ts", "// biome-ignore lint/suspicious/noExplicitAny: wire format\nlet a: any;"),
    ],
)
def test_leaves_alone(project, path, source):
    assert not project.findings("any-type", EVERY_ONE | {path: source})


def test_reports_all_once_past_the_limit_with_one_cure_for_a_file(project):
    assert not project.findings("any-type", {"a.ts": "let a: [any, any, any, any, any];"})
    findings = project.findings("any-type", {"b.vue": '<script lang="ts">let b: any</script>'})
    assert [one.free for one in findings] == [True] * 5 + [False]
    assert len({one.remedy.action for one in findings}) == 2
