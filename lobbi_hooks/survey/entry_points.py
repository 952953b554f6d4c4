"""The entry points: the commands that a project installs, its mains, and its routes."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.structure import is_main_guard
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.survey.facts import EntryFact, Trial
from lobbi_hooks.survey.installed_commands import NEEDS_BUILD, installed_commands
from lobbi_hooks.survey.inventory import is_test
from lobbi_hooks.survey.routes import routes
from lobbi_hooks.survey.subject import Subject, name_of

_PARSERS = frozenset({"argparse", "optparse", "click", "typer", "fire", "docopt", "cyclopts"})
_FRONT_DOORS = ("main.py", "app.py", "cli.py", "server.py", "manage.py")
_NO_HELP = "it shows no sign of reading --help, so it might do its work"
_MAINS = {
    ".go": r"^func main\(\)",
    ".rs": r"^(pub )?(async )?fn main\(",
    ".rb": r"^if (__FILE__ == \$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME) == __FILE__)",
    ".ru": r"^run\b",
    **dict.fromkeys(
        (".js", ".cjs", ".mjs", ".ts"),
        r"^#!.*\b(node|bun|deno|tsx)\b|^if \((require\.main ===? module|import\.meta\.main)",
    ),
}


class Main(Struct, frozen=True, array_like=True):
    line: int = 0
    """Of `if __name__ == "__main__"`; 0 if there is none."""
    parses_arguments: bool = False


def main_of(module: PythonModule) -> Main:
    branches = (statement for statement in module.tree.root.body if isinstance(statement, ast.If))
    guards = (branch.lineno for branch in branches if is_main_guard(branch.test))
    if not (line := next(guards, 0)):
        return Main()
    imported = {alias.name for alias in module.tree.nodes(ast.alias)}
    imported |= {node.module or "" for node in module.tree.nodes(ast.ImportFrom)}
    return Main(line, not _PARSERS.isdisjoint(imported))


MAINS = Extractor(name="python-mains", language=PYTHON, extract=main_of, returns=Main)


def entry_points(subject: Subject) -> tuple[EntryFact, ...]:
    """Commands and routes link several files, so only the mains of unchanged files are kept."""
    earlier = subject.earlier.entry_points if subject.earlier else ()
    kept = {entry.fact.evidence.path: entry for entry in earlier if entry.kind == "main"}
    mains = (
        kept.get(path) if subject.is_unchanged(path) else next(_main(subject, path), None)
        for path in subject.source
    )
    return (*installed_commands(subject), *filter(None, mains), *routes(subject))


def _main(subject: Subject, path: str) -> Iterator[EntryFact]:
    suffix = path[path.rfind(".") :]
    if main := subject.project.facts(MAINS).get(path):
        is_package = name_of(path) == "__main__.py"
        line = main.line or (subject.line_of(path, r"\w") if is_package else 0)
        trial = _python_trial(subject, path, main)
    elif suffix in _MAINS and not is_test(path) and name_of(path) != "build.rs":
        text = subject.text(path)
        found = re.search(_MAINS[suffix], text, re.MULTILINE)
        is_program = suffix != ".go" or re.search(r"(?m)^package main\b", text)
        line = text.count("\n", 0, found.start()) + 1 if found and is_program else 0
        trial = Trial(why_not=NEEDS_BUILD if suffix in (".go", ".rs") else _NO_HELP)
    else:
        return
    if fact := subject.fact(f"{path} can be run as a program.", "HIGH", path, line, line + 1):
        yield EntryFact("main", path, path, fact, trial)


def _python_trial(subject: Subject, path: str, main: Main) -> Trial:
    folder = folder_of(path)
    while folder and subject.has(f"{folder}__init__.py"):
        folder = folder_of(folder[:-1])
    module = path[len(folder) :].removesuffix(".py").removesuffix("/__main__").replace("/", ".")
    if not (main.parses_arguments or name_of(path) in ("__main__.py", *_FRONT_DOORS)):
        return Trial(why_not=_NO_HELP)
    if folder == folder_of(path):
        return Trial(("python", f"./{path}", "--help"))
    return Trial(("python", "-m", module, "--help"), folder)
