"""Criteria in Markdown: a whole list, the status of one, and the changes to a list."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.reports.markdown_text import bullets, code, prose, table
from lobbi_hooks.survey.standards.catalogue import Catalogue
from lobbi_hooks.survey.standards.changes import Changes, Group
from lobbi_hooks.survey.standards.coverage import CoverageRow
from lobbi_hooks.survey.standards.study import MappedStandard

_PLAIN = re.compile(
    r"(?!.*(www\.|//|:\S+:|&\S))[^\W_](?:[^\W_]|[ ,.'\u2018\u2019()&/:-])*", re.IGNORECASE
)
_BANDIT = re.compile(r"B\d{3}")
_MOST_OF_BANDIT = 3


def name(text: str) -> str:
    """A name or number as it is, where that cannot act as markup."""
    return text if _PLAIN.fullmatch(text) else code(text)


def copy_name(catalogue: Catalogue) -> str:
    return f"standards/{catalogue.id}-{catalogue.version}-{catalogue.fetched}.md"


def copy_of(mapped: MappedStandard) -> list[str]:
    catalogue = mapped.catalogue
    facts = {
        "Published": name(catalogue.published),
        "Source": code(catalogue.source),
        "Read from": prose(catalogue.read_from),
        "As of": str(catalogue.fetched),
        "Credit": prose(catalogue.licence),
    }
    rows = (
        (group([row.criterion]), name(row.criterion.level), status(row), ", ".join(_links(row)))
        for row in mapped.rows
    )
    return [
        f"# {name(catalogue.label)}",
        bullets(f"{key}: {value}" for key, value in facts.items() if value),
        prose(catalogue.note),
        table(("Criterion", "Level", "Status", "Mapped by"), rows),
        *(f"#{line}" if line[0] == "#" else line for line in _history(mapped.changes)),
    ]


def _links(row: CoverageRow) -> Iterator[str]:
    return iter(dict.fromkeys(kind for rule, kind in row.rules.items() if rule not in row.idle))


def _history(changes: Changes | None) -> list[str]:
    return [] if changes is None else diff_of(changes)


def group(criteria: Group) -> str:
    """Such as `V1.2.1, V1.2.2 Injection Prevention`."""
    return f"{', '.join(name(criterion.id) for criterion in criteria)} {name(criteria[0].name)}"


def status(row: CoverageRow) -> str:
    """It fails, was checked, or was not checked."""
    if row.findings:
        by_rule = Counter(finding.rule for finding in row.findings).most_common()
        said = f"**fails**: {listing([f'{number:,} {code(rule)}' for rule, number in by_rule])}"
    elif row.was_checked:
        places = {"route": row.routes, "file": row.files}
        where = listing([count(number, noun) for noun, number in places.items() if number])
        ran = _rules([rule for rule in row.rules if rule not in row.idle])
        said = f"checked by {ran} in {where or 'the project'}"
    else:
        said = "**not checked**" + ": no rule for this project" * (not row.rules)
    idle = (
        f"{_rules([r for r in row.idle if row.idle[r] == why])} did not run ({prose(why)})"
        for why in dict.fromkeys(row.idle.values())
    )
    asides = {"suppressed": row.suppressed, "within a rule's limit": row.tolerated}
    return "; ".join([said, *idle, *(f"{n:,} {what}" for what, n in asides.items() if n)])


def _rules(rules: Collection[str]) -> str:
    bandit = list(filter(_BANDIT.fullmatch, rules))
    if len(bandit) <= _MOST_OF_BANDIT:
        return listing(list(map(code, rules)), len(rules))
    names = [
        *(code(rule) for rule in rules if rule not in bandit),
        f"{len(bandit)} tests of bandit",
    ]
    return listing(names, len(names))


def _changed(changes: Changes) -> Iterator[tuple[str, list[str]]]:
    """Each kind of change that there is, with its items."""
    kinds = {
        "Added": list(map(group, changes.added)),
        "Removed": list(map(group, changes.removed)),
        "Renamed": [f"{group(new)} (was {name(old[0].name)})" for old, new in changes.renamed],
        "Renumbered or regraded": [_move(old, new) for old, new in changes.moved],
    }
    return ((kind, items) for kind, items in kinds.items() if items)


def _move(old: Group, new: Group) -> str:
    if [criterion.id for criterion in old] != [criterion.id for criterion in new]:
        return f"{group(new)} (was {', '.join(name(criterion.id) for criterion in old)})"
    pairs = ((a, b) for a, b in zip(old, new, strict=True) if a.level != b.level)
    levels = (f"{name(b.id)} from {name(a.level)} to {name(b.level)}" for a, b in pairs)
    return f"{name(new[0].name)} ({', '.join(levels)})"


def diff_of(changes: Changes) -> list[str]:
    old, new = (
        f"{catalogue.version} of {catalogue.fetched}" for catalogue in (changes.old, changes.new)
    )
    blocks = [f"# {name(changes.new.title)}: {name(old)} against {name(new)}"]
    blocks += [f"## {kind}\n\n{bullets(items)}" for kind, items in _changed(changes)]
    return blocks if changes else [*blocks, "No number, name or level differs."]
