"""For each language, how this project installs and runs tools, and what to add where one lacks."""

import posixpath
from collections.abc import Sequence

from lobbi_hooks.analysis.javascript.tooling import FEW_LINES, JsTooling
from lobbi_hooks.analysis.javascript.workspace import JsWorkspace
from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.analysis.tooling import Setup, Tooling
from lobbi_hooks.analysis.workspace import Workspace, folder_of
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import SAME_CODE, Evidence, Remedy
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.vocabulary import Installer
from lobbi_hooks.project.members import members
from lobbi_hooks.project.project import Project

_VERBS = {Purpose.LINT: "Lint", Purpose.FORMAT: "Format", Purpose.TYPES: "Check the types of"}


def file_to_write(path: str, line: int = 0) -> Evidence:
    return Evidence(path, line, line, "")


def _home(setups: Sequence[Setup]) -> str:
    """The innermost folder that holds them all."""
    return folder_of(posixpath.commonprefix([setup.folder for setup in setups]))


def _in(folder: str) -> str:
    return f" in {folder}" if folder else ""


class PythonToolchain:
    language = "Python"

    def __init__(self, project: Project) -> None:
        self.tooling = project.once(Tooling)
        self._project = project
        self._files = project.snapshot

    def _installer(self, home: str) -> Installer:
        marks = {
            path.removeprefix(folder)
            for folder in folders_above(f"{home}pyproject.toml")
            for installer in vocabulary().python_installers
            if (path := folder + installer.file) in self._files
        }
        # Only uv has workspaces, and its lock file need not be committed.
        if any(f"{one}/package.json" not in self._files for one in self._project.once(members)):
            marks.add("uv.lock")
        return next(
            installer
            for installer in vocabulary().python_installers
            if installer.file in {"", *marks}
        )

    def tool_remedy(self, purpose: Purpose, lacking: Sequence[Setup]) -> Remedy:
        home = _home(lacking)
        recipe, installer = vocabulary().python_recipes[purpose], self._installer(home)
        tool, file, table = recipe.packages, recipe.file, recipe.table
        commands = f"`{installer.add} {tool}` and `{installer.run}{recipe.command}`"
        if f"{home}pyproject.toml" in self._files and home + file not in self._files:
            file, table = "pyproject.toml", ".".join(dict.fromkeys(("tool", tool, table)))
        return Remedy(
            f"{_VERBS[purpose]} the Python code with {tool}, set up in {home}{file}",
            sketch=f"[{table}]\n{recipe.settings}",
            place=file_to_write(home + file),
            first_step=f"Run {commands}{_in(home)}.",
        )

    def task_remedy(self, purpose: Purpose, lacking: Sequence[Setup]) -> Remedy:
        home = _home(lacking)
        run = self._installer(home).run
        command = self._command(purpose, home)
        command = command if command.startswith("docker") else run + command
        is_just = f"{home}justfile" in self._files
        file, margin, runner = (
            ("justfile", "    ", "just") if is_just else ("Makefile", "\t", "make")
        )
        return Remedy(
            f"Add a `{purpose}` task that runs `{command}` to {home}{file}",
            sketch=f"{purpose}:\n{margin}{command}",
            place=file_to_write(home + file),
            first_step=f"Add the task, and see that `{runner} {purpose}` works{_in(home)}.",
        )

    def _command(self, purpose: Purpose, home: str) -> str:
        code = {
            p: usage for m in self._project.once(Workspace).members for p, usage in m.code.items()
        }
        makers = [p for p, usage in code.items() if usage.makes_application and p.startswith(home)]
        if purpose is Purpose.BUILD:
            return "docker build ." if makers else "python -m build"
        if purpose is not Purpose.DEV:
            return "pytest" if purpose is Purpose.TEST else "ruff check"
        path = makers[0].removeprefix(home)
        imported = {name.partition(".")[0] for name in code[makers[0]].imports}
        if "django" in imported:
            return "django-admin runserver"
        if "flask" in imported:
            return f"flask --app {path} run --debug"
        return f"fastapi dev {path}" if "fastapi" in imported else f"python {path}"

    def runner(self) -> str:
        """What goes before the command of an installed tool."""
        return self._installer(_home(self.tooling.setups)).run

    def pipeline(self) -> tuple[str, list[str]]:
        """The folder in which to test this language's code, and the commands."""
        home = _home(self.tooling.setups)
        installer = self._installer(home)
        test = "python manage.py test" if f"{home}manage.py" in self._files else "pytest"
        return home, [installer.install, installer.run + test]


