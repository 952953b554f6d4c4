"""Server-side request forgery: the sender chooses the host that the server calls."""

from lobbi_hooks.core.rule import Example, Rule
from lobbi_hooks.phases.security.bandit_catalogue import noqa_aliases
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("url",)
_VIEW = "import requests\ndef rates(request):\n    requests.get({}request.GET['of'], timeout=5)\n"

RULE = Rule(
    id="ssrf",
    phase="security",
    category="security",
    summary="Request data chooses the host that the server calls.",
    explanation="""
        The sender can then reach what only the server can: its own ports, the private network and
        a cloud's credentials. Behind a fixed host the data is safe. So it is once its host was
        found in an allow-list, or was resolved for a check of the address. A check of the scheme,
        or a list of forbidden names, is not enough. Data is followed as for `unvalidated-input`.
    """,
    cure="Fix the host, take it from an allow-list, or resolve it and refuse private addresses.",
    impact=8,
    effort=6,
    innovation=4,
    tags=("injection", "network"),
    standards=weaknesses_of(_KINDS),
    absorbs=("B310",),
    aliases=("nosec:B310", *noqa_aliases("B310")),
    checks=(check_of(_KINDS),),
    example=Example(
        bad={"views.py": _VIEW.format("")},
        good={"views.py": _VIEW.format("'https://example.com/rates/' + ")},
    ),
)
