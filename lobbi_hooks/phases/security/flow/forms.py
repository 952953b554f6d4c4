"""The forms that request data takes, and how each operation changes them."""

from collections.abc import Iterable
from enum import IntEnum, auto


class Form(IntEnum):
    REQUEST = auto()
    JSON = auto()
    """Any part of it may be text or a further mapping."""
    FIELDS = auto()
    """A mapping of text whose keys the sender chose."""
    TEXT = auto()
    UPLOAD = auto()
    HELD = auto()
    """Somewhere inside a collection that the program laid out."""


class Step(IntEnum):
    READ_JSON = auto()
    READ_FIELDS = auto()
    READ_TEXT = auto()
    READ_UPLOAD = auto()
    FILENAME = auto()
    PICK = auto()
    FORMAT = auto()
    EDIT = auto()
    HOLD = auto()
    PARSE = auto()
    KEY = auto()
    """Each item becomes a key of a new mapping."""


TEXTS = (Form.TEXT, Form.JSON)
MAPPINGS = (Form.FIELDS, Form.JSON)
_DATA = (Form.JSON, Form.FIELDS, Form.TEXT, Form.HELD)
_RESULTS: dict[Step, dict[Form, Form]] = {
    Step.READ_JSON: {Form.REQUEST: Form.JSON},
    Step.READ_FIELDS: {Form.REQUEST: Form.FIELDS},
    Step.READ_TEXT: {Form.REQUEST: Form.TEXT},
    Step.READ_UPLOAD: {Form.REQUEST: Form.UPLOAD},
    Step.FILENAME: {Form.UPLOAD: Form.TEXT},
    Step.PICK: {Form.FIELDS: Form.TEXT} | {one: one for one in (*TEXTS, Form.UPLOAD)},
    Step.FORMAT: dict.fromkeys(_DATA, Form.TEXT),
    Step.EDIT: dict.fromkeys(TEXTS, Form.TEXT),
    Step.HOLD: dict.fromkeys(_DATA, Form.HELD),
    Step.PARSE: dict.fromkeys(TEXTS, Form.JSON),
    Step.KEY: dict.fromkeys(TEXTS, Form.FIELDS),
}


def after(form: Form, steps: Iterable[Step]) -> Form | None:
    """None if nothing of the sender's is known to be left."""
    for step in steps:
        if form not in _RESULTS[step]:
            return None
        form = _RESULTS[step][form]
    return form
