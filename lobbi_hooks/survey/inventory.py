"""The inventory: every file, the languages, and the files that say how the project is kept."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath

from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.survey.facts import Fact, Inventory, ListedFile
from lobbi_hooks.survey.subject import Subject

_LANDMARKS = {
    "introduces the project": r"(?i:readme(\.\w+)?)",
    "holds the licence": r"(?i:(licen[cs]e|copying)[\w.-]*)",
    "tells how to contribute": r"(?i:(\.github/|docs/)?contributing(\.\w+)?)",
    "locks the versions of dependencies": r"[^/]+[.-]lock(\.json|\.yaml)?|go\.sum",
}


def language_of(path: str) -> str | None:
    return vocabulary().languages.get(PurePosixPath(path).suffix)


def inventory(subject: Subject) -> Inventory:
    earlier = subject.earlier.inventory.files if subject.earlier else ()
    kept = {file.path: file for file in earlier if subject.is_unchanged(file.path)}
    files = tuple(kept.get(path) or _file(subject, path) for path in subject.project.paths)
    facts = (*_code(subject, files), *_landmarks(subject))
    return Inventory(files, tuple(filter(None, facts)))


def _file(subject: Subject, path: str) -> ListedFile:
    try:
        status = (subject.project.snapshot.root / path).stat()
        modified = datetime.fromtimestamp(status.st_mtime, UTC)
    except (OSError, ValueError):
        return ListedFile(path, 0, "unknown")
    return ListedFile(path, status.st_size, modified.strftime("%Y-%m-%dT%H:%M:%SZ"))


def _opening(subject: Subject, path: str, claim: str) -> Fact | None:
    return subject.fact(claim, "HIGH", path, subject.line_of(path, r"\w"))


def _code(subject: Subject, files: tuple[ListedFile, ...]) -> Iterator[Fact | None]:
    project = subject.project
    groups: dict[str, list[ListedFile]] = defaultdict(list)
    tests = []
    for file in files:
        language, role = language_of(file.path), project.role(file.path)
        if language and role in OWN_CODE and not project.is_excluded(file.path):
            groups[language].append(file)
            tests += [file] if role is Role.TEST or is_test(file.path) else []
    ranked = sorted(groups.items(), key=lambda group: -sum(file.size for file in group[1]))
    for title, group in (*ranked, *([("Tests", tests)] if tests else [])):
        largest = max(group, key=lambda file: file.size)
        size = f"{count(len(group), 'file')}, {count(sum(file.size for file in group), 'byte')}"
        yield _opening(subject, largest.path, f"{title}: {size}; the largest is {largest.path}.")


def is_test(path: str) -> bool:
    """Whether it is named as a test of Go or Ruby, whose roles the scan does not know."""
    return path.endswith(("_test.go", "_spec.rb", "_test.rb"))


def _landmarks(subject: Subject) -> Iterator[Fact | None]:
    services = vocabulary().ci_services | vocabulary().containers
    settings = {f"configures {name}": rf"(.*/)?({end})" for name, end in services.items()}
    for what, pattern in (_LANDMARKS | settings).items():
        found = sorted(filter(re.compile(pattern).fullmatch, subject.source), key=len)
        if found:
            others = f" ({count(len(found), 'such file')} in all)" if found[1:] else ""
            yield _opening(subject, found[0], f"{found[0]} {what}{others}.")
