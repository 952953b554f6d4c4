"""Follows a project's calls into the source of its Python environment, which is never imported."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.tree import called_name, text_of
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import read_file
from lobbi_hooks.survey.library_docs.api import ApiDeclaration, Passage, passage

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_DEPRECATES = re.compile(r"_?(deprecated?|became_legacy)(_\d+)?")
_WARNS = re.compile(r"Deprecat\w*Warning|RemovedIn\w+|PydanticDeprecated\w+|^[\w.]*warn_deprecated")
_WRAPPERS = ("Optional", "Annotated", "ClassVar", "Final")


class _Value(Struct, frozen=True):
    """A module, a class or a function."""

    file: Path
    node: ast.AST | None
    """None for a folder without `__init__.py`."""
    is_instance: bool = False
    entered: Path | None = None
    """The first file of a library on the way to it."""


def _parsed(file: Path) -> PythonModule | None:
    with suppress(UnreadableError):
        if isinstance(data := read_file(file), bytes):
            return PythonModule(SourceFile(file.name, Role.SOURCE, data))
    return None


class PythonApi:
    def __init__(self, project: Project, site: Path) -> None:
        self._root, self._site, self._modules = project.snapshot.root, site, project.once(Modules)
        self._read, self._declared = cache(_parsed), cache(self._declaration)
        self._members: dict[tuple[_Value, str], _Value | None] = {}
        self._values: dict[ast.AST, _Value | None] = {}

    def calls_in(self, path: str) -> Iterator[tuple[ApiDeclaration, Path | None, int]]:
        """With the file by which each enters a library, and its line. Subclassing counts."""
        module = self._read(file := self._root / path)
        if module is None:
            return
        used = [call.func for call in module.tree.nodes(ast.Call)]
        used += [
            decorator
            for definition in module.tree.definitions()
            for decorator in definition.decorator_list
        ]
        used += [base for cls in module.tree.nodes(ast.ClassDef) for base in cls.bases]
        for node in (expr for expr in used if not isinstance(expr, ast.Call)):
            with suppress(RecursionError):
                found = self._value(file, node)
                entered = found.entered if found and not found.is_instance else None
                if found and entered and isinstance(found.node, _Definition):
                    line = node.end_lineno or node.lineno
                    yield self._declared(found.file, found.node), entered, line

    def _module(self, base: Path) -> _Value | None:
        files = (Path(f"{base}{end}") for end in ("/__init__.py", ".py", "/__init__.pyi", ".pyi"))
        if file := next(filter(Path.is_file, files), None):
            return self._opened(file)
        return _Value(base / "__init__.py", None) if base.is_dir() else None

    def _opened(self, file: Path) -> _Value | None:
        module, entered = self._read(file), file if file.is_relative_to(self._site) else None
        return _Value(file, module.tree.root, entered=entered) if module else None

    def _imported(self, file: Path, target: str) -> _Value | None:
        first, *rest = names = target.strip(".").split(".")
        if dots := len(target) - len(target.lstrip(".")):
            found, rest = self._module(file.parents[:dots][-1]), list(filter(None, names))
        elif file.is_relative_to(self._site):
            found = self._module(self._site / first)
        else:
            path = file.relative_to(self._root).as_posix()
            own = self._modules.find(path, first) or ""
            found = self._opened(self._root / own) if own else self._module(self._site / first)
        for name in rest:
            # In `from a.b import b`, the first `b` is the module, whatever `a` binds to the name.
            inner = found and name is not rest[-1] and self._submodule(found, name)
            found = inner or self._member(found, name)
        return found

    def _submodule(self, owner: _Value, name: str) -> _Value | None:
        return self._module(owner.file.parent / name) if owner.file.stem == "__init__" else None

    def _member(self, owner: _Value | None, name: str) -> _Value | None:
        if owner is None:
            return None
        if (key := (owner, name)) not in self._members:
            is_module = not isinstance(owner.node, _Definition)
            # While it is sought, `from . import name` can only mean the module.
            self._members[key] = self._submodule(owner, name) if is_module else None
            found = _first(self._candidates(owner, name)) or self._members[key]
            self._members[key] = found and replace(found, entered=owner.entered or found.entered)
        return self._members[key]

    def _candidates(self, owner: _Value, name: str) -> Iterator[_Value | None]:
        file, node, module = owner.file, owner.node, self._read(owner.file)
        if not module or not isinstance(node, ast.Module | ast.ClassDef):
            return
        if bound := module.names.bound_in(node, name):
            yield self._bound(file, bound)
        elif isinstance(node, ast.Module):
            stars = (
                self._imported(file, binding.target[:-1])
                for binding in module.names.bound_in(node, "*")
            )
            yield from (self._member(star, name) for star in stars)
        else:
            # `self.name = ...` in a method, or a bare `name: Type` in the class.
            for part in module.tree.within(node, ast.Attribute, ast.Name):
                statement = module.tree.parents[part]
                wanted = name if statement in node.body else f"self.{name}"
                if (
                    isinstance(getattr(part, "ctx", None), ast.Store)
                    and ast.unparse(part) == wanted
                ):
                    yield self._assigned(file, statement, getattr(statement, "value", None))
            yield from (self._member(self._value(file, base), name) for base in node.bases)

    def _bound(self, file: Path, bindings: list[Binding]) -> _Value | None:
        """The implementation comes before its overloads."""
        ordered = sorted(bindings, key=lambda binding: "overload" in _decorators(binding.node))
        return _first(self._held(file, binding) for binding in ordered)

    def _held(self, file: Path, binding: Binding) -> _Value | None:
        node, module = binding.node, self._read(file)
        assert module
        if binding.kind is Kind.IMPORT:
            return self._imported(file, binding.target)
        if isinstance(node, ast.arg) and node.arg == "self":
            classes = (
                ancestor
                for ancestor in module.tree.ancestors(node)
                if isinstance(ancestor, ast.ClassDef)
            )
            return _first(_Value(file, cls, is_instance=True) for cls in classes)
        if isinstance(node, ast.arg):
            return self._instance(file, node.annotation)
        if any(decorator.endswith("property") for decorator in _decorators(node)):
            return self._instance(file, getattr(node, "returns", None))
        if binding.kind in (Kind.VALUE, Kind.CONTEXT):
            return self._assigned(file, module.tree.parents[node], binding.value)
        return _Value(file, node) if binding.kind is Kind.DEFINITION else None

    def _assigned(self, file: Path, statement: ast.AST, value: ast.expr | None) -> _Value | None:
        annotation = getattr(statement, "annotation", None)
        return self._instance(file, annotation) or self._value(file, value)

    def _instance(self, file: Path, annotation: ast.expr | None) -> _Value | None:
        found = self._value(file, annotation)
        is_class = found and isinstance(found.node, ast.ClassDef)
        return replace(found, is_instance=True) if found and is_class else None

    def _value(self, file: Path, node: ast.expr | None) -> _Value | None:
        if node is not None and node not in self._values:
            self._values[node] = None  # `a = a.b()` must end
            self._values[node] = self._evaluated(file, node)
        return self._values[node] if node else None

    def _evaluated(self, file: Path, node: ast.expr) -> _Value | None:
        module = self._read(file)
        assert module
        match node:
            case ast.Name() if bindings := module.names.bindings_of(node):
                return self._bound(file, bindings)
            case ast.Name(id=name) | ast.Constant(value=str(name)) if name.isidentifier():
                is_text = isinstance(node, ast.Constant) and not _is_annotation(module, node)
                return None if is_text else self._member(_Value(file, module.tree.root), name)
            case ast.Attribute():
                return self._member(self._value(file, node.value), node.attr)
            case ast.Subscript(slice=ast.Tuple(elts=[inner, *_]) | inner) if _wraps(node):
                return self._value(file, inner)
            case ast.Subscript(value=inner) | ast.BinOp(left=inner, op=ast.BitOr()):
                found = self._value(file, inner)
                return None if found and found.is_instance else found
            case ast.Await():
                return self._value(file, node.value)
            case ast.Call():
                return self._result(file, node.func)
        return None

    def _result(self, file: Path, callee: ast.expr) -> _Value | None:
        called = self._value(file, callee)
        if called is None or called.is_instance:
            return None
        if isinstance(called.node, ast.ClassDef):
            return replace(called, is_instance=True)
        returns = getattr(called.node, "returns", None)
        if returns and isinstance(callee, ast.Attribute) and "Self" in ast.unparse(returns):
            return self._instance(file, callee.value)
        made = self._instance(called.file, returns)
        return made and replace(made, entered=called.entered or made.entered)

    def _declaration(self, file: Path, node: _Definition) -> ApiDeclaration:
        module = self._read(file)
        assert module
        made = module.names.bound_in(node, "__init__") if isinstance(node, ast.ClassDef) else []
        function = made[-1].node if made and isinstance(made[-1].node, _Definition) else node
        text, docstring = ast.get_docstring(node) or "", node.body[0]
        summary = text.partition("\n\n")[0]
        advice, is_deprecated = _deprecation(module, node, function)
        return ApiDeclaration(
            module.tree.symbol(node),
            file,
            passage(_signature(node.name, function), function.lineno, function.body[0].lineno - 1),
            passage(summary, docstring.lineno, docstring.lineno + summary.count("\n") + 1),
            advice,
            is_deprecated,
        )


def _first(values: Iterable[_Value | None]) -> _Value | None:
    return next(filter(None, values), None)


def _last_name(node: ast.expr) -> str:
    return called_name(node) if isinstance(node, ast.Call) else ast.unparse(node).split(".")[-1]


def _decorators(node: ast.AST) -> list[str]:
    return list(map(_last_name, getattr(node, "decorator_list", ())))


def _wraps(node: ast.Subscript) -> bool:
    return _last_name(node.value) in _WRAPPERS


def _is_annotation(module: PythonModule, node: ast.expr) -> bool:
    parent = module.tree.parents[node]
    return node in (getattr(parent, "annotation", None), getattr(parent, "returns", None))


def _signature(name: str, node: _Definition) -> str:
    if isinstance(node, ast.ClassDef):
        return f"class {name}({', '.join(map(ast.unparse, node.bases))})".removesuffix("()")
    parameters = re.sub(r"^(self|cls)\b(, )?(/(, )?)?", "", ast.unparse(node.args))
    returns = f" -> {ast.unparse(node.returns)}" if node.returns and node.name == name else ""
    return f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}{name}({parameters}){returns}"


def _deprecation(
    module: PythonModule, node: _Definition, function: _Definition
) -> tuple[Passage | None, bool]:
    """The library's advice, and whether it holds for every call."""
    marks = (*node.decorator_list, *function.decorator_list)
    sure = [mark for mark in marks if _DEPRECATES.fullmatch(_last_name(mark))]
    calls = (
        module.tree.within(function, ast.Call)
        if function is not node or not isinstance(node, ast.ClassDef)
        else []
    )
    warnings = [
        call for call in calls if "warn" in called_name(call) and _WARNS.search(ast.unparse(call))
    ]
    sure += [warning for warning in warnings if module.tree.statement(warning) in function.body]
    for expr in (*sure, *warnings):
        words = map(_words, module.tree.within(expr, ast.Constant, ast.JoinedStr))
        said = max(words, key=len, default="") or ast.unparse(expr)
        return passage(said, expr.lineno, expr.end_lineno or 0), bool(sure)
    return None, False


def _words(node: ast.expr) -> str:
    return ast.unparse(node)[2:-1] if isinstance(node, ast.JoinedStr) else text_of(node) or ""
