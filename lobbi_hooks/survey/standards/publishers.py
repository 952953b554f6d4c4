"""Fetching the lists whose publishers offer them in a machine-readable form."""

import os
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from typing import Any

import msgspec

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.registries.web import Index, LookupFailedError, concurrently
from lobbi_hooks.survey.standards.catalogue import Catalogue
from lobbi_hooks.survey.standards.library import EditionLibrary

MAX_AGE = timedelta(days=90)
MIRROR = "LOBBI_STANDARDS_URL"
"""The variable that names a mirror, which serves each address as `<mirror>/<host>/<path>`."""

_CWE = "cwe-api.mitre.org/api/v1/cwe"
_ASVS_FOLDER = "5.0/docs_en"
_ASVS_FILE = re.compile(r"OWASP_Application_Security_Verification_Standard_([\d.]+)_en\.json")

_Fields = dict[str, Any]


def is_due(catalogue: Catalogue, today: date) -> bool:
    return catalogue.id in _READERS and today - catalogue.fetched >= MAX_AGE


def refresh(latest: Iterable[Catalogue], library: EditionLibrary, now: datetime) -> list[str]:
    """Add today's edition of each that is due. The result says what could not be refreshed."""
    due = [catalogue for catalogue in latest if is_due(catalogue, now.date())]
    failures = []
    for old, new in concurrently(lambda catalogue: _fetch(catalogue, now), due).items():
        try:
            if isinstance(new, LookupFailedError):
                raise LobbiError(str(new).replace("the registry", "its publisher"))
            library.add(new, now)
        except LobbiError as error:
            failures.append(f"{old.title} was not refreshed: {error}")
    return failures


def _fetch(old: Catalogue, now: datetime) -> Catalogue:
    try:
        read = _READERS[old.id](old)
        new = msgspec.convert(msgspec.to_builtins(old) | read | {"fetched": now.date()}, Catalogue)
    except (LookupError, TypeError, ValueError, RecursionError, msgspec.MsgspecError):
        raise LookupFailedError("its publisher's reply is not in the known form") from None
    # The library keeps what it is given for good, so a doubtful reply stays out of it.
    if new.recency < old.recency or len(new.criteria) < len(old.criteria) / 2:
        raise LookupFailedError("its publisher's reply is older or far shorter than the last")
    return new


def _get(address: str) -> Any:
    mirror = os.environ.get(MIRROR)
    host, _, path = address.partition("/")
    body = Index(mirror).get(address) if mirror else Index(f"https://{host}").get(path)
    return msgspec.json.decode(body)


def _kept_links(old: Catalogue, criteria: Iterable[_Fields]) -> list[_Fields]:
    """A criterion keeps its weaknesses and rules while it keeps its number and name."""
    links = {
        (criterion.id, criterion.name): {"cwes": criterion.cwes, "rules": criterion.rules}
        for criterion in old.criteria
    }
    return [fields | links.get((fields["id"], fields["name"]), {}) for fields in criteria]


def _wcag(old: Catalogue) -> _Fields:
    address = f"www.w3.org/WAI/WCAG{old.version.replace('.', '')}/wcag.json"
    criteria = [
        {"id": item["num"], "name": item["handle"], "level": item["level"]}
        for principle in _get(address)["principles"]
        for guideline in principle["guidelines"]
        for item in guideline["successcriteria"]
        if item["level"] in ("A", "AA")
    ]
    return {"read_from": f"https://{address}", "criteria": criteria}


def _top_25(old: Catalogue) -> _Fields:
    years = {
        named[1]: view
        for view in _get(f"{_CWE}/view/all")["Views"]
        if (named := re.search(r"(\d{4}) CWE Top 25", view["Name"]))
    }
    year = max(years)
    view, members = (
        int(years[year]["ID"]),
        [str(int(member["CweID"])) for member in years[year]["Members"]],
    )
    weaknesses = _get(f"{_CWE}/weakness/{','.join(members)}")["Weaknesses"]
    names = {weakness["ID"]: weakness["Name"] for weakness in weaknesses}
    return {
        "version": year,
        "published": old.published if year == old.version else year,
        "source": f"https://cwe.mitre.org/data/definitions/{view}.html",
        "read_from": f"https://{_CWE}/view/{view}",
        "criteria": _kept_links(old, ({"id": f"CWE-{n}", "name": names[n]} for n in members)),
    }


def _asvs(old: Catalogue) -> _Fields:
    listed = _get(f"api.github.com/repos/OWASP/ASVS/contents/{_ASVS_FOLDER}")
    files = (named for item in listed if (named := _ASVS_FILE.fullmatch(item["name"])))
    file = max(files, key=lambda named: [int(part) for part in named[1].split(".")])
    address = f"raw.githubusercontent.com/OWASP/ASVS/master/{_ASVS_FOLDER}/{file[0]}"
    criteria = (
        {"id": item["Shortcode"], "name": section["Name"], "level": f"L{item['L']}"}
        for chapter in _get(address)["Requirements"]
        for section in chapter["Items"]
        for item in section["Items"]
    )
    return {
        "version": file[1],
        "published": old.published if file[1] == old.version else "",
        "source": old.source if file[1] == old.version else "https://github.com/OWASP/ASVS",
        "read_from": f"https://{address}",
        "prefix": f"ASVS {file[1]} ",
        "criteria": _kept_links(old, criteria),
    }


_READERS: dict[str, Callable[[Catalogue], _Fields]] = {
    "wcag": _wcag,
    "cwe-top-25": _top_25,
    "asvs": _asvs,
}
