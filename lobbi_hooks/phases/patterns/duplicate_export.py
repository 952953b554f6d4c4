"""The same function, exported by two modules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Anchor, Evidence, Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import header_span
from lobbi_hooks.languages.python.tree import text_of
from lobbi_hooks.phases.patterns.bodies import Bodies, Body
from lobbi_hooks.phases.patterns.programs import is_example
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

# About one statement with two calls in it. Anything shorter is as easy to write as to import.
_LEAST_SIZE = 12


class Export(Struct, frozen=True, array_like=True):
    path: str
    name: str
    line: int
    end_line: int
    body: Body


def _exports_of(module: PythonModule) -> tuple[Export, ...]:
    tree, bodies, listed = module.tree, Bodies(module), _listed(module)
    return tuple(
        Export(module.path, function.name, *header_span(function), body)
        for function in tree.functions()
        if tree.owner(function) is None
        and (function.name in listed if listed else not function.name.startswith("_"))
        and (body := bodies.of(function)).size >= _LEAST_SIZE
    )


def _listed(module: PythonModule) -> set[str | None]:
    """The names in `__all__`, if it is one plain list."""
    bindings = module.names.bound_in(module.tree.root, "__all__")
    value = bindings[0].value if len(bindings) == 1 else None
    names = {text_of(one) for one in getattr(value, "elts", ())}
    return set() if None in names else names


EXPORTS = Extractor(
    name="python-exports", language=PYTHON, extract=_exports_of, returns=tuple[Export, ...]
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    alike: dict[str, list[Export]] = defaultdict(list)
    for exports in project.facts(EXPORTS).values():
        for export in exports:
            alike[export.body.digest].append(export)
    for candidates in alike.values():
        for first, *others in _by_meaning(project, candidates) if len(candidates) > 1 else ():
            yield from (_hit(copy, first) for copy in others if copy.path != first.path)


def _by_meaning(project: Project, exports: Sequence[Export]) -> list[list[Export]]:
    """Bodies that read alike are the same only if their free names mean the same things."""
    symbols = project.once(Symbols)
    groups: dict[tuple[Symbol, ...], list[Export]] = defaultdict(list)
    for export in (one for one in exports if not is_example(one.path)):
        path = export.path
        meant = (symbols.resolve(path, name) or Symbol(path, name) for name in export.body.free)
        groups[tuple(meant)].append(export)
    return list(groups.values())


def _hit(copy: Export, first: Export) -> Hit:
    return Hit(
        f"{copy.name}() has the same body as {first.name}() in {first.path}.",
        copy.path,
        copy.line,
        copy.end_line,
        Anchor(copy.body.digest, "definition", copy.name),
        (Evidence(first.path, first.line, first.end_line, f"the same body, as {first.name}()"),),
    )


_INITIALS = """
    def initials(name):
        words = name.split()
        return "".join(word[0].upper() for word in words)
"""

RULE = Rule(
    id="duplicate-export",
    phase="patterns",
    category="architecture",
    summary="Two modules export a function with the same body.",
    explanation="""
        A repair to one copy leaves the other broken. Public module-level functions are compared
        whatever they, their parameters and their variables are called; annotations, docstrings
        and decorators are left out. Names from outside must mean the same in both. Very short
        bodies and the files of examples are left alone.
    """,
    cure="Keep one copy and import it.",
    impact=5,
    effort=7,
    standards=("CWE-1041",),
    checks=(ProjectCheck(find, needs=(EXPORTS, STRUCTURE)),),
    example=Example(
        bad={
            "avatars.py": _INITIALS,
            "badges.py": """
                def monogram(title):
                    parts = title.split()
                    return "".join(part[0].upper() for part in parts)
            """,
        },
        good={"avatars.py": _INITIALS, "badges.py": "from avatars import initials\n"},
    ),
)
