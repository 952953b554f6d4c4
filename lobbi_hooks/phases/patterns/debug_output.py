"""Prints and debugger stops that were left behind."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.folders import is_program_path
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.imports import Edge, ImportGraph
from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings, Tally
from lobbi_hooks.core.wording import words
from lobbi_hooks.fixes import drop_debugger_stop
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.patterns.js_leftovers import (
    JS_LEFTOVERS,
    LOG_ALIASES,
    STOP_ALIASES,
    is_web_package,
)
from lobbi_hooks.phases.patterns.leftovers import (
    STOP_IMPACT,
    Leftovers,
    Print,
    place_in,
    print_remedy,
    reads_as_output,
    stop_remedy,
)
from lobbi_hooks.phases.patterns.programs import SCRIPTS, CommandSigns, is_web_library
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

_PRINTS = {"builtins.print", "pprint.pprint", "pprint.pp"}
_DEBUGGERS = words("pdb ipdb pudb pdbpp pdbr rdb wdb web_pdb remote_pdb pytest")
_STOPS = {"builtins.breakpoint", "sys.breakpointhook", "debugpy.breakpoint"}
_TELLING_WORDS = ("print", "breakpoint", "set_trace")
_PRINTS_BY_NAME = r"(^|_)(p?print|echo)(_|$)"
# `display_name()` returns its text, where `display_table()` prints it.
_MAY_PRINT_BY_NAME = r"(^|_)(dump|display)(_|$)"
_ASKED_FOR = r"(?i)verbos|quiet|silent|dry_run"
_ALLOWED = r"(?i)#\s*noqa:[\w\s,]*\bT20[13]\b"
_CHORE_MODULES = {"fs", "fs-extra", "child_process", "readline"}
_NOT_SCRIPTS = r"(^|/)(settings|config|conf|__init__|wsgi|asgi)(\.py$|/)"


def _leftovers_in(module: PythonModule) -> Leftovers:
    by_path = is_program_path(module.path)
    program = CommandSigns(module)
    stops, prints = [], []
    may_hold_one = any(word in module.text for word in _TELLING_WORDS)
    for call in module.tree.nodes(ast.Call) if may_hold_one else ():
        if _is_stop(module, call):
            stop = module.hit(call, f"A debugger stop is left{_place(module, call)}.")
            stops.append(
                replace(stop, counted=False, impact=STOP_IMPACT, remedy=stop_remedy(module.path))
            )
        elif not by_path and _is_bare_print(module, call) and not program.runs(call):
            is_plain = not call.keywords and not any(isinstance(a, ast.Starred) for a in call.args)
            values = len(call.args) if is_plain else 0
            remedy = print_remedy(module.path, ast.unparse(call.func), "logging.debug", values)
            message = f"Stray {called_name(call)}(){_place(module, call)}."
            hit = module.hit(call, message, remedy=remedy)
            at_load = module.tree.owner(call) is None
            prints.append(Print(hit, _reads_as_output(module, call), at_load))
    return Leftovers(tuple(stops), tuple(prints), by_path or program.can_start)


def _place(module: PythonModule, node: ast.AST) -> str:
    return place_in(module.tree.symbol(node))


def _is_stop(module: PythonModule, call: ast.Call) -> bool:
    name = module.names.callee(call) or ""
    if called_name(call) == "set_trace" and isinstance(call.func, ast.Attribute):
        # `__import__("pdb").set_trace()` and `pdb.Pdb().set_trace()`
        owner = module.names.value_of(call.func.value)
        if isinstance(owner, ast.Call):
            name = f"{text_of(argument(owner, 0)) or module.names.callee(owner)}.set_trace"
    *owners, last = name.split(".")
    return name in _STOPS or (last == "set_trace" and not _DEBUGGERS.isdisjoint(owners))


def _is_bare_print(module: PythonModule, call: ast.Call) -> bool:
    """A print that nothing around it shows to be deliberate."""
    if module.names.callee(call) not in _PRINTS:
        return False
    if any(keyword.arg in ("file", "stream", None) for keyword in call.keywords):
        return False
    if re.search(_ALLOWED, module.lines[call.lineno - 1]):
        return False
    tree = module.tree
    name = tree.symbol(call).replace(".", "_")
    if re.search(_PRINTS_BY_NAME, name) or (
        re.search(_MAY_PRINT_BY_NAME, name) and not _is_in_calculation(module, call)
    ):
        return False
    conditions = (outer.test for outer in tree.ancestors(call) if isinstance(outer, ast.If))
    names = (n for test in conditions for n in tree.within(test, ast.Name, ast.Attribute))
    return not any(
        re.search(_ASKED_FOR, getattr(n, "attr", "") or getattr(n, "id", "")) for n in names
    )


def _reads_as_output(module: PythonModule, call: ast.Call) -> bool:
    texts = [text for node in module.tree.subtree(call) if (text := text_of(node))]
    return reads_as_output(texts, is_in_calculation=_is_in_calculation(module, call))


def _is_in_calculation(module: PythonModule, call: ast.Call) -> bool:
    function = module.tree.enclosing_function(call)
    return function is not None and _calculates(module, function)


@lru_cache(maxsize=1)
def _calculates(module: PythonModule, function: ast.AST) -> bool:
    results = (node.value for node in module.tree.within(function, ast.Return))
    return any(value and not isinstance(value, ast.Constant) for value in results)


LEFTOVERS = Extractor(
    name="python-leftovers", language=PYTHON, extract=_leftovers_in, returns=Leftovers
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return _stray(project.facts(LEFTOVERS), lambda: _users_of_modules(project))


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return _stray(project.facts(JS_LEFTOVERS), lambda: _users_of_js(project))


def _stray(leftovers: Mapping[str, Leftovers], link: Callable[[], "_Users"]) -> Iterator[Hit]:
    users = None
    for path, found in leftovers.items():
        yield from found.stops
        if found.prints:
            users = users or link()
            if not users.is_command(path):
                is_programs = users.are_all_programs(path)
                yield from (p.hit for p in found.prints if not (is_programs and p.reads_as_output))


def _users_of_modules(project: Project) -> "_Users":
    modules, leftovers = project.once(Modules), project.facts(LEFTOVERS)

    def serves(path: str) -> bool:
        return any(is_web_library(imported.module) for imported in modules.structures[path].imports)

    def is_run(path: str) -> bool:
        package = f"{folder_of(path)}__init__.py"
        is_loose = package not in project.snapshot and not re.search(_NOT_SCRIPTS, path)
        return is_loose and any(one.at_load for one in leftovers[path].prints)

    manifests = project.facts(SCRIPTS).items()
    installed = {modules.find(path, name) or "" for path, names in manifests for name in names}
    marked = installed | {path for path, found in leftovers.items() if found.is_program}
    programs = {p for p in marked - {""} if is_program_path(p) or not serves(p)}
    importers = _importers(project, project.once(ImportGraph).edges)
    loose = {path for path in leftovers if not importers[path] and is_run(path)}
    return _Users(importers, programs, installed | loose, serves)


def _users_of_js(project: Project) -> "_Users":
    modules = project.once(JsModules)

    def serves(path: str) -> bool:
        imports = modules.structures[path].imports
        is_component = path.endswith((".vue", ".svelte", ".jsx", ".tsx"))
        return is_component or any(is_web_package(imported.module) for imported in imports)

    def is_run(path: str) -> bool:
        structure = modules.structures[path]
        used = {one.module.removeprefix("node:").partition("/")[0] for one in structure.imports}
        is_chore = bool(used & _CHORE_MODULES) and "http" not in used and not structure.exports
        return is_chore and any(one.at_load for one in leftovers[path].prints)

    leftovers, importers = project.facts(JS_LEFTOVERS), _importers(project, modules.edges())
    loose = {path for path in leftovers if not importers[path] and is_run(path)}
    installed = modules.programs() & modules.structures.keys()
    marked = {path for path, found in leftovers.items() if found.is_program}
    programs = marked | {path for path in installed if not serves(path)}
    return _Users(importers, programs, installed | loose, serves)


def _importers(project: Project, imports: Mapping[str, Sequence[Edge]]) -> dict[str, set[str]]:
    importers: dict[str, set[str]] = defaultdict(set)
    for path, edges in imports.items():
        for edge in edges if project.role(path) is not Role.TEST else ():
            importers[edge.target].add(path)
    return importers


class _Users(Struct, frozen=True):
    """Who imports each file of one language, tests aside."""

    importers: Mapping[str, set[str]]
    programs: Collection[str]
    run: Collection[str]
    """The files that are installed as commands, or are there only to be run."""
    serves: Callable[[str], bool]
    """Whether a file is web code."""

    def is_command(self, path: str) -> bool:
        return path in self.run and not self.serves(path)

    def are_all_programs(self, path: str) -> bool:
        """Programs import it, directly or not, and no web code does."""
        programs = set(self.programs) - {path}
        users = set(reachable([path], lambda one: () if one in programs else self.importers[one]))
        return bool(users & programs) and not any(map(self.serves, users - programs))


RULE = DocumentedRule(
    id="debug-output",
    phase="patterns",
    category="dx",
    summary="The project has over 5 stray prints and `console.log` calls, or any debugger stop.",
    cure="Delete it, or use a logger.",
    impact=4,
    effort=9,
    standards=("CWE-489",),
    limit=5,
    tally=Tally(),
    fix=drop_debugger_stop,
    aliases=(*LOG_ALIASES, *STOP_ALIASES),
    innovation=1,
    tags=("cleanup", "logging"),
    checks=(
        ProjectCheck(find, needs=(LEFTOVERS, SCRIPTS, STRUCTURE)),
        ProjectCheck(find_in_js, needs=(JS_LEFTOVERS, *JS_FACTS)),
    ),
    module=__file__,
)
