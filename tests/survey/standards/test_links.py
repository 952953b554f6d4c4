import pytest
from msgspec.structs import replace
from reporting import RISK

from lobbi_hooks.plugins import Registry
from lobbi_hooks.survey.standards.catalogue import newest, shipped
from lobbi_hooks.survey.standards.links import Links, criteria_of

RULES = Registry().rules


def test_every_criterion_of_a_rule_is_in_a_catalogue():
    named = ((rule.id, *pair) for rule in RULES.values() for pair in criteria_of(rule).items())
    assert [(rule, criterion) for rule, criterion, name in named if not name] == []


@pytest.mark.parametrize("catalogue", shipped(), ids=lambda edition: edition.label)
def test_a_list_gives_its_origin_and_names_only_real_rules(catalogue):
    assert catalogue.source.startswith("https://")
    assert all((catalogue.published, catalogue.read_from, catalogue.licence))
    assert {rule for criterion in catalogue.criteria for rule in criterion.rules} <= RULES.keys()


def test_the_lists_are_whole():
    sizes = {name: len(value.criteria) for name, value in newest(shipped()).items()}
    tens = {"owasp-top-10": 10, "owasp-api-top-10": 10}
    assert (
        sizes.items() >= (tens | {"wcag": 55, "asvs": 345, "cwe-top-25": 25, "posix": 14}).items()
    )


@pytest.mark.parametrize(
    ("rule", "criterion", "name"),
    [
        ("img-missing-alt", "WCAG 2.2 SC 1.1.1", "Non-text Content"),
        ("B608", "OWASP A05:2025", "Injection"),
        ("B608", "ASVS 5.0.0 V1.2.4", "Injection Prevention"),
        ("hardcoded-secret", "OWASP A07:2021", "Identification and Authentication Failures"),
        ("unbounded-query", "OWASP API4:2023", "Unrestricted Resource Consumption"),
        ("missing-auth", "ASVS 5.0.0 V8.2.2", "General Authorization Design"),
        ("missing-auth", "OWASP API5:2023", "Broken Function Level Authorization"),
        ("exposed-field", "ASVS 5.0.0 V15.3.1", "Defensive Coding"),
        ("insecure-setting", "ASVS 5.0.0 V3.3.1", "Cookie Setup"),
        ("ssrf", "ASVS 5.0.0 V1.3.6", "Sanitization"),
        ("open-redirect", "ASVS 5.0.0 V3.7.2", "Other Browser Security Considerations"),
        ("heavy-asset", "Core Web Vitals LCP", "Largest Contentful Paint"),
    ],
)
def test_criteria_are_cited_or_derived(rule, criterion, name):
    assert criteria_of(RULES[rule])[criterion] == name


def test_a_citation_is_followed_to_another_edition_and_an_unknown_one_is_kept():
    rule = replace(RISK, standards=("OWASP A03:2021", "House 7"))
    links = Links(newest(shipped())["owasp-top-10"]).of(rule)
    assert [link.criterion.id for link in links] == ["A05:2025"]
    assert criteria_of(rule)["House 7"] == ""


def test_explain_and_sarif_name_the_criteria(project):
    assert "- OWASP A05:2025 Injection" in project.lobbi("explain", "B307").out
    project.write({"app.py": "def run(text):\n    return eval(text)\n"})
    (finding,) = project.scan("security").findings
    assert (
        "OWASP A05:2025 Injection" in project.lobbi("explain", "--phase=security", finding.id).out
    )
    (run,) = project.lobbi("--phase", "security", "--format", "sarif").json["runs"]
    rule = next(rule for rule in run["tool"]["driver"]["rules"] if rule["id"] == "B307")
    assert "OWASP A05:2025 Injection" in rule["help"]["text"]
    assert {"id": "OWASP A05:2025", "name": "Injection"} in rule["properties"]["criteria"]


def test_a_list_fetched_before_a_rule_was_mapped_gains_it():
    asvs = newest(shipped())["asvs"]
    stored = replace(
        asvs, criteria=tuple(replace(criterion, cwes=()) for criterion in asvs.criteria)
    )
    assert [link.criterion.id for link in Links(stored).of(RULES["ssrf"])] == ["V1.3.6"]
