"""How a large piece of work is cut into steps."""

from advising import finding, proposal, rule
from msgspec.structs import replace

from lobbi_hooks.advice.suggestions import _steps
from lobbi_hooks.core.finding import Evidence


def test_the_steps_for_a_whole_file_are_its_parts():
    parts = (Evidence("a.py", 3, 3, "class A"), Evidence("a.py", 90, 90, "class B"))
    whole = proposal(rule(impact=7), line=None, evidence=parts)
    both = replace(whole, findings=(*whole.findings, finding(rule(), line=95)))
    assert _steps(both) == ("a.py:3: class A", "a.py:90: class B")
