from xml.etree import ElementTree

import pytest
from reporting import finding, rendered, report_of

from lobbi_hooks.core.gate import Verdict


def outcomes(report):
    root = ElementTree.fromstring(rendered("junit", report))
    return root, {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")}


def test_only_what_fails_the_gate_is_a_failure():
    fails = finding(0)
    root, cases = outcomes(report_of([fails, finding(1, line=1)], [fails]))
    assert cases == {
        "risk shop/views.py:1 [000000000000]": ["failure"],
        "risk shop/views.py:1 [000000000001]": ["skipped"],
        "mess": [],
        "thresholds and completeness": [],
    }
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == list("4101")
    assert [suite.get("tests") for suite in root] == list("211")


@pytest.mark.parametrize(("crashed", "tag"), [(False, "failure"), (True, "error")])
def test_a_gate_that_fails_without_a_finding_is_red_too(crashed, tag):
    _, cases = outcomes(report_of([], verdict=Verdict(("why",), undecided=crashed)))
    assert cases["thresholds and completeness"] == [tag]
