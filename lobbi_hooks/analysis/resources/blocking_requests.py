"""The requests that a file's functions wait for, and the tasks that they give to pools."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from lobbi_hooks.analysis.libraries import NETWORK
from lobbi_hooks.analysis.libraries.blocking import built_in_libraries
from lobbi_hooks.languages.javascript.tree import FUNCTIONS, Node, awaited, called_name, callee_of
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.languages.variable_values import OWN, variable_values_of
from lobbi_hooks.models.loader import vocabulary

ANY_POOL = "*"
"""The pool that a task is given as an argument."""

_CLIENT = r"(?i)(client|session|http|api|axios)_*$"
_ADDRESS = r"(?i)(url|uri|endpoint|href)$"
_HTTP, _SERVICE = "HTTP client", "service client"
_POOL = r"(?i)pool|executor|workers|limit|queue"


class Request(Struct, frozen=True, array_like=True):
    line: int
    end_line: int
    written: str
    writes: bool


class Submission(Struct, frozen=True, array_like=True):
    pool: str
    task: str
    """A reference, as the pool is."""
    line: int
    is_known: bool
    """This file shows that it is a pool."""
    shares_pool: bool


def callee_in(code: SyntaxView, call: Call) -> Part:
    return call.node.func if code.is_python else callee_of(call.node)


def is_async(code: SyntaxView, function: Part | None) -> bool:
    if code.is_python or function is None:
        return isinstance(function, ast.AsyncFunctionDef)
    return "async" in function.tokens


def request_in(code: SyntaxView, call: Call) -> Request | None:
    """None unless the call sends a request over the network that can be awaited."""
    if not _sends(code, call):
        return None
    verb = str(code.literal(code.options(call).get("method"))).lower()
    writes = not vocabulary().writing_verbs.isdisjoint((call.method, verb))
    place = code.evidence(call.node, "")
    return Request(place.line, place.end_line, code.written(call.node), writes)


def _sends(code: SyntaxView, call: Call) -> bool:
    if re.fullmatch(vocabulary().requests, call.name):
        return True
    first = next(iter(code.positional(call)), None)
    if call.name in vocabulary().offloaders and first:
        rows = built_in_libraries().of_function(code.name_of(first))
        return next((row.waits_for for row in rows if row.effect), None) == NETWORK
    if call.receiver is None:
        return False
    is_verb = call.method in vocabulary().http_verbs
    if code.is_python and (kind := _client_of(code, call.receiver)):
        return is_verb if kind == _HTTP else call.method not in ("close", "aclose")
    is_field = is_verb and not code.is_python and code.written(call.receiver).startswith("this.")
    makers = variable_values_of(code).makers(call.receiver) if is_field else ()
    if any(re.fullmatch(vocabulary().requests, f"{maker}().{call.method}") for maker in makers):
        return True
    is_client = is_verb and re.search(_CLIENT, code.written(call.receiver))
    return bool(is_client and first and _is_address(code, first))


def _client_of(code: SyntaxView, chain: Part) -> str:
    """The kind of `client` in `client.chat.completions`."""
    makers = variable_values_of(code).makers(chain) & vocabulary().async_clients.keys()
    if makers:
        return vocabulary().async_clients[min(makers)]
    kind = _client_of(code, chain.value) if isinstance(chain, ast.Attribute) else ""
    return kind if kind == _SERVICE else ""


def _is_address(code: SyntaxView, node: Part) -> bool:
    words = code.words(node, code.value_of(node)).split()
    return any("/" in word or re.search(_ADDRESS, word) for word in words)


def requests_in(code: SyntaxView) -> dict[str, Request]:
    """The first of each function that makes one, by its key."""
    found: dict[str, Request] = {}
    for call in code.calls.values() if not code.is_python or "async " in code.text else ():
        function = code.function_of(call.node)
        may_wait = function and (not code.is_python or is_async(code, function))
        if may_wait and (request := request_in(code, call)):
            found.setdefault(code.key(function), request)
    return found


def rejecting_in(code: SyntaxView) -> Iterator[str]:
    """The keys of a script's functions that are async, and may fail with no `catch` around."""
    tree = code.parsed.tree
    risks = tree.nodes("await_expression", "throw_statement")
    results = (
        value for func in code.functions if is_async(code, func) for value in tree.returned(func)
    )
    risks = [*risks, *(result for result in results if result in code.calls)]
    functions = dict.fromkeys(code.function_of(risk) for risk in risks if not _is_caught(risk))
    return (code.key(function) for function in functions if is_async(code, function))


def _is_caught(waiting: Node) -> bool:
    around = takewhile(lambda ancestor: ancestor.kind not in FUNCTIONS, waiting.ancestors())
    is_tried = any(outer.kind == "try_statement" and outer.child("handler") for outer in around)
    return is_tried or called_name(awaited(waiting)) in ("catch", "allSettled")


def pool_of(code: SyntaxView, call: Call) -> tuple[Part, Part] | None:
    """The pool and the task, if the call may give the one to the other."""
    if code.is_python and call.method not in vocabulary().gives_a_task:
        return None
    given = code.positional(call)
    if not given:
        return None
    if call.method == "run_in_executor":
        return (given[0], given[1]) if len(given) > 1 else None
    is_method = code.is_python or call.method in vocabulary().submits
    pool = call.receiver if is_method else callee_in(code, call)
    if pool is None or not (code.is_python or given[0].kind in (*FUNCTIONS, "identifier")):
        return None
    is_named = re.search(_POOL, code.written(pool).rpartition(".")[2])
    origin = code.origin(pool) if code.is_python else None
    is_imported = origin is not None and origin.kind == "import"
    return (pool, given[0]) if is_named or is_imported or is_pool(code, pool) else None


@lru_cache(maxsize=1)
def _may_have_pools(code: SyntaxView) -> bool:
    return code.is_python or "p-limit" in code.text or "p-queue" in code.text


def is_pool(code: SyntaxView, node: Part) -> bool:
    if not _may_have_pools(code):
        return False
    return not variable_values_of(code).makers(node).isdisjoint(vocabulary().worker_pools)


def submissions_in(code: SyntaxView) -> Iterator[Submission]:
    holdings = variable_values_of(code)
    for call in code.calls.values():
        if (found := pool_of(code, call)) is None or not (name := holdings.reference(found[0])):
            continue
        pool, task = found
        passed = (part for argument in code.arguments(call) for part in code.subtree(argument))
        shares = code.is_python and any(
            part is not pool and code.written(part) == code.written(pool) for part in passed
        )
        line = code.evidence(call.node, "").line
        for reference in filter(None, _functions_run(code, task)):
            yield Submission(name, reference, line, is_pool(code, pool), shares)


def _functions_run(code: SyntaxView, task: Part) -> list[str]:
    reference = variable_values_of(code).reference
    if isinstance(task, ast.Lambda):
        return [reference(call.node.func) for call in code.calls_in(task)]
    if not code.is_python and task.kind in FUNCTIONS:
        return [OWN + code.key(task)]
    call = code.calls.get(task)
    return [reference(code.argument(call, 0) if call and call.method == "partial" else task)]
