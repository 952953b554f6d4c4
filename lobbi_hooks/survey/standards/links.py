"""Which criteria a rule bears on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.survey.standards.catalogue import Catalogue, Criterion, newest, shipped

CITED, BY_WEAKNESS, RELATED = "named by the rule", "same weakness", "related rule"


class Link(Struct, frozen=True):
    criterion: Criterion
    kind: str


class Links:
    """The ways into one catalogue."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._links: dict[str, list[Link]] = defaultdict(list)
        self._related: dict[str, list[Link]] = defaultdict(list)
        for one in catalogue.criteria:
            self._links[catalogue.prefix + one.id].append(Link(one, CITED))
            for number in one.cwes:
                self._links[f"CWE-{number}"].append(Link(one, BY_WEAKNESS))
            for rule_id in one.rules:
                self._related[rule_id].append(Link(one, RELATED))
        # A rule cites one edition. In another, a criterion is the same if it has the same name.
        by_name = catalogue.by_name()
        for edition in (one for one in shipped() if one.id == catalogue.id):
            for one in edition.criteria:
                if len(same := by_name.get(one.name, [])) == 1:
                    self._links[edition.prefix + one.id].append(Link(same[0], CITED))
                # A list that was fetched under an earlier release lacks the newer mappings.
                for twin in (each for each in same if each.id == one.id):
                    for number in one.cwes if edition.version == catalogue.version else ():
                        self._links[f"CWE-{number}"].append(Link(twin, BY_WEAKNESS))

    def of(self, rule: Rule) -> list[Link]:
        """For each criterion, the closest."""
        found = [link for cited in rule.standards for link in self._links.get(cited, ())]
        found.sort(key=lambda link: link.kind != CITED)
        closest: dict[str, Link] = {}
        for link in (*found, *self._related.get(rule.id, ())):
            closest.setdefault(link.criterion.id, link)
        return list(closest.values())


def narrowed(rule: Rule, finding: Finding) -> Rule:
    """The rule with only the standards that this finding of it falls under."""
    return replace(rule, standards=finding.standards or rule.standards)


def criteria_of(rule: Rule) -> dict[str, str]:
    """Names by id: what the rule cites, then where that falls in the latest lists that ship."""
    return {one: _names().get(one, "") for one in rule.standards} | dict(_derived(rule))


def named_criteria(rule: Rule) -> list[str]:
    return [f"{one} {name}".rstrip() for one, name in criteria_of(rule).items()]


def _derived(rule: Rule) -> Iterator[tuple[str, str]]:
    for prefix, links in _latest():
        yield from ((prefix + one.criterion.id, one.criterion.name) for one in links.of(rule))


@cache
def _names() -> dict[str, str]:
    return {each.prefix + one.id: one.name for each in shipped() for one in each.criteria}


@cache
def _latest() -> list[tuple[str, Links]]:
    return [(one.prefix, Links(one)) for _, one in sorted(newest(shipped()).items())]
