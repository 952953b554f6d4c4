"""A result is computed again when, and only when, an input that it read has changed."""

import pytest

from lobbi_hooks.project.cache import Cache
from lobbi_hooks.store.queries import QueryStore

FILES = {"a": "shared", "b": "shared", "c": "missing", "shared": "text", "unread": "text"}


@pytest.fixture
def computed(tmp_path):
    """Each of three queries reads its file, and the one that its file names."""

    def run(files, *, version="1", scope="trial", file=tmp_path / "cache"):
        store = QueryStore(Cache(file), scope, {"file": files.get}, str, lambda *_: None)
        results = store.results(
            dict.fromkeys("abc", version),
            lambda name: store.read("file", store.read("file", name)),
            str | None,
        )
        assert results == {name: files.get(files[name]) for name in "abc"}
        return "".join(store.computed)

    return run


@pytest.mark.parametrize(
    ("edit", "again"),
    [
        ({}, ""),
        ({"unread": "other"}, ""),
        ({"new": "text"}, ""),
        ({"a": "unread"}, "a"),
        ({"shared": "other"}, "ab"),
        ({"shared": None}, "ab"),
        ({"missing": "text"}, "c"),
    ],
)
def test_only_the_readers_of_a_changed_input_are_computed(computed, edit, again):
    assert computed(FILES) == "abc"
    assert computed(FILES | edit) == again
    assert computed(FILES | edit) == ""


def test_an_input_that_is_no_longer_read_no_longer_counts(computed):
    computed(FILES)
    computed(FILES | {"a": "unread"})
    assert computed(FILES | {"a": "unread", "shared": "other"}) == "b"


@pytest.mark.parametrize("other", [{"version": "2"}, {"scope": "another"}])
def test_each_version_and_scope_keeps_its_own_results(computed, other):
    computed(FILES)
    assert computed(FILES | {"shared": "other"}, **other) == "abc"
    assert computed(FILES) == ""


def test_without_a_cache_everything_is_computed(computed):
    assert [computed(FILES, file=None) for _ in range(2)] == ["abc", "abc"]
