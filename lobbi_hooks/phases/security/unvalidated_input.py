"""Request data that reaches a query, a command or a path unchecked."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.taint import Origin
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.security.bandit_catalogue import noqa_aliases
from lobbi_hooks.phases.security.flows import FLOW_FACTS, Flow, flows
from lobbi_hooks.phases.security.remedies import for_input
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_MOST_TRACES, _DOUBTFUL = 6, 0.5
_BANDIT = tuple(f"B{number}" for number in range(602, 612))
_UNVALIDATED = "CWE-20"
# For each kind of sink: what happens to the data, and the weakness.
_KINDS = {
    "sql": ("becomes SQL text", "CWE-89"),
    "command": ("becomes a command", "CWE-78"),
    "path": ("becomes a file path", "CWE-22"),
    "mapping": ("is passed as a whole mapping", "CWE-915"),
    "attribute": ("chooses which attributes are set", "CWE-915"),
}


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    hits: dict[Hit, Hit] = {}
    for flow in project.once(flows):
        if flow.kind in _KINDS and flow.origins:
            hits.setdefault(flow.place.hit, _judged(flow))
    return iter(hits.values())


def _judged(flow: Flow) -> Hit:
    hit, (outcome, weakness) = flow.place.hit, _KINDS[flow.kind]
    # An id in a file's name has, as a rule, found its row before the file is touched.
    sure = [
        one for one in flow.origins if not one.doubted and not (one.numeric and flow.kind == "path")
    ]
    origins = (sure or flow.origins)[:_MOST_TRACES]
    evidence = (step for origin in origins for step in (_start(origin), *origin.trace.steps))
    return replace(
        hit,
        message=f"Unvalidated request data {outcome} in {hit.message}.",
        evidence=tuple(dict.fromkeys(evidence)),
        confidence=None if sure else _DOUBTFUL,
        remedy=for_input(hit, flow.kind, hit.message.removesuffix("()"), origins[0].trace.label),
        reasoning=flow.reasoning(origins[0]),
        standards=(_UNVALIDATED, weakness),
    )


def _start(origin: Origin) -> Evidence:
    trace = origin.trace
    value = f"`{trace.label}`" if trace.label else "It"
    return Evidence(trace.path, trace.line, trace.line, f"{value} comes from the request.")


_VIEW = "from .models import Tag\ndef add(request):\n    Tag.objects.create({})\n"

RULE = Rule(
    id="unvalidated-input",
    phase="security",
    category="security",
    summary="Request data reaches a query as a whole mapping, or becomes SQL, a command or a path.",
    explanation="""
        The sender then chooses which columns are written, or what is run or opened. The data
        is followed through the project's functions, objects and callbacks. A single bound value is
        safe, and so is one that passed an allow-list or a pattern, or that a form, schema or
        library returns. In scripts, so are picked fields, tagged SQL templates and routes behind
        validating middleware. A check counts by what its code does: a name, a type annotation or a
        cast checks nothing. Behind a check that cannot be read, a finding only annotates.
    """,
    cure="Pass the data through a form or schema, bind SQL values, and give commands as lists.",
    impact=8,
    effort=6,
    innovation=4,
    tags=("injection", "validation"),
    standards=(_UNVALIDATED, *dict.fromkeys(weakness for _, weakness in _KINDS.values())),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT), *noqa_aliases(*_BANDIT)),
    checks=(ProjectCheck(find, needs=FLOW_FACTS),),
    example=Example(
        bad={"views.py": _VIEW.format("**request.POST.dict()")},
        good={"views.py": _VIEW.format('name=request.POST["name"]')},
    ),
)
