"""The generated parts of docs/ are current."""

import sys

from samples import CHECKOUT


def test_generated_docs_are_current(project):
    assert project.run(sys.executable, CHECKOUT / "scripts/generate_docs.py", ".").status == 0
    names = [one.relative_to(project.root) for one in project.root.rglob("*.*")]
    stale = [n for n in names if project.read(n) != (CHECKOUT / "docs" / n).read_text("utf-8")]
    assert len(names) == 6
    assert not stale, "run `python scripts/generate_docs.py`"
