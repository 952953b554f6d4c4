"""A whole judgement is reused only when every input is the same."""

import pytest

from lobbi_hooks.core.judgement import Crash, Judgement
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.judgements import Judgements
from lobbi_hooks.project.snapshot import on_disk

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

        judgements = Judgements(
            Cache.of_project(project.root, "1"), [PYTHON], setup, "cover.xml", remedies=True
        )
        assert judgements.of(on_disk(project.root, None), run).rules == ("a",)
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
