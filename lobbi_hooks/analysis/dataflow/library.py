"""Applying the models: which rows hold for a call, and what their selectors stand for."""

import re
from collections.abc import Collection, Container, Iterable
from functools import partial, reduce
from itertools import pairwise
from typing import cast

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import CallGraph, positional
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.origins import BUILT
from lobbi_hooks.analysis.dataflow.terms import ENTRY, ITEM, KEYS, Site, Term, Text
from lobbi_hooks.analysis.dataflow.values import EMPTY, Atom, Kind, Trace, Value, merged, nested
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.ir import SPREAD
from lobbi_hooks.languages.literals import HOST, LINK, SCRIPT, traits_of
from lobbi_hooks.models.schema import CallRow, Flow, Names, each

FREE_TEXT = "free text"
"""The type of a schema's field that lets any text through."""
_DEEPEST = 12
_OF_A_MODULE = r"(?:[a-z_]\w*\.)*([a-z_]\w*\.\w+)|([\w-]+):(get|post|put|patch|delete)"


class LibraryModels:
    def __init__(
        self, evaluator: Evaluator, graph: CallGraph, plain: "LibraryModels | None"
    ) -> None:
        self._plain = plain or self
        self._evaluator = evaluator
        self._graph = graph
        self._models = evaluator.models
        self._traits: dict[tuple[Term, int], Collection[str]] = {}

    def rows(self, site: Site) -> tuple[CallRow, ...]:
        """Those that hold for a call, the most exact first."""
        return self._evaluator.memo.ask(("rows", site), partial(self._plain._rows, site), ())

    def _rows(self, site: Site) -> tuple[CallRow, ...]:
        targets, calls = self._graph.targets(site), self._models.calls
        found: list[CallRow] = []
        program = self._evaluator.program
        for edge in targets.edges if program.own_rows.by_name else ():
            paths = program.access_paths(edge.function)
            found += (row for path in paths for row in program.own_rows[path])
        for path in targets.paths:
            owner, dot, name = path.rpartition(".")
            spellings = (
                path,
                self._evaluator.alias(path),
                self._evaluator.alias(owner) + dot + name,
            )
            found += (row for spelling in spellings for row in calls[spelling])
        if not targets.paths:
            found += (row for row in calls[f"?.{site.name}"] if row.own)
        return tuple(row for row in dict.fromkeys(found) if self._holds(row, site))

    def may_be_sink(self, site: Site) -> bool:
        """By how a call is written, which spares resolving most of those with a common name."""
        named = (self._models.calls.by_name.get(name, ()) for name in terms.names_of(site.callee))
        rows = [(pattern, row) for entries in named for _, pattern, row in entries if row.sink]
        if not rows:  # a variable may hold any function
            return True
        written = terms.spellings_of(site.callee)
        return any(
            (row.resolved or self.is_written_so(row, site)) and self._is_given(row, site)
            for pattern, row in rows
            if row.receiver or self._evaluator.program.own_rows.by_name or _fits(pattern, written)
        )

    def _is_given(self, row: CallRow, site: Site) -> bool:
        """Whether the sink gets anything but literals. Safe HTML is of interest too."""
        selectors = (one.partition(".")[0] for one in each(row.sink.at)) if row.sink else ()
        given = (term for selector in selectors for term in _heads(site, selector))
        is_open = site.stars or (row.sink and row.sink.kind == "html")
        return bool(is_open) or not all(isinstance(term, terms.Literal) for term in given)

    def is_written_so(self, row: CallRow, site: Site, paths: Iterable[str] = ()) -> bool:
        if not all(self._has(site, *condition) for condition in row.when.items()):
            return False
        if any(self._has(site, *condition) for condition in row.unless.items()):
            return False
        subjects = self.terms(site, row.subject) if row.receiver else ()
        written = [spelling for subject in subjects for spelling in terms.spellings_of(subject)]
        names = [*written, *(one.replace("()", "") for one in written), *paths]
        return bool(subjects and re.search(row.receiver, " ".join(names))) or not row.receiver

    def _holds(self, row: CallRow, site: Site) -> bool:
        subjects = self.terms(site, row.subject)[:1] if row.resolved or row.untyped else []
        atoms = self._graph.objects(self._evaluator.all_of(subjects), searches=False)
        named = (atom for atom in atoms if atom.kind in (Kind.GLOBAL, Kind.RESULT, Kind.TYPE))
        paths = [values.access_path(atom) for atom in named if not atom.under]
        if row.untyped and any(":" in path for path in paths):
            return False
        return self.is_written_so(row, site, paths if row.resolved else ())

    def _has(self, site: Site, selector: str, wanted: Names) -> bool:
        if selector == "result":
            return f"={site.next_member}" in each(wanted)
        traits = (trait for term in self.terms(site, selector) for trait in self.traits(term))
        return not {*each(wanted)}.isdisjoint(traits)

    def traits(self, term: Term, depth: int = 0) -> Collection[str]:
        """What is known of a value from how it is written."""
        known = self._plain._traits
        if (term, depth) not in known:
            known[term, depth] = self._traits_of(terms.definition_of(term), depth)
        return known[term, depth]

    def _traits_of(self, term: Term, depth: int) -> Collection[str]:
        inner: list[Term] = []
        own: tuple[str, ...] = ("computed",)
        match term if depth < _DEEPEST else None:
            case terms.Literal(value=str(text)):
                own = (*traits_of(text), f"={text}")
            case terms.Literal(traits=traits):
                own = traits
            case terms.Pack(is_list=is_list):
                own = ("list", "array") if is_list else ("list",)
            case terms.Parameter(function=function, name=name) if name == function.receiver:
                own = ("computed", "self")
            case terms.Join(parts=parts):
                own, inner = (), parts[:4]
            case terms.Name(path=path, name=name):
                own, inner = (), [self._evaluator.program.resolve(path, name)]
            case terms.Text(parts=parts, traits=traits):
                own, inner = ("computed", "text", *traits), parts[:1]
            case Site(name="format" | "strip" | "trim", receiver=Term() as receiver):
                inner = [receiver]
        return {"any", *own, *(trait for part in inner for trait in self.traits(part, depth + 1))}

    def terms(self, site: Site, selector: str) -> list[Term]:
        """What a selector names, as far as it is written out."""
        head, *keys = selector.split(".")
        found = _heads(site, head)
        for key in keys:
            packs = (
                term for term in map(terms.definition_of, found) if isinstance(term, terms.Pack)
            )
            entries = (entry for pack in packs for entry in pack.entries)
            found = [term for place, term in entries if key == ITEM or place == (key,)]
        return found

    def select(self, site: Site, selector: str) -> Value:
        evaluator, (head, *keys) = self._evaluator, selector.split(".")
        if head == "kwargs":
            named = ((key, term) for key, term in site.keywords.items() if key != SPREAD)
            found = merged(nested(evaluator.value(term), key) for key, term in named)
        elif head[3:].isdigit() and site.stars:
            found = positional(evaluator, site, int(head[3:]))
        else:
            found = evaluator.all_of(_heads(site, head))
        for key in keys:
            found = evaluator.get(found, ENTRY if key == ITEM else key)
        return found

    def shaped(self, site: Site, flow: Flow, parts: list[Value]) -> Value:
        """What a call makes of the values that it passes on."""
        value, path, line = merged(parts), site.function.path, site.lines[1]
        get = partial(self._evaluator.get, place=Trace("", path, line))
        if not value:
            return EMPTY
        match flow.shape:
            case "text":
                template = (
                    trait for term in _heads(site, "receiver") for trait in self.traits(term)
                )
                placed = values.trailing(value, self._first(site, flow, parts))
                filled = Text([*_heads(site, "receiver"), *site.arguments], "%", path, site.lines)
                placed = values.in_markup(placed, template)
                if site.name == "format" and site.receiver:
                    placed = merged([placed, self._misplaced(filled, placed)])
                return values.as_text(placed, Evidence(path, *site.lines, BUILT))
            case "flat":
                return values.flat(values.trailing(value, self._first(site, flow, parts)))
            case "declared":
                return self._allowed(*parts)
            case "piece" | "parsed" | "read" | "parts":
                return get(value, f"{site.name if flow.shape == 'read' else flow.shape}()")
            case "entry":
                key = next(map(terms.definition_of, site.arguments), None)
                name = key.value if isinstance(key, terms.Literal) else None
                return get(value, ENTRY if name is None else str(name))
            case "item":
                return get(value, ITEM)
            case "list":
                return nested(value, ITEM)
            case "keys" | "values":
                return nested(get(value, KEYS if flow.shape == "keys" else ENTRY), ITEM)
            case "entries":
                return merged(
                    [nested(get(value, KEYS), ITEM, "0"), nested(get(value, ENTRY), ITEM, "1")]
                )
            case "numbered":
                return nested(get(value, ITEM), ITEM, "1")
            case "zipped":
                columns = enumerate(map(self._evaluator.value, site.arguments))
                return merged(nested(get(one, ITEM), ITEM, str(at)) for at, one in columns)
        return value

    def _allowed(self, schema: Value, data: Value) -> Value:
        """The data under each key at which the schema takes any text."""
        places = (atom.under for atom in schema if atom.name == FREE_TEXT and not atom.keys)
        found = (nested(reduce(self._evaluator.get, keys, data), *keys) for keys in places)
        return values.cleared(merged(found), frozenset({"mapping"}))

    def _first(self, site: Site, flow: Flow, parts: list[Value]) -> Container[Atom]:
        """What stands at the start of the text that a call puts together, or in its host."""
        selector = each(flow.of)[0]
        first = self.select(site, "arg0") if selector == "args" else parts[0]
        found = {atom for atom in first if atom.under[:1] in ((), ("0",))}
        for key in self._host_fields(site.receiver) if site.receiver and len(parts) > 1 else ():
            given = self.select(site, f"arg{key}" if key.isdigit() else f"{key}=")
            found.update(given, nested(given, key))
        return found

    def _host_fields(self, template: Term) -> list[str]:
        traits = sorted(self.traits(template))
        return [trait.removeprefix(HOST) for trait in traits if trait.startswith(HOST)]

    def placed(self, text: Text) -> Value:
        all_of = self._evaluator.all_of
        whole = values.trailing(all_of(text.parts), all_of(self._leading(text)))
        return merged([whole, self._misplaced(text, whole)])

    def _misplaced(self, text: Text, whole: Value) -> Value:
        """The escaped values that a text puts into a script or at the start of a link."""
        if not any("html" in atom.safe for atom in whole):
            return EMPTY
        first, *rest = text.parts
        if text.operator == "+":
            gaps = [(self.traits(_end_of(last)), 0, term) for last, term in pairwise(text.parts)]
        elif text.operator == "%":
            gaps = [(self.traits(first), at, term) for at, term in enumerate(rest)]
        else:
            gaps = [(text.traits, at, part) for at, part in enumerate(text.parts)]
        return merged(
            values.trailing(values.misplaced(self._evaluator.value(term), is_link=place == LINK))
            for traits, at, term in gaps
            for place in (SCRIPT, LINK)
            if f"{place}:{at}" in traits
        )

    def _leading(self, text: Text) -> list[Term]:
        first, *rest = text.parts or [terms.NOTHING]
        if text.operator == "text":
            return [part for at, part in enumerate(text.parts) if f"{HOST}{at}" in text.traits]
        if text.operator == "%":
            fields = self._host_fields(first)
            return [first, *(term for at, term in enumerate(rest) if str(at) in fields)]
        pairs = pairwise(text.parts if text.operator == "+" else ())
        return [first, *(term for last, term in pairs if self._opens_host(last, last is first))]

    def _opens_host(self, term: Term, is_first: bool) -> bool:
        written = _end_of(term)
        is_first &= written is terms.definition_of(term)
        traits = self.traits(written) if isinstance(written, terms.Literal | terms.Name) else ()
        return "opens-host" in traits or (is_first and "bare" in traits)


def _end_of(term: Term) -> Term:
    written = terms.definition_of(term)
    is_joined = isinstance(written, Text) and written.operator == "+"
    return terms.definition_of(cast("Text", written).parts[-1]) if is_joined else written


def _heads(site: Site, head: str) -> list[Term]:
    if head == "receiver":
        return [site.receiver] if site.receiver else []
    if head == "args":
        return site.arguments
    if head == "kwargs" and site.keywords:
        return [terms.keywords_of(site)]
    if head.startswith("arg") and head[3:].isdigit():
        return site.arguments[int(head[3:]) :][:1]
    keyword = site.keywords.get(head.removesuffix("="))
    return [keyword] if keyword else []


def _fits(pattern: str, spellings: list[str]) -> bool:
    """`text.replace` is no `os.replace`, and `map.get` no `axios:get`."""
    match = re.fullmatch(_OF_A_MODULE, pattern)
    return not match or any(
        spelling.endswith(match[1] or f"{match[2]}.{match[3]}") for spelling in spellings
    )
