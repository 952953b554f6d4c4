"""Credentials written into any text file."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.any_text import ANY_TEXT, CODE, AnyText
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.key_values import is_configuration
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.secrets import Secret, Strength
from lobbi_hooks.languages.source import EVERY_ROLE, FOREIGN, Role
from lobbi_hooks.phases.security.bandit_catalogue import noqa_aliases
from lobbi_hooks.phases.security.python_secrets import in_python
from lobbi_hooks.phases.security.secret_remedy import for_secret
from lobbi_hooks.phases.security.secret_search import (
    Found,
    by_shape,
    in_entries,
    in_js,
    in_quotes,
    in_urls,
)
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project, outlines_of


class _Place(Enum):
    """What a credential in a file is likely to guard."""

    LIVE = auto()
    DISPOSABLE = auto()
    """A developer's machine, or a CI job."""
    SAMPLE = auto()
    """Nothing, unless it was pasted by mistake."""
    DATA = auto()
    """A catalogue or a dump, whose names are not those of settings."""
    TEST = auto()


_TEST_DATA = (
    r"(^|/)(_*(fixtures?|mocks?|snapshots?)_*|cassettes|test[_-]?(data|env\w*)|spec)/"
    r"|(^|[/._-])(tests?|testing|fixtures?|spec)([._-][^/]*)?$"
)
_CATALOGUE = (
    r"(^|/)(\.yarn|locales?|i18n|l10n|lang|translations?)/|[.-]lock(\.\w+)?$"
    r"|(^|[/._-])(openapi|swagger)[^/]*$|\.(pot?|xlf|map|svg|snap)$"
)
_DESCRIBES_AN_API = r"""(^|[{\s"'])((openapi|swagger|asyncapi)["']?: *["']?\d|operationId["']?:)"""
_SAMPLE_FOLDER = r"(^|/)(docs?|examples?|samples?|demo(?!cra|gra)[\w-]*|_*(fixtures?|mocks?)_*)/"
_SAMPLE_FILE = (
    r"((^|[/._-])(example|sample)|[._-](template|dist))([._-][^/]*)?$"
    r"|\.(mdx?|markdown|rst|adoc)$|(^|/)(readme|changelog|install)[^/]*$"
)
_DISPOSABLE = (
    r"(^|[/._-])(compose|dev(container|project|server|elopment)?|local(host)?|demos?|examples?|samples?"
    r"|seeds?|factories|mocks?|fixtures?)([/._-]|$)"
)
_CI = r"(^|[/._-])(ci|circleci|github|travis|appveyor|pipelines|tox)[/._-].*(?<!\.py)$"
_OWN_SERVICES = (
    r"(^|[/._-])((seeds?|factories|mocks?|fixtures?)[/._-]|compose[._-](ci|dev)\b|ci\.env$)"
)
_OWN_KEY = (
    r"(?i)^(django_|flask_|app_)?secret(_?key)?$|jwt|session|cookie|auth_secret|encryption|signing"
    r"|^a (private key|key that signs)"
)
_OVERRIDDEN = r"(^|/)(settings|config)/(base|common|defaults?)\.\w+$"
# Free services issue these to programs, which often ship them on purpose.
_CLIENT_KEY = r"(?i)^(?!.*(secret|private)).*(api|licen[sc]e)[_-]?key"
_SAYS_MADE_UP = (
    r"(?i)fake|dummy|mock|stub|sample|example|not.real|valid|redact|mask|scrub|saniti|expect|assert"
)
_NOT_DEPLOYED = r"\n(DEBUG = True|from django\.test import|import pytest)\b"
_LARGEST_CONFIGURATION = 1_000_000

_Rating = tuple[int, float]
"""Impact and confidence. Only an impact of 9 with a confidence of 0.8 caps the score."""
_ANNOTATION = (5, 0.5)
_RATINGS: dict[_Place, dict[Strength, _Rating]] = {
    _Place.LIVE: {
        Strength.RANDOM: (9, 0.9),
        Strength.CHOSEN: (9, 0.75),
        Strength.PLAIN: (8, 0.8),
        Strength.DOUBTFUL: _ANNOTATION,
    },
    _Place.DISPOSABLE: {
        Strength.RANDOM: (8, 0.9),
        **dict.fromkeys((Strength.CHOSEN, Strength.PLAIN, Strength.DOUBTFUL), _ANNOTATION),
    },
    _Place.SAMPLE: {Strength.RANDOM: _ANNOTATION},
}


def find(file: AnyText, settings: RuleSettings) -> Iterator[Hit]:
    as_data = _place_as_data(file)
    found = [*by_shape(file.text), *(() if as_data else _by_name(file))]
    if not found:
        return
    place = as_data or _place_of(file)
    surest = {
        (one.line, one.secret.value): one for one in sorted(found, key=lambda f: f.secret.strength)
    }
    for one in surest.values():
        if rating := _rating(one.secret, place, file.role):
            is_made_up = one.is_stand_in or _is_made_up(file, place, one)
            yield _hit(
                file.path, one, _ANNOTATION if is_made_up else _eased(rating, file.path, one.secret)
            )


def _eased(rating: _Rating, path: str, secret: Secret) -> _Rating:
    """It still fails a commit, but may guard too little to cap the score."""
    if secret.label.endswith(" webhook"):  # it can only post to a chat channel
        return rating[0], 0.75
    if rating != _RATINGS[_Place.LIVE][Strength.RANDOM]:
        return rating
    name = secret.name or secret.label
    if "test key" in secret.label or (re.search(_OWN_KEY, name) and re.search(_OVERRIDDEN, path)):
        return 8, rating[1]
    return (9, 0.75) if re.search(_CLIENT_KEY, name) else rating


