"""Writing an assessment: the report, the decision records, and the state."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from lobbi_hooks.assessment import completion, costs, document
from lobbi_hooks.assessment.decisions import DECISIONS, Decision, record
from lobbi_hooks.assessment.state import Counts, State, save_state
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.writing import editable_text, rewrite

REPORT = Path("specs/assessment/performance.md")
RECORDS = Path("specs/adrs")


def refuse_to_overwrite(report: Path, before: State | None) -> None:
    """A file is an earlier report if the state beside it says so, or by its opening lines."""
    text = editable_text(report).replace("\r\n", "\n")
    is_named = before is not None and before.report == report.name
    openings = tuple(f"{document.TITLE}\n\n## {title}\n" for title in (costs.TITLE, "Summary"))
    if text.strip() and not is_named and not text.startswith(openings):
        raise LobbiError(f"{report} is not an assessment of Lobbi's; give another --output")


def write_assessment(subject: Assessment, root: Path, report: Path) -> State:
    now = datetime.now(UTC)
    report.parent.mkdir(parents=True, exist_ok=True)
    proposed = dict(_records(subject, root / RECORDS, report, now))
    rewrite(report, document.render(subject, list(proposed.values())))
    checks = completion.checks_of(editable_text(report), subject)
    repository = Repository.around(root)
    state = State(
        version=1,
        status="complete" if all(checks.values()) else "incomplete",
        assessed_at=now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        report=report.name,
        depth=subject.depth.level,
        escalated=subject.depth.escalated,
        reasons=list(subject.depth.reasons),
        commit=repository.commit("HEAD") if repository else None,
        counts=Counts(total=len(subject.findings), **subject.counts),
        checks=checks,
        decisions=[file.relative_to(root).as_posix() for file in proposed],
    )
    save_state(report.parent, state)
    return state


def _records(
    subject: Assessment, folder: Path, report: Path, now: datetime
) -> Iterator[tuple[Path, document.Proposed]]:
    for decision in DECISIONS:
        if grounds := decision.grounds(subject.findings):
            file = _file_for(decision, folder)
            if not os.path.lexists(file):
                folder.mkdir(parents=True, exist_ok=True)
                rewrite(file, record(decision, grounds, subject.stack, now.date()))
            link = quote(Path(os.path.relpath(file, report.parent)).as_posix())
            yield file, document.Proposed(decision, grounds, link)


def _file_for(decision: Decision, folder: Path) -> Path:
    """The record that is there, whatever its number now is; else the next number's."""
    names = sorted(file.name for file in folder.glob("*.md"))
    own = (name for name in names if f"-{name}".endswith(f"-{decision.slug}.md"))
    numbers = (int(found[0]) for name in names if (found := re.search(r"\d+", name)))
    return folder / next(own, f"{max(numbers, default=0) + 1:04}-{decision.slug}.md")
