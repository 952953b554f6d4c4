"""The commands that manifests declare, and those that a deployment or Django starts."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lobbi_hooks.analysis.javascript.packages import beside
from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import plain_table, table_of
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.languages.manifests.toml_text import KeyLines, load, strings_at, table_at, value_at
from lobbi_hooks.languages.secrets.masking import masked
from lobbi_hooks.survey.facts import EntryFact, Trial
from lobbi_hooks.survey.subject import Subject, name_of

NEEDS_BUILD = "it would have to be built first"
_SCRIPT_TABLES = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))
_REFERENCE = re.compile(r"(?P<module>[\w.]+)\s*:\s*(?P<function>[\w.]+)")
_CONSOLE_SCRIPTS = re.compile(r"(?:console|gui)_scripts\W+((?:[\w.-]+\s*=\s*[\w.]+:[\w.]+\W*)+)")
_DJANGO_COMMAND = re.compile(r"(^|/)management/commands/(?P<name>[a-z]\w*)\.py$")
_BUILT = re.compile(r"(^|/)(dist|build|lib|out)/")


def installed_commands(subject: Subject) -> Iterator[EntryFact]:
    for path in subject.product:
        name = name_of(path)
        with suppress(UnreadableError):  # it is listed as skipped
            if reader := _READERS.get(name):
                yield from reader(subject, path)
            elif name == "Procfile" or format_of(path) is Format.DOCKERFILE:
                yield from _deployed(subject, path)
            elif command := _DJANGO_COMMAND.search(path):
                yield from _django(subject, path, command["name"])
            elif name.endswith(".gemspec"):
                yield from _gem(subject, path)


def _command(
    subject: Subject,
    path: str,
    line: int,
    name: str,
    target: str,
    trial: Trial,
    missing: bool = False,
) -> Iterator[EntryFact]:
    name, target = masked(name), masked(target)
    if fact := subject.fact(f"The command `{name}` runs {target}.", "HIGH", path, line):
        yield EntryFact("command", name, target, fact, trial, missing)


def _python(subject: Subject, path: str, line: int, name: str, target: str) -> Iterator[EntryFact]:
    if not (reference := _REFERENCE.match(target)):
        return
    module, function = reference.groups()
    modules, top = subject.project.once(Modules), function.partition(".")[0]
    file = modules.find(path, module)
    # A module may bind the name in ways that no list of definitions shows.
    is_there = file and subject.line_of(file, rf"\b{top}\b|import \*")
    call = f"import sys, {module}; sys.argv[0] = {name!r}; sys.exit({module}.{function}())"
    root = (file or "").rpartition(module.replace(".", "/"))[0] if file else folder_of(path)
    trial = Trial(("python", "-c", call, "--help"), root)
    yield from _command(subject, path, line, name, reference[0], trial, not is_there)


def _pyproject(subject: Subject, path: str) -> Iterator[EntryFact]:
    text = subject.text(path)
    data, lines = load(text), KeyLines(text)
    for table in _SCRIPT_TABLES:
        for name, target in table_at(data, *table).items():
            yield from _python(subject, path, lines.of_key(*table, name), name, str(target))


def _setuptools(subject: Subject, path: str) -> Iterator[EntryFact]:
    text = subject.text(path)
    for block in _CONSOLE_SCRIPTS.finditer(text):
        for match in re.finditer(r"([\w.-]+)\s*=\s*([\w.]+:[\w.]+)", block[1]):
            line = text.count("\n", 0, block.start(1) + match.start()) + 1
            yield from _python(subject, path, line, match[1], match[2])


def _package_json(subject: Subject, path: str) -> Iterator[EntryFact]:
    data = plain_table(subject.text(path))
    given, start = data.get("bin"), subject.line_of(path, r'"bin"\s*:')
    programs = (
        {name_of(str(data.get("name"))): given} if isinstance(given, str) else table_of(given)
    )
    for name, target in programs.items():
        file = beside(path, str(target))
        is_built = not subject.has(file) and bool(_BUILT.search(file))
        trial = Trial(why_not=NEEDS_BUILD) if is_built else Trial(("node", f"./{file}", "--help"))
        line = subject.line_of(path, re.escape(f'"{target}"'), start or 1)
        missing = not (is_built or subject.has(file))
        yield from _command(subject, path, line, name, file, trial, missing)


def _cargo(subject: Subject, path: str) -> Iterator[EntryFact]:
    data = load(subject.text(path))
    listed = value_at(data, "bin")
    start = subject.line_of(path, r"^\[\[bin\]\]")
    if not listed and subject.has(beside(path, "src/main.rs")):
        listed = [table_at(data, "package") | {"path": "src/main.rs"}]
    for binary in listed if isinstance(listed, list) else ():
        name = "".join(strings_at(binary, "name"))
        usual = [f"src/bin/{name}.rs", f"src/bin/{name}/main.rs", "src/main.rs"]
        files = [beside(path, file) for file in strings_at(binary, "path") or usual]
        file = next(filter(subject.has, files), files[0])
        line = subject.line_of(path, rf"name\s*=\s*.{re.escape(name)}\W", start or 1)
        trial = Trial(why_not=NEEDS_BUILD)
        yield from _command(subject, path, line, name, file, trial, not subject.has(file))


def _gem(subject: Subject, path: str) -> Iterator[EntryFact]:
    bindir = re.search(r"""\.bindir\s*=\s*["'](\w+)""", subject.text(path))
    folder = f"{folder_of(path)}{bindir[1] if bindir else 'bin'}/"
    if line := subject.line_of(path, r"^[^#]*\.executables?\b"):
        said = subject.text(path).split("\n")[line - 1]
        files = [file for file in subject.source if folder_of(file) == folder]
        for file in [file for file in files if name_of(file) in said] or files:
            trial = Trial(("ruby", f"./{file}", "--help"))
            yield from _command(subject, path, line, name_of(file), file, trial)


def _deployed(subject: Subject, path: str) -> Iterator[EntryFact]:
    is_procfile = name_of(path) == "Procfile"
    pattern = r"([\w-]+):\s*(.+)" if is_procfile else r"(CMD|ENTRYPOINT)\s+(.+)"
    for number, line in enumerate(subject.lines_of(path), 1):
        if found := re.match(pattern, line):
            trial = Trial(why_not="it starts the deployed service")
            yield from _command(subject, path, number, f"{path} {found[1]}", found[2], trial)


def _django(subject: Subject, path: str, name: str) -> Iterator[EntryFact]:
    scripts = (file for file in subject.product if name_of(file) == "manage.py")
    script = next((file for file in scripts if path.startswith(folder_of(file))), None)
    trial = Trial(("python", "manage.py", name, "--help"), folder_of(script or ""))
    trial = trial if script else Trial(why_not="there is no manage.py above it")
    line = subject.line_of(path, r"^class Command\b")
    yield from _command(subject, path, line, f"manage.py {name}", path, trial)


_READERS = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setuptools,
    "setup.py": _setuptools,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
}
