"""Code in which comments mark the sinks that untrusted data reaches."""

import re

RULES = ("unvalidated-input", "xss-sink")


def assert_as_marked(project, files, rules=RULES):
    """A line that ends in the comment `fails`, `likely` or `annotates` has that finding."""
    report = project.write(files).scan("security", use_cache=False)
    lines = {
        (path, number): line.strip()
        for path in files
        for number, line in enumerate(project.read(path).split("\n"), 1)
    }
    marked = {
        (*place, line, mark[1])
        for place, line in lines.items()
        if (mark := re.search(r"(?:#|//) (fails|likely|annotates)$", line))
    }
    found = {
        (one.path, one.line, lines[one.path, one.line], _verdict(one))
        for one in report.findings
        if one.rule in rules
    }
    assert marked
    assert found == marked, "\n".join(
        f"{'found' if one in found else 'marked'}: {one}" for one in sorted(found ^ marked)
    )
    assert not [note for note in report.notes if "data flow" in note]


def _verdict(finding):
    if finding.rule == "xss-sink" and finding.confidence == 0.6:
        return "likely"
    return "fails" if finding.confidence >= 0.7 else "annotates"
