"""The standards that fit a project, and those that fit it and have no catalogue."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.models.vocabulary import Surface
from lobbi_hooks.survey.standards.catalogue import Catalogue, load_catalogue, newest

USER_FOLDER = ".lobbi/standards"

_NAMED = "named with `--standard`"
_SUFFIXES = (".toml", ".json")
_UNLISTED: dict[str, tuple[Surface | None, str]] = {
    "HTML": ("web", "html html5"),
    "OpenAPI": ("api", "openapi"),
    "Mobile platform guidelines": ("mobile", "mobile"),
    "Desktop platform guidelines": ("desktop", "desktop"),
    "NIST 800-53": (None, "nist nist-800-53 nist-sp-800-53"),
    "Section 508": (None, "section-508 508"),
    "SOC 2": (None, "soc-2"),
    "HIPAA": (None, "hipaa"),
    "PCI DSS": (None, "pci-dss pci"),
}
"""Each with the surface that calls for it, and its names."""


class Chosen(Struct, frozen=True):
    catalogue: Catalogue
    reason: str


class Unlisted(Struct, frozen=True):
    title: str
    reason: str
    hint: str = ""
    """At the name that may have been meant. The reason ends with it."""


class Choice(Struct, frozen=True):
    chosen: tuple[Chosen, ...]
    unlisted: tuple[Unlisted, ...]


def users_catalogues(root: Path, named: Iterable[str], rules: Collection[str]) -> list[Catalogue]:
    """Those in the project's folder for them, then the files among what `--standard` gave."""
    found: dict[str, Catalogue] = {}
    kept = {path for path in (root / USER_FOLDER).glob("*") if is_file_name(path.name)}
    for file in (*sorted(kept), *map(Path, filter(is_file_name, named))):
        catalogue = load_catalogue(file)
        for rule in (rule for criterion in catalogue.criteria for rule in criterion.rules):
            if rule not in rules:
                raise LobbiError(f"{file} names an unknown rule '{rule}'; {nearest(rule, rules)}")
        key, surfaces = catalogue.id.lower(), catalogue.surfaces if file in kept else ("all",)
        if found.get(key, catalogue).criteria != catalogue.criteria:
            raise LobbiError(f"{file} has the id of another catalogue, '{key}'; change one of them")
        found[key] = replace(catalogue, id=key, surfaces=surfaces)
    return list(found.values())


def names_in(given: Iterable[str]) -> list[str]:
    """`gdpr,hipaa` names two standards. A file's name is kept whole."""
    lists = ([text] if is_file_name(text) else re.split(r"\s*,\s*", text) for text in given)
    return [name for names in lists for name in names]


def is_file_name(text: str) -> bool:
    return text.lower().endswith(_SUFFIXES)


def choose(
    editions: Sequence[Catalogue],
    users: Sequence[Catalogue],
    surfaces: Collection[Surface],
    named: Iterable[str],
) -> Choice:
    """A user's catalogue takes the place of Lobbi's with the same id."""
    latest = newest(editions) | {user.id: user for user in users}
    chosen = {choice.catalogue.id: choice for choice in _fitting(latest.values(), surfaces)}
    by_name = dict(_names(editions, latest.values()))
    unlisted = {}
    called_for = [(title, _reason(its)) for title, (its, _) in _UNLISTED.items() if its in surfaces]
    called_for += [(name, _NAMED) for name in named if not is_file_name(name)]
    for name, reason in called_for:
        title, *others = _also_known_as(name)
        found = [by_name[key] for key in map(_key, (title, *others)) if key in by_name]
        if found:
            chosen[found[0].id] = Chosen(found[0], reason)
        else:
            hint = "" if others else _hint(name, latest)
            unlisted[title] = Unlisted(title, reason + hint, hint)
    return Choice(tuple(chosen[key] for key in sorted(chosen)), tuple(unlisted.values()))


def _fitting(latest: Iterable[Catalogue], surfaces: Collection[Surface]) -> Iterator[Chosen]:
    for catalogue in latest:
        if fitting := [kind for kind in catalogue.surfaces if kind == "all" or kind in surfaces]:
            yield Chosen(catalogue, _reason(fitting[0]))


def _reason(surface: Surface | None) -> str:
    return "every project" if surface == "all" else f"the {surface} surface"


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _names(
    editions: Iterable[Catalogue], latest: Collection[Catalogue]
) -> Iterator[tuple[str, Catalogue]]:
    """An edition is named with its version, and the latest without it too."""
    for catalogue in (*sorted(editions, key=lambda edition: edition.recency), *latest):
        for name in (catalogue.id, catalogue.title, *catalogue.aliases):
            yield _key(name + catalogue.version), catalogue
            yield _key(name + catalogue.version + catalogue.level), catalogue
    yield from (
        (_key(name), catalogue)
        for catalogue in latest
        for name in (catalogue.id, catalogue.title, *catalogue.aliases)
    )


def _also_known_as(name: str) -> list[str]:
    """With its title first. A user's catalogue may go by any of them."""
    known = ([title, *names.split()] for title, (_, names) in _UNLISTED.items())
    return next((names for names in known if _key(name) in map(_key, names)), [name])


def _hint(name: str, ids: Iterable[str]) -> str:
    known = [*ids, *(names.split()[0] for _, names in _UNLISTED.values())]
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""
