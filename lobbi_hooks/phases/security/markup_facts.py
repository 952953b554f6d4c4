"""What one file marks as safe HTML, and what its functions and constants are made of."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import Function, argument, called_name
from lobbi_hooks.phases.security import markup_knowledge as known
from lobbi_hooks.phases.security.flow.calls import (
    RECEIVERS,
    Call,
    Signature,
    reference,
    signature_of,
)
from lobbi_hooks.phases.security.markup import Markup, Part, Source
from lobbi_hooks.project.extractor import Extractor

_REVIEWED = regex(r"#\s*noqa:[\w\s,]*\bS(308|703|704)\b", re.IGNORECASE)
_OPAQUE = Part(Source.UNKNOWN)


class Marking(Struct, frozen=True, array_like=True):
    hit: Hit
    """Its message is the name of the sink."""
    parts: tuple[Part, ...]
    is_filter: bool
    """In a template filter, whose argument is whatever the page shows."""
    is_reviewed: bool
    """It is plainly meant: by a `noqa` for ruff's form of this check, or an `if is_html`."""
    fixed: tuple[str, ...]
    """The parameters that may not be a user's: the file passes only literals, or a form does."""


class Made(Struct, frozen=True, array_like=True):
    parts: tuple[Part, ...]
    signature: Signature | None = None
    """None for a constant."""


class Markings(Struct, frozen=True, array_like=True):
    sinks: tuple[Marking, ...]
    made: dict[str, Made]
    calls: tuple[Call[Part], ...]


def _markings_of(module: PythonModule) -> Markings:
    markup = Markup(module)
    may_mark = any(
        word in module.text for word in ("mark_safe", "Markup", "SafeString", "SafeText")
    )
    sinks = tuple(_sinks(module, markup)) if may_mark else ()
    made = dict(_constants(module, markup))
    for function in module.tree.functions():
        if values := markup.returns.get(function):
            is_marked = may_mark and _marker(module, function)
            parts = () if is_marked else markup.parts(*values)
            # A function that is left out is unknown anyway, but a method may hide a base's.
            if parts != (_OPAQUE,) or module.tree.owner(function):
                made[module.tree.symbol(function)] = Made(parts, signature_of(function))
    return Markings(sinks, made, markup.calls.close(markup.parts))


def _marker(module: PythonModule, function: Function) -> ast.expr | None:
    return next(
        (d for d in function.decorator_list if module.names.qualified(d) in known.SINKS), None
    )


def _sinks(module: PythonModule, markup: Markup) -> Iterator[Marking]:
    reviewed = {comment.line for comment in module.comments(_REVIEWED)}

    def marking(node: ast.expr, name: str, parts: tuple[Part, ...], at: Function | None) -> Marking:
        decorators = (getattr(one, "func", one) for one in (at.decorator_list if at else ()))
        is_filter = any(getattr(one, "attr", "").endswith("filter") for one in decorators)
        is_reviewed = any(span(node)[0] <= line <= span(node)[1] for line in reviewed)
        is_reviewed |= _is_opted_into(module, node)
        fixed = tuple(_fixed(module, at)) if at else ()
        return Marking(module.hit(node, name), parts, is_filter, is_reviewed, fixed)

    for call in module.tree.nodes(ast.Call):
        if module.names.callee(call) in known.SINKS:
            is_undone = getattr(module.tree.parents[call], "attr", None) in known.TO_TEXT
            parts = () if is_undone else markup.parts(argument(call, 0, "s", "object", "base"))
            yield marking(
                call, f"{called_name(call)}()", parts, module.tree.enclosing_function(call)
            )
    for function in module.tree.functions():
        if marker := _marker(module, function):
            parts = markup.parts(*markup.returns.get(function, ()))
            yield marking(marker, f"@mark_safe on {function.name}()", parts, function)


def _is_opted_into(module: PythonModule, node: ast.expr) -> bool:
    tree = module.tree
    tests = (one.test for one in tree.ancestors(node) if isinstance(one, ast.If | ast.IfExp))
    words = (getattr(n, "attr", "") or getattr(n, "id", "") for t in tests for n in tree.subtree(t))
    return any(map(known.SAYS_SAFE.search, words))


def _fixed(module: PythonModule, function: Function) -> Iterator[str]:
    positional = signature_of(function).positional
    if function.name == "__call__" and positional == ("field",):
        yield signature_of(function).keywords  # a WTForms widget's HTML attributes
    if function.name == "render" and positional[:2] == ("name", "value"):
        yield "name"  # a widget's
    own = f"{LOCAL}.{module.tree.symbol(function)}"
    calls = [
        call
        for call in module.tree.nodes(ast.Call)
        if called_name(call) == function.name and reference(module, call.func) == own
    ]
    for index, name in enumerate(positional if calls else ()):
        is_spread = any(one.arg is None for call in calls for one in call.keywords)
        given = (argument(call, index, name) for call in calls)
        if not is_spread and all(one is None or isinstance(one, ast.Constant) for one in given):
            yield name


def _constants(module: PythonModule, markup: Markup) -> Iterator[tuple[str, Made]]:
    """Variables of the module and of its classes, with all that the file assigns to them."""
    tree = module.tree
    parts: dict[str, list[Part]] = defaultdict(list)
    for target, value in tree.assignments():
        match target:
            case ast.Name(name) if (owner := tree.owner(target)) is None:
                parts[name] += map(_unbound, markup.parts(value, *markup.added_to(target)))
            case ast.Name(name) if isinstance(owner, ast.ClassDef):
                parts[f"{tree.symbol(owner)}.{name}"] += _of_class(module, markup, target, value)
            case ast.Attribute(ast.Name(receiver), name) if receiver in RECEIVERS:
                symbol = f"{tree.symbol(target).rpartition('.')[0]}.{name}"
                parts[symbol] += map(_unbound, markup.parts(value))
    return ((name, Made(tuple(dict.fromkeys(found)))) for name, found in parts.items())


def _of_class(
    module: PythonModule, markup: Markup, target: ast.Name, value: ast.expr
) -> tuple[Part, ...]:
    maker = called_name(value) if isinstance(value, ast.Call) else ""
    if known.SAFE_FIELD.search(maker):
        return ()
    if isinstance(value, ast.Call) and argument(value, None, "choices"):
        return (Part(Source.NUMBER),)
    if maker.endswith(("Field", "Column", "mapped_column")):
        return (_stored(target),)
    # An annotated default, or None, is there for each instance to replace.
    is_default = isinstance(module.tree.parents[target], ast.AnnAssign) and not target.id.isupper()
    if is_default or (isinstance(value, ast.Constant) and value.value is None):
        return (_OPAQUE,)
    return markup.parts(value)


def _stored(field: ast.Name) -> Part:
    is_number = known.NUMBER.search(field.id)
    return Part(Source.NUMBER) if is_number else Part(Source.ATTRIBUTE, field.id, field.lineno)


def _unbound(part: Part) -> Part:
    """A parameter means nothing outside its function."""
    return _OPAQUE if part.source is Source.PARAMETER else part


MARKINGS = Extractor(
    name="python-markings", language=PYTHON, extract=_markings_of, returns=Markings
)
