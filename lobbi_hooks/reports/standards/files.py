"""Writing `research/<topic>/`."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.own_output import SIGNATURE
from lobbi_hooks.project.writing import rewrite
from lobbi_hooks.reports.markdown_text import document
from lobbi_hooks.reports.standards import tables
from lobbi_hooks.reports.standards.summary import summary
from lobbi_hooks.survey.standards.catalogue import Catalogue
from lobbi_hooks.survey.standards.study import Study

RESEARCH, SUMMARY = "research", "SUMMARY.md"

_LONGEST_TOPIC = 60
_TOPIC = re.compile(rf"\w[\w .+-]{{0,{_LONGEST_TOPIC}}}(?<![ .])")


def check_topic(topic: str) -> None:
    if not _TOPIC.fullmatch(topic):
        cure = "use letters, digits, spaces and hyphens, and --output for another place"
        raise LobbiError(f"the topic '{topic}' is not the name of one folder; {cure}")


def topic_of(project_name: str) -> str:
    """`@acme/shop` becomes `acme-shop`."""
    return re.sub(r"[^\w.]+", "-", project_name)[:_LONGEST_TOPIC].strip(".-") or "project"


def write_study(
    study: Study, top: Path, folder: Path, fetched: Collection[Catalogue], notes: Sequence[str]
) -> Path:
    """Nothing is written outside `top`. An edition among `fetched` gets a file of its changes."""
    diffs = {
        standard.changes.file_name: tables.diff_of(standard.changes)
        for standard in study.standards
        if standard.changes is not None and standard.changes.new in fetched
    }
    copies = {
        tables.copy_name(standard.catalogue): tables.copy_of(standard)
        for standard in study.standards
    }
    pages = {SUMMARY: summary(study, diffs, notes), **diffs, **copies}
    for file in (folder / name for name in pages):
        _check_place(file, top)
    for name, blocks in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        rewrite(folder / name, document([SIGNATURE, *blocks]))
    return folder / SUMMARY


def _check_place(file: Path, top: Path) -> None:
    cure = "give another --topic or --output"
    if not file.resolve().is_relative_to(top.resolve()):
        raise LobbiError(f"a link leads {file} out of {top}; {cure}")
    if file.exists() and SIGNATURE.encode() not in file.read_bytes():
        raise LobbiError(f"{file} was not written by Lobbi, and is left; {cure}")
