"""Auth tokens that are kept where any script on the page can read them."""

from collections.abc import Iterator

from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.security.web_storage import STORAGE
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    uses = project.facts(STORAGE)
    for path, use in uses.items():
        yield from use.written
        for reference, hit in use.handed:
            function = project.once(JsSymbols).function(path, reference)
            if function and function.path in uses and function.name in uses[function.path].wrappers:
                yield hit


RULE = DocumentedRule(
    id="token-in-web-storage",
    phase="security",
    category="security",
    summary="An auth token is written to `localStorage` or `sessionStorage`.",
    cure="Have the server set the token in an HttpOnly cookie, or keep it in memory.",
    impact=6,
    effort=4,
    innovation=5,
    tags=("authentication", "browser"),
    standards=("CWE-922",),
    checks=(ProjectCheck(find, needs=(*JS_FACTS, STORAGE)),),
    module=__file__,
)
