"""The URLs that a project serves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import starmap
from operator import attrgetter

from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints import records
from lobbi_hooks.analysis.entrypoints.records import EntryPoint
from lobbi_hooks.analysis.entrypoints.service import entry_points
from lobbi_hooks.analysis.handlers import ROUTING
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.routes import ANY
from lobbi_hooks.survey.facts import Confidence, EntryFact, RouteAccess, Trial, Work
from lobbi_hooks.survey.inventory import is_test
from lobbi_hooks.survey.route_work import RouteWork, view_of
from lobbi_hooks.survey.subject import Subject
from lobbi_hooks.survey.tested_routes import tested_routes

_SERVED = Trial(why_not="a route is reached through its server")
_WITHOUT_URLS = {"trpc": "tRPC", "graphql": "GraphQL", "next": "server action"}
_VERBS = "get|post|put|patch|delete"
# The scan does not read these languages, so a route is known by its line alone.
_BY_LINE = {
    ".go": rf'^\s*[\w.]+\.(?i:Handle|HandleFunc|{_VERBS})\("((?:[A-Z]+ )?/[^"]*)",',
    ".rs": rf'^[^/"]*(?:#\[(?:{_VERBS})|\.route)\("(/[^"]*)"',
    ".rb": rf"""^\s*(?:{_VERBS})[ (]["'](/[^"']*)["'].*(?:\bdo\b|\{{)""",
    "routes.rb": rf"""^\s*(?:{_VERBS}|root|resources?) (?:to: )?[:"']([\w/:#*.-]+)""",
}


def routes(subject: Subject) -> list[EntryFact]:
    """If route analysis crashes, `subject.crash` says so, and the rest of the work goes on."""
    analysed = []
    try:
        analysed = list(_analysed(subject))
    except Exception as error:
        if subject.debug or isinstance(error, LobbiError):
            raise
        subject.crash = Crash.of("route analysis", None, error)
    return [*analysed, *_by_line(subject)]


def _analysed(subject: Subject) -> Iterator[EntryFact]:
    project, own = subject.project, set(subject.source)
    listed = (route for route in project.once(entry_points) if route.path in own)
    found = _distinct(
        replace(route, route=route.route.rstrip("/") + route.suffix) if route.suffix else route
        for route in listed
        if route.route or (route.name and route.framework in _WITHOUT_URLS)
    )
    work = RouteWork(project, subject.findings()) if found else None
    tested = tested_routes(project, found)
    for entry in sorted(found, key=attrgetter("path", "line", "route", "methods")):
        name = _name(entry)
        handler = entry.name or entry.handler.path or entry.path
        confidence: Confidence = "MED" if entry.route.startswith(ANY) else "HIGH"
        lines = _heading(subject, entry.path, entry.line)
        fact = subject.fact(f"{name} is served by {handler}.", confidence, entry.path, *lines)
        if fact and work:
            done = work.of(entry)
            access = _access(entry, done, is_tested=entry in tested)
            yield EntryFact(
                "route", name, handler, fact, _SERVED, False, entry.framework, access, done
            )
    yield from _unread(subject, found)


def _name(entry: EntryPoint) -> str:
    if entry.framework == "trpc":  # its address is its place in the routers, which is not known
        return f"tRPC {'query' if 'get' in entry.methods else 'mutation'} {entry.name}".strip()
    if not entry.route:
        return f"{_WITHOUT_URLS[entry.framework]} {entry.name}"
    return f"{', '.join(method.upper() for method in entry.methods)} {entry.route}".strip()


def _unread(subject: Subject, read: list[EntryPoint]) -> Iterator[EntryFact]:
    """The URL patterns of Django's whose work is a library's, such as a login page."""
    symbols, routings = subject.project.once(Symbols), subject.project.facts(ROUTING)
    views = set(map(view_of, read))
    routings = {path: routings[path] for path in subject.product if path in routings}
    patterns = [
        (path, route.line, route.url.strip("/"), route.target)
        for path, routing in routings.items()
        for route in routing.routes
        if route.framework == "django" and symbols.resolve(path, route.target) not in views
    ]
    patterns += [
        (path, mount.line, f"{mount.prefix or ''}/{ANY}", mount.child)
        for path, routing in routings.items()
        for mount in routing.mounts
        if mount.owner == LOCAL and mount.child and not _is_ours(symbols.resolve(path, mount.child))
    ]
    for path, line, pattern, target in patterns:
        url, view = re.sub("/+", "/", f"/{pattern}"), target.lstrip(".")
        claim = f"{url} is served by {view}, perhaps below a prefix."
        if fact := subject.fact(claim, "MED", path, line):
            yield EntryFact("route", url, view, fact, _SERVED)


def _is_ours(symbol: Symbol | None) -> bool:
    return symbol is not None and bool(symbol.path)


def _distinct(entries: Iterable[EntryPoint]) -> list[EntryPoint]:
    """Drop the routes that repeat another below a configurable prefix."""
    found: dict[object, EntryPoint] = {}
    for entry in sorted(entries, key=lambda entry: len(entry.route)):
        bare = re.sub(r"^(/?\{\})+(?=/.)", "", entry.route)
        found.setdefault((entry.path, entry.line, entry.name, entry.methods, bare), entry)
    return list(found.values())


def _access(entry: EntryPoint, work: Work, *, is_tested: bool) -> RouteAccess:
    guards = [guard for guard in entry.guards if guard.kind != records.PUBLIC]
    holding = [guard for guard in guards if not guard.is_partial and not guard.is_conditional]
    is_public, guards = not holding, holding or guards
    changes = bool(work.writes) or entry.behaviour.writes
    by_name: dict[str, list[records.Guard]] = defaultdict(list)
    for guard in guards:
        by_name[guard.name.rpartition(":")[2].rpartition(".")[2].partition("@")[0]].append(guard)
    return RouteAccess(tuple(starmap(_told, by_name.items())), is_public, changes, is_tested)


def _told(name: str, guards: list[records.Guard]) -> str:
    """Describe a guard by its name and all that it may demand."""
    kinds = dict.fromkeys(
        "perhaps a guard" if g.kind == records.UNKNOWN else g.kind for g in guards
    )
    is_doubtful = all(guard.is_partial or guard.is_conditional for guard in guards)
    return f"{name or 'its own test'} ({' or '.join(kinds)}{', in some cases' * is_doubtful})"


def _heading(subject: Subject, path: str, line: int) -> tuple[int, int]:
    """A definition's line with the decorators above it, which may hold the route."""
    above = "\n".join(subject.lines_of(path)[max(0, line - 9) : line - 1])
    decorators = re.search(r"(?m)^[ \t]*@.*(\n.+)*\Z", above)
    return line - (decorators[0].count("\n") + 1 if decorators else 0), line


def _by_line(subject: Subject) -> Iterator[EntryFact]:
    for path in subject.source:
        patterns = [value for end, value in _BY_LINE.items() if path.endswith(end)]
        if not patterns or is_test(path) or "spec/" in path:
            continue
        pattern = re.compile(patterns[-1])
        for number, line in enumerate(subject.text(path).split("\n"), 1):
            url = pattern.search(line) and pattern.search(subject.lines_of(path)[number - 1])
            claim = f"A route is declared for {url[1]}, perhaps below a prefix." if url else ""
            if url and (fact := subject.fact(claim, "MED", path, number)):
                yield EntryFact("route", url[1], "", fact, _SERVED)
