"""Whether the requests of a handler are validated before it runs."""

import re
from collections.abc import Iterator
from functools import partial

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.dataflow.terms import ENTRY, Function, Parameter, Site, Term
from lobbi_hooks.analysis.dataflow.values import Atom, Kind
from lobbi_hooks.models.schema import each

_PARTS = ("body", "query", "params", ENTRY)
_SOUNDS_LIKE_A_VALIDATOR = r"(?i)valid|schema|celebrate|saniti[sz]|check(body|query|params|input)"
_IS_ABOUT_THE_SENDER = (
    r"(?i)auth(?!or(?!i[sz]))|token|jwt|session|api_?key|csrf|captcha|permission|role|signature"
    r"|invalidat"
)


class Middleware:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def validates(self, handler: Function) -> bool | None:
        """None if something that cannot be read stands before it, and is named as a validator."""
        if not self._solver.program.has_middleware:
            return False
        unguarded: bool | None = False
        return self._solver.memo.ask(handler.flow, partial(self._validates, handler), unguarded)

    def _validates(self, handler: Function) -> bool | None:
        before = list(self._before(handler))
        if any(map(self._is_validator, before)):
            return True
        unread = (term for term in before if any(atom.is_data for atom in self._solver.value(term)))
        names = (
            name.rstrip("()").rpartition(".")[2]
            for term in unread
            for name in terms.spellings_of(term)[:1]
        )
        is_likely = any(
            re.search(_SOUNDS_LIKE_A_VALIDATOR, name) and not re.search(_IS_ABOUT_THE_SENDER, name)
            for name in names
        )
        return None if is_likely else False

    def _before(self, handler: Function) -> Iterator[Term]:
        """Its wrappers, the earlier arguments of its route, and what its router uses before."""
        graph = self._solver.graph
        for use in graph.uses(handler):
            site: Site | None = (
                use if use is handler.taken_by or graph.handed(use, handler) else None
            )
            while site is not None:
                yield from (site.callee, *site.arguments)
                sites = site.function.flow.sites
                earlier = (one for one in sites[: sites.index(site)] if one.name == "use")
                yield from (
                    given for one in earlier if _is_mounted_over(one) for given in one.arguments
                )
                site = site.taken_by

    def _is_validator(self, term: Term) -> bool:
        written = terms.definition_of(term)
        if isinstance(written, terms.Pack) and any(
            keys == ("schema",) for keys, _ in written.entries
        ):
            return True
        return any(map(self._checks_request, self._solver.value(term)))

    def _checks_request(self, atom: Atom) -> bool:
        solver = self._solver
        if isinstance(atom.root, Function):
            is_middleware = (
                len(atom.root.routine.parameters) >= 3 or "next" in atom.root.flow.parameters
            )
            sites = (site for inner in atom.root.within() for site in inner.flow.sites)
            return is_middleware and any(self._is_check(site, atom.root) for site in sites)
        rows = solver.models.calls[values.access_path(atom)] if atom.kind is Kind.RESULT else ()
        return any(row.check and row.check.at == "request" for row in rows)

    def _is_check(self, site: Site, middleware: Function) -> bool:
        library = self._solver.library
        for check in (row.check for row in library.rows(site) if row.check):
            subject = values.merged(library.select(site, one) for one in each(check.at))
            is_of_request = any(
                isinstance(atom.root, Parameter)
                and atom.root.function is middleware
                and atom.keys[-1:] in [(part,) for part in _PARTS]
                for atom in subject
            )
            if is_of_request or check.at == "request":
                return True
        return False


def _is_mounted_over(use: Site) -> bool:
    """What is mounted at a path may not concern this route."""
    return not any(isinstance(argument, terms.Literal) for argument in use.arguments[:1])
