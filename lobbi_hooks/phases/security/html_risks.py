"""How likely a value in HTML is to be a user's, by where it comes from and what it is called."""

import re
from enum import IntEnum, auto

from lobbi_hooks.analysis.dataflow.origins import SOUNDS_LIKE_AN_ESCAPER, Origin, Writers
from lobbi_hooks.analysis.dataflow.values import Kind
from lobbi_hooks.core.finding import WORD_PART
from lobbi_hooks.languages.javascript.words import stem_of
from lobbi_hooks.phases.security.sink_places import Place


class Risk(IntEnum):
    NONE = auto()
    NUMBER = auto()
    """Probably one, though nothing proves it."""
    UNKNOWN = auto()
    FIELD = auto()
    """A raw parameter or prop, or a field of a record."""
    STORED = auto()
    """Text that a user's request stores as it is."""
    OUTSIDE = auto()
    """The request, the address, a control or a message."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _ending_in(endings: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(^|_)({'|'.join(endings.split())})s?$")


_NUMBER = _ending_in("pk id uuid count total index depth width height size percent year")
_USERS_TEXT = _ending_in(
    "name username title body bio comment description text content message note email summary"
)
_ADDRESS = _ending_in("url link href")
_BY_CODE = (
    r"html|markup|svg|safe|render|escaped|sanit|^[A-Z_]+$|^(model|verbose|field|class)_name"
    r"|(^|_)(icon|css|class|classes|classname|attrs|style|prefix|separator|indent|level|date|at)$"
    r"|^(id|icon|css)_|(^|_)(path|slug|public_key|token|nonce|status|kind|type)$"
)
"""The program is more likely to have written it than a user."""
_FORM_PART = r"^\w*(field|form|widget)(?!\.(\w+\.)*(\w*data|value|instance)\b)(\.|$)"
"""A form's fields, labels and errors are the program's; its data is not."""
_COLUMN = r"(Field|Column|mapped_column)$"

_NO_NAMES = ("*", "[]", "json()", "parsed()", "piece()", "slice()")
_CATALOGUES = words("$strings strings i18n translations")
_DOM_TEXT = words("""
    dataset attr() data() getAttribute() textContent innerText text() getItem() responseText
""")
_MESSAGE = r"(e|ev|evt|event)\.data\b"
_NUMBERS = words("""
    id ids pk uuid count total index idx depth width height size percent percentage year month day
    hours minutes seconds number num length price amount quantity qty score rating offset
    top left x y i n duration progress
""")
_MADE_BY_CODE = words("""
    html markup svg safe rendered escaped sanitized sanitised highlighted highlight formatted
    template tpl tmpl icon css class classes cls style styles color colour attrs prefix suffix
    separator slug date time at timestamp status state type kind version translation key
""")
_SETTINGS = words("""
    options opts option settings config cfg conf defaults i18n lang locale strings labels messages
    translations theme env constants
