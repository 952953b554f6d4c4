from datetime import date
from types import SimpleNamespace

import pytest

from lobbi_hooks.assessment.decisions import DECISIONS, record


def called_for(confidence=0.9, **numbers):
    findings = [
        SimpleNamespace(rule=rule.replace("_", "-"), confidence=confidence)
        for rule, number in numbers.items()
        for _ in range(number)
    ]
    return [decision.slug for decision in DECISIONS if decision.grounds(findings)]


@pytest.mark.parametrize(
    ("slug", "rule", "least"),
    [
        ("caching-strategy", "uncached_read", 2),
        ("caching-strategy", "cache_never_invalidated", 1),
        ("database-approach", "n_plus_one", 3),
        ("database-approach", "missing_index", 3),
        ("database-approach", "unbounded_query", 3),
        ("database-approach", "pool_size", 1),
        ("move-to-async", "blocking_in_async", 2),
        ("move-to-async", "sync_over_async", 2),
        ("move-to-async", "sequential_await", 3),
        ("cdn", "heavy_asset", 1),
        ("cdn", "missing_cache_headers", 3),
    ],
)
def test_each_trigger_has_two_sides(slug, rule, least):
    assert called_for(**{rule: least}) == [slug]
    assert called_for(**{rule: least - 1}) == []
    assert called_for(confidence=0.5, **{rule: least}) == []


def test_findings_of_one_kind_add_up_and_others_do_not():
    assert called_for(n_plus_one=2, missing_index=1) == ["database-approach"]
    assert called_for(n_plus_one=2, uncached_read=1, repeated_sort=9) == []


@pytest.mark.parametrize(
    ("slug", "path", "stack", "offered", "left_out"),
    [
        ("database-approach", "a.py", {"orms": ["Django ORM", "Prisma"]}, "_related", "`include`"),
        ("database-approach", "a.ts", {"orms": ["Django ORM", "Prisma"]}, "`include`", "_related"),
        ("database-approach", "a.py", {}, "a join, or one query", "documents"),
        ("database-approach", "a.js", {"databases": ["MongoDB"]}, "documents", "tables or views"),
        ("caching-strategy", "a.py", {"databases": ["Redis"]}, "the Redis", "one more service"),
        ("caching-strategy", "a.py", {}, "one more service", "Redis"),
        ("move-to-async", "a.py", {"frameworks": ["Celery"]}, "project's Celery", "to a queue"),
        ("move-to-async", "a.py", {}, "run it in threads", "Promise.all"),
        ("move-to-async", "a.ts", {}, "Promise.all", "run it in threads"),
    ],
)
def test_options_fit_the_stack(slug, path, stack, offered, left_out):
    (decision,) = (decision for decision in DECISIONS if decision.slug == slug)
    finding = SimpleNamespace(
        rule="", path=path, location="", message="Slow.", impact=7, confidence=1
    )
    stack = SimpleNamespace(**{"orms": [], "frameworks": [], "databases": []} | stack)
    text = record(decision, [finding], stack, date(2026, 1, 1))
    assert offered in text
    assert left_out not in text
