import pytest

BODY = """
def clean(rows, size):
    kept = [row.strip() for row in rows if len(row) > size]
    return order(kept)[:LIMIT]
"""
SHARED = "from shared import LIMIT, order\n"


def copies(project, first, second):
    files = {"a.py": first, "b.py": second, "shared.py": "LIMIT = 3\ndef order(a): ...\n"}
    return project.findings("duplicate-export", files)


def test_names_types_and_docstrings_make_no_difference(project):
    copy = """
        import shared as s

        def tidy(lines: list, least: int) -> list:
            '''Tidy up.'''
            good = [one.strip() for one in lines if len(one) > least]
            return order(good)[:LIMIT]

        from shared import order, LIMIT
    """
    (finding,) = copies(project, SHARED + BODY, copy)
    assert finding.message == "tidy() has the same body as clean() in a.py."
    assert (finding.path, finding.evidence[0].path) == ("b.py", "a.py")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">", ">="),
        ("strip", "lower"),
        ("len", "abs"),
        ("(rows, size)", "(size, rows)"),
        ("def clean", "async def clean"),
        ("def clean", "def _clean"),
        ("def clean", "__all__ = ['other']\ndef clean"),
        ("from shared", "from elsewhere"),
    ],
)
def test_a_different_or_private_function_is_no_copy(project, old, new):
    assert copies(project, SHARED + BODY, (SHARED + BODY).replace(old, new)) == []


@pytest.mark.parametrize(
    ("first", "second", "found"),
    [
        ("LIMIT = 3", "LIMIT = 3", 1),
        ("LIMIT = 3", "LIMIT = 4", 0),
        ("LIMIT = Counter()", "LIMIT = Counter()", 0),
        ("def order(a): return a[::-1]", "def order(b): return b[::-1]", 1),
        ("def order(a): return a[::-1]", "def order(a): return a", 0),
    ],
)
def test_names_of_the_same_file_count_by_what_they_hold(project, first, second, found):
    start = "from shared import " + ("order\n" if first.startswith("LIMIT") else "LIMIT\n")
    assert len(copies(project, start + first + BODY, start + second + BODY)) == found


def test_relative_imports_are_followed(project):
    source = SHARED.replace("shared", ".models") + BODY
    models = "LIMIT = 3\ndef order(a): ...\n"
    files = {"a/x.py": source, "a/y.py": source, "b/x.py": source}
    files |= {"a/models.py": models, "b/models.py": models}
    assert [one.path for one in project.findings("duplicate-export", files)] == ["a/y.py"]


def test_recursion_under_another_name_is_a_copy(project):
    source = "def size(node):\n    return 1 + sum(size(one) for one in node.children)\n"
    assert len(copies(project, source, source.replace("size", "weight"))) == 1


@pytest.mark.parametrize(
    "body", ["pass", "raise NotImplementedError('later')", "return a.name.strip().lower()"]
)
def test_a_trivial_body_is_no_copy(project, body):
    assert copies(project, f"def one(a): {body}", f"def one(a): {body}") == []


def test_methods_and_copies_within_a_module_are_left_alone(project):
    method = "class Cleaner:" + BODY.replace("\n", "\n    ")
    assert copies(project, SHARED + BODY + BODY.replace("clean", "tidy"), SHARED + method) == []


def test_the_form_of_an_import_makes_no_difference(project):
    dotted = BODY.replace("order", "s.order").replace("LIMIT", "s.LIMIT")
    assert len(copies(project, SHARED + BODY, "import shared as s\n" + dotted)) == 1


@pytest.mark.parametrize("owner", ["shared", "shared.order", "shared.LIMIT", "os.path"])
def test_other_attributes_of_one_import_differ(project, owner):
    first, second = (BODY.replace("order", f"{owner}.{name}") for name in ("up", "down"))
    head = SHARED + "import os, shared\n"
    assert copies(project, head + first, head + second) == []


SLUG = """
    import { clean } from "./text";
    export function slug(title: string): string {
      const words = clean(title).split(" ");
      return words.map((word) => word.toLowerCase()).join("-");
    }
"""
COPY = """
    const { clean: tidy } = require('./text')
    exports.key = (name) => {
      let parts = tidy(name).split(' ') // by word
      return parts.map(function (p) { return p.toLowerCase() }).join('-')
    }
"""
TEXT = {"text.js": "export const clean = (s) => s;\nexport const trim = (s) => s;"}


def test_finds_a_scripts_copy_whatever_its_names_types_and_style(project):
    (finding,) = project.findings("duplicate-export", TEXT | {"a.ts": SLUG, "b.js": COPY})
    assert finding.message == "key() has the same body as slug() in a.ts."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'-'", "'_'"),
        ("clean:", "trim:"),
        ("exports.key", "const key"),
        ("(name) =>", "async (name) =>"),
    ],
)
def test_a_script_that_differs_is_no_copy(project, old, new):
    files = TEXT | {"a.ts": SLUG, "b.js": COPY.replace(old, new)}
    assert not project.findings("duplicate-export", files)


@pytest.mark.parametrize(("root", "copies"), [("{}", 0), ('{"workspaces": ["*"]}', 1)])
def test_packages_are_compared_only_within_a_workspace(project, root, copies):
    files = {"package.json": root}
    for name in "ab":
        files[f"{name}/package.json"] = f'{{"name": "{name}"}}'
        files[f"{name}/slug.ts"] = SLUG.replace("./text", "text")
    assert len(project.findings("duplicate-export", files)) == copies
