"""Wrapping a function or method while it stays the same object.

A test may hold it from before the session, as a default, an attribute or a key, and compare.
"""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from types import CodeType, FrameType, FunctionType, SimpleNamespace
from typing import Any

WrapperOf = Callable[[Any], Any]
Undo = Callable[[], None]

_PASSED_AS: dict[object, str] = {
    inspect.Parameter.VAR_POSITIONAL: "*{0}",
    inspect.Parameter.KEYWORD_ONLY: "{0}={0}",
    inspect.Parameter.VAR_KEYWORD: "**{0}",
}


class _Target(SimpleNamespace):
    """A constant of a trampoline, through which it calls the wrapper."""

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)


def wrap_function(function: FunctionType, wrapper_of: WrapperOf) -> Undo:
    """Its code moves to a copy, and it gets a trampoline with the same signature."""
    code = function.__code__
    copy = FunctionType(code, function.__globals__, closure=function.__closure__)
    function.__code__ = trampoline = _trampoline(copy, _Target(call=wrapper_of(copy)))

    def undo() -> None:
        if function.__code__ is trampoline:
            function.__code__ = code

    return undo


def _trampoline(function: FunctionType, target: _Target) -> CodeType:
    code, signature = function.__code__, inspect.signature(function)
    parameters = signature.parameters.values()
    arguments = ", ".join(_PASSED_AS.get(p.kind, "{0}").format(p.name) for p in parameters)
    define, wait = ("async def", "await") if code.co_flags & inspect.CO_COROUTINE else ("def", "")
    # A function takes only code that has as many free variables as its closure has cells.
    free = ", ".join(code.co_freevars)
    source = (
        f"def outer({free}):\n {define} inner{signature}: {free and f'nonlocal {free};'}"
        f"__tracebackhide__ = True; return {wait} 'target'.call({arguments})"
    )
    made = compile(source, code.co_filename, "exec", dont_inherit=True)
    while made.co_name != "inner":
        made = next(constant for constant in made.co_consts if isinstance(constant, CodeType))
    return made.replace(
        co_consts=tuple(
            target if constant == "target" else constant for constant in made.co_consts
        ),
        co_name=code.co_name,
        co_qualname=code.co_qualname,
        co_firstlineno=code.co_firstlineno,
    )


def is_trampoline(frame: FrameType) -> bool:
    return _Target in map(type, frame.f_code.co_consts)


def wrap_inherited_builtin(owner: type, name: str, wrapper_of: WrapperOf) -> Undo:
    """A method written in C has no code to replace, so only instances get the wrapper."""
    descriptor = _Builtin(getattr(owner, name), wrapper_of)
    setattr(owner, name, descriptor)
    # Where another patch lies on top, that one will put this idle one back.
    return lambda: delattr(owner, name) if vars(owner).get(name) is descriptor else None


class _Builtin:
    def __init__(self, method: Any, wrapper_of: WrapperOf) -> None:
        update_wrapper(self, method)
        self._method = method
        self._wrapper = wrapper_of(method)

    def __call__(self, *arguments: object, **keywords: object) -> object:
        return self._method(*arguments, **keywords)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        if instance is None:
            return self._method
        bound = _Bound(self._wrapper, instance)
        bound.__wrapped__ = self._method.__get__(instance, owner)
        return bound


class _Bound(partial[object]):
    """It equals the bound method that it stands for, and has its attributes."""

    __wrapped__: object

    def __getattr__(self, name: str) -> object:
        return getattr(self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return self.__wrapped__ == other

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)
