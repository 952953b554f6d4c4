from linking import linked

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.api import Extractor, text_language
from lobbi_hooks.core.config import Config
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import FactStore, Request, claimed_by
from lobbi_hooks.project.snapshot import on_disk


def test_facts_are_given_for_readable_files_and_kept_under_their_content(project, tmp_path):
    snapshot = on_disk(project.write({"a.py": "def f(): ...", "b.py": "def ("}).root, None)
    store = FactStore(snapshot, Config(), Cache(tmp_path / "facts"))
    (made,) = store.fetch(
        snapshot, [Request(STRUCTURE, dict.fromkeys(snapshot.paths, Role.SOURCE))]
    )
    assert (list(made.facts), list(made.unreadable), made.crashes) == (["a.py"], ["b.py"], [])
    kept = [
        store.kept(STRUCTURE, "a.py", Role.SOURCE, snapshot.content_id(p)) for p in snapshot.paths
    ]
    assert kept == [made.facts["a.py"], None]


def test_a_plugins_language_and_lists_are_its_own(project):
    built = linked(project, {"a.py": "", "a.notes": "", "b.notes": ""})
    assert list(built.facts(STRUCTURE)) == ["a.py"]
    notes = text_language("python", lambda path: path.endswith(".notes"))
    assert claimed_by(notes, built.snapshot, built.cache) == ["a.notes", "b.notes"]
    lists = Extractor(name="lists", language=notes, extract=lambda _: [], returns=list[str])
    first, second = built.facts(lists).values()
    assert first is not second
