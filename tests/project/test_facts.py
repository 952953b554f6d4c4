from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.config import Config
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import FactStore, Request
from lobbi_hooks.project.snapshot import on_disk


def test_facts_are_given_for_readable_files_and_kept_under_their_content(project, tmp_path):
    snapshot = on_disk(project.write({"a.py": "def f(): ...", "b.py": "def ("}).root, None)
    store = FactStore(snapshot, Config(), Cache(tmp_path / "facts"))
    (made,) = store.load(snapshot, [Request(STRUCTURE, dict.fromkeys(snapshot.paths, Role.SOURCE))])
    assert (list(made.facts), list(made.unreadable), made.crashes) == (["a.py"], ["b.py"], [])
    kept = [
        store.kept(STRUCTURE, "a.py", Role.SOURCE, snapshot.content_id(p)) for p in snapshot.paths
    ]
    assert kept == [made.facts["a.py"], None]
