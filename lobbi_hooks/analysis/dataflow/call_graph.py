"""The call graph: from a call site to what it runs, and from a function to its call sites.

It knows overrides, functions that are passed as values, and services that are handed in.
"""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar, cast

from msgspec import Struct

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.terms import ITEM, Class, Function, Parameter, Site, Term
from lobbi_hooks.analysis.dataflow.values import EMPTY, NOWHERE, Atom, Kind, Value, merged
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.languages.ir import RETURN, SPREAD
from lobbi_hooks.languages.javascript.words import stem_of

Item = TypeVar("Item")

# A method that more files define says too little to be worth a search for its receiver.
_MOST_DEFINITIONS, _MOST_FILES = 4, 12
_LONGEST_PATH, _STEPS_OF_A_FILE = 8, 30

_CALLABLES = {
    Atom(Kind.TYPE, name=f"{module}.{name}")
    for module in ("typing", "collections.abc")
    for name in ("Callable", "Any")
}
"""Annotations that say nothing of what a value is."""


class Edge(Struct, frozen=True):
    site: Site
    function: Function
    is_bound: bool = False
    """The receiver, or the new instance, is the function's first argument."""
    within: "Edge | None" = None
    """The call that handed the function to the one that calls it."""


class Targets(Struct, frozen=True):
    edges: tuple[Edge, ...] = ()
    classes: tuple[Class, ...] = ()
    """Those that it makes an instance of."""
    paths: tuple[str, ...] = ()
    """The access paths of what is not the project's."""


