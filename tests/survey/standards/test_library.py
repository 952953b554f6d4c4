import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from msgspec.structs import replace
from samples import CHECKOUT

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.survey.standards.catalogue import newest, shipped
from lobbi_hooks.survey.standards.library import EditionLibrary

NOW = datetime(2027, 1, 1, tzinfo=UTC)
EDITION = newest(shipped())["core-web-vitals"]


@pytest.fixture
def stored(library_folder):
    """A library as the first release with one wrote it. Never regenerate the fixture."""
    return shutil.copytree(CHECKOUT / "tests/fixtures/standards-library-1", library_folder)


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("*/*.json")}


def test_a_version_1_library_opens_and_only_grows(stored):
    library, files = EditionLibrary(), contents(stored)
    index = json.loads((stored / "INDEX.json").read_text())
    index["entries"][0]["from_a_later_release"] = True
    (stored / "INDEX.json").write_text(json.dumps(index))
    library.add(EDITION, NOW)
    first, second, third = library.editions()
    assert (first.label, second.label, third) == ("Sample 1", "Sample 2", EDITION)
    assert (second.criteria[0].cwes, second.criteria[0].rules) == ((79,), ("xss-sink",))
    assert json.loads((stored / "INDEX.json").read_text())["entries"][:2] == index["entries"]
    assert files.items() < contents(stored).items()
    assert library.notes == []


def test_runs_at_once_lose_nothing():
    editions = [replace(EDITION, version=str(number // 2)) for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda edition: EditionLibrary().add(edition, NOW), editions))
    assert sorted(edition.version for edition in EditionLibrary().editions()) == list("012345")


@pytest.mark.parametrize("at", ["INDEX.json", "2026-07"])
def test_an_interrupted_run_leaves_it_whole(stored, monkeypatch, at):
    def interrupted(draft, target):
        if target.name.startswith(at):
            raise KeyboardInterrupt
        return draft.rename(target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            EditionLibrary().add(EDITION, NOW)
    assert len(EditionLibrary().editions()) == 2
    EditionLibrary().add(EDITION, NOW)
    assert len(EditionLibrary().editions()) == 3


def test_a_changed_file_is_passed_over(stored):
    file = min(contents(stored))
    file.write_text(file.read_text().replace("Sample", "Simple"))
    library = EditionLibrary()
    assert [edition.label for edition in library.editions()] == ["Sample 2"]
    assert "damaged" in library.notes[0]


@pytest.mark.parametrize(
    ("index", "cure"), [("{", "move it away"), ('{"schema_version": 2}', "upgrade Lobbi")]
)
def test_an_unreadable_index_is_left_as_it_is(stored, index, cure):
    (stored / "INDEX.json").write_text(index)
    library = EditionLibrary()
    assert library.editions() == []
    assert cure in library.notes[0]
    with pytest.raises(LobbiError, match=cure):
        library.add(EDITION, NOW)
    assert (stored / "INDEX.json").read_text() == index
