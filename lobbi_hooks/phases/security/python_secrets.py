"""Finding credentials in the literals of a Python module."""

import ast
import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.labels import (
    Labelled,
    labelled_strings,
    literal_text,
    signing_keys,
)
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import called_name, is_docstring, text_of
from lobbi_hooks.languages.secrets import (
    Secret,
    credential_named,
    secret_named,
    secrets_within,
    shaped_in,
    signing_key,
)
from lobbi_hooks.phases.security.secret_search import ILLUSTRATIONS, Found, by_shape, is_help

_LONGEST_SPAN, _SHORTEST = 5, 8
_DEBUG = r"(not )?([\w.]*\.)?(DEBUG|debug|config\['DEBUG'\])"
_HELP_OPTIONS = ("help", "help_text", "usage", "epilog")


def in_python(module: PythonModule) -> Iterator[Found]:
    reported: set[ast.AST] = set()
    for literal in labelled_strings(module, credential_named):
        secret = secret_named(literal.name, literal.text) or _in_pieces(module, literal)
        if secret and literal.node not in reported:
            reported.add(literal.node)
            if not _illustrates(module, literal.node):
                is_stand_in = _is_stand_in(module, literal.node)
                yield Found(secret, *_lines(literal), _signature(module, literal), is_stand_in)
    for literal, is_setting in signing_keys(module):
        if literal.node not in reported and (
            key := signing_key(literal.text, is_setting=is_setting)
        ):
            reported.add(literal.node)
            yield Found(key, *_lines(literal), is_stand_in=_is_stand_in(module, literal.node))
    for node in module.tree.nodes(ast.Constant):
        text = literal_text(node)
        if not text or len(text) <= _SHORTEST or node in reported:
            continue
        for secret in secrets_within(text):
            if not is_docstring(module.tree.parents[node]) and not _illustrates(module, node):
                is_stand_in = is_help(text) or _is_stand_in(module, node)
                yield Found(secret, *span(node), is_stand_in=is_stand_in)


def _is_stand_in(module: PythonModule, node: ast.AST) -> bool:
    """It is in an option's help, or on the side of a test of `DEBUG` that production leaves."""
    for parent in module.tree.ancestors(node):
        if isinstance(parent, ast.keyword) and parent.arg in _HELP_OPTIONS:
            return True
        if isinstance(parent, ast.If | ast.IfExp):
            test = ast.unparse(parent.test)
            side = parent.orelse if test.startswith("not ") else parent.body
            if re.fullmatch(_DEBUG, test) and node in (side if isinstance(side, list) else [side]):
                return True
        node = parent
    return False


def _illustrates(module: PythonModule, node: ast.AST) -> bool:
    """Whether it is part of an example in the description of an API."""
    for parent in module.tree.ancestors(node):
        match parent:
            case ast.keyword(arg=name) if name in ILLUSTRATIONS:
                return True
            case ast.Call() if called_name(parent) == "OpenApiExample":
                return True
            case ast.Dict(keys=keys, values=values) if node in values:
                if text_of(keys[values.index(node)]) in ILLUSTRATIONS:
                    return True
        node = parent
    return False


def _in_pieces(module: PythonModule, literal: Labelled) -> Secret | None:
    """A provider's key that the file's text does not show, as it is split over literals."""
    found = next(by_shape(literal.text), None)
    if found is None:
        return None
    first, last = span(literal.node)
    return None if any(shaped_in("\n".join(module.lines[first - 1 : last]))) else found.secret


def _signature(module: PythonModule, literal: Labelled) -> tuple[Evidence, ...]:
    """Bandit reports a default on the `def` line, and merges with a hit that points there."""
    if not isinstance(literal.holder, ast.arg):
        return ()
    function = module.tree.parents[module.tree.parents[literal.holder]]
    return (module.evidence(function, "It is a default in this signature."),)


def _lines(literal: Labelled) -> tuple[int, int]:
    """With a short statement around it, as a formatter may part a literal from its comment."""
    (first, last), (start, end) = span(literal.node), span(literal.holder)
    is_around = start <= first and last <= end < start + _LONGEST_SPAN
    return (start, end) if is_around else (first, last)