class CallGraph:
    def __init__(self, evaluator: Evaluator, plain: "CallGraph | None") -> None:
        """The edges are those of the `plain` graph, if there is one."""
        self._evaluator = evaluator
        self._plain = plain or self
        self._program = evaluator.program
        self._memo = evaluator.memo
        self._searches = 0

    def targets(self, site: Site) -> Targets:
        return self._memo.ask(("targets", site), partial(self._plain._targets, site), Targets())

    def _targets(self, site: Site) -> Targets:
        edges: list[Edge] = []
        classes: list[Class] = []
        paths: list[str] = []
        for atom in self._callees(site):
            if isinstance(atom.root, Function):
                edges.append(Edge(site, atom.root, atom.kind is Kind.METHOD))
            elif atom.kind is Kind.CLASS and isinstance(made := atom.root, Class):
                classes.append(made)
                if constructor := self.constructor_of(made):
                    edges.append(Edge(site, constructor, is_bound=True))
                paths += (base for base in self._evaluator.lineage(made) if isinstance(base, str))
            elif atom.kind in (Kind.GLOBAL, Kind.RESULT, Kind.TYPE):
                paths.append(_shortened(values.access_path(atom)))
        if not (edges or classes or paths):
            paths.append(_unresolved(site))
        return Targets(_distinct(edges), _distinct(classes), _distinct(paths))

    def constructor_of(self, made: Class) -> Function | None:
        home = self._evaluator.declaring(made, self._program.constructor)
        found = home.members[self._program.constructor] if home else None
        return found if isinstance(found, Function) else None

    def _callees(self, site: Site) -> list[Atom]:
        evaluator = self._evaluator
        if site.receiver is None:
            called = self.objects(evaluator.value(site.callee), searches=True)
            return [atom for atom in called if not atom.under]
        owners = self._receivers(site, site.receiver)
        texts = {atom: trace for atom, trace in owners.items() if not atom.formatted}
        is_rare = self._program.is_rare(f"def:{site.name}", _MOST_DEFINITIONS)
        searches = is_rare and not evaluator.models.calls[f"?.{site.name}"]
        members = evaluator.get(self.objects(texts, searches=searches), site.name)
        return [atom for atom in self.objects(members, searches=False) if not atom.under]

    def _receivers(self, site: Site, receiver: Term) -> Value:
        if not is_super(receiver):
            return self._evaluator.value(receiver)
        made = method_around(site.function).owner
        return {Atom(Kind.ANY_INSTANCE, made, "super"): NOWHERE} if made else EMPTY

    def objects(self, value: Value, *, searches: bool) -> Value:
        """The value, with what its parameters are known to be, by type or else by their callers."""
        return merged([value, *(self._known(atom, searches) for atom in value if not atom.under)])

    def _known(self, atom: Atom, searches: bool) -> Value:
        if not isinstance(atom.root, Parameter) or atom.formatted:
            return EMPTY
        bare = Atom(Kind.PARAMETER, atom.root, keys=atom.keys)
        return self._memo.ask((bare, searches), partial(self._plain._kinds, bare, searches), EMPTY)

    def _kinds(self, atom: Atom, searches: bool) -> Value:
        evaluator, parameter = self._evaluator, cast("Parameter", atom.root)
        function = parameter.function
        if parameter.name == function.receiver:
            kind = Kind.CLASS if "classmethod" in function.marks else Kind.ANY_INSTANCE
            given = {Atom(kind, function.owner): NOWHERE}
        else:
            given = (
                evaluator.value(terms.Typed(parameter.annotation))
                if parameter.annotation
                else EMPTY
            )
        is_own = bool(given) and not (given.keys() <= _CALLABLES)
        # One search leads to others, and soon through the whole project.
        if searches and not is_own and not self._searches and not self._is_popular(function):
            self._searches += 1
            try:
                passed = [self.argument(edge, parameter) for edge in self.callers(function)]
            finally:
                self._searches -= 1
            given = merged([given, *passed])
        return self.objects(evaluator.replayed(given, atom, NOWHERE), searches=searches)

    def _is_popular(self, function: Function) -> bool:
        """What all the callers of such a function give it says nothing of any one call."""
        is_constructor = function.owner and function.name == self._program.constructor
        named = function.owner if function.owner and is_constructor else function
        return len(self._program.files_with(self._program.names_of(named))) > _MOST_FILES

    def uses(self, function: Function) -> list[Site]:
        """The calls that may run it or be given it, by its names."""
        return self._memo.ask(("uses", function), partial(self._plain._uses, function), [])

    def _uses(self, function: Function) -> list[Site]:
        program, made = self._program, function.owner
        names, paths = program.names_of(function), {function.path}
        if made and function.name == program.constructor:
            heirs = list(reachable([made], self._subclasses))
            names = {name for heir in heirs for name in program.names_of(heir)}
            paths.update([heir.path for heir in heirs], program.files_with(names))
            names |= {function.name, "cls"}
        elif made and self._is_popular(function):
            # Most calls of a `get` or a `save` are on other objects.
            paths.update({*program.files_with(names)} & {*program.files_with(self._handles(made))})
        else:
            paths.update(program.files_with(names))
        read = (path for path in sorted(paths) if self._memo.spend(_STEPS_OF_A_FILE))
        found = [site for path in read for site in program.sites_with(path, names)]
        return [*found, *filter(None, [function.taken_by])]

    def _subclasses(self, made: Class) -> Iterator[Class]:
        for name in sorted(self._program.names_of(made)):
            yield from self._evaluator.subclasses(made, f"base:{name}")

    def _handles(self, made: Class) -> set[str]:
        """The names that lead to an instance: of the class, its bases and its singletons."""
        classes = (base for base in self._evaluator.lineage(made) if isinstance(base, Class))
        names = {name for cls in classes for name in self._program.names_of(cls)}
        self._program.store.search(made.path, names)
        variables = self._program.module(made.path).flow.variables.items()
        makers = ((name, terms.definition_of(held)) for name, held in variables)
        singletons = (
            name for name, term in makers if isinstance(term, Site) and term.name in names
        )
        return names | {*singletons, stem_of(made.path)}

    def callers(self, function: Function) -> tuple[Edge, ...]:
        return self._memo.ask(
            ("callers", function), lambda: tuple(self._plain._callers(function)), ()
        )

    def _callers(self, function: Function) -> Iterator[Edge]:
        names = self._program.names_of(function)
        is_constructor = function.name == self._program.constructor
        for site in dict.fromkeys(self.uses(function)):
            if is_constructor or not names.isdisjoint(terms.names_of(site.callee)):
                yield from (edge for edge in self.targets(site).edges if edge.function is function)
            if handed := self.handed(site, function):
                yield from self._called_back(site, function, handed)
        # A function that is called where it is written has no name to look for.
        inline = (
            (site for site in function.outer.flow.sites if site.callee is function)
            if function.outer
            else ()
        )
        yield from (Edge(site, function) for site in inline)

    def handed(self, site: Site, function: Function) -> Kind | None:
        """Whether a call is given the function: as a `FUNCTION`, or as a bound `METHOD`."""
        names = self._program.names_of(function)
        given = (*site.arguments, *site.keywords.values())
        named = [
            term for term in given if term is function or not names.isdisjoint(terms.names_of(term))
        ]
        held = self.objects(self._evaluator.all_of(named), searches=False)
        return next((atom.kind for atom in held if atom.root is function), None)

    def _called_back(self, site: Site, function: Function, kind: Kind) -> Iterator[Edge]:
        for inner in self._evaluator.callbacks(site):
            if any(edge.function is function for edge in self.targets(inner).edges):
                yield Edge(inner, function, kind is Kind.METHOD)
        for edge in self.targets(site).edges:
            for inner, parameter in _calls_of_parameters(edge.function):
                given = self.objects(self.argument(edge, parameter), searches=False)
                if any(atom.root is function for atom in given):
                    yield Edge(inner, function, kind is Kind.METHOD, within=edge)

    def argument(self, edge: Edge, parameter: Parameter) -> Value:
        """What a call gives to a parameter."""
        given = self._argument(edge, parameter)
        if edge.within is None:
            return given
        given = self._evaluator.checked(given, edge.site.guard)
        outer = partial(self.argument, edge.within)
        return self._evaluator.substituted(given, edge.within.function, outer)

    def _argument(self, edge: Edge, parameter: Parameter) -> Value:
        evaluator, site = self._evaluator, edge.site
        declared = [param.name for param in edge.function.routine.parameters]
        is_bound = edge.is_bound and edge.function.receiver
        if is_bound and parameter.name == declared.pop(0):
            return self.receiver(edge)
        name, spread = parameter.declared.name, site.keywords.get(SPREAD)
        if name.startswith("**"):
            extra = ((key, term) for key, term in site.keywords.items() if key not in declared)
            return merged(
                values.nested(evaluator.value(term), *[key] * (key != SPREAD))
                for key, term in extra
            )
        position = declared.index(name)
        if name.startswith("*"):
            rest = range(min([position, *site.stars]), len(site.arguments))
            return merged(self._rest(site, at, position) for at in rest)
        if name in site.keywords:
            return evaluator.value(site.keywords[name])
        is_positional = not any(one.startswith("*") for one in declared[:position])
        found = [positional(evaluator, site, position)] if is_positional else []
        return merged([*found, evaluator.get(evaluator.value(spread), name) if spread else EMPTY])

    def _rest(self, site: Site, at: int, start: int) -> Value:
        given = self._evaluator.value(site.arguments[at])
        if at in site.stars:
            return given if at == start else values.nested(self._evaluator.get(given, ITEM), ITEM)
        return values.nested(given, ITEM if site.stars else str(at - start))

    def receiver(self, edge: Edge) -> Value:
        site = edge.site
        if site.receiver is None or edge.function.name != site.name:
            made = edge.function.owner
            return {Atom(Kind.ANY_INSTANCE, made): NOWHERE} if made else EMPTY
        if not is_super(site.receiver):
            return self._evaluator.value(site.receiver)
        method = method_around(site.function)
        own = method.flow.parameters.get(method.receiver)
        return self._evaluator.value(own) if own else EMPTY


