"""File checks as extractors, so that their hits are cached with a file's other facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.core.rule import Rule, RuleSettings
from lobbi_hooks.languages.source import Language
from lobbi_hooks.project.extraction import Inspection
from lobbi_hooks.project.extractor import Extractor, FileCheck
from lobbi_hooks.project.rule_index import checks_of
from lobbi_hooks.project.snapshot import Snapshot

_Checks = Sequence[tuple[str, FileCheck]]
"""Each with the id of its rule."""


def inspectors_of(rules: Iterable[Rule], *, debug: bool) -> Iterator[Extractor[Inspection]]:
    """A phase's file checks as one extractor for each language, so one cache entry a file."""
    groups: dict[tuple[str, Language[Any]], list[tuple[Rule, FileCheck]]] = defaultdict(list)
    for rule, check in checks_of(rules, FileCheck):
        groups[rule.phase, check.language].append((rule, check))
    for (phase, language), checks in groups.items():
        yield Extractor(
            name=f"{phase}-checks-{language.name}",
            language=language,
            extract=partial(_inspect, [(r.id, check) for r, check in checks], debug),
            returns=Inspection,
            roles=frozenset(role for _, check in checks for role in check.roles),
            settings=partial(_settings, [rule for rule, _ in checks]),
        )


def _settings(rules: Iterable[Rule], _: Snapshot, config: Config) -> dict[str, RuleSettings]:
    return {rule.id: config.settings_of(rule) for rule in rules}


def _inspect(
    checks: _Checks, debug: bool, parsed: Any, settings: dict[str, RuleSettings]
) -> Inspection:
    hits: dict[str, tuple[Hit, ...]] = {}
    crashes = []
    for rule_id, check in checks:
        try:
            if parsed.role in check.roles and (
                found := tuple(check.find(parsed, settings[rule_id]))
            ):
                hits[rule_id] = hits.get(rule_id, ()) + found
        except Exception as error:
            if debug or isinstance(error, UnreadableError):
                raise
            crashes.append(Crash.of(rule_id, parsed.path, error))
    return Inspection(hits, tuple(crashes))
