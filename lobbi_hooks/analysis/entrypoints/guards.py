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
        return [guard for part in parts for guard in self.of(part)]

    def _of(self, term: Term) -> list[Guard]:
        match term:
            case terms.Name(path=path, name=name):
                meant = self.solver.program.resolve(path, name)
                return self.named(meant, "".join(terms.names_of(term)))
            case terms.Library(name=name):
                return of_library(self.solver.models, name)
            case terms.Get(key=key):
                found = [guard for atom in self.solver.atoms(term) for guard in self._of_atom(atom)]
                chained = self.of(term.owner) if not found and is_named("building", key) else []
                return chained or [replace(guard, name=key) for guard in found]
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
            if any(isinstance(site, Site) and is_named("metadata", site.name) for site in sites):
                return [Guard(PERMISSION, name)]
            if self._is_unread(defined):
                return [Guard(UNKNOWN, name, is_sure=False)]
        return list(_as_named(replace(guard, name=name or guard.name) for guard in _surest(found)))

    def _is_unread(self, term: Term) -> bool:
        if isinstance(term, Function):
            return any(inner.flow.sites[1:] for inner in term.within())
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
            return [replace(guard, is_partial=True) for guard in found]
        if found and _wraps_handler(site):
            return found
        given = [*site.arguments, *(term for key, term in site.keywords.items() if key in _OPTIONS)]
        inner = self.of_all(term for term in given if not found or not isinstance(term, terms.Get))
        return [*found, *(guard for guard in inner if guard.kind != UNKNOWN or not found)]

    def summary(self, function: Function, *, is_hook: bool = False) -> Summary:
        """As a framework calls it. What a view's hook returns is no answer to the request."""
        if function not in self._given:
            parameters = function.flow.parameters
            given = {
                parameter: labels.named(name) or labels.INPUT
                for name, parameter in parameters.items()
            }
            given |= {param: labels.USER for param in given if is_named("capability", param.name)}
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
        return ((name, injector) for name, term in written for injector in injectors_in(term))

    def _gives(self, marker: Site) -> int:
        # A scheme that refuses no one still gives the sender's token.
        rows = (row for given in marker.arguments[:1] for row in self.solver.rows(given))
        kinds = {*(row.guard for row in rows), *(guard.kind for guard in self.of(marker))}
        if kinds & {LOGIN, PERMISSION}:
            return labels.USER
        functions = [
            function for given in marker.arguments[:1] for function in self.solver.functions(given)
        ]
        return self.summary(functions[0]).returns if functions else 0

    def dependencies(self, function: Function) -> list[Guard]:
        return self.of_all(marker for _, marker in self._injected(function))

    def _of_function(self, function: Function) -> list[Guard]:
        if kind := self.solver.own_kind(function):
            return [Guard(kind, function.name)] * (kind not in ("none", "identity"))
        inner = list(function.within())
        found = self.of_all(decorator for func in inner for decorator in func.decorators)
        found += (dependency for func in inner for dependency in self.dependencies(func))
        found += self.summary(function).behaviour.guards
        made = (terms.definition_of(guarded) for guarded in function.flow.exits)
        wrappers = self.of_all(term for term in made if isinstance(term, Site | terms.Pack))
        found += (wrapper for wrapper in wrappers if not found and wrapper.kind != UNKNOWN)
        return [
            replace(guard, name=function.name, line=0, is_inline=False, is_conditional=False)
            for guard in found
        ]

    def lineage(self, made: Class) -> tuple[Class | str, ...]:
        return self.solver.memo.solve(lambda: self.solver.lineage(made))

    def of_base(self, base: Class | str, methods: Collection[str]) -> list[Guard]:
        """What one class of a lineage adds."""
        if isinstance(base, str):
            return of_library(self.solver.models, base)
        self.solver.program.note(*base.fields, *methods)
        found = self.of_all(
            injector for field in base.fields for injector in injectors_in(base.members[field])
        )
        for name in sorted(base.members.keys() & {*methods}):
            if isinstance(method := base.members[name], Function):
                found += self.of(method)
                if name.startswith(("has_", "can")):
                    found += (Guard(kind, "") for kind in kinds_of(self.summary(method).returns))
                elif name == "__init__":
                    sites = method.flow.sites
                    found += self.of_all(site for site in sites if site.name in _INJECTORS)
        return [replace(guard, name=base.name) for guard in _surest(found)]

    def _of_class(self, made: Class) -> list[Guard]:
        methods = vocabulary().access.checking_methods
        found = [guard for base in self.lineage(made) for guard in self.of_base(base, methods)]
        self.solver.program.store.search(made.path, [ANYWHERE + _NEST, ANYWHERE + _READS])
        members = [member for member in made.members.values() if isinstance(member, Function)]
        # What such a guard of Nest's permits is up to a decorator on each route.
        if any(_NEST.encode() in function.routine.body for function in members):
            found = [guard for guard in found if guard.kind == LOGIN]
        spares = any(_READS.encode() in function.routine.body for function in members)
        return [replace(g, name=made.name, spares_reads=spares and g.kind != LOGIN) for g in found]


def _wraps_handler(site: Site) -> bool:
    return site.name != "use" and any(isinstance(argument, Function) for argument in site.arguments)


def _surest(found: list[Guard]) -> list[Guard]:
    """Of one function or class."""
    sure = {guard.kind for guard in found if guard.is_sure}
    outdone = sure | {UNKNOWN} if sure else sure
    return [guard for guard in found if guard.is_sure or guard.kind not in outdone]


def _markers(term: Term) -> list[Term]:
    """A default, or the parts of `Annotated[...]`."""
    term = terms.definition_of(term)
    whole = term.test.operands[0] if isinstance(term, terms.Choice) else term
    return [whole, *labels.parts_of(whole)]


def injectors_in(term: Term) -> list[Site]:
    return [
        marker
        for marker in _markers(term)
        if isinstance(marker, Site) and marker.name in _INJECTORS
    ]
