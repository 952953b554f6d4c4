"""Request data that reaches a query, a command or a path unchecked."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.security.flow.spread import Spread
from lobbi_hooks.phases.security.flow.summaries import FLOWS
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_BANDIT = tuple(f"B{number}" for number in range(602, 612))


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    trails: dict[Hit, list[Evidence]] = defaultdict(list)
    for sink, taint in Spread(project).reached():
        trails[sink.hit] += taint.trail
    for hit, trail in trails.items():
        yield replace(hit, evidence=tuple(dict.fromkeys(trail)))


_VIEW = "from .models import Tag\ndef add(request):\n    Tag.objects.create({})\n"

RULE = Rule(
    id="unvalidated-input",
    phase="security",
    category="security",
    summary="Request data reaches a query as a whole mapping, or becomes SQL, a command or a path.",
    explanation="""
        The sender then chooses which columns are written, or what is run or opened. The data
        is followed through the project's own functions. A single bound value is safe, and so is
        one that passed an allow-list or a pattern, or that a form, schema or library returns.
    """,
    cure="Pass the data through a form or schema, bind SQL values, and give commands as lists.",
    impact=8,
    effort=6,
    standards=("CWE-20",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT)),
    checks=(ProjectCheck(find, needs=(STRUCTURE, FLOWS)),),
    example=Example(
        bad={"views.py": _VIEW.format("**request.POST.dict()")},
        good={"views.py": _VIEW.format('name=request.POST["name"]')},
    ),
)
