"""Collections and caches that last as long as the process, and only ever grow."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.resources import caches
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.resources.long_lived import (
    COLLECTION,
    OWN_COLLECTION,
    emptied_in,
    long_lived_in,
)
from lobbi_hooks.analysis.resources.registrations import is_per_connection
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.languages.variable_values import OWN, last_name, variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened, warmth_of
from lobbi_hooks.phases.performance.requests_served import if_repeated, in_both_languages
from lobbi_hooks.project.project import Project

_SURE, _ENDLESS, _ON_REQUESTS, _IN_HANDLERS = "sure", "endless", "on requests", "in handlers"
"""Where the code must run for the collection to have no bound."""

_APPENDS = ("append", "appendleft", "extend", "push", "unshift")
_KEYED = ("add", "set", "setdefault")
_MANY = r"""(?x)
    \b(id|pk|uid|uuid\d?|user|username|email|token|session|sid|ip|addr|address|url|uri|query
    |text|prompt|slug|digest|customer|order|sku|message|now|term)\b"""
_FEW = r"""(?x)
    \b(cls|class|klass|model|type|locale|lang|language|template|schema|backend|alias|module|func
    |fn|function|plugin|provider|currency|timezone|tz|level|kind|method|field|pattern|format|app
    |country|region|status|theme|setting|config|encoding|endpoint|route|rule|client)s?\b"""
_REGISTERS = r"regist|decorat|plugin|\bhook|listener|subscri|\b(setup|install|warn)"
_SETS_UP = r"\b(load|init|callback)"
_HANDLES_EVENTS = r"^(on|handle|record|track)\b"


def _words(*names: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", " ".join(names)).lower().strip()


def find(code: SyntaxView) -> Iterator[Hit]:
    reported = set()
    for node, holder, key in _additions(code):
        function = code.function_of(node)
        reference = variable_values_of(code).reference(holder) if function else ""
        if (
            not reference
            or (reference, function) in reported
            or not _may_last(code, holder, reference)
        ):
            continue
        if not _is_bounded(code, node, holder) and (need := _need(code, node, key)):
            reported.add((reference, function))
            yield candidate(code, node, _growing(code, node, holder, key), need, reference)
    for function in code.functions:
        yield from _memoised(code, function)


def _additions(code: SyntaxView) -> Iterator[tuple[Part, Part, Part | None]]:
    """Each with the collection and, unless it is appended, the new entry's key."""
    for call in code.calls_of((*_APPENDS, *_KEYED)):
        given, (holder, key) = code.positional(call), _indexed(code, call.receiver)
        if given and call.method in _APPENDS:
            is_tested = code.written(holder) in _tested(code, call.node)
            yield call.node, holder, given[0] if is_tested and not key else None
        elif len(given) > (call.method == "set"):
            yield call.node, holder, given[0]
    targets = [store.target for store in code.stores]
    if code.is_python:
        targets += [one.target for one in code.parsed.tree.nodes(ast.AugAssign)]
    for target in targets:
        holder, key = _indexed(code, target)
        yield from [(target, holder, key)] if key else []


def _indexed(code: SyntaxView, node: Part | None) -> tuple[Part, Part | None]:
    """`a` and `b` of `a[b]`; anything else with no key."""
    if isinstance(node, ast.Subscript):
        return node.value, node.slice
    index = node.child("index") if node and not code.is_python else None
    return (node.child("object"), index) if node and index else (node, None)


def _tested(code: SyntaxView, node: Part) -> set[str]:
    return {code.written(part) for test in code.conditions(node) for part in code.subtree(test)}


def _may_last(code: SyntaxView, holder: Part, reference: str) -> bool:
    if reference.startswith(OWN):
        return long_lived_in(code).get(reference.removeprefix(OWN)) in (COLLECTION, OWN_COLLECTION)
    return last_name(code, holder) not in emptied_in(code)


def _is_bounded(code: SyntaxView, node: Part, holder: Part) -> bool:
    """A condition of its function looks at the collection's size, or at whether it is empty."""
    name = code.written(holder)
    tests = {test for part in code.subtree(code.function_of(node)) for test in _test_of(code, part)}
    for test in tests:
        parts = code.subtree(test)
        sizes = {f"{name}.size", f"{name}.length"}
        measured = (call for call in code.calls_in(test) if call.method in ("len", "keys"))
        if any(code.written(arg) == name for call in measured for arg in code.positional(call)):
            return True
        if not sizes.isdisjoint(map(code.written, parts)):
            return True
        if len(parts) <= 3 and {code.written(one) for one in parts} - {"", "self", "cls"} == {name}:
            return True
    return False


def _test_of(code: SyntaxView, part: Part) -> list[Part]:
    test = getattr(part, "test", None) if code.is_python else part.child("condition")
    return [test] if test else []


def _need(code: SyntaxView, node: Part, key: Part | None) -> str:
    """Empty for keys of which there are only so many."""
    function = code.function_of(node)
    own_name = _words(code.key(function).rpartition(".")[2])
    registers = re.search(_REGISTERS, _words(code.key(function)))
    if not code.is_python and is_per_connection(code, node):
        return "" if key and code.is_constant(key) else _ENDLESS
    if key is None:
        if registers or re.search(_SETS_UP, own_name):
            return _IN_HANDLERS
        if _runs_for_ever(code, node):
            return _ENDLESS
        return _SURE if re.search(_HANDLES_EVENTS, own_name) else _ON_REQUESTS
    if code.is_constant(key):
        return ""
    names = (part for source in code.sources(key) for part in code.subtree(source))
    words = _words(*(code.word(name) for name in names if not code.is_text(name)))
    if re.search(_FEW, words):
        return ""
    if re.search(_MANY, words) and not registers:
        return _ENDLESS if _runs_for_ever(code, node) else _SURE
    return _IN_HANDLERS