class JsToolchain:
    language = "JavaScript"

    def __init__(self, project: Project) -> None:
        self.tooling = project.once(JsTooling)
        self._workspace = project.once(JsWorkspace)

    def tool_remedy(self, purpose: Purpose, lacking: Sequence[Setup]) -> Remedy:
        member = self._workspace.member_of(_home(lacking))
        home, manager = member.folder, self._workspace.manager(member)
        code = [path for setup in lacking for path in self.tooling.members[setup.folder].code]
        is_typed = purpose is Purpose.LINT and any(p.endswith((".ts", ".tsx")) for p in code)
        known = vocabulary()
        recipe = known.typescript_lint_recipe if is_typed else known.js_recipes[purpose]
        source = folder_of(posixpath.commonprefix(code)).removeprefix(home).rstrip("/") or "."
        add = "npm install" if manager == "npm" else f"{manager} add"
        add += self._workspace.flag_for_root(member)
        run = f"{known.package_runners[manager]} {recipe.command}"
        return Remedy(
            f"{_VERBS[purpose]} the JavaScript code with {recipe.packages.split()[0]}, "
            f"set up in {home}{recipe.file}",
            sketch=recipe.settings.replace("%s", source),
            place=file_to_write(home + recipe.file),
            first_step=f"Run `{add} -D {recipe.packages}` and `{run}`{_in(home)}.",
        )

    def task_remedy(self, purpose: Purpose, lacking: Sequence[Setup]) -> Remedy:
        member = self.tooling.members[lacking[0].folder]
        required = {"", *self._workspace.required(member)}
        choices = vocabulary().script_commands[purpose].items()
        command = next(command for package, command in choices if package in required)
        path, line = f"{member.folder}package.json", member.package and member.package.scripts_line
        entry = f'"{purpose}": "{command}"'
        run = f"{self._workspace.manager(member)} run {purpose}"
        return Remedy(
            f"Add a `{purpose}` script that runs `{command}` to {path}",
            sketch=f"{SAME_CODE}\n  {entry}," if line else "",
            place=file_to_write(path, line or 0),
            first_step=f"Add the script, and see that `{run}` works{_in(member.folder)}.",
        )

    def runner(self) -> str:
        """What goes before the command of an installed tool."""
        member = self._workspace.member_of(_home(self.tooling.setups))
        return f"{vocabulary().package_runners[self._workspace.manager(member)]} "

    def pipeline(self) -> tuple[str, list[str]]:
        """The folder in which to test this language's code, and the commands."""
        member = self._workspace.member_of(_home(self.tooling.setups))
        if member.package is None:
            return "", []
        manager = self._workspace.manager(member)
        install = "npm ci" if manager == "npm" else f"npm install -g {manager} && {manager} install"
        return member.folder, [install, f"{manager} run test"]


Toolchain = PythonToolchain | JsToolchain


def toolchains(project: Project) -> list[Toolchain]:
    """Of the languages in use. Use as `project.once(toolchains)`."""
    both: list[Toolchain] = [PythonToolchain(project), JsToolchain(project)]
    return [
        toolchain for toolchain in both[_is_python_stray(project) :] if toolchain.tooling.has_code
    ]


def _is_python_stray(project: Project) -> bool:
    """A script or two, with no manifest, in what is plainly a JavaScript project."""
    scripts = project.once(JsWorkspace)
    lines = sum(sum(member.code.values()) for member in scripts.members if member.package)
    is_declared = any(
        member.is_package or member.declared() for member in project.once(Workspace).members
    )
    return not is_declared and scripts.python_lines < min(FEW_LINES, lines / 10)
