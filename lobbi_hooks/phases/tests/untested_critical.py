"""Route, auth and database modules that no test reaches."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.finding import Anchor, Evidence, Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import FUNCTIONS
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.languages.python.tree import is_docstring
from lobbi_hooks.phases.tests.critical import Critical, critical_modules, public_functions
from lobbi_hooks.phases.tests.js_critical import critical_scripts
from lobbi_hooks.phases.tests.js_reach import JS_REACH_FACTS, JsReach
from lobbi_hooks.phases.tests.new_tests import NewTests
from lobbi_hooks.phases.tests.reach import REACH_FACTS, Reach
from lobbi_hooks.project.coverage import load_coverage
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

_MEASURED = 0.95
_MOST_EVIDENCE = 10


def _first_statements(module: PythonModule) -> dict[str, tuple[int, int]]:
    """The lines of the statement that runs whenever each function is called."""
    found = {}
    for function in module.tree.functions():
        code = (s for s in function.body if not (is_docstring(s) or isinstance(s, ast.Global)))
        first = next(code, None)
        is_ellipsis = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
        is_stub = is_ellipsis or isinstance(first, ast.Pass | ast.Raise)
        # The `def` line runs on import, so a body on that line tells nothing.
        if first and not is_stub and first.lineno > function.lineno:
            found[module.tree.symbol(function)] = span(first)
    return found


_STARTS = Extractor(
    name="python-first-statements",
    language=PYTHON,
    extract=_first_statements,
    returns=dict[str, tuple[int, int]],
)


def _first_script_statements(script: Script) -> dict[int, tuple[int, int]]:
    """By the line of a function, those of its first statement and of its last."""
    bodies = ((node.line, node.child("body")) for node in script.tree.nodes(*FUNCTIONS))
    found: dict[int, tuple[int, int]] = {}
    for line, body in bodies:
        code = (body.children if body.kind == "statement_block" else [body]) if body else []
        # The header's line runs on import, so a body on that line tells nothing.
        if code and code[0].line > line:
            found.setdefault(line, (code[0].line, code[-1].line))
    return found


_JS_STARTS = Extractor(
    name="javascript-first-statements",
    language=JAVASCRIPT,
    extract=_first_script_statements,
    returns=dict[int, tuple[int, int]],
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    coverage = project.once(load_coverage)
    for modules, reach in ((critical_modules, Reach), (critical_scripts, JsReach)):
        critical = modules(project)
        for path, module in critical.items():
            if path in coverage and (idle := _never_run(project, path, module, coverage[path])):
                message = (
                    f"Coverage shows that no test runs {_names(idle)} in this {module.kind} module."
                )
                yield _hit(project, path, replace(module, parts=tuple(idle)), message, _MEASURED)
        # A report leaves out what was never imported, but also what it was told to omit.
        if critical.keys() - coverage.keys():
            for path in reach(project, critical).unreached():
                module = critical[path]
                if path not in coverage:
                    message = f"No test reaches this {module.kind} module: {_names(module.parts)}."
                    yield _hit(project, path, module, message, None)


def _never_run(
    project: Project, path: str, module: Critical, ran: Mapping[int, bool]
) -> Sequence[Defined]:
    if ran and not any(ran.values()):
        return module.parts
    if JAVASCRIPT.claims(path):
        spans = project.facts(_JS_STARTS).get(path, {})
        return [defined for defined in module.parts if _did_not_run(spans.get(defined.line), ran)]
    starts = project.facts(_STARTS).get(path, {})
    classes = tuple(f"{definition.symbol}." for definition in module.parts if definition.is_class)
    methods = public_functions(project.facts(STRUCTURE)[path]) if classes else ()
    functions = [
        *module.parts,
        *(method for method in methods if method.symbol.startswith(classes)),
    ]
    idle = [
        function
        for function in functions
        if function.symbol in starts and _is_idle(function, starts[function.symbol], ran)
    ]
    return sorted(idle, key=lambda definition: definition.line)


def _did_not_run(span: tuple[int, int] | None, ran: Mapping[int, bool]) -> bool:
    measured = [ran[line] for line in range(span[0], span[1] + 1) if line in ran] if span else []
    return bool(measured) and not any(measured)


def _is_idle(function: Defined, start: tuple[int, int], ran: Mapping[int, bool]) -> bool:
    """Its `def` or decorator ran and its body did not. Lines that fit otherwise have moved."""
    first, last = start
    was_defined = ran.get(function.line, ran.get(function.line - 1, False))
    is_measured = was_defined and any(line in ran for line in range(first, last + 1))
    return is_measured and not any(map(ran.get, range(first, function.end_line + 1)))


def _names(parts: Sequence[Defined]) -> str:
    """A handler without a name is known by its route, as `GET /orders`."""
    return listing([p.symbol if p.is_class or " " in p.symbol else f"{p.symbol}()" for p in parts])


def _hit(
    project: Project, path: str, module: Critical, message: str, confidence: float | None
) -> Hit:
    first, *others = module.parts
    evidence = (
        Evidence(path, other.line, other.line, f"{other.symbol} is untested too")
        for other in others[:_MOST_EVIDENCE]
    )
    if JAVASCRIPT.claims(path):
        anchor = Anchor(project.facts(JS_STRUCTURE)[path].identity, "file")
    else:
        anchor = Anchor(project.facts(STRUCTURE)[path].identity, "file")
    action = f"Test {_names(module.parts)} in {path}"
    remedy = project.once(NewTests).remedy(action, path, first.symbol)
    place = path, first.line, first.line
    return Hit(message, *place, anchor, tuple(evidence), confidence=confidence, remedy=remedy)


RULE = DocumentedRule(
    id="untested-critical",
    phase="tests",
    category="dx",
    summary="An API route, auth or database module that no test reaches.",
    cure="Add a test that calls these functions or requests their URLs.",
    impact=8,
    effort=4,
    confidence=0.6,
    innovation=5,
    tags=("testing", "coverage", "risk"),
    checks=(ProjectCheck(find, (*REACH_FACTS, *JS_REACH_FACTS)),),
    module=__file__,
)
