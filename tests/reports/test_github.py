from collections import Counter

from reporting import MESS, finding, rendered, report_of

from lobbi_hooks.core.gate import Verdict
from lobbi_hooks.reports import github


def annotations(report):
    return [line for line in rendered("github", report).split("\n") if line.startswith("::")]


def test_what_fails_is_an_error_what_is_new_a_warning_and_the_old_is_quiet():
    fails = finding(0, path="a,b:%\n.py", message="100%")
    whole = finding(1, MESS, path=None, line=None)
    report = report_of([finding(2, new=False), whole, fails], [fails], prefix="api/")
    assert annotations(report) == [
        "::error file=api/a%2Cb%3A%25%0A.py,line=1,endLine=1,title=Lobbi risk (high)"
        "::100%25%0ACure: Avoid it.",
        "::warning title=Lobbi mess (low)::Fault 1.%0ACure: Avoid it.",
    ]


def test_ten_of_each_level_with_a_threshold_first_and_a_count_of_the_rest():
    findings = [finding(n) for n in range(30)]
    verdict = Verdict(("15 fail", "too low"), failing=frozenset(f.id for f in findings[:15]))
    lines = annotations(report_of(findings, verdict=verdict))
    assert Counter(line.split()[0] for line in lines) == {
        "::error": 10,
        "::warning": 10,
        "::notice": 1,
    }
    assert lines[0].endswith("::too low")
    assert "11 more findings" in lines[-1]


def test_no_line_of_the_log_is_a_command():
    assert github.render(report_of([]), "a\n  ::error::b\n") == "a\n  ./::error::b\n"