def _is_made_up(file: AnyText, place: _Place, found: Found) -> bool:
    """A test's sample, or a key that a developer's own server both issues and checks."""
    secret, path = found.secret, file.path.lower()
    if place is _Place.TEST:
        near = file.text.split("\n")[max(0, found.line - 3) : found.line]
        said = " ".join([path, *near]).replace(secret.value, "")
        return bool(re.search(_SAYS_MADE_UP, said)) or file.text.count(secret.value) > 1
    is_own = re.search(_OWN_SERVICES, path) or re.search(_OWN_KEY, f"{secret.name or secret.label}")
    is_local = re.search(_DISPOSABLE, path.replace("compose", "")) or re.search(_CI, f"{path}.")
    return bool(is_own and is_local) and secret.strength is not Strength.ISSUED


def _place_as_data(file: AnyText) -> _Place | None:
    """Only here may a name hide a secret, which is then known by its shape alone."""
    path, is_code = file.path.lower(), _is_code(file)
    if file.role is Role.TEST or (not is_code and re.search(_TEST_DATA, path)):
        return _Place.TEST
    if (not is_code and _is_dump(file.text)) or (
        (file.role in FOREIGN or not is_code) and re.search(_CATALOGUE, path)
    ):
        return _Place.DATA
    return None


def _place_of(file: AnyText) -> _Place:
    """A name may lower the rating of a secret in source."""
    path, is_code = file.path.lower(), _is_code(file)
    if re.search(_SAMPLE_FOLDER, path) or (not is_code and re.search(_SAMPLE_FILE, path)):
        return _Place.SAMPLE
    is_local = is_code and re.search(_NOT_DEPLOYED, f"\n{file.text}")
    is_disposable = is_local or re.search(_DISPOSABLE, path) or re.search(_CI, file.path)
    return _Place.DISPOSABLE if is_disposable else _Place.LIVE


def _is_dump(text: str) -> bool:
    head = text[:2000]
    may_describe = any(word in head for word in ("openapi", "swagger", "asyncapi", "operationId"))
    return len(text) > _LARGEST_CONFIGURATION or bool(
        may_describe and re.search(_DESCRIBES_AN_API, head)
    )


def _is_code(file: AnyText) -> bool:
    return PYTHON.claims(file.path) or JAVASCRIPT.claims(file.path)


def _by_name(file: AnyText) -> Iterator[Found]:
    """What a name, a URL or a header shows to be a credential."""
    if isinstance(file.code, PythonModule):
        yield from in_python(file.code)
    elif isinstance(file.code, Script) and file.role not in FOREIGN:
        yield from in_js(file.code)
    elif not _is_code(file) and is_configuration(file.path):
        yield from in_entries(file.path, file.text, is_ci=bool(re.search(_CI, file.path)))
    elif file.code is None or _is_code(file) or file.role is Role.SOURCE:
        is_own = file.role is Role.SOURCE and (file.code is not None or _is_code(file))
        yield from in_quotes(file.text, is_own=is_own)
        yield from in_urls(file.text) if file.role is Role.SOURCE else ()


def _rating(secret: Secret, place: _Place, role: Role) -> _Rating | None:
    rating = _RATINGS.get(place, {}).get(secret.strength)
    if secret.strength is Strength.ISSUED:
        rating = (9, 0.95)
    elif secret.label == "A private key" and place in (_Place.SAMPLE, _Place.DATA):
        rating = (8, 0.9)
    if rating is None or role is not Role.VENDORED:
        return rating
    # It is another's to revoke, and a widget's author ships a Google key to every browser.
    return None if secret.label == "A Google API key" else (min(rating[0], 8), rating[1])


def _hit(path: str, found: Found, rating: _Rating) -> Hit:
    label = found.secret.label
    # Sixteen bits tell a changed secret from a moved one, and are too few to confirm a guess.
    trace = digest(found.secret.value)[:4]
    return Hit(
        f"{label} is written in this file.",
        path,
        found.line,
        found.end_line,
        Anchor(code=digest(label, trace), shape=trace),
        found.evidence,
        *rating,
        remedy=for_secret(path, found.secret),
    )


def _unless_encrypted(project: Project, hit: Hit) -> Hit | None:
    """Git stores only ciphertext of a file under git-crypt or transcrypt."""
    return None if "crypt" in project.snapshot.filters.get(hit.path or "", "") else hit


RULE = DocumentedRule(
    id="hardcoded-secret",
    phase="security",
    category="security",
    summary="A real-looking credential is written in a file.",
    cure="Revoke the credential, and read its replacement from the environment or a secret store.",
    impact=9,
    effort=7,
    innovation=2,
    tags=("secrets",),
    standards=("CWE-798", "OWASP A07:2021"),
    absorbs=("B105", "B106", "B107"),
    aliases=(
        "nosec",
        "nosec:B105",
        "nosec:B106",
        "nosec:B107",
        *noqa_aliases("B105", "B106", "B107"),
        "allowlist-secret",
        "eslint:no-secrets",
        "eslint:no-hardcoded-passwords",
        "eslint:no-hardcoded-secrets",
        "biome:*/noSecrets",
    ),
    # The outlines of code give the comments that suppress, and the size that the score needs.
    checks=(
        FileCheck(
            ANY_TEXT,
            find,
            EVERY_ROLE,
            needs=tuple(map(outlines_of, CODE)),
            review=_unless_encrypted,
        ),
    ),
    module=__file__,
)
