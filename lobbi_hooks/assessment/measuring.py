"""How to confirm a finding in the project's own stack, and what tests have measured already."""

from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.assessment.decisions import orms_for
from lobbi_hooks.assessment.observed import ObservedFinding, ObservedRun
from lobbi_hooks.assessment.ratings import band_of
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.reports.markdown_text import bullets, code, prose

_PLANS = {
    "PostgreSQL": "`EXPLAIN (ANALYZE, BUFFERS)`",
    "MySQL": "`EXPLAIN ANALYZE`",
    "MongoDB": '`explain("executionStats")`',
    "SQLite": "`EXPLAIN QUERY PLAN`",
}
_PROFILERS = ("`cProfile` or `py-spy record`", "`node --cpu-prof`")
_BY_TAG = {
    "index": "Run {plan} on the query, with as many rows as production has, and look for a scan.",
    "n+1": "Count the queries with {log}, for 2 rows and for 20: the count should not grow.",
    "memory": "Compare snapshots from {heap} before and after many calls.",
}
_BY_CONCERN = {
    "database": "Log the queries with {log}, and compare the rows fetched with those used.",
    "io": "Send requests at the same time, and watch the loop's delay with {delay}.",
    "caching": "Repeat one request, and see with {profiler} whether each does the work again.",
    "payload": "Compare the response's size and time in the browser's network panel.",
    "concurrency": "Run it under concurrent load, and see with {profiler} where the time goes.",
    "algorithms": "Time it with {profiler} on input of production size, and on twice as much.",
}


def method_for(subject: Assessment, finding: Finding) -> str:
    """One sentence of Markdown."""
    rule = subject.report.rules[finding.rule]
    tagged = (text for tag, text in _BY_TAG.items() if tag in rule.tags)
    concern = subject.concern(finding)
    is_own = concern in ("database", "concurrency")
    template = (next(tagged, None) if is_own else None) or _BY_CONCERN[concern]
    return template.format_map(_tools(subject.stack, finding))


def _tools(stack: Fingerprint, finding: Finding) -> dict[str, str]:
    is_js = JAVASCRIPT.claims(finding.path or "")
    logs = [orm.log for orm in orms_for(stack, finding)]
    plans = [_PLANS[database] for database in stack.databases if database in _PLANS]
    tools = {
        "log": " or ".join(dict.fromkeys(logs)) or "the database's statement log",
        "plan": plans[0] if len(plans) == 1 else "`EXPLAIN`",
        "profiler": _PROFILERS[is_js],
        "heap": "`node --heap-prof`" if is_js else "`tracemalloc`",
        "delay": "`monitorEventLoopDelay` of `node:perf_hooks`"
        if is_js
        else "`PYTHONASYNCIODEBUG=1`",
    }
    if finding.layer == "frontend":
        tools |= {
            "profiler": "the browser's performance panel",
            "heap": "the browser's memory panel",
        }
    return tools


def recommendations(subject: Assessment) -> Iterator[str]:
    by_method: dict[str, list[Finding]] = defaultdict(list)
    for finding in subject.findings:
        if band_of(finding) == "high" or outcome(subject.seen(finding)):
            by_method[method_for(subject, finding)].append(finding)
    if not by_method:
        yield "There is no high-impact finding. Each item of the roadmap says what to measure."
    for method, findings in by_method.items():
        yield method
        yield bullets(
            f"Finding {subject.number(finding)}, {code(finding.rule)} at {code(finding.location)}."
            f"{_entry(finding)}{outcome(subject.seen(finding))}"
            for finding in findings
        )
    if subject.run:
        yield from _under_test(subject, subject.run)


def _entry(finding: Finding) -> str:
    """Where a test or a request must pass in order to repeat a query."""
    start = next(iter(finding.evidence), None) if finding.layer == "database" else None
    return f" It starts at {code(f'{start.path}:{start.line}')}." if start else ""


def outcome(seen: ObservedFinding | None) -> str:
    if seen and seen.confirmed:
        noun = "blocking calls" if seen.rule == "blocking-in-async" else "queries"
        return f" **Measured:** {seen.confirmed.count} {noun} in {code(seen.confirmed.test)}."
    return " **Not reproduced** under test." if seen and seen.not_reproduced else ""


def _under_test(subject: Assessment, run: ObservedRun) -> Iterator[str]:
    yield "### Seen under test"
    current = {finding.id for finding in subject.findings}
    confirmed = [
        finding
        for finding in run.findings
        if finding.confirmed and finding.rule in subject.report.rules
    ]
    matched = sum(seen.id in current for seen in confirmed)
    gone = f" {len(confirmed) - matched} more no longer appear." if len(confirmed) > matched else ""
    unforeseen = f"{count(len(run.observed), 'fault')} that no rule predicted"
    yield f"The test run confirmed {count(matched, 'finding')}, and saw {unforeseen}.{gone}"
    if run.observed:
        yield bullets(
            f"{code(seen.rule)} at {code(f'{seen.path}:{seen.line}')}: "
            f"{prose(seen.message)}{outcome(seen)}"
            for seen in run.observed
        )
