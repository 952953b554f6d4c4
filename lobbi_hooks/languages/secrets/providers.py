"""Keys whose shape alone tells who issued them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.secrets.values import is_fake, is_random


class Shape(Struct, frozen=True):
    label: str
    pattern: re.Pattern[str]
    """Starts with a literal, which makes the search fast. Group 1 is the random part."""
    live: bool = True
    """False for what people make up, or are given, for the sake of tests."""
    lead: str = ""
    """The letters that the pattern starts with, which are faster still to look for."""


class Shaped(Struct, frozen=True):
    shape: Shape
    start: int
    text: str


def _shape(label: str, pattern: str, *, live: bool = True) -> Shape:
    lead = re.split(r"[\[(\\]", pattern)[0]
    return Shape(label, regex(pattern + r"(?![A-Za-z0-9])", re.ASCII), live, lead)


_AWS = _shape("An AWS access key", r"AKIA([A-Z0-9]{16})")
GOOGLE_KEY = "A Google API key"
_GOOGLE = _shape(GOOGLE_KEY, r"AIza([\w-]{35})")
_SHAPES = (
    _AWS,
    _GOOGLE,
    _shape("A Google client secret", r"GOCSPX-([\w-]{28})"),
    _shape("A GitHub token", r"gh[pousr]_([A-Za-z0-9]{30,255}+)"),
    _shape("A GitHub token", r"github_pat_(\w{50,255}+)"),
    _shape("A GitLab token", r"gl(?:pat|dt|rt|ptt)-([\w-]{20,255}+)"),
    _shape("A Slack token", r"xox[abeprs]-(?:\d{1,15}-){1,4}([A-Za-z0-9]{16,255}+)"),
    _shape("A Slack token", r"xapp-\d-\w{9,13}-\d{9,15}-([a-z0-9]{32,255}+)"),
    _shape("A Slack webhook", r"hooks\.slack\.com/services/T\w{6,12}/B\w{6,12}/(\w{20,30}+)"),
    _shape("A Discord webhook", r"discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,80}+)"),
    _shape("A Telegram bot token", r":AA(?<=\d{8}:AA)([\w-]{32,33}+)"),
    _shape("A Stripe secret key", r"sk_live_([A-Za-z0-9]{20,255}+)"),
    _shape("A Stripe restricted key", r"rk_live_([A-Za-z0-9]{20,255}+)"),
    _shape("A Stripe test key", r"sk_test_([A-Za-z0-9]{20,255}+)", live=False),
    _shape("A webhook signing secret", r"whsec_([A-Za-z0-9+/]{24,255}+)", live=False),
    _shape("An Anthropic key", r"sk-ant-[a-z]{3,5}\d\d-([\w-]{32,255}+)"),
    _shape("An OpenAI key", r"sk-(?:proj|svcacct|admin)-([\w-]{32,255}+)"),
    _shape("An OpenAI key", r"sk-([A-Za-z0-9]{48})"),
    _shape("A Groq key", r"gsk_([A-Za-z0-9]{52})"),
    _shape("A Hugging Face token", r"hf_([A-Za-z0-9]{30,40}+)"),
    _shape("An npm token", r"npm_([A-Za-z0-9]{36})"),
    _shape("A PyPI token", r"pypi-AgE([\w-]{50,1000}+)"),
    _shape("A SendGrid key", r"SG\.([\w-]{20,24}\.[\w-]{39,50}+)"),
    _shape("A Shopify token", r"shp(?:at|ss|ca|pa)_([a-fA-F0-9]{32})"),
    _shape("A Square token", r"sq0(?:atp|csp)-([\w-]{22,43}+)"),
    _shape("A DigitalOcean token", r"do[por]_v1_([a-f0-9]{64})"),
    _shape("A Docker Hub token", r"dckr_pat_([\w-]{27,40}+)"),
    _shape("A Databricks token", r"dapi([a-f0-9]{32})"),
    _shape("A Vault token", r"hvs\.([\w-]{24,255}+)"),
    _shape("A Supabase secret key", r"sb_secret_([\w-]{28,60}+)"),
    _shape("An age secret key", r"AGE-SECRET-KEY-1([A-Z0-9]{58})", live=False),
    # Between the header and the body: line breaks, escaped or not, and the quotes around lines.
    _shape(
        "A private key",
        r"-----BEGIN (?:(?:RSA|DSA|EC|OPENSSH|PGP) )?PRIVATE KEY(?: BLOCK)?-----"
        r"""(?:\\{1,2}[rn]|b?["']|[\s,+#\\]){0,200}+([A-Za-z0-9+/]{40,8000}+)""",
        live=False,
    ),
)
# The random parts of keys that providers print in their documentation begin so.
_DOCUMENTED = ("4eC39HqLyjWDarjt", "BQokikJOvBiI2HlW", "16C7e42F292c6912", "1B4a2e77838347a7")
# A signed URL or form names its key, and is made to be handed out.
_SIGNED_URL = ("Credential=", "AWSAccessKeyId=")
_SIGNATURE_SCOPE = regex(r"(/|%2F)\d{8}\1")
_IN_BROWSER = (
    "firebaseapp.com",
    "firebaseio.com",
    "mobilesdk_app_id",
    "googleapis.com/maps/api/js",
    "googleapis.com/maps/api/staticmap",
    "google.com/maps/embed/",
)
_SHORTEST, _HINT_REACH = 20, 60
# What an empty control shows.
_HINT = regex(r"""placeholder=["'](?:\{\{ ?_\(["'])?[^"'\n]*\Z""")
_GLUED = regex(r"(?<!\\)[A-Za-z0-9]\Z")
_SAYS_TEST = regex(r"test|secret|token", re.IGNORECASE)


def shaped_in(text: str) -> Iterator[Shaped]:
    """The real-looking keys anywhere in a text."""
    for shape in _possible_in(text):
        found = [match for match in shape.pattern.finditer(text) if _is_real(shape, match)]
        # The keys of Firebase and of an embedded map only identify an application, and ship in it.
        if found and not (shape is _GOOGLE and any(sign in text for sign in _IN_BROWSER)):
            yield from (Shaped(shape, match.start(), match[1]) for match in found)


def shapes_in(text: str) -> Iterator[str]:
    """The random parts of providers' keys, real or not."""
    return (match[1] for shape in _possible_in(text) for match in shape.pattern.finditer(text))


def has_shape(text: str) -> bool:
    """Whether it holds a provider's key, real or not."""
    return any(shape.pattern.search(text) for shape in _possible_in(text))


def _possible_in(text: str) -> list[Shape]:
    return [shape for shape in _SHAPES if shape.lead in text] if len(text) >= _SHORTEST else []


def _is_real(shape: Shape, match: re.Match[str]) -> bool:
    before, body = match.string[max(0, match.start() - 20) : match.start()], match[1]
    is_glued = match[0][0] != ":" and _GLUED.search(before)
    is_signed = before.endswith(_SIGNED_URL) or _SIGNATURE_SCOPE.match(match.string, match.end())
    is_hint = _HINT.search(match.string, max(0, match.start() - _HINT_REACH), match.start())
    if is_glued or is_hint or (shape is _AWS and is_signed):
        return False
    if match[0].startswith("-----"):
        return not match.string.startswith("...", match.end()) and len(set(body)) > 10
    if is_fake(body) or _SAYS_TEST.search(body) or body.startswith(_DOCUMENTED):
        return False
    # Sixteen capitals are too few to tell from words.
    return len(set(body)) >= 8 if shape is _AWS else is_random(body)
