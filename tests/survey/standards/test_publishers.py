import json
from datetime import UTC, datetime, time, timedelta

import pytest

from lobbi_hooks.survey.standards.catalogue import newest, shipped
from lobbi_hooks.survey.standards.changes import compare
from lobbi_hooks.survey.standards.library import EditionLibrary
from lobbi_hooks.survey.standards.publishers import refresh

LATEST = newest(shipped())
CWE = "/cwe-api.mitre.org/api/v1/cwe"
WCAG = "/www.w3.org/WAI/WCAG22/wcag.json"
ASVS_FILE = "OWASP_Application_Security_Verification_Standard_{}_en.json"


def aged(catalogue, days):
    return datetime.combine(catalogue.fetched + timedelta(days), time(), UTC)


def wcag(criteria):
    listed = [
        {"num": criterion.id, "handle": criterion.name, "level": criterion.level}
        for criterion in criteria
    ]
    listed += [{"num": "4.1.1", "handle": "Parsing", "level": ""}]
    return json.dumps({"principles": [{"guidelines": [{"successcriteria": listed}]}]})


def top_25(year):
    names = {criterion.id[4:]: criterion.name for criterion in LATEST["cwe-top-25"].criteria[:-1]}
    names["798"] = "Use of <b>Hard-coded</b> Credentials"
    members = [{"CweID": name, "ViewID": "9999"} for name in names]
    views = [{"ID": "9999", "Name": f"Weaknesses in the {year} CWE Top 25", "Members": members}]
    weaknesses = [{"ID": number, "Name": name} for number, name in names.items()]
    return {
        f"{CWE}/view/all": json.dumps({"Views": [{"ID": "699", "Name": "Other"}, *views]}),
        f"{CWE}/weakness/{','.join(names)}": json.dumps({"Weaknesses": weaknesses}),
    }


def test_a_new_edition_is_kept_compared_and_used(project, summary, registry, library_folder):
    registry.replies |= top_25(2099)
    summary({"app.py": "x = 1\n", "openapi.yaml": "openapi: 3.1.0"})
    assert not registry.asked
    assert not library_folder.exists()

    text = summary({}, "--online")
    assert "WCAG was not refreshed" not in text  # no web surface, so it is not in use
    assert "OWASP ASVS was not refreshed: its publisher does not have it" in text
    assert "CWE Top 25 CWE-798 " in text
    diff = project.read("research/shop/DIFF-cwe-top-25-2025-vs-2099.md")
    assert "## Added\n\n- CWE-798" in diff
    assert "## Removed\n\n- CWE-770" in diff
    assert "<b>" not in text + diff

    registry.asked.clear()
    assert "CWE Top 25 2099" in summary({}, "--online")
    assert f"{CWE}/view/all" not in registry.asked


@pytest.mark.parametrize(("days", "added"), [(89, 0), (90, 1)])
def test_a_list_is_refreshed_from_90_days(registry, days, added):
    old = LATEST["wcag"]
    registry.replies[WCAG] = wcag(old.criteria)
    assert refresh([old], EditionLibrary(), aged(old, days)) == []
    assert [edition.criteria for edition in EditionLibrary().editions()] == [old.criteria] * added


def test_changes_within_a_version_are_told_apart_by_date(registry):
    old = LATEST["wcag"]
    reply = wcag(old.criteria).replace("Non-text Content", "Pictures")
    registry.replies[WCAG] = reply.replace('"Reflow", "level": "AA"', '"Reflow", "level": "A"')
    refresh([old], EditionLibrary(), aged(old, 100))
    changes = compare(old, *EditionLibrary().editions())
    assert changes.file_name == "DIFF-wcag-2.2-20241218-vs-2.2-20250328.md"
    assert [new[0].name for _, new in (*changes.renamed, *changes.moved)] == ["Pictures", "Reflow"]


def test_a_new_asvs_keeps_the_rules_of_unchanged_requirements(registry):
    old = LATEST["asvs"]
    sections = [
        {"Name": criterion.name, "Items": [{"Shortcode": criterion.id, "L": criterion.level[1:]}]}
        for criterion in old.criteria
    ]
    listed = [{"name": ASVS_FILE.format(version)} for version in ("5.0.9", "5.0.10")]
    registry.replies |= {
        "/api.github.com/repos/OWASP/ASVS/contents/5.0/docs_en": json.dumps(listed),
        f"/raw.githubusercontent.com/OWASP/ASVS/master/5.0/docs_en/{ASVS_FILE.format('5.0.10')}": (
            json.dumps({"Requirements": [{"Items": sections}]})
        ),
    }
    refresh([old], EditionLibrary(), aged(old, 90))
    (new,) = EditionLibrary().editions()
    assert (new.version, new.criteria) == ("5.0.10", old.criteria)


@pytest.mark.parametrize(
    "reply",
    [
        (429, {}),
        (500, {}),
        "<html>",
        "[]",
        '{"principles": [1]}',
        wcag(LATEST["wcag"].criteria[:3]),
    ],
)
def test_a_bad_reply_stays_out_of_the_library(registry, library_folder, reply):
    registry.replies[WCAG] = reply
    (failure,) = refresh([LATEST["wcag"]], EditionLibrary(), aged(LATEST["wcag"], 90))
    assert failure.startswith("WCAG was not refreshed: its publisher")
    assert not library_folder.exists()
