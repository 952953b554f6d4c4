import pytest

from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.languages.variable_values import variable_values_of
from scripts import script


@pytest.mark.parametrize(
    "setup",
    [
        "self.http = httpx.Client()",
        "self.http = given",
        "self.http = self.spare or httpx.Client(); self.spare = self.http",
    ],
)
def test_what_an_attribute_holds(setup):
    source = (
        f"import httpx\nclass A:\n def f(self, given: httpx.Client):\n  {setup}\n  self.http.x()"
    )
    code = reading_of(PythonModule(SourceFile("a.py", Role.SOURCE, source.encode())))
    (call,) = code.calls_of(["x"])
    assert variable_values_of(code).reference(call.receiver) == "@.A.http"
    assert "httpx.Client" in variable_values_of(code).makers(call.receiver)


def test_attributes_outside_a_class_are_not_one_variable():
    code = reading_of(script("export default { f() { this.a = new Map(); this.b = 1; } };", "a.js"))
    assert variable_values_of(code).stores == {}
