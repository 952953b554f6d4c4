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
    """An index from rules to the criteria of one catalogue."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._links: dict[str, list[Link]] = defaultdict(list)
        self._related: dict[str, list[Link]] = defaultdict(list)
        for criterion in catalogue.criteria:
            self._links[catalogue.prefix + criterion.id].append(Link(criterion, CITED))
            for number in criterion.cwes:
                self._links[f"CWE-{number}"].append(Link(criterion, BY_WEAKNESS))
            for rule_id in criterion.rules:
                self._related[rule_id].append(Link(criterion, RELATED))
        # A rule cites one edition. In another, a criterion is the same if it has the same name.
        by_name = catalogue.by_name()
        for edition in (other for other in shipped() if other.id == catalogue.id):
            for criterion in edition.criteria:
                if len(same := by_name.get(criterion.name, [])) == 1:
                    self._links[edition.prefix + criterion.id].append(Link(same[0], CITED))
                # A list that was fetched under an earlier release lacks the newer mappings.
                for twin in (twin for twin in same if twin.id == criterion.id):
                    for number in criterion.cwes if edition.version == catalogue.version else ():
                        self._links[f"CWE-{number}"].append(Link(twin, BY_WEAKNESS))

    def of(self, rule: Rule) -> list[Link]:
        """The rule's closest link to each criterion."""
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
    return {standard: _names().get(standard, "") for standard in rule.standards} | dict(
        _derived(rule)
    )


def named_criteria(rule: Rule) -> list[str]:
    return [f"{cited} {name}".rstrip() for cited, name in criteria_of(rule).items()]


def _derived(rule: Rule) -> Iterator[tuple[str, str]]:
    for prefix, links in _latest():
        yield from ((prefix + link.criterion.id, link.criterion.name) for link in links.of(rule))


@cache
def _names() -> dict[str, str]:
    return {
        catalogue.prefix + criterion.id: criterion.name
        for catalogue in shipped()
        for criterion in catalogue.criteria
    }


@cache
def _latest() -> list[tuple[str, Links]]:
    return [
        (catalogue.prefix, Links(catalogue)) for _, catalogue in sorted(newest(shipped()).items())
    ]
