"""A survey's routes and modules, in the order in which a newcomer needs them."""

from collections.abc import Iterator, Mapping, Sequence

from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.markdown_text import bullets, code, prose, table
from lobbi_hooks.survey.facts import CodeFolder, EntryFact, Fact, Folder, Survey

_Ids = Mapping[Fact | None, str]
_IN_A_CELL, _IN_BRIEF = 5, 3
_GROUPS = (
    "Public routes that write",
    "Other public routes",
    "Guarded routes",
    "Routes known by their line alone",
)
_HEADS = ("Route", "Handler", "Guards", "Reads", "Writes", "Calls", "Findings", "Tested", "Fact")


def _some(names: Sequence[str], most: int = _IN_A_CELL) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(code, names[:most])) + more


def _group(route: EntryFact) -> str:
    if route.access is None:
        return _GROUPS[3]
    return _GROUPS[(not route.access.changes) if route.access.is_public else 2]


def _routes(survey: Survey) -> list[EntryFact]:
    return [entry for entry in survey.entry_points if entry.kind == "route"]


def route_tables(survey: Survey, ids: _Ids) -> Iterator[str]:
    for title in _GROUPS:
        if own := [route for route in _routes(survey) if _group(route) == title]:
            yield f"## {title}"
            yield table(_HEADS, (_route_row(entry, ids) for entry in own))
    if _routes(survey):
        yield (
            "`{}` is a parameter, or a part that the source does not show. Public means that no "
            "guard is seen to hold for every request. Tables and calls are those that Lobbi can "
            "follow. A route is tested if a test holds its URL or name, or imports its handler."
        )


def _route_row(route: EntryFact, ids: _Ids) -> tuple[str, ...]:
    access, work = route.access, route.work
    name = route.target if route.target != route.fact.evidence.path else ""
    guards = ["public"] * access.is_public + [*map(prose, access.guards)] if access else []
    return (
        code(route.name),
        f"{code(name)} {code(route.fact.evidence.place)}".strip(),
        "; ".join(guards) or "not read",
        _some(work.reads),
        _some(work.writes) or ("yes" if access and access.changes else ""),
        _some(work.calls),
        _some([f"{rule} {place}" for rule, place in work.findings], _IN_BRIEF),
        ("yes" if access.is_tested else "no") if access else "",
        ids[route.fact],
    )


def _holds(module: CodeFolder) -> str:
    parts = (
        count(module.routes, "route") * bool(module.routes),
        f"models {_some(module.models)}" * bool(module.models),
        f"commands {_some(module.commands, _IN_BRIEF)}" * bool(module.commands),
        f"exports {_some(module.exports)}" * bool(module.exports),
    )
    return "; ".join(filter(None, parts))


def _purpose(folder: Folder, ids: _Ids) -> tuple[str, str, str]:
    return prose(folder.purpose), folder.confidence, ids[folder.fact] if folder.fact else ""


def _described(survey: Survey) -> list[CodeFolder]:
    return [module for module in survey.modules if _holds(module) or module.users]


def module_tables(survey: Survey, ids: _Ids) -> Iterator[str]:
    folders = {folder.path: folder for folder in survey.folders}
    rows = []
    for module in _described(survey):
        folder, users = folders.pop(module.path), [user or "./" for user in module.users]
        used = f"{count(module.importers, 'file')} in {_some(users)}" if users else ""
        said = _purpose(folder, ids) if folder.fact else ("", "", "")
        rows.append((code(module.path or "./"), f"{folder.files:,}", _holds(module), used, *said))
    if rows:
        yield "## Code, the most central first"
        yield "A folder that is not listed counts for the one above it."
        heads = ("Directory", "Files", "Holds", "Imported by", "Purpose", "Confidence", "Fact")
        yield table(heads, rows)
    others = [
        (code(folder.path or "./"), f"{folder.files:,}", *_purpose(folder, ids))
        for folder in folders.values()
        if (folder.fact and folder.confidence != "LOW") or folder.path.count("/") <= 1
    ]
    if others:
        yield "## Other directories"
        yield "A purpose with no fact is a guess from the directory's name and contents."
        yield table(("Directory", "Files", "Purpose", "Confidence", "Fact"), others)


def overview(survey: Survey) -> Iterator[str]:
    if central := _central([module for module in survey.modules if _holds(module)]):
        yield "## [Start reading](module-map.md)"
        yield bullets(f"{code(module.path or './')}: {_holds(module)}" for module in central)
    if routes := [route for route in _routes(survey) if route.access]:
        unread = _some([route.name for route in _routes(survey) if not route.access], _IN_BRIEF)
        doubts = [f"Guards not read, so perhaps public: {unread}"] * bool(unread)
        yield "## [Routes](hot-paths.md)"
        yield bullets([*_routes_in_brief(routes), *doubts])


def _central(modules: Sequence[CodeFolder]) -> list[CodeFolder]:
    """Where most of the data is declared, and then the most central."""
    declaring = sorted(
        (module for module in modules if module.models), key=lambda module: -len(module.models)
    )
    return list(dict.fromkeys([*declaring[:1], *modules[:_IN_BRIEF]]))


def _routes_in_brief(routes: Sequence[EntryFact]) -> Iterator[str]:
    for title in _GROUPS[:2]:
        own = list(dict.fromkeys(route.name for route in routes if _group(route) == title))
        yield f"{title}: {_some(own, _IN_BRIEF) or 'none'}"
    costs = {route.work.findings: route for route in reversed(routes) if route.work.cost}
    costly = sorted(costs.values(), key=lambda entry: (-entry.work.cost, entry.name))
    names = _some([entry.name for entry in costly[:_IN_BRIEF]])
    yield f"Costliest, by findings on performance: {names or 'none has one'}"
    tested = sum(bool(route.access and route.access.is_tested) for route in routes)
    yield f"Reached by a test: {tested:,} of {len(routes):,}"
