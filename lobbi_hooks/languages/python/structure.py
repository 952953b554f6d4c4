"""What a module imports and defines: the facts from which files are linked."""

import ast

from msgspec import Struct, json
from msgspec.structs import replace

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.python.bindings import import_source
from lobbi_hooks.languages.python.module import PythonModule, span
from lobbi_hooks.languages.python.tree import FUNCTIONS, Definition, text_of


class Import(Struct, frozen=True, array_like=True):
    module: str
    """A relative import keeps its leading dots."""
    name: str
    """What is taken from the module; empty for `import module`."""
    bound: str
    """The name that it binds at module level; empty inside a function or class."""
    line: int
    end_line: int
    at_load: bool
    """It runs when the module is imported: not lazily, in a function, for types or as a script."""


class Defined(Struct, frozen=True, array_like=True):
    symbol: str
    is_class: bool
    line: int
    end_line: int
    bases: tuple[str, ...] = ()
    """Qualified, as are the decorators."""
    decorators: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    """Those that can be passed by position."""


class Structure(Struct, frozen=True, array_like=True):
    imports: tuple[Import, ...]
    definitions: dict[str, Defined]
    """By symbol: `function`, `Class`, `Class.method`."""
    variables: dict[str, str]
    """Module-level variables, each with the qualified name that it is an alias of, if any."""
    identity: str
    """Stays the same when the file is renamed."""
    interface: str
    """A digest of its path, imports, definitions and variables, without their lines."""


def structure_of(module: PythonModule) -> Structure:
    tree = module.tree
    imports = [_import(module, alias) for alias in tree.nodes(ast.alias)]
    definitions = [_defined(module, node) for node in tree.definitions()]
    variables = _variables(module)
    interface = (
        [(imported.module, imported.name, imported.bound) for imported in imports],
        [replace(definition, line=0, end_line=0) for definition in definitions],
        variables,
    )
    return Structure(
        imports=tuple(imports),
        definitions={definition.symbol: definition for definition in definitions},
        variables=variables,
        identity=module.anchors.of_file().code,
        interface=digest(module.path, json.encode(interface).decode()),
    )


def _import(module: PythonModule, alias: ast.alias) -> Import:
    statement = module.tree.parents[alias]
    if isinstance(statement, ast.ImportFrom):
        source, name = import_source(statement), alias.name
    else:
        source, name = alias.name, ""
    bound = "" if module.tree.owner(statement) else alias.asname or name or source
    at_load = not getattr(statement, "is_lazy", False) and _runs_at_load(module, statement)
    return Import(source, name, bound, *span(statement), at_load)


def _runs_at_load(module: PythonModule, node: ast.AST) -> bool:
    for parent in module.tree.ancestors(node):
        if isinstance(parent, FUNCTIONS):
            return False
        if isinstance(parent, ast.If) and _on_import(module, parent.test) == (
            node in parent.orelse
        ):
            return False
        node = parent
    return True


def _on_import(module: PythonModule, test: ast.expr) -> bool | None:
    """The value of a condition when the module is imported, if it is certain."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = _on_import(module, test.operand)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        values = {_on_import(module, value) for value in test.values}
        deciding = isinstance(test.op, ast.Or)
        return deciding if deciding in values else None if None in values else not deciding
    if isinstance(test, ast.Constant):
        return bool(test.value)
    is_for_types = (module.names.qualified(test) or "").endswith((".TYPE_CHECKING", ".MYPY"))
    return False if is_for_types or is_main_guard(test) else None


def is_main_guard(test: ast.expr) -> bool:
    """`__name__ == "__main__"`, either way round."""
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return "__main__" in (text_of(test.left), text_of(test.comparators[0]))


def _defined(module: PythonModule, node: Definition) -> Defined:
    decorators = _named(module, node.decorator_list)
    symbol = module.tree.symbol(node)
    if isinstance(node, ast.ClassDef):
        return Defined(symbol, True, *span(node), _named(module, node.bases), decorators)
    parameters = tuple(parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args))
    return Defined(symbol, False, *span(node), (), decorators, parameters)


def _named(module: PythonModule, nodes: list[ast.expr]) -> tuple[str, ...]:
    """Qualified names without arguments: `route` for `route("/")`, `Base` for `Base[T]`."""
    bare = (n.value if isinstance(n, ast.Subscript) else getattr(n, "func", n) for n in nodes)
    return tuple(module.names.qualified(node) or "" for node in bare)


def _variables(module: PythonModule) -> dict[str, str]:
    return {
        name.id: (name is target and module.names.qualified(value)) or ""
        for target, value in module.tree.assignments()
        for name in getattr(target, "elts", [target])
        if isinstance(name, ast.Name) and module.tree.owner(name) is None
    }
