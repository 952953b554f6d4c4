"""What the manifest, the task runner and CI each give as the command for a purpose."""

import shlex
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.languages.manifests.formats import is_ci
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.roles import is_aside
from lobbi_hooks.survey.proving import tools
from lobbi_hooks.survey.proving.calls import Reached, TaskGraph
from lobbi_hooks.survey.proving.ci import ci_steps
from lobbi_hooks.survey.proving.manifests import implied_commands
from lobbi_hooks.survey.proving.shell import Step
from lobbi_hooks.survey.proving.targets import missing
from lobbi_hooks.survey.proving.tasks import RunnerTask, tasks_of
from lobbi_hooks.survey.subject import Subject, folders_of

MANIFEST, RUNNER, CI = "manifest", "task runner", "CI"
_LOCKS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "Pipfile.lock": "pipenv run"}
_CHORES = frozenset({"echo", "printf", "set", "export", "rm", "mkdir", "cp", "exit", "true"})

# How fit a spelling is to be the answer; the least comes first.
AS_IN_CI, NAMED_TASK, CI_COMMAND, LOOSE_TASK, PART_OF_TASK, SET_UP, LAST_RESORT = range(7)


class Offer(Struct, frozen=True):
    witness: str
    command: str
    """As it is typed in the project's root."""
    marks: tuple[str, ...]
    """The tools and tasks that it comes down to. Offers that share one agree."""
    path: str
    lines: tuple[int, int]
    fitness: tuple[int, ...]
    is_firm: bool
    """The witness means it for this purpose, so it counts against a different command."""
    folder: str
    task: RunnerTask | None
    tool: Step | None
    """The first command that does the work."""
    missing: tuple[str, ...]
    caller: Step | None = None
    """The step of CI that leads to it."""


class Witnesses:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        tasks = tasks_of(subject)
        self._calls = calls = TaskGraph(subject, tasks)
        self._tasks = [(task, list(calls.within(task))) for task in tasks if not is_ci(task.path)]
        self._ci = [(step, list(calls.reached(step))) for step in ci_steps(subject)]
        self._in_recipes = {
            step.core for task, _ in self._tasks if task.runner != "npm" for step in task.steps
        }
        self._implied = list(implied_commands(subject))

    def offers(self, purpose: Purpose) -> list[Offer]:
        found = [*self._of_manifests(purpose), *self._of_tasks(purpose), *self._of_ci(purpose)]
        return sorted(
            (offer for offer in found if offer.command and not _is_apart(offer.folder)),
            key=lambda offer: (offer.folder.count("/"), offer.fitness),
        )

    def _of_manifests(self, purpose: Purpose) -> Iterator[Offer]:
        for implied in self._implied:
            if implied.purpose is purpose:
                fitness = (SET_UP, implied.is_custom)
                yield self._of_step(
                    MANIFEST, implied.step, implied.step, fitness, not implied.is_custom
                )

    def _of_tasks(self, purpose: Purpose) -> Iterator[Offer]:
        for task, reached in self._tasks:
            witness = MANIFEST if task.runner == "npm" else RUNNER
            if _rank(task, reached, purpose) is not None:
                yield self._of_task(witness, task, reached, purpose)
            elif not tools.is_side_job(task.name):
                for step in (step for step in _work(reached, purpose) if step.path == task.path):
                    yield self._of_step(witness, step, step, (PART_OF_TASK,), is_firm=False)

    def _of_ci(self, purpose: Purpose) -> Iterator[Offer]:
        for step, reached in self._ci:
            if named := _named_tasks(reached, purpose):
                yield from (self._of_task(CI, task, reached, purpose, step) for task in named)
            elif any(self._is_named(at.step, purpose) for at in reached if not at.tasks):
                yield self._of_step(CI, step, step, (CI_COMMAND,), is_firm=True)
            elif purpose is not Purpose.DEV:  # a server that CI starts is there for its tests
                yield from (self._of_ci_tool(work, step) for work in _work(reached, purpose))

    def _of_ci_tool(self, tool: Step, step: Step) -> Offer:
        fitness = AS_IN_CI if tool is step and tool.core in self._in_recipes else CI_COMMAND
        is_firm = tool.core[0] != "docker" and not tool.is_in_container
        return self._of_step(CI, tool, step, (fitness, len(tool.words)), is_firm)

    def _is_named(self, step: Step | None, purpose: Purpose) -> bool:
        """Whether the step calls a task that is named for the purpose, even a missing one."""
        calls = self._calls.of(step) if step else []
        return any(tools.rank_of_name(call.name, purpose) is not None for call in calls)

    def _of_step(
        self, witness: str, step: Step, cited: Step, fitness: tuple[int, ...], is_firm: bool
    ) -> Offer:
        is_plain = step.is_whole and "docker" not in step.words and "--fix" not in step.words
        is_hook = step.path.startswith(".pre-commit")
        launcher = self._launcher(step, step) if step.core == step.words else ""
        return Offer(
            witness,
            _from_root(step.folder, launcher + step.text),
            (_mark(step),),
            cited.path,
            self._span(cited.path, cited.line, cited.line),
            fitness if is_plain and not is_hook else (LAST_RESORT,),
            is_firm,
            step.folder,
            None,
            step,
            tuple(missing(self._subject, self._calls, step)),
            cited if witness == CI else None,
        )

    def _of_task(
        self,
        witness: str,
        task: RunnerTask,
        reached: list[Reached],
        purpose: Purpose,
        caller: Step | None = None,
    ) -> Offer:
        inside = [at for at in reached if task in at.tasks]
        rank, work = _rank(task, inside, purpose) or 0, _work(inside, purpose)
        steps = [inner.step for inner in inside if inner.step]
        launcher = self._launcher(work[0], task) if work and task.runner == "script" else ""
        lacking = (what for step in steps for what in missing(self._subject, self._calls, step))
        cited = caller or task
        last = cited.line if caller else max([task.line, *(step.line for step in task.steps)])
        return Offer(
            witness,
            _from_root(task.folder, launcher + task.command),
            _marks(inside, purpose),
            cited.path,
            self._span(cited.path, cited.line, last),
            (_fitness(task, steps, rank, caller), rank),
            rank < tools.LOOSELY_NAMED or caller is not None,
            task.folder,
            task,
            work[0] if work else None,
            tuple(dict.fromkeys(lacking)),
            caller,
        )

    def _span(self, path: str, first: int, last: int) -> tuple[int, int]:
        """With the lines on which a backslash continues the last command."""
        lines = self._subject.text(path).split("\n")
        while 0 < last < len(lines) and lines[last - 1].endswith("\\"):
            last += 1
        return first, last

    def _launcher(self, step: Step, place: Step | RunnerTask) -> str:
        """What must stand before a bare tool for it to be found among the dependencies."""
        tool = tools.tool_of(step.core)
        if step.path.endswith("package.json") and tool in vocabulary().js_tools and place is step:
            return "npx "
        is_python = tool in vocabulary().python_tools or step.path.endswith("pyproject.toml")
        if not is_python or "/" in step.words[0] or "docker" in step.words or is_ci(step.path):
            return ""
        locks = (
            (f + name, value) for f in folders_of(place.folder) for name, value in _LOCKS.items()
        )
        launcher = next((tool for path, tool in locks if self._subject.has(path)), "")
        return f"{launcher} " if launcher and launcher.split()[0] not in step.words else ""


