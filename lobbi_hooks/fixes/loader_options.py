"""SQLAlchemy's loader options, in the names that a file has or can import."""

import ast
import posixpath
import re

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.spelling import imported_as, spelled, visible
from lobbi_hooks.languages.python.bindings import Kind, import_source
from lobbi_hooks.languages.python.names import LOCAL

_STEP = r"(\w+)\((\w+)\.(\w+)\)"


def options_for(draft: Draft, model: ast.expr) -> list[str]:
    """`model` is the class as the query names it."""
    options = []
    for option in draft.given("option"):
        (loader, _, relation), *others = re.findall(_STEP, option)
        first = spelled(draft, model, "sqlalchemy.orm", loader)
        steps = [f"{first}({ast.unparse(model)}.{relation})"]
        steps += (
            f"{how}({class_named(draft, model, owner)}.{name})" for how, owner, name in others
        )
        options.append(".".join(steps))
    return options


def class_named(draft: Draft, model: ast.expr, name: str) -> str:
    homes = dict(pair.split(" ", 1) for pair in draft.given("home"))
    is_defined = any(binding.kind is Kind.DEFINITION for binding in visible(draft, model, name))
    if homes.get(name) == draft.place.path and is_defined and draft.tree.enclosing_function(model):
        return name
    known = (draft.names.qualified(model) or "").rpartition(".")[0]
    if known and imported_as(draft, model, name) == f"{known}.{name}":
        return name
    own_home = homes.get(draft.given("model")[0], "")
    module = _module(draft.place.path, known, own_home, homes[name]) if name in homes else None
    if module is None:
        raise UnsureError(f"it is not plain from where to import {name}")
    imports = (node for node in draft.tree.root.body if isinstance(node, ast.ImportFrom))
    if module not in map(import_source, imports):
        draft.doubt = draft.doubt or f"importing {module} here might close a cycle"
    return spelled(draft, model, module, name)


def _module(path: str, known: str, known_home: str, home: str) -> str | None:
    """The name of the file `home`, in the style in which `path` imports `known_home` as `known`."""
    # A module of models may be imported by the other one, so a new import could close a cycle.
    if home == path or not known or known.startswith(LOCAL):
        return None
    if known.startswith("."):
        way = posixpath.relpath(home, posixpath.dirname(path) or ".")
        return "." * (1 + way.count("../")) + _dotted(way.replace("../", ""))
    above, found, _ = f".{_dotted(known_home)}.".partition(f".{known}.")
    wanted = f".{_dotted(home)}"
    return wanted[len(above) + 1 :] if found and wanted.startswith(f"{above}.") else None


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("__init__").rstrip("/").replace("/", ".")
