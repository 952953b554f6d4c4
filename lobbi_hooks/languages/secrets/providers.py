"""Keys whose shape alone tells who issued them. The shapes are in `shapes.toml`."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from lobbi_hooks.languages.secrets.values import is_fake, is_random


class Shape(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    label: str
    pattern: str
    """Starts with a literal, which makes the search fast. Group 1 is the random part."""
    kind: Literal["random", "encoded", "aws-id", "google-key", "private-key"] = "random"
    """An `encoded` part has structure, so it need not look random."""
    live: bool = True
    """False for what people make up, or are given, for the sake of tests."""
    inside: bool = False
    """The literal stands within the key, and not at its start."""

    @cached_property
    def lead(self) -> str:
        """The first word of the literal, which is faster still to look for."""
        return re.split(r"[\[( ]|\\\w", self.pattern)[0].replace("\\", "")

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern + r"(?![A-Za-z0-9])", re.ASCII)


class Shaped(Struct, frozen=True):
    shape: Shape
    start: int
    text: str
    is_often_public: bool = False


# The random parts of keys that providers print in their documentation begin so.
_DOCUMENTED = ("4eC39HqLyjWDarjt", "BQokikJOvBiI2HlW", "16C7e42F292c6912", "1B4a2e77838347a7")
_AWS_SECRET = r"(?<![\w/+%-])[A-Za-z0-9/+]{40}(?![\w/+=%-])"
# A signed URL or form names its key, and is made to be handed out.
_SIGNED_URL = ("Credential=", "AWSAccessKeyId=")
_SIGNATURE_SCOPE = re.compile(r"(/|%2F)\d{8}\1")
# The keys of Firebase and of an embedded map only identify an application, and ship in it.
_SHIPPED = r"(?i)(firebase[\w.-]*|current_key)\W*\Z|/maps/(api/(js|staticmap)|embed/)[^\s\"'<>]*\Z"
_PLAINLY_NAMED = r"(?i)(?<![\w-])api_?key(\W|</key>|<string>)*\Z"
_FIREBASE = r"firebase(app|io)\.com|authDomain|messagingSenderId|GCM_SENDER_ID"
_FOR_MAPS = r"(?i)maps?[\w.-]*\W*\Z"
# What an empty control shows.
_HINT = r"""placeholder=["'](?:\{\{ ?_\(["'])?[^"'\n]*\Z"""
_GLUED = r"(?<!\\)[A-Za-z0-9]\Z"
_BASE64 = r"[A-Za-z0-9+/]*"
_IN_BASE64 = r"[A-Za-z0-9+/\n\\]{30}[+/]\Z|[A-Za-z0-9+/]{60}(\\n|\s){1,20}\Z"
_SAYS_TEST = r"(?i)test|secret|token"
_IS_IN_RUN = bytes(chr(byte).isalnum() or chr(byte) in "_-" for byte in range(256))
_RUN = b"\1" * 16 + b"\1*"
_WORDS = re.compile(r"[A-Z]?[a-z_-]++")
_SHORTEST, _LEAD_REACH, _BEFORE, _AROUND = 20, 60, 200, 600


@cache
def _shapes() -> tuple[Shape, ...]:
    rows = tomllib.loads(Path(__file__).with_name("shapes.toml").read_text("utf-8"))["shapes"]
    return msgspec.convert(rows, tuple[Shape, ...])


def shaped_in(text: str) -> Iterator[Shaped]:
    """The real-looking keys anywhere in a text."""
    for shape, match in _matches(text):
        before = text[max(0, match.start() - _BEFORE) : match.start()]
        if _stands_alone(shape, match, before) and _is_real(shape, match, before):
            is_for_maps = shape.kind == "google-key" and re.search(_FOR_MAPS, before)
            yield Shaped(shape, match.start(), match[1], bool(is_for_maps))


def shapes_in(text: str) -> Iterator[str]:
    """The random parts of providers' keys, real or not."""
    return (match[1] for _, match in _matches(text))


def has_shape(text: str) -> bool:
    """Whether it holds a provider's key, real or not."""
    return any(_matches(text))


def _matches(text: str) -> Iterator[tuple[Shape, re.Match[str]]]:
    if len(text) < _SHORTEST:
        return
    # Every key has a long run of letters and digits close after its lead, and most texts have few.
    runs = re.finditer(_RUN, text.encode("ascii", "replace").translate(_IS_IN_RUN))
    spans = (run.span() for run in runs if not _WORDS.fullmatch(text, *run.span()))
    near = " ".join({text[max(0, start - _LEAD_REACH) : end] for start, end in spans})
    for shape in _shapes() if near else ():
        if shape.lead in (text if shape.kind == "private-key" else near):
            yield from ((shape, match) for match in shape.compiled.finditer(text))


def _stands_alone(shape: Shape, match: re.Match[str], before: str) -> bool:
    """In enough base64, such as an inlined picture, every short prefix turns up."""
    if re.fullmatch(_BASE64, match[0]) and re.search(_IN_BASE64, before[-80:]):
        return False
    return shape.inside or not re.search(_GLUED, before[-2:])


def _is_real(shape: Shape, match: re.Match[str], before: str) -> bool:
    body, text = match[1], match.string
    if re.search(_HINT, before[-60:]):
        return False
    if shape.kind == "private-key":
        return not text.startswith("...", match.end()) and len(set(body)) > 10
    # A long key spells a short word by chance.
    start = body[:64]
    if is_fake(start) or re.search(_SAYS_TEST, start) or body.startswith(_DOCUMENTED):
        return False
    around = text[max(0, match.start() - _AROUND) : match.end() + _AROUND]
    if shape.kind == "aws-id":
        is_signed = before.endswith(_SIGNED_URL) or _SIGNATURE_SCOPE.match(text, match.end())
        secrets = (one for one in re.findall(_AWS_SECRET, around) if not one.islower())
        return not is_signed and len(set(body)) >= 8 and any(map(is_random, secrets))
    if shape.kind == "google-key" and _is_shipped(before, around):
        return False
    return len(set(body)) > 10 if shape.kind == "encoded" else is_random(body)


def _is_shipped(before: str, around: str) -> bool:
    is_in_settings = re.search(_PLAINLY_NAMED, before) and re.search(_FIREBASE, around)
    return bool(is_in_settings or re.search(_SHIPPED, before))
