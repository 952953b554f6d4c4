"""What keeps a finding the same one, against a base and against a baseline."""

import pytest
from samples import CLEAN, EVAL, NESTED, prints

MOVED = {
    "lines above": {"a.py": "import os\n\n\n" + EVAL},
    "reformatted": {"a.py": "def run(text):\n    return eval(\n        text,\n    )\n"},
    "saved on Windows": {"a.py": b"\xef\xbb\xbf" + EVAL.replace("\n", "\r\n").encode()},
    "variable renamed": {"a.py": EVAL.replace("text", "source")},
    "function renamed": {"a.py": EVAL.replace("run", "start")},
    "file renamed": {"lib/b.py": EVAL},
    "all three renamed": {"b.py": EVAL.replace("text", "source").replace("run", "start")},
    "moved to another file": {"a.py": CLEAN, "b.py": EVAL},
    "into a class": {"a.py": "class A:\n    def run(self, text):\n        return eval(text)\n"},
    "statement edited": {"a.py": "def run(text):\n    value = eval(text)\n    return value\n"},
}


@pytest.fixture(params=["base", "baseline"])
def new_after(request, repo):
    """The places of the findings of one rule that are new when `before` becomes `after`."""

    def run(before, after, rule="B307", phase="security"):
        repo.write(before)
        if request.param == "base":
            repo.commit()
        else:
            assert repo.lobbi("baseline", "--phase", phase).status == 0
        for path in before:
            (repo.root / path).unlink()
        base = ["--base", "HEAD"] if request.param == "base" else []
        report = repo.write(after).lobbi("report", "--format=json", "--phase", phase, *base).json
        found = [finding for finding in report["findings"] if finding["rule"] == rule]
        assert found
        return [f"{finding['path']}:{finding['line']}" for finding in found if finding["new"]]

    return run


@pytest.mark.parametrize("after", MOVED.values(), ids=MOVED)
def test_moving_and_renaming_make_nothing_new(new_after, after):
    assert new_after({"a.py": EVAL}, after) == []


def test_editing_the_offending_expression_makes_nothing_new(new_after):
    assert new_after({"a.py": EVAL}, {"a.py": EVAL.replace("l(text)", "l(text + '1')")}) == []


def test_a_fault_on_another_value_beside_a_mended_one_is_new(new_after):
    after = "def run(text, rule):\n    number = int(text)\n    return eval(rule)\n"
    assert new_after({"a.py": EVAL}, {"a.py": after}) == ["a.py:3"]


@pytest.mark.parametrize(
    ("after", "new"),
    [
        ({"m.py": EVAL, "a.py": EVAL}, "a.py:2"),
        ({"m.py": EVAL.replace("run", "copy") + EVAL}, "m.py:2"),
        ({"m.py": EVAL + EVAL.replace("run", "copy")}, "m.py:4"),
    ],
)
def test_of_two_copies_the_second_is_new(new_after, after, new):
    assert new_after({"m.py": EVAL}, after) == [new]


def test_a_copy_in_the_same_function_is_new(new_after):
    twice = "def run(text):\n    eval(text)\n    return eval(text)\n"
    assert len(new_after({"a.py": EVAL}, {"a.py": twice})) == 1


def test_a_function_that_was_too_deep_stays_old_while_it_is_edited(new_after):
    edited = NESTED.replace("yield line", "yield order, line")
    assert new_after({"a.py": NESTED}, {"a.py": edited}, "deep-nesting", "patterns") == []


def test_when_a_count_crosses_its_limit_only_the_added_occurrences_are_new(new_after):
    found = new_after({"a.py": prints(5)}, {"a.py": prints(7)}, "debug-output", "patterns")
    assert found == ["a.py:7", "a.py:8"]
