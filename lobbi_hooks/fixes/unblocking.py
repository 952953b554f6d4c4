"""Awaiting `asyncio.sleep()`, and handing other blocking calls to `asyncio.to_thread()`."""

import ast
import re
from functools import partial
from typing import Any

import libcst as cst

from lobbi_hooks.analysis.libraries.affinity import is_thread_bound
from lobbi_hooks.analysis.libraries.blocking import built_in_libraries
from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.spelling import spelled
from lobbi_hooks.fixes.thread_safety import check_awaiting
from lobbi_hooks.languages.python.bindings import import_source
from lobbi_hooks.languages.python.tree import called_name

_OTHER_LOOPS = {"trio", "curio", "twisted"}
_EXCLUSIVE = re.compile(r"lock|mutex|semaphore|condition|atomic|transaction|begin|chdir", re.I)
_OPENED = ("file", "file archive")


def rewrite(draft: Draft) -> None:
    imported = {alias.name for alias in draft.tree.nodes(ast.alias)}
    imported |= set(map(import_source, draft.tree.nodes(ast.ImportFrom)))
    if other := _OTHER_LOOPS & {name.partition(".")[0] for name in imported}:
        raise UnsureError(f"the file uses {min(other)}, so the loop may not be asyncio's")
    on_line = [
        call for call in draft.tree.nodes(ast.Call) if call.func.end_lineno == draft.place.line
    ]
    for name in draft.given("call"):
        calls = [call for call in on_line if _is_named(draft, call, name)]
        if not calls:
            raise UnsureError(f"{name} is not written as a call that could be handed over")
        for call in calls:
            _hand_over(draft, call)


def _is_named(draft: Draft, call: ast.Call, name: str) -> bool:
    """The analysis names a call as it is written, by its library, or by its class."""
    qualified = (draft.names.callee(call) or "").removeprefix("builtins.")
    written = ast.unparse(call.func)
    if name in (qualified, written) or written.endswith(f".{name}"):
        return True
    owner, _, last = name.rpartition(".")
    is_of_a_class = owner.rpartition(".")[2].lstrip("_")[:1].isupper()
    is_same = last in (called_name(call), qualified.rpartition(".")[2])
    return is_same and (is_of_a_class or not owner or written.endswith(f").{last}"))


def _hand_over(draft: Draft, call: ast.Call) -> None:
    _check_awaitable(draft, call)
    parent = draft.tree.parents[call]
    is_operand = isinstance(parent, ast.Attribute | ast.Subscript | ast.Call | ast.Await)
    is_wrapped = is_operand and call in (getattr(parent, "value", 0), getattr(parent, "func", 0))
    is_sleep = draft.names.callee(call) == "time.sleep"
    if not is_sleep:
        _check_movable(draft, call)
    with draft.proof():
        check_awaiting(draft, call)
    name = spelled(draft, call, "asyncio", "sleep" if is_sleep else "to_thread", by_module=True)
    draft.edit(call, partial(_awaited, name, is_sleep, is_wrapped))


def _check_awaitable(draft: Draft, call: ast.Call) -> None:
    tree = draft.tree
    coroutine = tree.owner(call)
    if not isinstance(coroutine, ast.AsyncFunctionDef):
        raise UnsureError("the call stands in a lambda or an inner function, which cannot await")
    for outer in tree.ancestors(call):
        if outer is coroutine:
            break
        if isinstance(outer, ast.GeneratorExp) and not tree.contains(
            outer.generators[0].iter, call
        ):
            raise UnsureError("an await would make the generator expression asynchronous")
        for item in outer.items if isinstance(outer, ast.With) else ():
            held = item.context_expr
            names = f"{ast.unparse(held)} {draft.names.callee(draft.names.value_of(held))}"
            if not tree.contains(held, call) and _EXCLUSIVE.search(names):
                raise UnsureError("other tasks would run while a lock or transaction is held")


def _check_movable(draft: Draft, call: ast.Call) -> None:
    name, made_by = draft.names.callee(call) or "", built_in_libraries().made_by
    is_entered = isinstance(draft.tree.parents[call], ast.withitem)
    if is_entered or made_by(name) in _OPENED or called_name(call) == "open":
        raise UnsureError("what it opens is used on the loop too; move the whole block to a thread")
    parts = (call.func, *call.args, *(keyword.value for keyword in call.keywords))
    for part in (node for node in parts if isinstance(node, ast.Name | ast.Attribute)):
        holder = part.value if part is call.func and isinstance(part, ast.Attribute) else part
        maker = draft.names.callee(draft.names.value_of(holder)) or ""
        is_held = any(word in made_by(maker) for word in ("session", "connection"))
        if is_held or is_thread_bound(_dotted(holder)):
            raise UnsureError(f"{_dotted(holder)} may belong to the loop's thread")


def _dotted(node: ast.expr) -> str:
    """The names at the end of an expression, without any literal before them."""
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}".lstrip(".")
    return node.id if isinstance(node, ast.Name) else ""


def _awaited(name: str, is_sleep: bool, is_wrapped: bool, call: cst.Call) -> cst.Await:
    arguments = list(call.args)
    if not is_sleep:
        arguments = [_first_argument(call), *map(_able_to_follow, arguments)]
    new = call.with_changes(func=cst.parse_expression(name), args=arguments)
    if is_wrapped:
        return cst.Await(new, lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return cst.Await(new)


def _first_argument(call: cst.Call) -> cst.Arg:
    opening = call.whitespace_before_args
    if not call.args or not isinstance(opening, cst.ParenthesizedWhitespace):
        return cst.Arg(call.func)
    below = opening.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
    return cst.Arg(call.func, comma=cst.Comma(whitespace_after=below))


def _able_to_follow(argument: Any) -> Any:
    """A generator expression needs parentheses once it is not the only argument."""
    if not isinstance(argument.value, cst.GeneratorExp) or argument.value.lpar:
        return argument
    value = argument.value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return argument.with_changes(value=value)
