import contextlib
import json

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests import Document
from lobbi_hooks.languages.manifests.facts import Dependency, Manifest, Task
from lobbi_hooks.languages.source import Role, SourceFile

KEYS = st.sampled_from(
    "project tool poetry dependencies name scripts ruff tox env tasks group uses with args".split()  # noqa: SIM905
)
ODD = st.recursive(
    st.integers(0, 9) | st.text("a\"'[ #=", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


def read(path, text):
    return Document(SourceFile(path, Role.SOURCE, text.encode())).manifest()


def test_tasks_keep_their_names_lines_and_tools():
    manifest = read("Makefile", "A := 1\n\nqa: deps\n\tmypy\n\truff format\nship:\n\t./ship\n")
    assert manifest.tasks == (Task("qa", 3, ("mypy", "ruff format")), Task("ship", 6, ()))


def test_dependencies_keep_their_versions_and_purpose():
    text = """[tool.poetry.dependencies]
        python = "^3.11"
        fast = { version = "2", optional = true }
        [tool.poetry.dependencies.arrow]
        version = "^1.3"
    """
    assert read("pyproject.toml", text).dependencies == (
        Dependency("fast", 3, False, "2"),
        Dependency("arrow", 4, True, "^1.3"),
    )


def test_a_yaml_alias_may_lie_inside_its_anchor():
    assert read(".travis.yml", "a: &a [flake8, *a]").tasks == (Task("", 1, ("flake8",)),)


def test_a_compiled_program_among_the_scripts_is_passed_over():
    assert read("bin/tool", "\0mypy") == Manifest()


@pytest.mark.parametrize("path", ["Pipfile", "package.json", "Taskfile.yml"])
def test_a_malformed_file_names_its_line(path):
    with pytest.raises(UnreadableError, match=r"not valid .*line 2"):
        read(path, "\n}{ x\n")


@given(st.dictionaries(KEYS, ODD))
def test_oddly_typed_values_are_read(data):
    for path in ("package.json", "Taskfile.yml", ".travis.yml"):
        assert not read(path, json.dumps(data)).unread
    for path in ("pyproject.toml", "Pipfile", "hatch.toml"):
        assert not read(path, tomlkit.dumps(data)).unread


@given(st.text("a-r \t\n\\:=[]#;@$'\"", max_size=30))
def test_any_text_is_read_or_refused(text):
    for path in ("requirements.txt", "setup.cfg", "Makefile", "a.sh", "Pipfile", ".travis.yml"):
        with contextlib.suppress(UnreadableError):
            assert not read(path, text).unread
