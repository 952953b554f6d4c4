from msgspec.structs import replace

from lobbi_hooks.fixes.planning import Planner
from lobbi_hooks.phases.patterns.debug_output import RULE
from lobbi_hooks.project.revisions import for_check

STOPS = {"a.py": "breakpoint()\nfirst = 1\nbreakpoint()\n"}


def planned(project, fix, rescan, **changes):
    findings = project.write(STOPS).scan("patterns").findings
    planner = Planner(
        for_check(project.root).head,
        {RULE.id: replace(RULE, fix=fix)},
        lambda files, _: [replace(finding, new=False) for finding in rescan(findings, files)],
    )
    return planner.plan([replace(findings[1], **changes)], lambda _: True, lambda _: None)


def reasons(plan):
    return [value.reason for value in plan.declined.values()]


def test_an_edit_that_leaves_its_finding_is_dropped(project):
    plan = planned(project, lambda _, data: data + b"\n", lambda findings, _: findings[1:])
    assert (plan.files, reasons(plan)) == ({}, ["the finding would still be there"])


def test_a_fix_that_crashes_is_named(project):
    plan = planned(project, lambda *_: 1 / 0, None)
    assert reasons(plan) == ["the rule's fix crashed (ZeroDivisionError)"]


def test_a_plugin_s_fix_of_a_doubtful_finding_is_only_advice(project):
    plan = planned(project, lambda *_: b"", None, confidence=0.4)
    assert (plan.files, reasons(plan)) == ({}, ["the finding's confidence is only 0.40"])
    assert [value.advice for value in plan.declined.values()] == [(STOPS["a.py"].encode(), b"")]


def test_however_many_edits_fail_it_scans_only_twice_more(project):
    findings = project.write({"a.py": "breakpoint()\n" * 9}).scan("patterns").findings
    scans = []

    def rescan(_, phases):
        scans.append(phases)
        return [replace(findings[0], id="other", new=True, phase="health")]

    planner = Planner(for_check(project.root).head, {RULE.id: RULE}, rescan)
    plan = planner.plan(findings, lambda _: True, lambda _: None)
    assert (scans, plan.files, len(plan.declined)) == ([["patterns"], ["health"]], {}, 9)