def positional(evaluator: Evaluator, site: Site, position: int) -> Value:
    first = min(site.stars, default=len(site.arguments))
    if position < first:
        return evaluator.value(site.arguments[position])
    key = str(position - first) if first == len(site.arguments) - 1 else ITEM
    return merged(
        evaluator.get(evaluator.value(arg), key) if at in site.stars else evaluator.value(arg)
        for at, arg in enumerate(site.arguments[first:], first)
    )


def _calls_of_parameters(function: Function) -> Iterator[tuple[Site, Parameter]]:
    for site in (one for inner in function.within() for one in inner.flow.sites):
        called = terms.definition_of(site.callee)
        if isinstance(called, Parameter) and called.function is function:
            yield site, called


def is_super(term: Term) -> bool:
    callee = term.callee if isinstance(term, Site) else None
    return isinstance(callee, terms.Name) and callee.name == "builtins.super"


def method_around(function: Function) -> Function:
    while function.owner is None and function.outer:
        function = function.outer
    return function


def _unresolved(site: Site) -> str:
    """A method of an unknown value is `?.name`, and one that was taken out of it `?:name`."""
    if site.receiver is None:
        return f"?:{site.name}" if isinstance(terms.definition_of(site.callee), terms.Get) else "?"
    route = terms.names_of(site.receiver)[:1] if site.name == RETURN else ()
    return ".".join(["?", *route, site.name])


def _shortened(path: str) -> str:
    """A chain of calls in a loop would grow for ever. Its start and end say what it is."""
    parts = path.split(".")
    return path if len(parts) <= _LONGEST_PATH else ".".join([*parts[:5], *parts[-3:]])


def _distinct(items: list[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))
