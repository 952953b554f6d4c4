"""Notes to self that have piled up."""

import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings, Tally
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.naming import DEFINITIONS
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.project.extractor import FileCheck

_WORDS = ("todo", "fixme", "hack", "xxx")
_MARKER = re.compile(
    r"""
      \#[\s#:@*!\[(-]* (TODO|FIXME|HACK|XXX(?![-./]\w)) \b             # opens the comment
    | \#[\s#:@*!-]* ((?i:todo|fixme|hack|xxx)) \s* (?:[:(]|-\s|$)      # in any case, as a label
    | \#\s* (?:@\s*)? ((?i:fixme|(?<=@)todo)) \b
    | \s (TODO|FIXME|HACK|XXX) (?::(?:\s|$)|\()                        # a label further on
    | [.,;:!?)\]-] \s+ (TODO|FIXME|HACK) \b                            # opens a later clause
    | \s (FIXME|HACK) \b
    """,
    re.VERBOSE,
)
_DELIMITERS = r"^\s*(/[/*]+|\*+(?!/)|<!--)|(\*+/|-->)\s*$"


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    for comment in module.comments(_MARKER) if _may_hold_one(module.text) else ():
        yield _hit(module.path, comment.line, comment.text, _symbol_at(module, comment.line))


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    for comment in script.comments if _may_hold_one(script.text) else ():
        for line, written in enumerate(comment.text.split("\n"), comment.line):
            # Each line is read as if it were a comment of Python's.
            text = "# " + re.sub(_DELIMITERS, "", written).replace("#", "_").strip()
            if _MARKER.search(text):
                around = [
                    d for d in script.tree.nodes(*DEFINITIONS) if d.line <= line <= d.end_line
                ]
                yield _hit(
                    script.path, line, text, script.naming.shown(around[-1]) if around else ""
                )


def _may_hold_one(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _WORDS)


def _hit(path: str, line: int, text: str, symbol: str) -> Hit:
    marker = next(filter(None, _MARKER.findall(text)[0])).upper()
    return Hit(
        f"{marker} comment{f' in {symbol}' if symbol else ''}.",
        path,
        line,
        anchor=Anchor(digest(*re.findall(r"\w+", text)), marker, symbol),
        remedy=Remedy(
            f"Settle the notes left in {path}",
            first_step="Delete the notes that no longer hold, and file issues for the rest.",
        ),
    )


def _symbol_at(module: PythonModule, line: int) -> str:
    around = [
        definition
        for definition in module.tree.definitions()
        if definition.lineno <= line <= span(definition)[1]
    ]
    return module.tree.symbol(around[-1]) if around else ""


RULE = DocumentedRule(
    id="todo-density",
    phase="patterns",
    category="dx",
    summary="The project has over 10 TODO, FIXME, HACK or XXX comments.",
    cure="Do it, move it to the issue tracker, or delete it.",
    impact=4,
    effort=7,
    confidence=1.0,
    limit=10,
    tally=Tally(impact_by_excess=((15, 5), (40, 6))),
    aliases=("eslint:no-warning-comments", "eslint:todo-tag", "eslint:fixme-tag"),
    innovation=1,
    tags=("cleanup", "backlog"),
    checks=(FileCheck(PYTHON, find), FileCheck(JAVASCRIPT, find_in_js)),
    module=__file__,
)
