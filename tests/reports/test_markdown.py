import pytest
from reporting import MESS, PHASES, finding, rendered, report_of, report_quoting

from lobbi_hooks.core.score import score


def test_the_verdict_and_the_change_come_before_old_findings():
    fails, new, old = finding(0), finding(1, MESS), finding(2, new=False)
    base = score(PHASES, [old])
    text = rendered(
        "markdown", report_of([old, new, fails], [fails], compared_with=("main",), base_scores=base)
    )
    parts = [
        "## Lobbi failed",
        "3 findings, 2 new, compared with `main`.",
        "| security | `██████████ 100/100` | -0.",
        "### What fails the gate\n\n- `shop/views.py:1` **risk** (high): Fault 0.",
        "### New findings\n\n- `shop/views.py:2`",
        "| `shop/` | 2 | 1 |",
        "Other findings</summary>\n\n- `shop/views.py:3`",
    ]
    assert sorted(parts, key=text.index) == parts


def test_a_plain_report_passes_no_verdict():
    assert "fail" not in rendered("markdown", report_of([finding(0)], [finding(0)]), gate=False)


def test_advice_and_test_runs_are_shown():
    text = rendered("markdown", report_quoting("x"))
    assert "The change to make in `x:1`:\n\n```diff\n x\n-old\n+new\n```" in text
    for words in ("**+1.5 points**", "Seen 3 times", "Seen only under test", "Together"):
        assert words in text


@pytest.mark.parametrize(("everything", "limit"), [(False, 65_536), (True, 1024 * 1024)])
def test_it_is_cut_to_fit_a_comment_or_a_summary(everything, limit):
    findings = [finding(n, message="é" * 4000) for n in range(200)]
    text = rendered("markdown", report_of(findings), everything=everything)
    assert limit / 2 < len(text.encode()) < limit
    assert f"and {200 - text.count('**risk**')} others\n\n</details>" in text
