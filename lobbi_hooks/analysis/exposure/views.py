"""Where a Python file's views use a serializer, form or schema, and whom they admit."""

import ast
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lobbi_hooks.analysis.audience import Audience, audience_of
from lobbi_hooks.analysis.exposure.serializers import members_of
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

_Audience = Audience | Literal["default"]
_Mention = tuple[Part, bool, bool]
"""A class's name, and whether rows are sent and written through it."""

_ENDINGS = ("Serializer", "Form", "Schema")
_ROUTERS = ("fastapi", "ninja")
_REFUSAL = r"(?i)40[134]|forbidden|denied|redirect|abort|no_permission"
_INJECTED = r"\b(Depends|Security|Query)\b"


class Use(Struct, frozen=True, array_like=True):
    name: str
    line: int
    sends: bool
    writes: bool
    audience: _Audience


class Views(Struct, frozen=True, array_like=True):
    uses: tuple[Use, ...]
    default: Audience | None
    """Whom DRF's `DEFAULT_PERMISSION_CLASSES` admits."""


def _extract(module: PythonModule) -> Views:
    view, text = reading_of(module), module.text
    has_uses = any(ending in text for ending in _ENDINGS) or any(
        name in text and re.search(rf"\b{name}\b", text) for name in _ROUTERS
    )
    users = (node for node in module.tree.root.body if has_uses and isinstance(node, DEFINITIONS))
    defaults = view.words(*(store.value for store in view.settings("DEFAULT_PERMISSION_CLASSES")))
    default = audience_of(re.findall(r"\w+", defaults)) if defaults else None
    return Views(tuple(use for user in users for use in _uses(view, user)), default)


def _uses(view: SyntaxView, user: Part) -> list[Use]:
    tree, routes = view.parsed.tree, vocabulary().exposure.routes
    names = (
        n for n in tree.within(user, ast.Name, ast.Attribute) if view.word(n).endswith(_ENDINGS)
    )
    mentions = [(name, *_direction(view, user, name)) for name in names]
    for function in tree.within(user, *FUNCTIONS):
        for route in (
            decorator
            for decorator in function.decorator_list
            if re.search(routes, view.written(decorator))
        ):
            mentions += _of_route(view, function, view.calls[route])
    mentions = [one for one in mentions if any(one[1:]) and view.name_of(one[0])]
    audience = _audience(view, user) if mentions else "some"
    return [
        Use(view.name_of(n), n.lineno, sends, writes, audience) for n, sends, writes in mentions
    ]


def _of_route(view: SyntaxView, function: Part, route: Call) -> Iterator[_Mention]:
    """FastAPI and Django Ninja read a body into a parameter's type, and send the declared one."""
    within, options, given = view.parsed.tree.within, view.options(route), function.args
    response = options.get("response_model") or options.get("response") or function.returns
    if response and options.keys().isdisjoint(("response_model_exclude", "response_model_include")):
        yield from ((node, True, False) for node in within(response, ast.Name, ast.Attribute))
    defaults = dict(zip(given.args[::-1], given.defaults[::-1], strict=False))
    defaults |= zip(given.kwonlyargs, given.kw_defaults, strict=True)
    for parameter in within(given, ast.arg) if route.method not in ("get", "delete") else ():
        if not re.search(_INJECTED, view.words(parameter, defaults.get(parameter) or parameter)):
            yield from ((node, False, True) for node in within(parameter, ast.Name, ast.Attribute))


def _direction(view: SyntaxView, user: Part, name: Part) -> tuple[bool, bool]:
    known, holder = vocabulary().exposure, view.parsed.tree.parents[name]
    if isinstance(holder, ast.Call) and holder.func is name:
        options = {keyword.arg for keyword in holder.keywords}
        is_bound = "data" in options or "POST" in view.words(holder).split()
        is_field = any(isinstance(ancestor, ast.Assign) for ancestor in view.ancestors(holder))
        is_nested = is_field and view.function_of(holder) is None and "write_only" not in options
        return is_nested or (bool(holder.args) and not is_bound), is_bound
    if not isinstance(holder, ast.Assign | ast.Return) or not isinstance(user, ast.ClassDef):
        return False, False
    bases, methods = view.words(*user.bases), {view.word(statement) for statement in user.body}
    writes = bool(re.search(known.writing_views, bases))
    # A generic view answers a write with the row.
    echoes = writes and methods.isdisjoint(("create", "post", "update"))
    sends = echoes or bool(re.search(known.sending_views, bases))
    return sends and isinstance(holder, ast.Assign), writes


def _audience(view: SyntaxView, user: Part) -> _Audience:
    known, within = vocabulary().exposure, view.parsed.tree.within
    bases = getattr(user, "bases", [])
    # A parameter's own name guards nothing, nor does a test that turns nobody away.
    given = (n for node in within(user, ast.arguments) for n in within(node, ast.Call, ast.arg))
    declared = (one.annotation if isinstance(one, ast.arg) else one for one in given)
    tests = list(within(user, ast.If, ast.Assert))
    guards = [*bases, *filter(None, declared), *(test.test for test in tests if _refuses(test))]
    guards += [value for name, value in members_of(user).items() if "permission" in name]
    for decorator in (one for node in within(user, *DEFINITIONS) for one in node.decorator_list):
        guards += [
            n for n in view.sources(decorator, shared=True) if not isinstance(n, DEFINITIONS)
        ]
    words = view.words(*guards).split() + re.findall(r"\w*permission\w*", view.words(user))
    if (audience := audience_of(words)) != "anyone":
        return audience
    is_plain = all(view.name_of(base).startswith(known.libraries) for base in bases)
    hints = [view.path, *view.words(*(test.test for test in tests)).split()]
    if not is_plain or audience_of(hints) != "anyone":
        return "some"
    is_default = "rest_framework" in view.text and "permission_classes" not in words
    return "default" if is_default else "anyone"


def _refuses(test: ast.If | ast.Assert) -> bool:
    """`if not user.is_staff: raise ...`, and not the `if user.is_staff: return ...` of a choice."""
    if isinstance(test, ast.Assert):
        return True
    is_negated = any(
        isinstance(node, ast.Not | ast.NotEq | ast.NotIn) for node in ast.walk(test.test)
    )
    last = (test.body if is_negated else test.orelse)[-1:]
    return any(
        isinstance(statement, ast.Raise) or re.search(_REFUSAL, ast.unparse(statement))
        for statement in last
    )


VIEWS = Extractor(name="python-serializer-uses", language=PYTHON, extract=_extract, returns=Views)
