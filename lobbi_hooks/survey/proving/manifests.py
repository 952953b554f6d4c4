"""The commands that a manifest or a tool's own settings stand for."""

import re
import shlex
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.direct_dependencies import direct_dependencies
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.survey.installed_commands import installed_commands
from lobbi_hooks.survey.proving.shell import Step
from lobbi_hooks.survey.subject import Subject, name_of


class Implied(Struct, frozen=True):
    purpose: Purpose
    step: Step
    is_custom: bool
    """It is only what such projects usually do, and not something that this one has set up."""


def implied_commands(subject: Subject) -> Iterator[Implied]:
    yield from _by_files(subject, vocabulary().configured_commands, is_custom=False)
    yield from _by_files(subject, vocabulary().customary_commands, is_custom=True)
    product = set(subject.product)
    for dependency in subject.project.once(direct_dependencies):
        if (
            dependency.name.lower() in vocabulary().dependency_commands
            and not dependency.runtime
            and dependency.path in product
        ):
            purpose, command = vocabulary().dependency_commands[dependency.name.lower()]
            yield Implied(purpose, _step(command, dependency.path, dependency.line), is_custom=True)
    yield from _programs(subject)


def _by_files(
    subject: Subject, table: Sequence[tuple[str, str, Purpose, str]], *, is_custom: bool
) -> Iterator[Implied]:
    names = re.compile("|".join(row[0] for row in table))
    for path in (path for path in subject.product if names.fullmatch(name_of(path))):
        for name, pattern, purpose, command in table:
            line = re.fullmatch(name, name_of(path)) and subject.line_of(path, pattern)
            is_there = not command.startswith("bin/") or subject.has(f"{folder_of(path)}bin/rails")
            if line and is_there:
                step = _step(_completed(subject, path, command), path, line)
                yield Implied(purpose, step, is_custom)


def _step(command: str, path: str, line: int) -> Step:
    return Step(tuple(command.split()), folder_of(path).removesuffix("requirements/"), path, line)


def _completed(subject: Subject, path: str, command: str) -> str:
    if command == "mypy ." and subject.line_of(path, r"^(files|packages|modules)\s*="):
        return "mypy"
    if command == "cargo test" and subject.line_of(path, r"^\[workspace\]"):
        return "cargo test --workspace"
    return command.replace("FILE", shlex.quote(name_of(path)))


def _programs(subject: Subject) -> Iterator[Implied]:
    for entry in installed_commands(subject):
        path, line = entry.fact.evidence.path, entry.fact.evidence.first
        command = {
            "Cargo.toml": "cargo run",
            "Procfile": entry.target if entry.name.endswith(" web") else "",
            "package.json": shlex.join(["node", entry.target.removeprefix(folder_of(path))]),
            **dict.fromkeys(("pyproject.toml", "setup.cfg", "setup.py"), shlex.quote(entry.name)),
        }.get(name_of(path))
        if command:
            yield Implied(Purpose.DEV, _step(command, path, line), is_custom=True)
