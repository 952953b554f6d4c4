import pytest
from hypothesis import given
from hypothesis import strategies as st

from lobbi_hooks.languages.key_values import entries, is_configuration
from lobbi_hooks.languages.text import decode


def read(path, text):
    return [
        (one.line, one.parent, one.key, one.value) for one in entries(path, decode(text.encode()))
    ]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            ".env",
            "\ufeffexport A='b c' # d\r\n#E=f\r\nG=h#i\r\n",
            [(1, "", "A", "b c"), (3, "", "G", "h#i")],
        ),
        ("a.ini", "[db]\n; x = y\nuser: me ; who\n", [(3, "db", "user", "me")]),
        ("a.properties", "a.b = c\n", [(1, "", "a.b", "c")]),
        ("a.toml", 'a = { b = "c" }\n', [(1, "a", "b", "c")]),
        (
            "a.toml",
            'a = [\n"b",\n"c",\n]\n',
            [(2, "", "a", "b"), (3, "", "a", "c"), (4, "", "a", "]")],
        ),
        (
            "a.json",
            '{"a": {"b":\n"c"}, // "x": "y"\n"d": ["e"]}',
            [(2, "a", "b", "c"), (3, "", "d", "e")],
        ),
        ("a.yml", "a:\n  b: &x c # d\n  e: *x\n", [(2, "a", "b", "c")]),
        ("a.yml", "a: |\n  b\n  c\n", [(2, "", "a", "b"), (3, "", "", "c")]),
        ("a.yml", "a:\n- b\n- c\n", [(2, "", "a", "b"), (3, "", "a", "c")]),
        ("a.yml", "a: {b: c}\n", [(1, "a", "b", "c")]),
        ("a.yml", "- name: A\n  value: b\n", [(1, "", "name", "A"), (2, "", "A", "b")]),
    ],
)
def test_entries(path, text, expected):
    assert read(path, text) == expected


@pytest.mark.parametrize("path", [".env", "a/.env.production", "prod.env", "a.yaml.j2", ".pypirc"])
def test_claims(path):
    assert is_configuration(path)


@pytest.mark.parametrize("path", ["env.py", ".env.py", "bin/env", "uv.lock", "json"])
def test_leaves(path):
    assert not is_configuration(path)


@given(st.sampled_from(["a.json", "a.yml", "a.toml"]), st.text("ab:=\"'{}[],-#|\\/* \n"))
def test_malformed_text_gives_lines_that_exist(path, text):
    assert all(1 <= line <= text.count("\n") + 1 for line, *_ in read(path, text))
