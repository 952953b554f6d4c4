"""What a Python file shows of the project's dependencies and of how it is run."""

import ast
import re
import sys
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.manifests.commands import commands_in
from lobbi_hooks.languages.manifests.facts import Manifest, word_digest, words_in
from lobbi_hooks.languages.manifests.python_files import commands_run, read_tasks
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.tree import called_name, text_of
from lobbi_hooks.models.loader import vocabulary

# A name, a dotted path, `module:object`, or the scheme of a URL.
_REFERENCE = re.compile(r"(?P<names>[A-Za-z][\w+-]{1,40})(?P<rest>(\.\w*)*(:[\w.]+)?$|://)")
_STARTS_PROCESS = ("subprocess", "os.system", "os.exec", "invoke", "fabric")
_SCRIPT_FOLDER = r"(^|/)(scripts?|tools|bin|\.?ci|\.github)/"
_SERVES = frozenset({"run", "run_app", "serve", "serve_forever"})
_SERVER = r"\w*(app|application|server|api)|uvicorn|socketio|waitress|web"


class Usage(Struct, frozen=True, array_like=True):
    imports: tuple[str, ...]
    """Absolute and outside the standard library, cut to three parts: `google.cloud.storage`."""
    words: tuple[int, ...]
    """The `word_digest` of each package that a string may name."""
    makes_application: bool = False
    starts_application: bool = False
    tasks: Manifest | None = None
    """For a development script, what it runs."""


def usage_of(module: PythonModule) -> Usage:
    imports = sorted(set(_imports(module)))
    packages = {name.partition(".")[0] for name in imports}
    # The strings of setup.py are the declarations themselves.
    is_manifest = module.path.endswith("setup.py") and "install_requires" in module.text
    words = set() if is_manifest else {word_digest(name) for name in set(_named(module))}
    tasks = None
    if any(word in module.text for word in _STARTS_PROCESS):
        words.update(
            words_in(c for recipe in commands_run(module) for c in commands_in(recipe.script))
        )
        if "invoke" in packages or re.search(_SCRIPT_FOLDER, module.path):
            tasks = read_tasks(module)
    makers = {
        maker for package, maker in vocabulary().application_makers.items() if package in packages
    }
    taken = {alias.name for alias in module.tree.nodes(ast.alias)}
    calls = {called_name(call) for call in module.tree.nodes(ast.Call)}
    loaded = vocabulary().loaded_packages
    words.update(words_in(one for name in (calls | taken) & loaded.keys() for one in loaded[name]))
    makes = not makers.isdisjoint(calls)
    starts = not _SERVES.isdisjoint(calls) and any(map(_serves, module.tree.nodes(ast.Call)))
    return Usage(tuple(imports), tuple(sorted(words)), makes, starts, tasks)


def _serves(call: ast.Call) -> bool:
    receiver = getattr(call.func, "value", None)
    name = called_name(receiver) if isinstance(receiver, ast.Call) else getattr(receiver, "id", "")
    called = called_name(call)
    return called in _SERVES and (called != "run" or re.fullmatch(_SERVER, name) is not None)


def _imports(module: PythonModule) -> Iterator[str]:
    for statement in module.tree.nodes(ast.Import, ast.ImportFrom):
        if not getattr(statement, "level", 0):
            source = [statement.module or ""] if isinstance(statement, ast.ImportFrom) else []
            for alias in statement.names:
                parts = ".".join([*source, alias.name]).split(".")
                yield from [] if parts[0] in sys.stdlib_module_names else [".".join(parts[:3])]


def _named(module: PythonModule) -> Iterator[str]:
    tables = () if "settings" in module.path else module.tree.nodes(ast.Dict)
    keys = {key for table in tables for key in table.keys}
    for node in module.tree.nodes(ast.Constant):
        text = text_of(node)
        match = _REFERENCE.match(text) if text else None
        if match and (match["rest"] or not (node in keys or _is_data(module, node))):
            yield from match["names"].split("+")
            if match["rest"].startswith("."):
                parts = match.string.split(".")
                yield from ("".join(parts[:2]), "".join(parts[:3]))
                yield from vocabulary().loaded_packages.get(parts[-1], ())


def _is_data(module: PythonModule, node: ast.Constant) -> bool:
    """Where it stands, a bare word is a key, a label or a docstring, and loads nothing."""
    parent = module.tree.parents[node]
    return isinstance(parent, ast.Subscript | ast.Expr | ast.Compare | ast.JoinedStr | ast.Return)
