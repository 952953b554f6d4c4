"""The files that have each word."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from lobbi_hooks.project.project import Project

_MOST_EDITED = 48


class _Kept(Struct, frozen=True, array_like=True):
    contents: dict[str, str] = {}
    """The content id of each file."""
    files: dict[str, msgspec.Raw] = {}
    """For each word, positions among those files."""


class WordIndex:
    """The index of an earlier tree serves for all but the few files that have changed since."""

    def __init__(self, words: Mapping[str, str], project: Project, name: str) -> None:
        cache = project.cache
        key = cache.key("word-index", name)
        row = cache.get([key]).get(key) if words else None
        kept = msgspec.msgpack.decode(row, type=_Kept) if row else _Kept()
        contents = dict(zip(words, project.snapshot.content_ids(words), strict=True))
        edited = [path for path, _ in contents.items() - kept.contents.items()]
        if len(edited) > _MOST_EDITED:
            kept, edited = _Kept(contents, _inverted(words)), []
            cache.put({key: msgspec.msgpack.encode(kept)})
        self._found: dict[str, list[str]] = {}
        self._files = kept.files
        self._paths = [path * (contents.get(path) == old) for path, old in kept.contents.items()]
        self._edited: dict[str, list[str]] = defaultdict(list)
        for path in edited:
            for word in words[path].split():
                self._edited[word].append(path)

    def __getitem__(self, word: str) -> list[str]:
        """In order."""
        if word not in self._found:
            self._found[word] = self._looked_up(word)
        return self._found[word]

    def _looked_up(self, word: str) -> list[str]:
        positions = msgspec.msgpack.decode(self._files[word]) if word in self._files else ()
        kept = filter(None, map(self._paths.__getitem__, positions))
        return sorted([*kept, *self._edited.get(word, ())])


def _inverted(words: Mapping[str, str]) -> dict[str, msgspec.Raw]:
    files = defaultdict(list)
    for position, text in enumerate(words.values()):
        for word in text.split():
            files[word].append(position)
    return {word: msgspec.Raw(msgspec.msgpack.encode(found)) for word, found in files.items()}
