"""The index of words is patched for a few edited files, and made anew after many."""

import random
from types import SimpleNamespace

import pytest

from lobbi_hooks.analysis.dataflow import word_index
from lobbi_hooks.project.cache import Cache

WORDS = ["get", "post", "def:run", "base:View"]


@pytest.fixture
def index_of(tmp_path):
    def index(files):
        snapshot = SimpleNamespace(content_ids=lambda paths: [files[path] for path in paths])
        project = SimpleNamespace(cache=Cache(tmp_path / "cache"), snapshot=snapshot)
        return word_index.WordIndex(files, project, "words")

    return index


def test_it_finds_what_a_search_does_after_random_edits(index_of):
    chance, files = random.Random(0), {}
    for _ in range(40):
        for _ in range(chance.choice([1, 5, 80])):
            files[f"{chance.randrange(120)}.py"] = " ".join(chance.sample(WORDS, 2))
        files.pop(f"{chance.randrange(120)}.py", None)
        index = index_of(files)
        for word in (*WORDS, "absent"):
            assert index[word] == sorted(path for path in files if word in files[path].split())


def test_a_few_edits_do_not_make_it_anew(index_of, monkeypatch):
    made, invert = [], word_index._inverted
    monkeypatch.setattr(word_index, "_inverted", lambda words: made.append(1) or invert(words))
    files = {f"{number}.py": "get" for number in range(100)}
    index_of(files)
    assert index_of(files | {"7.py": "post"})["post"] == ["7.py"]
    assert len(made) == 1
