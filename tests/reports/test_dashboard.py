"""The dashboard: its bars, heatmap and cards, in every kind of terminal."""

import sys
from xml.etree import ElementTree

import pytest
from advising import advise
from reporting import rendered, report_quoting
from samples import CHECKOUT, EVAL, KEY, NESTED, OTHER_EVAL, SECRET

from lobbi_hooks.core.report import Display
from lobbi_hooks.core.score import Score
from lobbi_hooks.reports import dashboard
from lobbi_hooks.reports.gauges import bar, dots, duration, meter
from lobbi_hooks.reports.heatmap import heatmap

SHOP = {"shop/rules.py": EVAL + NESTED, "shop/keys.py": SECRET, "tools/load.py": OTHER_EVAL}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (78, "████████░░ 78/100"),
        (85, "█████████░ 85/100"),
        (84.5, "████████░░ 85/100"),
        (4.9, "░░░░░░░░░░ 5/100"),
        (100, "██████████ 100/100"),
    ],
)
def test_bars_round_half_up(value, expected):
    assert bar(Score(value, value), unicode=True) == expected


@pytest.mark.parametrize(
    ("confidence", "full"), [(1, 5), (0.99, 4), (0.8, 4), (0.79, 3), (0.6, 3), (0.59, 2), (0.4, 2)]
)
def test_confidence_dots(confidence, full):
    assert dots(confidence, unicode=True) == "●" * full + "○" * (5 - full)


def test_meters_and_durations():
    assert meter(7, unicode=True) == "▰▰▰▰▰▰▰▱▱▱ 7/10"
    expected = ["45 minutes", "1 hour", "1.5 hours", "1 day", "2.5 days"]
    assert [duration(minutes) for minutes in (45, 60, 90, 480, 1200)] == expected


@pytest.mark.parametrize("unicode", [True, False])
def test_it_fits_80_columns_and_holds_every_part(project, unicode):
    report = advise(project.write(SHOP))
    text = dashboard.render(report, Display(width=80, unicode=unicode))
    assert max(map(len, text.splitlines())) <= 80
    assert text.isascii() != unicode
    assert KEY not in text
    flat = " ".join(text.split())
    for suggestion in report.advice.suggestions:
        ratings = meter(suggestion.impact, unicode=unicode), "Effort low, about"
        assert all(part in flat for part in (suggestion.title, suggestion.counted, *ratings))
    assert all(part in flat for part in ("Python 100%", "Findings in", ": shop/keys.py:2"))


def test_a_capped_score_is_explained_once_and_keeps_two_columns(project):
    lines = dashboard.render(advise(project.write(SHOP)), Display(width=80)).splitlines()
    assert [line.split()[0] for line in lines if "held down" in line] == ["overall"]
    assert any(line.startswith("health") and "security" in line for line in lines)


def test_the_change_against_the_base(repo):
    repo.commit({"a.py": NESTED}).write({"b.py": EVAL})
    out = repo.lobbi("--base=HEAD", "--phase=patterns", "--phase=security").out
    assert "87/100 -12.6\n" in out
    assert "-7.9 against HEAD\n" in out


def test_a_bundle_names_its_cards():
    assert "Bundle: #1: one rewrite." in rendered(
        "terminal", report_quoting("one rewrite"), gate=False
    )


def test_an_empty_focus_says_so(project):
    out = project.write({"a.py": EVAL}).lobbi("--phase=security", "--focus=ux").out
    assert "Nothing pressing" in out


def test_the_heatmap_opens_crowded_folders_and_counts_each_finding_once(project):
    counts = {"src/app/a/x.py": 16, "src/app/b/c/x.py": 4, "src/app/x.py": 2, "x.py": 1}
    report = project.write({p: "eval(text)\n" * n for p, n in counts.items()}).scan("security")

    def rows(most):
        return [
            (r.folder, r.cells[0].findings, r.cells[0].heat) for r in heatmap(report, most).rows
        ]

    assert rows(9) == [
        ("src/app/a/", 16, 4),
        ("src/app/b/", 4, 2),
        ("src/app/*", 2, 2),
        ("./*", 1, 1),
    ]
    assert rows(2) == [("src/app/a/", 16, 4), ("(elsewhere)", 7, 3)]


def test_the_picture_needs_nothing_from_outside(project):
    script = CHECKOUT / "scripts/draw_dashboard.py"
    assert project.write(SHOP).run(sys.executable, script, ".", "out.svg").status == 0
    picture = project.read("out.svg")
    assert "shop/keys.py:2" in "".join(ElementTree.fromstring(picture).itertext())
    assert "//" not in picture.replace("http://www.w3.org/2000/svg", "")
