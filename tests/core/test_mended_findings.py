"""A baseline's entry for a fault that has been mended excuses no other."""

import pytest
from samples import EVAL

TOKEN = "ghp_" + "Zq8RvT2mWx5Kd9LbV3" + "nYc7HsPj4uN8eRw6Tk"
MENDED = EVAL.replace("eval(text)", "int(text)")
RELAPSES = {
    "token in another file": ({"a.py": f"A = '{TOKEN}'"}, {"a.py": ""}, {"b.py": f"B = '{TOKEN}'"}),
    "new function": (
        {"a.py": EVAL},
        {"a.py": MENDED},
        {"a.py": MENDED + EVAL.replace("run", "go")},
    ),
    "same name in another file": ({"a.py": EVAL}, {"a.py": MENDED}, {"b.py": EVAL}),
    "other function, after a deletion": (
        {"a.py": EVAL},
        {"a.py": ""},
        {"a.py": "def view(text):\n    if text:\n        return eval(text)\n"},
    ),
}


@pytest.mark.parametrize("command", ["check", "check --staged"])
@pytest.mark.parametrize(("faulty", "mended", "relapsed"), RELAPSES.values(), ids=RELAPSES)
def test_the_same_fault_elsewhere_is_new(repo, command, faulty, mended, relapsed):
    assert repo.write(faulty).lobbi("baseline").status == 0
    repo.commit().commit(mended).write(relapsed).git("add", "-A")
    assert repo.lobbi(*command.split(), "--phase=security").status == 1


def test_a_base_shows_a_relapse_in_the_same_place(repo):
    repo.write({"a.py": EVAL}).lobbi("baseline")
    repo.commit().commit({"a.py": MENDED}).write({"a.py": EVAL}).git("add", "-A")
    assert repo.lobbi("check", "--staged", "--phase=security").status == 1


def test_a_change_may_accept_its_own_finding(repo):
    repo.write({"a.py": MENDED}).lobbi("baseline")
    repo.commit().write({"a.py": EVAL}).lobbi("baseline")
    repo.git("add", "-A")
    assert repo.lobbi("check", "--staged", "--phase=security").status == 0


@pytest.mark.parametrize("part", ["--phase=performance", "--level=1"])
def test_a_first_baseline_of_a_part_leaves_the_rest_in_force(project, part):
    assert project.write({"a.py": MENDED}).lobbi("baseline", part).status == 0
    assert project.write({"a.py": EVAL}).lobbi("check").status == 1


def test_a_rule_that_the_baseline_does_not_know_fails_what_a_base_shows_to_be_new(repo):
    repo.commit({".lobbi-baseline.json": '{"version": 1, "rules": [], "findings": []}'})
    repo.write({"a.py": EVAL}).git("add", "-A")
    assert repo.lobbi("check", "--staged", "--phase=security").status == 1
