"""The URLs that a project serves."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.handlers import Handlers
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.core.wording import listing
from lobbi_hooks.survey.facts import Confidence, EntryPoint, Trial
from lobbi_hooks.survey.inventory import is_test
from lobbi_hooks.survey.subject import Subject

_SERVED = Trial(why_not="a route is reached through its server")
_VERBS = "get|post|put|patch|delete"
# The scan does not read these languages, so a route is known by its line alone.
_BY_LINE = {
    ".go": rf'^\s*[\w.]+\.(?i:Handle|HandleFunc|{_VERBS})\("((?:[A-Z]+ )?/[^"]*)",',
    ".rs": rf'^[^/"]*(?:#\[(?:{_VERBS})|\.route)\("(/[^"]*)"',
    ".rb": rf"""^\s*(?:{_VERBS})[ (]["'](/[^"']*)["'].*(?:\bdo\b|\{{)""",
    "routes.rb": rf"""^\s*(?:{_VERBS}|root|resources?) (?:to: )?[:"']([\w/:#*.-]+)""",
}


def routes(subject: Subject) -> Iterator[EntryPoint]:
    project, own = subject.project, set(subject.source)
    found = []
    for one in project.once(Handlers).by_symbol.values():
        if one.urls and one.symbol.path in own:
            place = one.symbol.path, one.defined.line
            found.append((*place, listing(one.urls), one.symbol.name, one.framework))
    for script in project.once(JsHandlers).with_static.values():
        defined = project.once(JsSymbols).definition(script.symbol)
        if defined and script.urls and script.symbol.path in own:
            verb = "" if script.method in ("all", "page", "use") else script.method.upper()
            name = "a function" if "@" in script.symbol.name else script.symbol.name
            url = f"{verb} {listing(script.urls)}".strip()
            found.append((script.symbol.path, defined.line, url, name, script.framework))
    for path, line, url, name, framework in sorted(found):
        confidence: Confidence = "MED" if re.match(r"(\w+ )?\{\}", url) else "HIGH"
        first, last = _heading(subject, path, line)
        method = re.match(
            rf"\s*@[\w.]+\.({_VERBS})\(", "".join(subject.lines_of(path)[first - 1 : first])
        )
        shown = f"{method[1].upper()} {url}" if method and path.endswith(".py") else url
        if fact := subject.fact(f"{shown} is served by {name}.", confidence, path, first, last):
            yield EntryPoint("route", shown, name, fact, _SERVED, framework=framework)
    yield from _by_line(subject)


def _heading(subject: Subject, path: str, line: int) -> tuple[int, int]:
    """A definition's line with the decorators above it, which may hold the route."""
    above = "\n".join(subject.lines_of(path)[max(0, line - 9) : line - 1])
    decorators = re.search(r"(?m)^[ \t]*@.*(\n.+)*\Z", above)
    return line - (decorators[0].count("\n") + 1 if decorators else 0), line


def _by_line(subject: Subject) -> Iterator[EntryPoint]:
    for path in subject.source:
        patterns = [one for end, one in _BY_LINE.items() if path.endswith(end)]
        if not patterns or is_test(path) or "spec/" in path:
            continue
        pattern = re.compile(patterns[-1])
        for number, line in enumerate(subject.text(path).split("\n"), 1):
            url = pattern.search(line) and pattern.search(subject.lines_of(path)[number - 1])
            claim = f"A route is declared for {url[1]}, perhaps below a prefix." if url else ""
            if url and (fact := subject.fact(claim, "MED", path, number)):
                yield EntryPoint("route", url[1], "", fact, _SERVED)
