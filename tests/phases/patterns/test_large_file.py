import pytest

LIMIT = {"lobbi.toml": "[rules.large-file]\nlimit = 10"}


def function(name, lines, indent=""):
    return f"{indent}def {name}(a):\n" + f"{indent}    a.step()\n" * (lines - 1)


@pytest.mark.parametrize(
    ("lines", "impacts"), [(300, []), (301, [5]), (600, [5]), (601, [6]), (1201, [7])]
)
def test_impact_rises_with_size(project, lines, impacts):
    source = '"""About."""\n\n# note\n' + "a = 1\n" * lines
    assert [one.impact for one in project.findings("large-file", {"a.py": source})] == impacts


def test_names_as_few_parts_as_bring_it_within_the_limit(project):
    source = function("small", 3) + function("large", 9) + function("middle", 6)
    (finding,) = project.findings("large-file", LIMIT | {"a.py": source})
    assert finding.line is None
    assert finding.message == "18 lines of code, over the limit of 10; split off large() (9 lines)."


def test_takes_a_huge_class_method_by_method(project):
    source = "class Shop:\n" + function("buy", 8, "    ") + function("sell", 4, "    ")
    (finding,) = project.findings("large-file", LIMIT | {"a.py": source})
    assert finding.message.endswith("split off Shop.buy() (8 lines).")


def test_stays_old_when_the_file_grows_and_is_renamed(repo):
    repo.commit(LIMIT | {"a.py": function("large", 50)})
    repo.git("mv", "a.py", "b.py")
    repo.write({"b.py": function("large", 60)})
    report = repo.lobbi("check", "--base", "HEAD", "--phase", "patterns", "--format", "json").json
    assert [(one["path"], one["new"]) for one in report["findings"]] == [("b.py", False)]


def method(name, lines):
    return f"{name}() {{\n" + "step();\n" * (lines - 2) + "}\n"


@pytest.mark.parametrize(
    ("path", "source", "part"),
    [
        ("a.ts", f"export class Shop {{\n{method('buy', 7)}{method('sell', 4)}}}", "Shop.buy() (7"),
        (
            "a.js",
            f"(() => {{\nfunction {method('buy', 7)}a();\nb();\nc();\n}})();",
            "buy() (7",
        ),
        ("a.js", f"export default {{\n{method('buy', 7)},{method('sell', 4)}}}", "buy() (7"),
        ("a.vue", "<template>\n" + "<hr>\n" * 10 + "</template>", "sections of the template (12"),
    ],
)
def test_names_the_parts_of_a_script(project, path, source, part):
    (finding,) = project.findings("large-file", LIMIT | {path: source})
    assert f"split off {part} lines)" in finding.message
    assert finding.remedy.action.endswith(f"out of {path}")


ENTRIES = "".join(f"  key{n}: 'Text',\n" for n in range(30))


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("fr.ts", f"export default {{\n{ENTRIES}  items: (n) => `${{n}} items`,\n}};"),
        ("fr.js", f"export function messages() {{\n  return {{\n{ENTRIES}  }};\n}}"),
        ("styles.ts", f"export const style = (props) => css`\n{ENTRIES}`;"),
        ("a.d.ts", "declare const a: 1;\n" * 30),
        ("rows.ts", f"export type A = {{\n{ENTRIES}}};\ninterface B {{\n{ENTRIES}}}"),
        ("lib.js", """throw new Error("Cannot find module '"+i+"'");\n""" + "step();\n" * 30),
        ("a.js", "/* eslint-disable max-lines */\n" + "step();\n" * 30),
        ("a.vue", "<template><hr></template>\n<style>\n" + "a { top: 0 }\n" * 30 + "</style>"),
    ],
)
def test_data_declarations_and_styles_are_left_alone(project, path, source):
    assert not project.findings("large-file", LIMIT | {path: source})


def test_a_blanket_over_one_line_does_not_silence_the_file(project):
    source = "// eslint-disable-next-line\n" + "step();\n" * 30
    assert project.findings("large-file", LIMIT | {"a.js": source})


@pytest.mark.parametrize(
    ("row", "statements", "confidence"), [("1", 1, 0.5), ("1", 100, 1.0), ("path()", 1, 1.0)]
)
def test_a_python_file_that_is_one_table_only_annotates(project, row, statements, confidence):
    text = "CODES = [\n" + f"    {row},\n" * 400 + "]\n" + "go()\n" * statements
    (found,) = project.found("patterns", "large-file", {"codes.py": text})
    assert found.confidence == confidence
