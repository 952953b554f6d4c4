"""Every rule's examples are true, and every rule is described."""

import pytest

from lobbi_hooks.plugins import Registry
from lobbi_hooks.rule_runner import is_unscored

RULES = list(Registry().rules.values())
# A rule that needs a registry or coverage runs its examples in its own tests.
OFFLINE = [rule for rule in RULES if not is_unscored(rule)]
WITH_EXAMPLES = [pytest.param(rule, id=rule.id) for rule in OFFLINE if rule.example]


def configured(rule, files):
    limit = rule.example.limit
    return files | ({} if limit is None else {"lobbi.toml": f"[rules.{rule.id}]\nlimit = {limit}"})


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_fires_on_the_bad_example(project, rule):
    assert project.findings(rule.id, configured(rule, rule.example.bad))


@pytest.mark.parametrize("rule", WITH_EXAMPLES)
def test_is_silent_on_the_good_example(project, rule):
    assert project.findings(rule.id, configured(rule, rule.example.good)) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_is_described_and_rated(rule):
    is_bandits = rule.id.startswith("B")
    assert rule.summary.endswith(".")
    assert rule.cure.endswith(".")
    assert 1 <= rule.impact <= 10
    assert 1 <= rule.effort <= 10
    assert is_bandits or (rule.example and rule.explanation)
