import asyncio
import inspect

import pytest

from lobbi_pytest.watch.recording.in_place import wrap_function


class Base:
    def call(self, *arguments, **keywords):
        return arguments, keywords


class Child(Base):
    def call(self, a, /, b=2, *rest, c, d=4, **more):
        return super().call(a, b, *rest, c=c, d=d, **more)

    async def wait(self, a=1):
        return a


@pytest.mark.parametrize(
    ("function", "call", "result"),
    [
        (Child.call, lambda: Child().call(1, c=3), ((1, 2), {"c": 3, "d": 4})),
        (
            Child.call,
            lambda: Child().call(1, 5, 6, c=3, a=7),
            ((1, 5, 6), {"c": 3, "d": 4, "a": 7}),
        ),
        (Child.wait, lambda: asyncio.run(Child().wait(a=5)), 5),
    ],
)
def test_a_wrapped_function_keeps_its_signature_and_result(function, call, result):
    code, signature, calls = function.__code__, inspect.signature(function), []
    undo = wrap_function(function, lambda f: lambda *a, **k: calls.append(a) or f(*a, **k))
    assert (call(), inspect.signature(function), len(calls)) == (result, signature, 1)
    undo()
    assert (call(), function.__code__, len(calls)) == (result, code, 1)
