"""Which code belongs to a command-line program, whose prints are its output."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.routes import route_decorator
from lobbi_hooks.languages.python.structure import is_main_guard
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS, Definition
from lobbi_hooks.languages.text import TextFile, text_language
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

_TERMINAL_NAMES = ("sys.argv", "builtins.input", "getpass.getpass")
_COMMAND_DECORATORS = {"command", "group"}
_COMMAND_BASES = ("Command", "CommandBase")
_ENTRY_POINT = r"""=\s*["']?([A-Za-z_][\w.]*)\s*:\s*[A-Za-z_][\w.]*\s*(["'\[]|$)"""
_SCRIPTS_TABLE = r"scripts\b"
_ANY_TABLE = r"""\s*(\[[\w."' -]+\]\s*$|["']?[\w.]+["']?\s*[=:]\s*\[?\s*$)"""


def is_web_library(name: str) -> bool:
    return name.partition(".")[0] in vocabulary().web_libraries


def _scripts_in(file: TextFile) -> tuple[str, ...]:
    """The modules named as `command = module:function`, which all three manifests write alike."""
    modules, in_js = [], False
    for line in file.lines:
        if re.search(_SCRIPTS_TABLE, line):
            in_js = True
        elif re.match(_ANY_TABLE, line):
            in_js = False
        modules += [match[1] for match in re.finditer(_ENTRY_POINT, line) if in_js]
    return tuple(modules)


def _is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in ("pyproject.toml", "setup.cfg", "setup.py")


SCRIPTS = Extractor(
    name="console-scripts",
    language=text_language("script-manifest", _is_manifest),
    extract=_scripts_in,
    returns=tuple[str, ...],
)


class CommandSigns:
    """What one file shows of being run from a terminal."""

    def __init__(self, module: PythonModule) -> None:
        self._module = module
        self._tree = module.tree

    @cached_property
    def _libraries(self) -> set[str]:
        plain = (alias.name for node in self._tree.nodes(ast.Import) for alias in node.names)
        sources = (node.module or "" for node in self._tree.nodes(ast.ImportFrom) if not node.level)
        return {name.partition(".")[0] for name in (*plain, *sources)}

    @cached_property
    def is_whole(self) -> bool:
        """The file is a command and nothing else: a web application may only hold some."""
        if self._libraries & vocabulary().web_libraries:
            return False
        return self._module.text.startswith("#!") or bool(
            self._libraries & vocabulary().command_libraries
        )

    @property
    def can_start(self) -> bool:
        return self.is_whole or any(is_main_guard(node.test) for node in self._tree.nodes(ast.If))

    def runs(self, node: ast.AST) -> bool:
        """Whether the node is part of a command, or of what a command uses in this file."""
        if self.is_whole:
            return True
        return not self._is_served(node) and not self._parts.isdisjoint(self._tree.ancestors(node))

    def _is_served(self, node: ast.AST) -> bool:
        """It is in a request handler, which is no command even if a command starts its server."""
        if not self._libraries & vocabulary().web_libraries:
            return False
        return any(
            any(parameter.arg == "request" for parameter in function.args.args)
            or any(route_decorator(self._module, expr) for expr in function.decorator_list)
            for function in self._tree.ancestors(node)
            if isinstance(function, FUNCTIONS)
        )

    @cached_property
    def _parts(self) -> set[ast.AST]:
        by_name: dict[str, list[Definition]] = defaultdict(list)
        for definition in self._tree.definitions():
            if self._tree.owner(definition) is None:
                by_name[definition.name].append(definition)

        def used_by(part: ast.AST) -> Iterator[ast.AST]:
            for name in self._tree.within(part, ast.Name):
                yield from () if self._is_served(name) else by_name.pop(name.id, ())

        return set(reachable(self._starts(), used_by))

    def _starts(self) -> Iterator[ast.AST]:
        tree = self._tree
        yield from (one for one in tree.nodes(ast.If) if is_main_guard(one.test))
        yield from filter(self._is_command, tree.definitions())
        for node in filter(self._uses_terminal, tree.nodes(ast.Name, ast.Attribute)):
            around = next((n for n in tree.ancestors(node) if isinstance(n, DEFINITIONS)), None)
            if around or not self._libraries & vocabulary().web_libraries:
                yield around or tree.root

    def _uses_terminal(self, node: ast.expr) -> bool:
        name = self._module.names.qualified(node) or ""
        return name in _TERMINAL_NAMES or name.partition(".")[0] in vocabulary().command_libraries

    def _is_command(self, definition: Definition) -> bool:
        if isinstance(definition, ast.ClassDef):
            bases = (self._module.names.qualified(base) or "" for base in definition.bases)
            return any(base.endswith(_COMMAND_BASES) for base in bases)
        decorators = {getattr(getattr(d, "func", d), "attr", "") for d in definition.decorator_list}
        is_main = definition.name in ("main", "cli") and not decorators
        return is_main or bool(decorators & _COMMAND_DECORATORS)
