"""Request data that reaches a query, a command or a path unchecked."""

from lobbi_hooks.core.finding import Severity
from lobbi_hooks.core.rule import Example, Rule
from lobbi_hooks.phases.security.bandit_catalogue import nosec_aliases
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("sql", "command", "path", "mapping", "attribute")
_BANDIT = tuple(f"B{number}" for number in range(602, 612))
_VIEW = "from .models import Tag\ndef add(request):\n    Tag.objects.create({})\n"

RULE = Rule(
    id="unvalidated-input",
    phase="security",
    category="security",
    summary="Request data reaches a query as a whole mapping, or becomes SQL, a command or a path.",
    explanation="""
        The sender then chooses which columns are written, or what is run or opened. Request data
        is the body, the query, text in the URL, headers, cookies, uploads, GraphQL arguments and
        the free text of a form or schema. It is followed through the project's functions, objects
        and callbacks. A single bound value is safe, and so is one that was converted to a number
        or passed an allow-list or a pattern. In scripts, so are picked fields and tagged SQL
        templates. A check counts by what its code does: a name, a type annotation or a cast checks
        nothing. Behind a check that cannot be read, a finding only annotates.
    """,
    cure="Pass the data through a form or schema, bind SQL values, and give commands as lists.",
    impact=8,
    severity=Severity.HIGH,
    effort=6,
    innovation=4,
    tags=("injection", "validation"),
    standards=weaknesses_of(_KINDS),
    absorbs=_BANDIT,
    aliases=nosec_aliases(*_BANDIT),
    checks=(check_of(_KINDS),),
    example=Example(
        bad={"views.py": _VIEW.format("**request.POST.dict()")},
        good={"views.py": _VIEW.format('name=request.POST["name"]')},
    ),
)
