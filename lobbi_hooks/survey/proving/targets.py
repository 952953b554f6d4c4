"""The tasks and files that a command names and that the project lacks."""

import posixpath
import re
from collections.abc import Iterator

from lobbi_hooks.survey.proving.calls import TaskCall, TaskGraph
from lobbi_hooks.survey.proving.shell import Step
from lobbi_hooks.survey.proving.tools import tool_of
from lobbi_hooks.survey.subject import Subject

# Other runners have tasks that are out of sight, and so has a file that includes or computes some.
_TASK_FILES = {"make": "Makefile", "npm": "package.json", "just": "justfile"}
_HAS_MORE = re.compile(r"(?m)^-?(include|import|mod|alias)\b|^[^\s=]*[%$][^=\n]*:")
_FILE = re.compile(r"[\w./-]+\.(py|sh|rb|[cm]?js)|(\./)?(tests?|spec|src)(/[\w./-]*)?")
_OUTPUT = re.compile(r"(^|/)(dist|build|node_modules)/")


def missing(subject: Subject, calls: TaskGraph, step: Step) -> Iterator[str]:
    """The tasks and files that a command needs and the project lacks."""
    for call in calls.of(step):
        if call.runner in _TASK_FILES and _is_missing(subject, call, step):
            yield f"the task {call.name} in {call.folder}{_TASK_FILES[call.runner]}"
    if step.is_whole and not step.is_in_container:
        for word in filter(_FILE.fullmatch, step.core if tool_of(step.core) else step.core[:1]):
            path = posixpath.normpath(step.folder + word)
            is_path = "/" in word or "." in word or step.core[0] in ("pytest", "mypy")
            is_there = (subject.project.snapshot.root / path).exists()
            yield from [path] if is_path and not is_there and not _OUTPUT.search(path) else ()


def _is_missing(subject: Subject, call: TaskCall, step: Step) -> bool:
    if not re.fullmatch(r"[\w:-]+", call.name) or not {"-f", "--if-present"}.isdisjoint(step.core):
        return False
    text = subject.text(call.folder + _TASK_FILES[call.runner])
    if call.runner == "npm":
        # The other managers run an installed program when no script has the name.
        return "npm" in step.core and f'"{call.name}":' not in text
    is_listed = re.search(rf"(?m)^[^\s.][^=:\n]* {call.name}( [^=:\n]*)?:(?!=)", text)
    return not (is_listed or _HAS_MORE.search(text) or subject.has(call.folder + call.name))
