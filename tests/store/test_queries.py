"""A result is computed again when, and only when, an input that it read has changed."""

from types import SimpleNamespace

import pytest

from lobbi_hooks.project.cache import Cache
from lobbi_hooks.store.queries import QueryStore, Settled

FILES = {"a": "shared", "b": "shared", "c": "missing", "shared": "text", "unread": "text"}


class Files:
    """Each file is a set of names. An edit touches those that came or went, and adds a line."""

    def __init__(self, texts):
        self.texts = texts

    def version(self, path):
        return self.texts.get(path, "")

    def edit(self, path, earlier):
        changed = set(earlier.split()) ^ set(self.version(path).split())
        return SimpleNamespace(
            touches=lambda names, words: not changed.isdisjoint(names | words),
            line=lambda earlier: earlier + 1,
        )

    def are_current(self, sources):
        return set(sources) <= set(self.texts.values())


@pytest.fixture
def computed(tmp_path):
    """Each of three queries reads its file, and the one that its file names."""

    def run(files, *, version="1", scope="trial", title="all", file=tmp_path / "cache"):
        store = QueryStore(Cache(file), scope, {"file": files.get}, Files(files))
        results = store.results(
            title,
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


@pytest.mark.parametrize("other", [{"title": "others"}, {"scope": "another"}])
def test_each_title_and_scope_keeps_its_own_results(computed, other):
    computed(FILES)
    assert computed(FILES | {"shared": "other"}, **other) == "abc"
    assert computed(FILES) == ""


def test_without_a_cache_everything_is_computed(computed):
    assert [computed(FILES, file=None) for _ in range(2)] == ["abc", "abc"]


def test_a_query_of_another_version_is_computed(computed):
    computed(FILES)
    assert computed(FILES, version="2") == "abc"


def test_a_settled_input_is_asked_again_only_when_its_source_changes(tmp_path):
    def asked(texts):
        questions = []

        def length(path):
            questions.append(path)
            return Settled(len(texts[path]), [texts[path]])

        store = QueryStore(Cache(tmp_path / "cache"), "", {"length": length}, Files(texts))
        store.results("", dict.fromkeys(texts, ""), lambda path: store.read("length", path), int)
        return questions, store.computed

    assert asked({"a": "one", "b": "two"}) == (["a", "b"], ["a", "b"])
    assert asked({"a": "one", "b": "six"}) == (["b"], [])
    assert asked({"a": "one", "b": "six"}) == ([], [])
    assert asked({"a": "three", "b": "six"}) == (["a"], ["a"])


def test_an_edit_costs_the_queries_that_sought_what_it_changed_and_moves_the_others(tmp_path):
    def lines(texts):
        store = QueryStore(Cache(tmp_path / "cache"), "", {}, Files(texts))

        def first_line(_):
            store.reads.paths.update("ab")
            store.reads.names.add("named")
            store.search("b", ["word"])
            return 1

        def moved(name, line, path, edit):
            return edit.line(line) if path == name else line

        return store.results("", {"a": ""}, first_line, int, moved)

    assert lines({"a": "", "b": ""}) == {"a": 1}
    assert lines({"a": "word", "b": ""}) == {"a": 2}
    assert lines({"a": "word", "b": "other"}) == {"a": 2}
    assert lines({"a": "word", "b": "other word"}) == {"a": 1}
    assert lines({"a": "word more", "b": "other word"}) == {"a": 2}
    assert lines({"a": "word more named", "b": "other word"}) == {"a": 1}
