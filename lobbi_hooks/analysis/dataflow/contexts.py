"""What a template's variables hold: the contexts that views and other templates give it."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.dataflow.terms import ENTRY, ITEM, Class, Function, Pack, Site, Term
from lobbi_hooks.analysis.dataflow.values import Atom, Kind, Trace, Value, merged
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.templates import naming

_MOST_RENDERERS = 12
"""A layout that more files name says too little to be worth following into them all."""
_FOLDERS = r"(^|/)(templates?|jinja2?|views|partials)/"
_CONTEXTS = (ir.SPREAD, "context", "dictionary")


def from_context(solver: Solver, template: Function, atom: Atom, trace: Trace) -> Value | None:
    """None if no context is seen to hold the variable, which a context processor may add."""
    path, variable = template.path, "".join(atom.keys[:1])
    search = partial(_renderings, solver, path)
    renderings: list[Site] = solver.memo.ask(("renderings", path), search, [])
    found = []
    for site in renderings:
        whole = solver.all_of(site.arguments)
        given = {one: its for one, its in whole.items() if one.under[:1] in ((variable,), (ENTRY,))}
        if given or _sets(site.arguments, variable):
            found.append((site, given))
        elif passed := {one: its for one, its in whole.items() if _may_hold_any(one)}:
            found.append((site, passed))
    note = f"It is given to {posixpath.basename(path)}."
    replayed = (
        solver.checked(
            solver.replayed(given, atom, trace, Evidence(site.function.path, *site.lines, note)),
            site.guard,
        )
        for site, given in found
    )
    return merged(replayed) if found else None


def _may_hold_any(atom: Atom) -> bool:
    return not atom.under and atom.kind in (Kind.SOURCE, Kind.PARAMETER, Kind.GLOBAL)


def _sets(context: list[Term], variable: str) -> bool:
    """A constant leaves no trace in a value, so this asks the code."""
    return any(
        (isinstance(term, Pack) and any(keys == (variable,) for keys, _ in term.entries))
        or (isinstance(term, terms.Change) and term.keys == (variable,))
        for term in reachable(context, _made_of)
    )


def _made_of(term: Term) -> list[Term]:
    match term:
        case Pack(entries=entries):
            return [one for keys, one in entries if not keys]
        case terms.Change(before=before, site=Site(name="update") as site):
            return [before, *site.arguments, terms.keywords_of(site)]
        case terms.Returned(function=function):
            return [function.flow.returns]
    return terms.holders_of(term)


def _renderings(solver: Solver, path: str) -> list[Site]:
    """Each as a call whose arguments are the parts of the context."""
    program, word = solver.program, naming(path)
    files = program.files_with([word])
    found: list[Site] = []
    for file in files if len(files) <= _MOST_RENDERERS else ():
        means = partial(_means, solver, path, file)
        for function in program.functions_with(file, [word.partition(":")[2], "template_name"]):
            for site in function.flow.sites:
                found += _of_call(site, means)
        for view in program.classes_in(file, "template_name"):
            if means(view.members.get("template_name", terms.NOTHING)):
                found += _of_class(solver, view)
        for function in program.module(file).flow.inner:
            tags = (node for node in function.routine.decorators if isinstance(node, ir.Call))
            names = (ir.text(argument) for tag in tags for argument in tag.arguments)
            if "inclusion_tag" in function.marks and any(
                means(terms.Literal((), n)) for n in names
            ):
                program.note(function.name)
                found.append(_returning(function))
    return found


def _of_call(site: Site, means: Callable[[Term], bool]) -> Iterator[Site]:
    """Every framework's `render`, and a project's own, takes the context after the name."""
    named = [at + 1 for at, argument in enumerate(site.arguments) if means(argument)]
    loader = terms.definition_of(site.receiver or terms.NOTHING)
    if site.name == "render" and isinstance(loader, Site) and any(map(means, loader.arguments)):
        named = [0]
    if named or any(map(means, site.keywords.values())):
        whole = [term for name, term in site.keywords.items() if name in _CONTEXTS]
        parts = [*site.arguments[named[0] :][:1], *whole] if named else whole
        yield Site(site.function, site, [*parts, terms.keywords_of(site)], site.guard, site.lines)


def _of_class(solver: Solver, view: Class) -> Iterator[Site]:
    """A generic view of Django's."""
    solver.program.note("get_context_data", "model", "queryset", "context_object_name")
    for made in (base for base in solver.lineage(view) if isinstance(base, Class)):
        if isinstance(method := made.members.get("get_context_data"), Function):
            yield _returning(method)
    model = view.members.get("model")
    if rows := terms.Get(model, "objects") if model else view.members.get("queryset"):
        row, named = terms.Get(rows, ITEM), view.members.get("context_object_name")
        names = ["object", "object_list", str(getattr(named, "value", ""))]
        context = Pack([((name, *item), row) for name in names for item in ((), (ITEM,))])
        yield Site(solver.program.module(view.path), rows, [context], lines=(view.line, view.line))


def _returning(function: Function) -> Site:
    line = function.routine.line
    return Site(function, function, [terms.Returned(function)], lines=(line, line))


def _means(solver: Solver, path: str, file: str, term: Term) -> bool:
    """Whether a name in a file is that of this template, and of no nearer one."""
    match terms.definition_of(term):
        case terms.Get(key="template_name", owner=owner):
            own = terms.definition_of(owner)
            view = own.function.owner if isinstance(own, terms.Parameter) else None
            name = view.members.get("template_name") if view else None
            return isinstance(name, terms.Literal) and _means(solver, path, file, name)
        case terms.Literal(value=str(name)) if naming(name) == naming(path):
            rivals = solver.program.files_with([f"def:{naming(path)}"])
            loaded = [rival for rival in rivals if _loads(name, file, rival)]
            nearness = {one: len(posixpath.commonprefix([one, file])) for one in loaded}
            return nearness.get(path, -1) == max(nearness.values(), default=0)
    return False


def _loads(name: str, file: str, path: str) -> bool:
    spellings = path, path.rpartition(".")[0]
    if posixpath.normpath(posixpath.join(posixpath.dirname(file), name)) in spellings:
        return True
    folder = _FOLDERS if re.search(_FOLDERS, path) else "(^|/)"
    return any(
        re.search(f"{folder}{re.escape(name.lstrip('./'))}$", spelling) for spelling in spellings
    )
