"""Finding the rules of a package, and an index of them that lets a scan import few."""

import pkgutil
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache as memoised
from importlib import import_module
from typing import TypeVar

import msgspec

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Check, Declined, Example, Rule
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.extractor import FileCheck, ProjectCheck

_Kind = TypeVar("_Kind", bound=Check)
_IN_MODULE = ("checks", "fix", "explanation", "example")


class IndexedRule(Rule, frozen=True, kw_only=True):
    """What the index says of a rule. Its module is imported for the rest."""

    limit: int | float | None = None
    """As declared: 300 is not to come back as 300.0."""
    module: str
    kinds: frozenset[str]
    """The names of its checks' classes."""
    languages: frozenset[str]
    """The names of those that its checks read."""

    def __eq__(self, other: object) -> bool:
        """So that a warm scan's report equals a cold one's."""
        return self._declared == other

    def __hash__(self) -> int:
        return hash(self._declared)

    @property
    def _declared(self) -> Rule:
        return _rules_of(self.module)[self.id]

    @property  # type: ignore[misc]
    def checks(self) -> tuple[Check, ...]:
        return self._declared.checks

    @property  # type: ignore[misc]
    def fix(self) -> Callable[[Finding, bytes], bytes | Declined | None] | None:
        return self._declared.fix

    @property  # type: ignore[misc]
    def explanation(self) -> str:
        return self._declared.explanation

    @property  # type: ignore[misc]
    def example(self) -> Example | None:
        return self._declared.example


def rules_in(package: str) -> list[Rule]:
    """The `RULE`, or the `RULES`, of each module in a package."""
    return [rule for module in _modules_in(package) for rule in _declared_in(module)]


def indexed_rules(package: str, cache: Cache) -> list[Rule]:
    """As `rules_in`, with no module imported if the cache has the package's index."""
    key = cache.key("rule-index", package)
    if stored := cache.get([key]).get(key):
        index = msgspec.msgpack.decode(stored, type=list[IndexedRule])
        if all(
            rule.module.rpartition(".")[0] == package for rule in index
        ):  # it runs no other code
            return [*index]
    if cache.keeps:
        index = [
            _entry(rule, module) for module in _modules_in(package) for rule in _declared_in(module)
        ]
        cache.put({key: msgspec.msgpack.encode(index)})
    return rules_in(package)


def checks_of(rules: Iterable[Rule], *kinds: type[_Kind]) -> list[tuple[Rule, _Kind]]:
    """No rule is imported that has no check of these kinds."""
    likely = (rule for rule in rules if has_check(rule, *kinds))
    return [(rule, check) for rule in likely for check in rule.checks if isinstance(check, kinds)]


def has_check(rule: Rule, *kinds: type[Check]) -> bool:
    if isinstance(rule, IndexedRule):
        return any(kind.__name__ in rule.kinds for kind in kinds)
    return any(isinstance(check, kinds) for check in rule.checks)


def reading(rules: Iterable[Rule], languages: Collection[str]) -> list[Rule]:
    """Those that read one of the named languages."""
    return [rule for rule in rules if not _languages_of(rule).isdisjoint(languages)]


def _languages_of(rule: Rule) -> frozenset[str]:
    if isinstance(rule, IndexedRule):
        return rule.languages
    checks = [check for check in rule.checks if isinstance(check, FileCheck | ProjectCheck)]
    own = [check.language for check in checks if isinstance(check, FileCheck)]
    needed = [extractor.language for check in checks for extractor in check.needs]
    return frozenset(language.name for language in (*own, *needed))


def _modules_in(package: str) -> Iterator[str]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return (f"{package}.{module.name}" for module in modules)


def _declared_in(name: str) -> list[Rule]:
    module = import_module(name)
    return [module.RULE] if hasattr(module, "RULE") else getattr(module, "RULES", [])


@memoised
def _rules_of(module: str) -> dict[str, Rule]:
    return {rule.id: rule for rule in _declared_in(module)}


def _entry(rule: Rule, module: str) -> IndexedRule:
    fields = {
        name: getattr(rule, name) for name in Rule.__struct_fields__ if name not in _IN_MODULE
    }
    kinds = frozenset(kind.__name__ for check in rule.checks for kind in type(check).__mro__)
    return IndexedRule(
        **fields, checks=(), module=module, kinds=kinds, languages=_languages_of(rule)
    )
