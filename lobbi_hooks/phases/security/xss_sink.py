"""Unescaped values that are marked as safe HTML."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name
from lobbi_hooks.phases.security.markup import SINKS, Unescaped
from lobbi_hooks.project.extractor import FileCheck

_BANDIT = ("B308", "B703", "B704")
_MAY_BE_HTML = re.compile(r"html|safe|render|escaped|sanit|^[A-Z_]+$")


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    if not any(word in module.text for word in ("mark_safe", "Markup", "SafeString", "SafeText")):
        return
    for call in module.tree.nodes(ast.Call):
        if module.names.callee(call) in SINKS:
            yield _judged(module, call)


def _judged(module: PythonModule, call: ast.Call) -> Hit:
    parts = list(Unescaped(module).parts([argument(call, 0, "s", "object")]))
    sink = called_name(call)
    if not parts:
        return replace(module.hit(call, f"{sink}() gets only safe parts."), harmless=True)
    for part in parts:
        name = getattr(part, "attr", None) or getattr(part, "arg", None)
        is_own = module.tree.contains(module.tree.enclosing_function(call) or call, part)
        if name and is_own and not _MAY_BE_HTML.search(name):
            return module.hit(call, f"`{name}` reaches {sink}() without being escaped.")
    return module.hit(call, f"{sink}() gets a value not known to be escaped.", confidence=0.5)


_BADGE = "from django.utils.html import format_html, mark_safe\ndef badge(user):\n    return {}\n"

RULE = Rule(
    id="xss-sink",
    phase="security",
    category="security",
    summary="A non-constant, unsanitized value is marked as safe HTML.",
    explanation="""
        Templates do not escape what `mark_safe`, `SafeString` or `Markup` wraps, so whoever
        controls a part of it can run script in the page. Constants, escaped values and rendered
        templates are left alone. A value that cannot be followed only annotates.
    """,
    cure="Build the HTML with format_html() or Markup(...).format(), or escape each value.",
    impact=8,
    effort=8,
    standards=("CWE-79",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT)),
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={"tags.py": _BADGE.format('mark_safe(f"<b>{user.name}</b>")')},
        good={"tags.py": _BADGE.format('format_html("<b>{}</b>", user.name)')},
    ),
)
