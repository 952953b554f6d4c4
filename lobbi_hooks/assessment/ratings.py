"""The words in which an assessment rates and files a finding."""

from lobbi_hooks.core.finding import Finding, Layer
from lobbi_hooks.core.rule import Concern, Rule
from lobbi_hooks.core.wording import effort_in_words

BANDS = ("high", "medium", "low")
CONCERNS: dict[Concern, str] = {
    "database": "Database & Query Patterns",
    "io": "I/O & Async Patterns",
    "caching": "Caching & Resource Management",
    "payload": "Payload & Serialization",
    "concurrency": "Concurrency & Memory",
    "algorithms": "Algorithmic Complexity",
}
LAYERS: tuple[Layer, ...] = ("frontend", "backend", "database", "network")


def band_of(finding: Finding) -> str:
    """By impact, which a configured severity does not change."""
    return "high" if finding.impact >= 7 else "medium" if finding.impact >= 5 else "low"


def effort_of(finding: Finding) -> str:
    return effort_in_words(finding.effort).capitalize()


def concern_of(rule: Rule) -> Concern:
    return rule.concern or ("database" if rule.layer == "database" else "io")


def layer_of(finding: Finding) -> Layer:
    return finding.layer or "backend"
