"""Every rule's bad example gives a suggestion that is ready to act on."""

import re

import pytest
from advising import advise
from sandbox import Sandbox

from lobbi_hooks.plugins import Registry
from lobbi_hooks.rule_runner import is_unscored

RULES = [rule for rule in Registry().rules.values() if rule.example and not is_unscored(rule)]


@pytest.fixture(scope="module", params=RULES, ids=lambda rule: rule.id)
def case(request, tmp_path_factory):
    """A rule, its bad example as a project, the report on it, and the rule's best suggestion."""
    rule = request.param
    settings = f"[rules.{rule.id}]\nenabled = true\n"
    settings += "" if rule.example.limit is None else f"limit = {rule.example.limit}\n"
    project = Sandbox(tmp_path_factory.mktemp("example"))
    project.write({"lobbi.toml": settings} | rule.example.bad)
    report = advise(project, rule.phase, focus=rule.category, count=99)
    ids = {one.id for one in report.findings if one.rule == rule.id}
    suggestion = next(one for one in report.advice.suggestions if ids.intersection(one.findings))
    return rule, project, report, suggestion


def words(text):
    return set(re.findall(r"\w{2,}", text))


def test_it_quotes_real_code_and_says_what_it_gains_and_where_to_start(case):
    _, project, report, one = case
    change = one.change
    if change.line is not None:
        quoted = change.before.split("\n")[0]
        assert quoted == report.lines_of(change.path)[change.line - 1]
    for finding in report.findings:
        if finding.id in one.findings and finding.path:
            assert finding.location in one.places
            assert (project.root / finding.path).is_file()
    assert not change.after or change.after != change.before
    assert one.points > 0
    assert re.match(r"\d+ finding", one.counted)
    assert one.first_step.endswith(".")
    assert all(1 <= n <= 10 for n in (one.impact, one.effort, one.relevance, one.innovation))


def test_it_speaks_in_the_projects_own_names(case):
    rule, _, report, one = case
    assert all(finding.remedy for finding in report.findings if finding.rule == rule.id)
    assert one.change.path != "(project)"
    texts = (text for text in rule.example.bad.values() if isinstance(text, str))
    own = words(" ".join([*rule.example.bad, *texts, one.change.path]))
    assert words(one.title) & own
