"""What a decorator, dependency, middleware, mixin or permission class demands of a request."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.edits import ANYWHERE
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Site, Term
from lobbi_hooks.analysis.dataflow.values import Atom, Kind
from lobbi_hooks.analysis.entrypoints import labels
from lobbi_hooks.analysis.entrypoints.callees import Callees
from lobbi_hooks.analysis.entrypoints.gates import kinds_of
from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    PERMISSION,
    PUBLIC,
    UNKNOWN,
    Guard,
    is_named,
    of_library,
)
from lobbi_hooks.analysis.entrypoints.summaries import Summaries, Summary
from lobbi_hooks.models.loader import vocabulary

_INJECTORS = ("Depends", "Security")
_CARRIED = ("Header", "Cookie")
_OPTIONS = ("decorator", "dependency")
_NEST, _READS = "reflector", "SAFE_METHODS"
_DEEPEST = 60


def _as_named(guards: Iterable[Guard]) -> Iterator[Guard]:
    """A rate limiter looks at the user too, and one factory may make strict and loose guards."""
    for guard in (one for one in guards if not is_named("limiter", one.name)):
        yield replace(guard, is_conditional=True) if is_named("optional", guard.name) else guard


class Guards:
    def __init__(self, solver: Callees, summaries: Summaries) -> None:
        self.solver = solver
        self._summaries = summaries
        self._known: dict[Term, list[Guard]] = {}
        self._given: dict[Function, dict[terms.Parameter, int]] = {}
        self._depth = 0

    def of(self, term: Term) -> list[Guard]:
        """Each is named as the term is, and has no place yet."""
        if term not in self._known and self._depth < _DEEPEST:
            self._known[term] = []
            self._depth += 1
            self._known[term] = list(dict.fromkeys(_as_named(self._of(term))))
            self._depth -= 1
        return self._known.get(term, [])

    def of_all(self, parts: Iterable[Term]) -> list[Guard]:
        return [one for part in parts for one in self.of(part)]

    def _of(self, term: Term) -> list[Guard]:
        match term:
            case terms.Name(path=path, name=name):
                meant = self.solver.program.resolve(path, name)
                return self.named(meant, "".join(terms.names_of(term)))
            case terms.Library(name=name):
                return of_library(self.solver.models, name)
            case terms.Get(key=key):
                found = [one for atom in self.solver.atoms(term) for one in self._of_atom(atom)]
                chained = self.of(term.owner) if not found and is_named("building", key) else []
                return chained or [replace(one, name=key) for one in found]
            case Site():
                return self._of_call(term)
            case Function():
                return self._of_function(term)
            case Class():
                return self._of_class(term)
        return self.of_all(labels.parts_of(term))

    def named(self, term: Term, name: str) -> list[Guard]:
        """A name marks a route as open, or tells what the metadata of a Nest decorator is for."""
        found, defined = self.of(term), terms.definition_of(term)
        if isinstance(defined, Site) and _wraps_handler(defined) and self.of(defined.callee):
            return found
        if is_named("public_mark", name) and not found:
            return [Guard(PUBLIC, name)]
        if not found and is_named("guard", name) and not name.isupper():
            sites = defined.flow.sites if isinstance(defined, Function) else [defined]
            if any(isinstance(one, Site) and is_named("metadata", one.name) for one in sites):
                return [Guard(PERMISSION, name)]
            if self._is_unread(defined):
                return [Guard(UNKNOWN, name, is_sure=False)]
        return list(_as_named(replace(one, name=name or one.name) for one in _surest(found)))

    def _is_unread(self, term: Term) -> bool:
        if isinstance(term, Function):
            return any(one.flow.sites[1:] for one in term.within())
        if isinstance(term, terms.Get):
            return bool(self.solver.atoms(term))
        return not isinstance(term, terms.Library | terms.Literal | terms.Module | terms.Pack)

    def _of_atom(self, atom: Atom) -> list[Guard]:
        if isinstance(atom.root, Function | Class) and not atom.keys:
            return self.named(atom.root, atom.root.name)
        is_made = atom.kind is Kind.RESULT and not atom.keys
        if is_made and isinstance(atom.root, Site):
            return self.of(atom.root)
        return of_library(self.solver.models, values.access_path(atom))

    def _of_call(self, site: Site) -> list[Guard]:
        found = self.of(site.callee)
        rows = self.solver.rows(site.callee)[:1] if found and site.keywords else ()
        if not all(self.solver.library.is_written_so(row, site) for row in rows):
            return []
        if site.name == "unless":
            return [replace(one, is_partial=True) for one in found]
        if found and _wraps_handler(site):
            return found
        given = [*site.arguments, *(one for key, one in site.keywords.items() if key in _OPTIONS)]
        inner = self.of_all(one for one in given if not found or not isinstance(one, terms.Get))
        return [*found, *(one for one in inner if one.kind != UNKNOWN or not found)]

    def summary(self, function: Function, *, is_hook: bool = False) -> Summary:
        """As a framework calls it. What a view's hook returns is no answer to the request."""
        if function not in self._given:
            parameters = function.flow.parameters
            given = {one: labels.named(name) or labels.INPUT for name, one in parameters.items()}
            given |= {one: labels.USER for one in given if is_named("capability", one.name)}
            self._given[function] = given
            if function.receiver:
                given[parameters[function.receiver]] = labels.REQUEST
            for name, term in function.injected:
                if any(isinstance(one, Site) and one.name in _CARRIED for one in _markers(term)):
                    given[parameters[name]] = labels.taken(labels.CARRIER, name)
            for name, marker in self._injected(function):
                given[parameters[name]] = self._gives(marker)
        return self._summaries.of(function, self._given[function], int(is_hook))

    def _injected(self, function: Function) -> Iterator[tuple[str, Site]]:
        """The `Depends(...)` of each parameter, perhaps behind an alias of its type."""
        written = list(function.injected)
        for name, one in function.flow.parameters.items() if function.path.endswith(".py") else ():
            if isinstance(kind := one.annotation, terms.Name):
                written.append((name, self.solver.program.resolve(kind.path, kind.name)))
        return ((name, one) for name, term in written for one in injectors_in(term))

    def _gives(self, marker: Site) -> int:
        # A scheme that refuses no one still gives the sender's token.
        rows = (row for given in marker.arguments[:1] for row in self.solver.rows(given))
        kinds = {*(row.guard for row in rows), *(one.kind for one in self.of(marker))}
        if kinds & {LOGIN, PERMISSION}:
            return labels.USER
        functions = [one for given in marker.arguments[:1] for one in self.solver.functions(given)]
        return self.summary(functions[0]).returns if functions else 0

    def dependencies(self, function: Function) -> list[Guard]:
        return self.of_all(marker for _, marker in self._injected(function))

    def _of_function(self, function: Function) -> list[Guard]:
        if kind := self.solver.own_kind(function):
            return [Guard(kind, function.name)] * (kind not in ("none", "identity"))
        inner = list(function.within())
        found = self.of_all(one for each in inner for one in each.decorators)
        found += (one for each in inner for one in self.dependencies(each))
        found += self.summary(function).behaviour.guards
        made = (terms.definition_of(one) for one in function.flow.exits)
        wrappers = self.of_all(one for one in made if isinstance(one, Site | terms.Pack))
        found += (one for one in wrappers if not found and one.kind != UNKNOWN)
        return [
            replace(one, name=function.name, line=0, is_inline=False, is_conditional=False)
            for one in found
        ]

    def lineage(self, made: Class) -> tuple[Class | str, ...]:
        return self.solver.memo.solve(lambda: self.solver.lineage(made))

    def of_base(self, base: Class | str, methods: Collection[str]) -> list[Guard]:
        """What one class of a lineage adds."""
        if isinstance(base, str):
            return of_library(self.solver.models, base)
        self.solver.program.note(*base.fields, *methods)
        found = self.of_all(
            one for field in base.fields for one in injectors_in(base.members[field])
        )
        for name in sorted(base.members.keys() & {*methods}):
            if isinstance(method := base.members[name], Function):
                found += self.of(method)
                if name.startswith(("has_", "can")):
                    found += (Guard(kind, "") for kind in kinds_of(self.summary(method).returns))
                elif name == "__init__":
                    sites = method.flow.sites
                    found += self.of_all(one for one in sites if one.name in _INJECTORS)
        return [replace(one, name=base.name) for one in _surest(found)]

    def _of_class(self, made: Class) -> list[Guard]:
        methods = vocabulary().access.checking_methods
        found = [one for base in self.lineage(made) for one in self.of_base(base, methods)]
        self.solver.program.store.search(made.path, [ANYWHERE + _NEST, ANYWHERE + _READS])
        members = [one for one in made.members.values() if isinstance(one, Function)]
        # What such a guard of Nest's permits is up to a decorator on each route.
        if any(_NEST.encode() in one.routine.body for one in members):
            found = [one for one in found if one.kind == LOGIN]
        spares = any(_READS.encode() in one.routine.body for one in members)
        return [replace(g, name=made.name, spares_reads=spares and g.kind != LOGIN) for g in found]


def _wraps_handler(site: Site) -> bool:
    return site.name != "use" and any(isinstance(one, Function) for one in site.arguments)


def _surest(found: list[Guard]) -> list[Guard]:
    """Of one function or class."""
    sure = {one.kind for one in found if one.is_sure}
    outdone = sure | {UNKNOWN} if sure else sure
    return [one for one in found if one.is_sure or one.kind not in outdone]


def _markers(term: Term) -> list[Term]:
    """A default, or the parts of `Annotated[...]`."""
    term = terms.definition_of(term)
    whole = term.test.operands[0] if isinstance(term, terms.Choice) else term
    return [whole, *labels.parts_of(whole)]


def injectors_in(term: Term) -> list[Site]:
    return [one for one in _markers(term) if isinstance(one, Site) and one.name in _INJECTORS]