def _is_apart(folder: str) -> bool:
    return is_aside(folder) or not {"fuzz", "benches"}.isdisjoint(folder.split("/"))


def _named_tasks(reached: list[Reached], purpose: Purpose) -> list[RunnerTask]:
    """The outermost task for the purpose, and every such hook, since hooks run side by side."""
    tasks = dict.fromkeys(task for at in reached for task in at.tasks)
    named = [task for task in tasks if _rank(task, reached, purpose) is not None]
    return [task for task in named if task is named[0] or task.runner == "pre-commit"]


def _fitness(task: RunnerTask, steps: list[Step], rank: int, caller: Step | None) -> int:
    needs_containers = task.runner == "script" and any("docker" in step.words for step in steps)
    if task.runner == "pre-commit" or needs_containers:
        return LAST_RESORT
    if rank >= tools.LOOSELY_NAMED:
        return LOOSE_TASK
    return AS_IN_CI if caller else NAMED_TASK


def _marks(reached: list[Reached], purpose: Purpose) -> tuple[str, ...]:
    steps = (at.step for at in reached if at.step and at.step.core)
    doing = _work(reached, purpose) or [step for step in steps if step.core[0] not in _CHORES]
    tasks = dict.fromkeys(task for at in reached for task in at.tasks)
    named = (task for task in tasks if _rank(task, reached, purpose) is not None)
    marks = (*map(_mark, doing), *(_from_root(task.folder, task.command) for task in named))
    return tuple(dict.fromkeys(marks))


def _rank(task: RunnerTask, reached: list[Reached], purpose: Purpose) -> int | None:
    """How well its name fits the purpose; None if it is not the task for it."""
    inside = [at for at in reached if task in at.tasks]
    work = _work(inside, purpose)
    rank = tools.rank_of_name(task.name, purpose)
    if " docs:" in task.command:  # in an environment of hatch
        return None
    if rank is not None and task.runner != "pre-commit":
        serves_others = any(_work(inside, key) for key in tools.KEYS)
        is_vague = task.name in ("run", "testenv", "package", "types")
        return None if is_vague and serves_others and not work else rank
    is_only_job = len(inside) == 1 and len(task.steps) == 1 and task.name != "default"
    fits = work and (tools.is_variant(task.name, purpose) or is_only_job)
    is_apt = fits and not tools.is_side_job(task.name) and purpose is not Purpose.DEV
    return tools.LOOSELY_NAMED if is_apt else None


def _work(reached: list[Reached], purpose: Purpose) -> list[Step]:
    return [at.step for at in reached if at.step and purpose in tools.purposes_of(at.step.core)]


def _mark(step: Step) -> str:
    return tools.tool_of(step.core) or " ".join(step.core).removeprefix("./")


def _from_root(folder: str, command: str) -> str:
    return f"cd {shlex.quote(folder[:-1])} && {command}" if folder and command else command
