"""A redirect to wherever the request says."""

from lobbi_hooks.core.rule import Example, Rule
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("redirect",)
_VIEW = "from django.shortcuts import redirect\ndef leave(request):\n    return redirect({})\n"

RULE = Rule(
    id="open-redirect",
    phase="security",
    category="security",
    summary="Request data chooses the host of a redirect.",
    explanation="""
        A link to the trusted site then leads on to any other, as phishing and the theft of login
        tokens need. Behind a fixed host or path the data is safe, and so it is after a check of
        its host. A leading `/` alone is no check, as `//example.com` has one. Headers and cookies
        do not count, since a link cannot set them. In a browser, the page's address counts as a
        request. Data is followed as for `unvalidated-input`.
    """,
    cure="Redirect only to your own host, and to a fixed page otherwise.",
    impact=7,
    effort=3,
    innovation=4,
    tags=("injection",),
    standards=weaknesses_of(_KINDS),
    checks=(check_of(_KINDS),),
    example=Example(
        bad={"views.py": _VIEW.format("request.GET['next']")},
        good={"views.py": _VIEW.format("'/pages/' + request.GET['next']")},
    ),
)
