"""The named tasks of package.json and of task runners."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from lobbi_hooks.analysis.javascript.workspace import JsWorkspace
from lobbi_hooks.analysis.workspace import MANIFESTS, folder_of
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import plain_table, table_of
from lobbi_hooks.languages.manifests import ini, pipelines, scripts, toml
from lobbi_hooks.languages.manifests.formats import is_ci
from lobbi_hooks.languages.manifests.toml_text import KeyLines, load, table_at
from lobbi_hooks.languages.secrets.masking import masked
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.survey.proving.ci import items_of, scalars_of
from lobbi_hooks.survey.proving.shell import Step, steps_in
from lobbi_hooks.survey.subject import Subject, name_of

if TYPE_CHECKING:
    from yaml import Node

_MAKE_VARIABLE = re.compile(r"(?m)^(?:export )?(\w+)[ \t]*[:?]*=[ \t]*([^$#\n\\]*)$")
_RAKE_TASK = re.compile(r"""\s*(?:multi)?task[ (]+:?["']?([\w:]*\w)["']?(?:(?::|\s*=>)(.*))?""")
_RAKE_LIBRARY = re.compile(
    r"""\s*(\w+)::(?:\w+::)?(?:Test|Rake)Task\.\w+[ (]*(?::?["']?([\w:]+))?"""
)
_GULP_TASK = re.compile(
    r"""(?m)^(?:(?:gulp\.)?task\(\s*["']([\w:-]+)"""
    r"""|export(?:s\.| const | (?:async )?function )(\w+))"""
)
_SCRIPT_FOLDER = re.compile(r"(scripts?|bin|tools|hack|ci)/$")


class RunnerTask(Struct, frozen=True):
    runner: str
    """Such as `make`; `npm` for any package.json, and `script` for a file that is the task."""
    name: str
    command: str
    """What a person types, in `folder`."""
    folder: str
    path: str
    line: int
    steps: tuple[Step, ...]


class _File:
    def __init__(self, subject: Subject, path: str) -> None:
        self.subject, self.path, self.folder = subject, path, folder_of(path)
        self.text = subject.text(path)
        self.lines = self.text.split("\n")

    def task(self, runner: str, name: str, line: int, script: str, command: str = "") -> RunnerTask:
        apart = runner in ("make", "just", "task")
        steps = steps_in(script, self.folder, self.path, self.lines, line, apart=apart)
        typed = masked(command or f"{runner} {shlex.quote(name)}")
        return RunnerTask(
            runner.split()[0], name, typed, self.folder, self.path, line, tuple(steps)
        )


def tasks_of(subject: Subject) -> list[RunnerTask]:
    found: list[RunnerTask] = []
    hidden = (path for path in subject.source if is_ci(path) or path.startswith("."))
    for path in (*subject.product, *hidden):
        reader = next((read for name, read in _READERS if name.search(path)), None)
        try:
            found += reader(_File(subject, path)) if reader else ()
        except UnreadableError as error:
            subject.unreadable[path] = str(error)
    return list(dict.fromkeys(found))


def _package_json(file: _File) -> Iterator[RunnerTask]:
    project = file.subject.project
    workspace = project.once(JsWorkspace)
    manager = workspace.manager(workspace.member_of(file.path))
    manifest = project.facts(MANIFESTS).get(file.path)
    real = {task.name for task in manifest.tasks} if manifest else set()  # no placeholder
    start = file.subject.line_of(file.path, r'"scripts"\s*:') or 1
    for name, script in table_of(plain_table(file.text).get("scripts")).items():
        line = file.subject.line_of(file.path, rf'"{re.escape(name)}"\s*:', start)
        is_short = manager != "bun" and name in ("test", "start")
        command = f"{manager} {'' if is_short else 'run '}{shlex.quote(name)}"
        if name in real:
            yield file.task("npm", name, line or start, str(script), command)


def _makefile(file: _File) -> Iterator[RunnerTask]:
    runner = "just" if "just" in name_of(file.path).lower() else "make"
    # Masked first, since a value that is put in its place no longer has a name to give it away.
    shown = "\n".join(file.subject.lines_of(file.path))
    values = {name: value.strip() for name, value in _MAKE_VARIABLE.findall(shown)}
    values["MAKE"] = "make"
    for recipe in scripts.targets(file.text):
        if re.fullmatch(r"\w[\w./-]*", recipe.name):
            head, _, body = recipe.script.partition("\n")
            needs, _, inline = head.partition(";")
            calls = [f"{runner} {word}" for word in needs.split() if re.fullmatch(r"[\w-]+", word)]
            script = "\n".join([*calls, inline, body])
            script = re.sub(
                r"\$[({](\w+)[)}]", lambda match: values.get(match[1], match[0]), script
            )
            yield file.task(runner, recipe.name, recipe.line, script)


def _taskfile(file: _File) -> Iterator[RunnerTask]:
    for root in pipelines.roots(file.text):
        for name, node in pipelines.entries_of(pipelines.entries_of(root).get("tasks")).items():
            entries = pipelines.entries_of(node)
            script = [f"task {scalar.value}" for scalar in scalars_of(entries.get("deps"))]
            for item in items_of(entries.get("cmds") or entries.get("cmd") or node):
                inner = pipelines.entries_of(item)
                script += [f"task {scalar.value}" for scalar in scalars_of(inner.get("task"))]
                script += [scalar.value for scalar in scalars_of(inner.get("cmd", item))]
            line = file.subject.line_of(file.path, rf"^\s+\W?{re.escape(name)}\W?:")
            yield file.task("task", name, line or node.start_mark.line + 1, "\n".join(script))


def _tox(file: _File) -> Iterator[RunnerTask]:
    for recipe in ini.recipes(ini.sections(file.text)):
        script = re.sub(r"\{(envpython|env_python)\}", "python", recipe.script)
        yield file.task(
            "tox -e", recipe.name, recipe.line, script, "tox" * (recipe.name == "testenv")
        )


def _pyproject(file: _File) -> Iterator[RunnerTask]:
    tools, lines = table_at(load(file.text), "tool"), KeyLines(file.text)
    for tool, runner in vocabulary().pyproject_runners.items():
        for recipe in toml.recipes({tool: tools.get(tool)}, lines):
            heading = next((h for h in reversed(file.lines[: recipe.line]) if h[:1] == "["), "")
            env = re.match(r"\[tool\.hatch\.envs\.(?!default\.)([\w-]+)", heading)
            command = (
                f"{runner} {env[1]}:{recipe.name}" if env else "tox" * (recipe.name == "testenv")
            )
            yield file.task(runner, recipe.name, recipe.line, recipe.script, command)


def _nox(file: _File) -> Iterator[RunnerTask]:
    sessions = r"(?m)^@(?:nox\.)?session\b[^@]*?^def (\w+).*((?:\n(?:[ )].*)?)*)"
    for match in re.finditer(sessions, file.text):
        calls = re.findall(r"""\.run\(((?:\s*["'][^"'\n]*["'],?)+)""", match[2])
        script = "\n".join(" ".join(re.findall(r"""["']([^"']*)["']""", call)) for call in calls)
        yield file.task("nox -s", match[1], file.text.count("\n", 0, match.start(1)) + 1, script)


def _rakefile(file: _File) -> Iterator[RunnerTask]:
    has_bundle = any(file.subject.has(file.folder + name) for name in ("Gemfile", "gems.rb"))
    in_namespace = False
    for number, line in enumerate(file.lines, 1):
        in_namespace = "namespace " in line or (in_namespace and not line.startswith("end"))
        if (library := _RAKE_LIBRARY.match(line)) and library[1] in vocabulary().rake_tasks:
            usual, script = vocabulary().rake_tasks[library[1]]
            name = library[2] if library[2] not in (None, "do") else usual
        elif task := _RAKE_TASK.match(line):
            body = re.split(r"\n\s*(?:end|task|desc)\b", "\n".join(file.lines[number - 1 :]))[0]
            needs = re.findall(r"\w[\w:]+", re.sub(r"%[iw]|\bdo\b.*|[{#].*", "", task[2] or ""))
            run = re.findall(r"""\b(?:sh|system)[ (]["'](.+?)["']""", body)
            name, script = task[1], "\n".join([*(f"rake {need}" for need in needs), *run])
        elif re.match(r"""require ["']bundler/gem_tasks""", line):
            name, script = "build", "gem build"
        else:
            continue
        if not in_namespace:
            yield file.task(
                "rake", name, number, script, f"{'bundle exec ' * has_bundle}rake {name}"
            )


def _gulpfile(file: _File) -> Iterator[RunnerTask]:
    """A task's work is a function, so only its name speaks."""
    for match in _GULP_TASK.finditer(file.text):
        yield file.task(
            "gulp", match[1] or match[2], file.text.count("\n", 0, match.start()) + 1, ""
        )


def _hooks(file: _File) -> Iterator[RunnerTask]:
    def listed(nodes: "Iterable[Node]", key: str) -> "list[Node]":
        return [item for node in nodes for item in items_of(pipelines.entries_of(node).get(key))]

    for node in listed(listed(pipelines.roots(file.text), "repos"), "hooks"):
        hook = pipelines.entries_of(node)
        for name in (scalar.value for scalar in scalars_of(hook.get("id"))):
            entry = [scalar.value for scalar in scalars_of(hook.get("entry"))]
            script = entry[0] if entry else re.sub(r"-(?=check|format)", " ", name)
            command = f"pre-commit run {shlex.quote(name)} --all-files"
            yield file.task("pre-commit", name, node.start_mark.line + 1, script, command)


def _script(file: _File) -> Iterator[RunnerTask]:
    """It is taken to run from the folder around `scripts/`."""
    name, _, suffix = name_of(file.path).partition(".")
    is_shell = suffix in ("sh", "bash") or re.match(r"#!.*\b(ba|z)?sh\b", file.text)
    if not is_shell and not (suffix == "py" and re.fullmatch("run_?tests", name)):
        return
    file.folder = _SCRIPT_FOLDER.sub("", file.folder).removesuffix(".")
    relative = shlex.quote(file.path.removeprefix(file.folder))
    line = file.subject.line_of(file.path, r"^\s*[^#\s]") or 1
    command = f"{'bash' if is_shell else 'python'} {relative}"
    yield file.task("script", name, line, file.text if is_shell else "", command)


_BY_NAME: dict[str, Callable[[_File], Iterator[RunnerTask]]] = {
    r"package\.json": _package_json,
    r"(GNUm|M|m)akefile|\.?[Jj]ustfile": _makefile,
    r"[Tt]askfile(\.dist)?\.ya?ml": _taskfile,
    r"tox\.ini": _tox,
    r"pyproject\.toml": _pyproject,
    r"noxfile\.py": _nox,
    r"[Rr]akefile": _rakefile,
    r"[Gg]ulpfile\.[cm]?[jt]s": _gulpfile,
    r"\.pre-commit-config\.ya?ml": _hooks,
    r"[^/]+\.(sh|bash)|run_?tests\.py|(scripts?|bin|tools|hack|\.?ci)/[\w-]+": _script,
}
_READERS = [(re.compile(rf"(^|/)({name})$"), reader) for name, reader in _BY_NAME.items()]