def _runs_for_ever(code: SyntaxView, node: Part) -> bool:
    """It is in an endless loop, or in the callback of a timer."""
    if not code.is_python:
        wrappers = code.wrappers(code.function_of(node))
        return any(
            wrapper in code.calls and code.calls[wrapper].method == "setInterval"
            for wrapper in wrappers
        )
    tree = code.parsed.tree
    loops = (loop for loop in tree.enclosing_loops(node) if isinstance(loop, ast.While))
    return any(
        code.literal(loop.test) is True and not tree.within(loop, ast.Break, ast.Return)
        for loop in loops
    )


def _growing(code: SyntaxView, node: Part, holder: Part, key: Part | None) -> Hit:
    name, label = code.written(holder), code.label(code.function_of(node))
    return code.hit(
        node,
        f"{label} adds to {name}, which lasts as long as the process and never loses an entry.",
        Remedy(f"Limit the size of {name}, or remove its entries once they are done with"),
    )


def _memoised(code: SyntaxView, function: Part) -> Iterator[Hit]:
    wrapper = next((one for one in code.wrappers(function) if _has_no_limit(code, one)), None)
    if wrapper is None or code.function_of(function) or _is_cleared(code, function):
        return
    names = [parameter for parameter in code.parameters(function) if parameter != "cls"]
    many = [
        name
        for name in names
        if re.search(_MANY, _words(name)) and not re.search(_FEW, _words(name))
    ]
    open_ended = many or [name for name in names if name != "self"]
    if not open_ended or (not many and re.search(_FEW, _words(*names))):
        return
    assigned = (f"{code.written(store.target)}()" for store in code.stores_of.get(wrapper, ()))
    label = next(assigned, code.label(function))
    hit = code.hit(
        function,
        f"{label} is memoised with no limit, and keeps a result for every {open_ended[0]}.",
        Remedy(f"Limit the cache of {label}"),
    )
    yield candidate(code, function, hit, _SURE if many else _ON_REQUESTS, "")


def _is_cleared(code: SyntaxView, function: Part) -> bool:
    name = code.key(function).rpartition(".")[2]
    return any(last_name(code, call.receiver) == name for call in code.calls_of(["cache_clear"]))


def _has_no_limit(code: SyntaxView, wrapper: Part) -> bool:
    name, call = code.name_of(wrapper).removesuffix("()"), code.calls.get(wrapper)
    if call and name in vocabulary().sized_memoisers:
        size = code.argument(call, 0, "maxsize")
        return size is not None and code.literal(size) is None and "ttl" not in code.options(call)
    return name in vocabulary().limitless_memoisers


def review(project: Project, found: Hit) -> Hit | None:
    hit, function, (need, reference) = opened(found)
    if reference and not _only_grows(project, function.path, reference, need):
        return None
    warmth, heat = warmth_of(project, hit), project.once(ExecutionContext)
    if heat.layer_at(function.path, hit.line or 0) == "frontend":
        return replace(hit, layer="frontend") if need == _ENDLESS else None
    served = if_repeated(project, hit)
    if need == _ENDLESS:
        return replace(hit, confidence=0.8)
    if need == _IN_HANDLERS:
        return replace(hit, confidence=0.65) if served == hit else None
    if served or (not reference and warmth is Frequency.REQUEST):
        return replace(served or hit, impact=6, confidence=0.8 if reference else 0.65)
    # A script's object that no request is seen to reach may well live in a page.
    may_be_a_page = JAVASCRIPT.claims(function.path) and "." in reference.removeprefix(OWN)
    is_warm = warmth is Frequency.REQUEST or (warmth is Frequency.UNKNOWN and not may_be_a_page)
    return replace(hit, confidence=0.6) if need == _SURE and is_warm else None


def _only_grows(project: Project, path: str, reference: str, need: str) -> bool:
    links = project.once(Links)
    home, kind = links.lasting(path, reference)
    if home is None or kind not in (COLLECTION, OWN_COLLECTION):
        return False
    owner, _, name = home.name.rpartition(".")
    is_shared = kind == COLLECTION or Symbol(home.path, owner) in links.singletons
    others = (
        its for other, its in project.once(servings).items() if its.dropped and other != home.path
    )
    # Another file may reach an attribute through a variable of its own.
    names = {name, caches.OWN + name} if owner else {name}
    return (is_shared or need == _ENDLESS) and all(
        names.isdisjoint(resources.dropped) for resources in others
    )


RULE = DocumentedRule(
    id="unbounded-growth",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    concern="concurrency",
    summary="A long-lived collection or cache only ever grows.",
    cure="Give it a maximum size or an expiry, or remove entries once they are done with.",
    impact=5,
    effort=7,
    confidence=0.7,
    standards=("CWE-770", "CWE-401"),
    innovation=4,
    tags=("memory", "caching"),
    checks=in_both_languages(find, review),
    module=__file__,
)
