"""setup.py, and the task files that are written in Python. Only what is literal is read."""

import ast
from collections.abc import Iterator

from lobbi_hooks.languages.manifests.commands import Recipe, with_recipes
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.manifests.requirements import dependencies
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.models.loader import vocabulary


def read(module: PythonModule) -> Manifest:
    if module.path.rpartition("/")[2] != "setup.py":
        return read_tasks(module)
    calls = (call for call in module.tree.nodes(ast.Call) if called_name(call) == "setup")
    call = next(calls, None)
    if call is None or not any(tool in module.text for tool in ("setuptools", "distutils")):
        return Manifest()
    entry_points = [text for _, text in _strings(module, argument(call, None, "entry_points"))]
    has_command = "console_scripts" in "".join(entry_points) or argument(call, None, "scripts")
    name = text_of(argument(call, None, "name")) or ""
    manifest = Manifest(
        is_package=True,
        name=name if name.isprintable() else "",
        dependencies=tuple(dependencies(_items(module, argument(call, None, "install_requires")))),
        configures=("build-system", "entry-point") if has_command else ("build-system",),
    )
    return with_recipes(manifest, (), entry_points)


def _strings(module: PythonModule, node: ast.expr | None) -> Iterator[tuple[int, str]]:
    constants = module.tree.within(module.names.value_of(node), ast.Constant) if node else []
    return (
        (constant.lineno, constant.value)
        for constant in constants
        if isinstance(constant.value, str)
    )


def _items(module: PythonModule, node: ast.expr | None) -> Iterator[tuple[int, str]]:
    value = node and module.names.value_of(node)
    if isinstance(value, ast.BinOp):
        # The parts are not followed further: `x = x + [...]` in a loop would never end.
        parts = [module.names.value_of(side) for side in (value.left, value.right)]
    else:
        parts = [value] if value else []
    for part in parts:
        for item in part.elts if isinstance(part, ast.List | ast.Tuple) else [part]:
            yield from enumerate((text_of(item) or "").split("\n"), item.lineno)


def read_tasks(module: PythonModule) -> Manifest:
    named = [
        Recipe(function.name.removeprefix("task_"), function.lineno, function.name)
        for function in module.tree.functions()
        if function.decorator_list or function.name.startswith("task_")
    ]
    return with_recipes(Manifest(), [*named, *commands_run(module)])


def commands_run(module: PythonModule) -> Iterator[Recipe]:
    """The literal parts of each command that the module starts."""
    for call in module.tree.nodes(ast.Call):
        if called_name(call) in vocabulary().command_runners:
            words = [text for arg in call.args for _, text in _strings(module, arg)]
            yield Recipe("", call.lineno, " ".join(words))
