"""What the solver finds. It stands apart, so that a scan that solves nothing loads no solver."""

import re

from msgspec import Struct

from lobbi_hooks.analysis.dataflow.values import Kind, Trace
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.models.schema import Kind as SinkKind

HTML = "html"
SPREADING = frozenset({"**", "defaults"})
"""A sink that is only at these is looked for by them, whatever the call is named."""
BUILT = "It is built into text here."
SOUNDS_LIKE_AN_ESCAPER = re.compile(
    r"(?i)(?<!un)escap|saniti[sz]|purif|^_?esc($|(?-i:[A-Z_]))|(?<!un)safe_?(html|text|tags|string)"
    r"|xss|(html|xml|attr)_?(encode|entities|special|esc|safe)|(encode|clean|strip)_?(html|tags|entit)"
)


class Column(Struct, frozen=True, array_like=True):
    """One that holds free text."""

    table: str
    """The name of its model."""
    field: str
    kind: SinkKind = "html"
    """That of the sink which it reaches."""


class Origin(Struct, frozen=True, array_like=True):
    """Something that reaches a sink, and that cannot be followed further."""

    kind: Kind
    name: str
    keys: tuple[str, ...]
    trace: Trace
    formatted: bool
    doubted: bool
    numeric: bool
    source: str = ""
    row: str = ""
    """The model's row that makes it a source."""
    is_local: bool = True
    """It was found without going to the callers of the sink's function."""
    is_followed: bool = False
    """It is a parameter, and what its callers give is listed too."""
    is_constant: bool = False
    """It is a parameter, and its callers give it only what is safe."""
    declared: str = ""
    """`plain` if every class declares a field of this name as no text, `text` if one does."""
    column: Column | None = None
    is_misplaced: bool = False
    """It is escaped for HTML, in a place where that is no protection."""


class Writers(Struct, frozen=True, array_like=True):
    public: tuple[Evidence, ...] = ()
    """How a request that is not known to be staff's gets its text stored as it is."""
    by_staff: bool = False
    cleaned: bool = False
    """Some code sanitizes it on the way in."""
