"""A whole judgement is reused only when every input is the same."""

import pytest
from samples import BROKEN, EVAL, KEY

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.judgement import Crash, Judgement
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import FactStore
from lobbi_hooks.project.judgements import Judgements
from lobbi_hooks.project.snapshot import on_disk
from lobbi_hooks.rule_runner import RuleRunner

FILES = {
    "app.py": "x = 1\n",
    "Procfile": "web: serve\n",
    "notes.md": "Hello\n",
    ".gitignore": "*.xml\n",
    "cover.xml": "<a/>",
}


@pytest.fixture
def is_judged_again(project):
    """Judges the project, whose rule reads the Procfile, and says whether it had to."""
    project.write(FILES)

    def judge(setup="rules", crashes=()):
        runs = []

        def run(snapshot):
            runs.append(snapshot.read("Procfile"))
            return Judgement(phases=(), rules=("a",), crashes=crashes)

        disk = on_disk(project.root, None)
        store = FactStore(disk, Config(coverage="cover.xml"), Cache.of_project(project.root, "1"))
        assert Judgements(store, setup, lambda _: [STRUCTURE]).of(disk, run).rules == ("a",)
        return bool(runs)

    return judge


@pytest.mark.parametrize(
    ("change", "matters"),
    [
        ({}, False),
        ({"notes.md": "Goodbye\n"}, False),
        ({"app.py": "x = 2\n"}, True),
        ({"Procfile": "web: other\n"}, True),
        ({"cover.xml": "<b/>"}, True),
        ({"empty": ""}, True),
    ],
)
def test_a_change_to_any_input_has_it_judged_again(project, is_judged_again, change, matters):
    assert is_judged_again()
    project.write(change)
    assert is_judged_again() == matters


def test_other_settings_have_it_judged_again(is_judged_again):
    assert is_judged_again()
    assert is_judged_again("other rules")


def test_a_judgement_with_a_crash_is_not_kept(is_judged_again):
    assert is_judged_again(crashes=(Crash("a", None, "OSError"),))
    assert is_judged_again()


TREE = {
    "app.py": EVAL,
    "broken.py": BROKEN,
    "tests/test_app.py": "def test_it():\n    assert 1 + 1 == 2  # sums\n",
    "docs/guide.md": "One\n",
    "de.po": 'msgstr "Eins"\n',
    "static/logo.png": b"\x89PNG\0" * 10,
    ".gitattributes": "*.txt text\n",
    "pyproject.toml": "[tool.bandit]\n",
}


@pytest.mark.parametrize(
    ("change", "is_judged"),
    [
        ({"docs/guide.md": "Two\n"}, False),
        ({"docs/guide.md": "Two\n", "de.po": 'msgstr "Zwei"\n'}, False),
        ({"docs/guide.md": f"token = {KEY}\n"}, True),
        ({"docs/new.md": "Two\n"}, True),
        ({"app.py": f"\n\n{EVAL}".encode()}, True),
        ({"broken.py": f"{BROKEN}# still\n"}, True),
        ({"tests/test_app.py": "def test_it():\n    print(1 + 1 == 2)  # sums\n"}, True),
        ({"static/logo.png": b"\x89PNG\0" * 1_000_000}, True),
        ({".gitattributes": "app.py linguist-generated\n"}, True),
        ({"pyproject.toml": "[tool.bandit]\nskips = ['B307']\n"}, True),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_no_rule_runs_for_a_commit_that_changes_no_input(repo, monkeypatch, change, is_judged):
    def report(*flags):
        return repo.lobbi("check", "--staged", "--format=sarif", *flags).out

    repo.commit(TREE)
    report()
    repo.write(change).git("add", "-A")
    judged, judge = [], RuleRunner._judge
    with monkeypatch.context() as patch:
        patch.setattr(RuleRunner, "_judge", lambda *a, **k: judged.append(1) or judge(*a, **k))
        warm = report()
    assert bool(judged) == is_judged
    assert warm == report("--no-cache")
