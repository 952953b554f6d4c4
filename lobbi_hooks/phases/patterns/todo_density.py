"""Notes to self that have piled up."""

import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings, Tally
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


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    text = module.text.lower()
    if not any(word in text for word in _WORDS):
        return
    for comment in module.comments(_MARKER):
        marker = next(filter(None, _MARKER.findall(comment.text)[0])).upper()
        symbol = _symbol_at(module, comment.line)
        yield Hit(
            f"{marker} comment{f' in {symbol}' if symbol else ''}.",
            module.path,
            comment.line,
            anchor=Anchor(digest(*re.findall(r"\w+", comment.text)), marker, symbol),
        )


def _symbol_at(module: PythonModule, line: int) -> str:
    around = [one for one in module.tree.definitions() if one.lineno <= line <= span(one)[1]]
    return module.tree.symbol(around[-1]) if around else ""


RULE = Rule(
    id="todo-density",
    phase="patterns",
    category="dx",
    summary="The project has over 10 TODO, FIXME, HACK or XXX comments.",
    explanation="""
        A few notes are a plan; many are a backlog that nobody reads. Past the limit each one is
        reported, and only those beyond it cost points. The impact rises with more than 15 and
        more than 40 too many. Strings, docstrings, and comments that only mention such a word
        do not count.
    """,
    cure="Do it, move it to the issue tracker, or delete it.",
    impact=4,
    effort=7,
    confidence=1.0,
    limit=10,
    tally=Tally(impact_by_excess=((15, 5), (40, 6))),
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={
            "prices.py": """
                def gross(net):
                    # TODO: round to cents
                    return net * 1.2
            """
        },
        good={
            "prices.py": """
                def gross(net):
                    return round(net * 1.2, 2)
            """
        },
        limit=0,
    ),
)
