"""Following a command through the tasks that it starts, down to the tools."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.survey.proving.shell import Step, within
from lobbi_hooks.survey.proving.tasks import RunnerTask
from lobbi_hooks.survey.subject import Subject, folders_of, name_of

_NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_MEMBER_OPTIONS = ("--filter", "-F", "-w", "--workspace", "workspace")
_DEFAULTS = {"rake": "default", "tox": "testenv", "task": "default", "gulp": "default"}
_RUNNERS = ("make", "just", "poe", "nox", "pdm", "hatch", "pixi", *_DEFAULTS)
_TOX_TESTS = re.compile(r"py(py)?[\d.]*(-.*)?|.*\$.*")
_NPM_SHORT = (("npm", "test"), ("npm", "start"))
_DEEPEST = 6


class TaskCall(Struct, frozen=True):
    runner: str
    folder: str
    name: str
    """Empty for the runner's default. For a script, its path."""


class Reached(Struct, frozen=True):
    """A command that starts no task, with the tasks that lead to it, outermost first."""

    tasks: tuple[RunnerTask, ...]
    step: Step | None
    """None in a task whose work is out of sight."""


class TaskGraph:
    def __init__(self, subject: Subject, tasks: Sequence[RunnerTask]) -> None:
        self._tasks: dict[tuple[str, str], list[RunnerTask]] = {}
        for task in tasks:
            place = task.path if task.runner == "script" else task.folder
            self._tasks.setdefault((task.runner, place), []).append(task)
        packages = subject.project.once(Packages).by_folder
        self._members = {package.name: folder for folder, package in packages.items()}

    def of(self, step: Step) -> list[TaskCall]:
        """The tasks that it asks for, whether or not they exist."""
        if not (core := step.core):
            return []
        program, folder = name_of(core[0]), step.folder
        script = posixpath.normpath(folder + core[0])
        if ("script", script) in self._tasks:
            return [TaskCall("script", script, "")]
        operands, words = [], iter(core[1 : core.index("--") if "--" in core else None])
        for word in words:
            option, _, value = word.partition("=")
            if option in _FOLDER_OPTIONS:
                folder = within(folder, value or next(words, ""))
            elif option in _MEMBER_OPTIONS and program in _NODE_MANAGERS:
                member = value or next(words, "")
                folder = self._members.get(member) or within(folder, member)
            elif not word.startswith("-") and not value and not word.isdecimal():
                operands.append(word)
        if program in ("pre-commit", "prek") and operands[:1] == ["run"]:
            hooks = {task.name for task in self._tasks.get(("pre-commit", ""), ())}
            return [TaskCall("pre-commit", "", next(filter(hooks.__contains__, operands), ""))]
        return [TaskCall(runner, folder, name) for runner, name in _asked(program, operands)]

    def tasks(self, call: TaskCall) -> list[RunnerTask]:
        # All but make look for their file in the folders above too.
        places = [call.folder] if call.runner in ("make", "script") else [*folders_of(call.folder)]
        known = next(filter(None, (self._tasks.get((call.runner, p)) for p in places[::-1])), [])
        if call.name:
            return [task for task in known if task.name == call.name]
        return known if call.runner in ("pre-commit", "nox") else known[:1]

    def reached(self, step: Step, through: tuple[RunnerTask, ...] = ()) -> Iterator[Reached]:
        tasks = [task for call in self.of(step) for task in self.tasks(call)]
        if not tasks:
            yield Reached(through, step)
        for task in tasks:
            yield from self.within(task, through)

    def within(self, task: RunnerTask, through: tuple[RunnerTask, ...] = ()) -> Iterator[Reached]:
        if not task.steps:
            yield Reached((*through, task), None)
        elif len(through) < _DEEPEST and not any(other is task for other in through):
            for step in task.steps:
                yield from self.reached(step, (*through, task))


def _asked(program: str, operands: list[str]) -> list[tuple[str, str]]:
    if program in _NODE_MANAGERS:
        is_explicit = operands[:1] in (["run"], ["run-script"])
        is_short = program in ("pnpm", "yarn") or (program, *operands[:1]) in _NPM_SHORT
        names = operands[1:2] if is_explicit else operands[:1] if is_short else []
        return [("npm", name) for name in names]
    if program in ("run-s", "run-p", "npm-run-all"):
        return [("npm", name) for name in operands]
    if program in ("pdm", "hatch", "pixi"):
        names = operands[1:2] if operands[:1] == ["run"] else []
        return [(program, name.rpartition(":")[2]) for name in names]
    if program == "tox":
        operands = [
            env for operand in operands if operand not in ("run", "r") for env in operand.split(",")
        ]
        operands = ["testenv" if _TOX_TESTS.fullmatch(operand) else operand for operand in operands]
    names = operands or [_DEFAULTS.get(program, "")]
    return [(program, name) for name in names] if program in _RUNNERS else []