""")
_PLAIN_TEXT = r"(user|display|first|last|full|nick|file)?name|title|email|author|subject|comment"
_WRITTEN_BY_USER = words("name username body bio comment text content")
_ELEMENT = r"(\$|j[qQ]uery)\(\)(\.(?!val|text|attr|data|prop)\w+\(\))*"
_BY_USERS = words("comment review user reply member profile author")
_LOADS_DATA = (
    r"(^|[:.])\$?(use|get(?!Element)|fetch|load|find|list|search|request|post|read|query(?!Selector))"
    r"|axios|ajax|[aA]pi|swr"
)


def risk_in_template(origin: Origin, place: Place) -> Risk:
    """Whoever asks for raw output means HTML, so a name shows no fault."""
    if origin.numeric or origin.is_followed:
        return Risk.NONE
    if origin.source:
        return Risk.UNKNOWN if origin.doubted or place.is_meant else Risk.OUTSIDE
    is_of_layout = origin.kind is Kind.PARAMETER and origin.keys == ("body",)
    is_plain = _NUMBER.search(origin.trace.label.rpartition(".")[2])
    return Risk.NUMBER if is_of_layout or is_plain or place.is_meant else Risk.UNKNOWN


def risk_of_stored(risk: Risk, origin: Origin, writers: Writers) -> Risk:
    """A risk, once it is known who writes the column."""
    if writers.public and not origin.doubted:
        return Risk.STORED
    if writers.cleaned:
        return min(risk, Risk.UNKNOWN if writers.by_staff or writers.public else Risk.NUMBER)
    return min(risk, Risk.UNKNOWN) if writers.by_staff and not origin.formatted else risk


def risk_in_python(origin: Origin, place: Place) -> Risk:
    """A value that is marked whole is often HTML by contract."""
    if origin.source == "request" and not origin.doubted:
        return Risk.OUTSIDE
    trace = origin.trace
    name = trace.label.rpartition(".")[2]
    if origin.numeric or (not origin.is_local and origin.kind is not Kind.PARAMETER):
        return Risk.NONE
    keys = [key for key in origin.keys if key.isidentifier()]
    is_parameter = origin.kind is Kind.PARAMETER and not trace.is_field
    said = keys[-1] if keys and is_parameter else name
    if _NUMBER.search(said) and (trace.is_field or keys):
        return Risk.NUMBER
    if origin.doubted or not origin.is_local or _is_made_by_code(said, trace.label):
        return Risk.UNKNOWN
    is_raw = _is_raw_parameter(origin, place) if is_parameter else _is_raw_attribute(origin, name)
    return Risk.FIELD if is_raw else Risk.UNKNOWN


def _is_raw_parameter(origin: Origin, place: Place) -> bool:
    is_fixed = origin.is_constant or origin.name in place.fixed
    return not is_fixed and (origin.formatted or place.is_filter)


def _is_raw_attribute(origin: Origin, name: str) -> bool:
    label, has_keys = origin.trace.label, any(map(str.isidentifier, origin.keys))
    is_column = origin.kind is Kind.RESULT and not has_keys and re.search(_COLUMN, origin.name)
    is_of_a_module = origin.kind is Kind.GLOBAL and origin.name != "model" and "self" not in label
    if not origin.trace.is_field or is_of_a_module or not (has_keys or is_column):
        return False
    if _USERS_TEXT.search(name):
        return True
    # An address that the program builds is encoded.
    is_stored = origin.declared == "text" and name != "url"
    is_free = is_stored if _ADDRESS.search(name) else origin.declared != "plain"
    is_record = origin.kind in (Kind.PARAMETER, Kind.RESULT) and "." in label
    return bool(origin.formatted and (is_column or (is_record and is_free)))


def _is_made_by_code(name: str, label: str) -> bool:
    is_meta = "._meta." in label or ".__class__." in label
    return bool(
        is_meta or re.search(_BY_CODE, name) or _NUMBER.search(name) or re.match(_FORM_PART, label)
    )


def risk_in_js(origin: Origin, place: Place) -> Risk:
    if origin.numeric or origin.is_followed or _is_the_pages_own(origin):
        return Risk.NONE
    if origin.source or is_message(origin):
        is_vetted = origin.doubted or (place.checks_origin and is_message(origin))
        return Risk.UNKNOWN if is_vetted else Risk.OUTSIDE
    return _risk_by_name(origin, place)


def _risk_by_name(origin: Origin, place: Place) -> Risk:
    label = origin.trace.label
    keys = [key for key in origin.keys if key not in _NO_NAMES and not key.isdigit()]
    name = keys[-1] if keys else label.rpartition(".")[2]
    said = [word.lower() for word in WORD_PART.findall(name)] or [""]
    if said[-1] in _NUMBERS or said[0] in ("num", "is", "has"):
        # A variable of one letter that is the whole of the HTML may be anything.
        return Risk.UNKNOWN if len(label) == 1 and not origin.formatted else Risk.NONE
    if origin.doubted or name.isupper() or _MADE_BY_CODE & {said[0], said[-1]}:
        return Risk.UNKNOWN
    # A server whose pages use jQuery often escapes or words its answers for them.
    is_raw = not place.is_jquery and _is_raw_field(origin, keys)
    return Risk.FIELD if is_raw else Risk.UNKNOWN


def is_message(origin: Origin) -> bool:
    is_named_so = origin.keys == ("data",) and re.match(_MESSAGE, origin.trace.label)
    return bool(is_named_so or origin.name.endswith("addEventListener"))


def _is_the_pages_own(origin: Origin) -> bool:
    """The DOM's markup, a translation, or what an unknown library's escaper gives."""
    called = origin.name.rpartition(":")[2] if origin.kind is Kind.RESULT else ""
    is_markup = origin.keys[-1:] == ("html()",) or SOUNDS_LIKE_AN_ESCAPER.search(called)
    is_element = not origin.keys and re.fullmatch(_ELEMENT, origin.trace.label)
    return bool(is_markup or is_element or _CATALOGUES.intersection(origin.keys[:-1]))


def _is_raw_field(origin: Origin, keys: list[str]) -> bool:
    """Any other field is too often markup that the server rendered, or the program's own text."""
    files = (stem_of(step.path) for step in origin.trace.steps)
    owners = [
        *origin.trace.label.split(".")[:-1],
        *keys[:-1],
        *filter(_SETTINGS.__contains__, files),
    ]
    said = {word.lower() for owner in owners for word in WORD_PART.findall(owner)[-1:]}
    is_loaded = origin.kind is Kind.RESULT and re.search(_LOADS_DATA, origin.name)
    is_record = is_loaded or origin.kind is Kind.PARAMETER or origin.name == "$props"
    if not (keys and is_record) or _SETTINGS & said or not _DOM_TEXT.isdisjoint(keys):
        return False
    name = keys[-1].lower().replace("_", "")
    is_plain_text = origin.formatted and re.fullmatch(_PLAIN_TEXT, name)
    return bool(is_plain_text or (name in _WRITTEN_BY_USER and said & _BY_USERS))
