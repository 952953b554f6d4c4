"""Each built-in model has an example, in which comments mark the lines that have findings.

`examples/python/redis.py.txt` belongs to `python/redis.toml`, and so does `redis-pubsub.py.txt`.
It is scanned alone, without the final `.txt`. A line is marked `# finding: RULE` or
`// finding: RULE, RULE`, and a rule that is marked anywhere in a file may fire nowhere else in it.
"""

import re
from pathlib import Path

import pytest

from lobbi_hooks.models.loader import built_in
from lobbi_hooks.plugins import Registry

EXAMPLES = sorted(Path(__file__).with_name("examples").glob("*/*.txt"))


def model_of(example):
    return f"{example.parent.name}/{re.split('[-.]', example.name)[0]}.toml"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda one: f"{one.parent.name}/{one.stem}")
def test_the_marked_lines_and_no_others_have_findings(project, example):
    text = example.read_text("utf-8")
    marked = {
        (number, rule, line.strip())
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search(r"(?:#|//) finding: ([\w, -]+)", line))
        for rule in mark[1].replace(",", " ").split()
    }
    assert marked
    rules = {rule for _, rule, _ in marked}
    phases = {Registry().rules[rule].phase for rule in rules}
    # Under its own name, it would hide the library that it imports.
    project.write({f"app/main{Path(example.stem).suffix}": text})
    found = {
        (one.line, one.rule, text.split("\n")[one.line - 1].strip())
        for one in project.scan(*sorted(phases), use_cache=False).judgement.findings
        if one.rule in rules
    }
    assert found == marked


def test_every_model_that_says_what_blocks_has_an_example():
    rows = (row for model in built_in() for row in model.call if row.effect)
    shown = {model_of(one) for one in EXAMPLES if "blocking-in-async" in one.read_text("utf-8")}
    assert {row.origin.partition(",")[0] for row in rows} <= shown


def test_every_model_of_taint_has_an_example():
    rows = [row for model in built_in() for row in (*model.call, *model.attribute)]
    parts = ("source", "sink", "sanitizes", "check")
    tainting = (row for row in rows if any(getattr(row, part, None) for part in parts))
    marks = re.compile("unvalidated-input|xss-sink|code-injection|ssrf|open-redirect")
    shown = {model_of(one) for one in EXAMPLES if marks.search(one.read_text("utf-8"))}
    assert {row.origin.partition(",")[0] for row in tainting} <= shown
