"""Tags are found as a browser finds them."""

import pytest

from lobbi_hooks.languages.markup.tags import tokens_in


def read(text, is_component=False):
    return [
        (one.kind, text[one.start : one.end])
        for one in tokens_in(text.encode(), is_component=is_component)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 < 2 </p></p>", [("end", "</p>"), ("end", "</p>")]),
        (
            "<a b='>'/><!doctype html>",
            [("empty", "<a b='>'/>"), ("declaration", "<!doctype html>")],
        ),
        ("<!-- <a> --><!-- <b>", [("comment", "<!-- <a> -->"), ("comment", "<!-- <b>")]),
        ("<STYLE><a></style>", [("start", "<STYLE>"), ("raw", "<a>"), ("end", "</style>")]),
        ("<a b <i>", [("start", "<a b "), ("start", "<i>")]),
    ],
)
def test_tokens(text, expected):
    assert read(text) == expected


def test_a_component_may_be_called_script():
    assert read("<Script><a>", is_component=True) == [("start", "<Script>"), ("start", "<a>")]


@pytest.mark.parametrize(
    ("text", "attributes", "is_malformed"),
    [
        ('<a b = \'c"\' d=/e f g="" />', {"b": 'c"', "d": "/e", "f": "", "g": ""}, False),
        ('<a b="c"" d>', {"b": "c", "d": ""}, True),
        ("<a b", {"b": ""}, True),
    ],
)
def test_attributes(text, attributes, is_malformed):
    (tag,) = tokens_in(text.encode(), is_component=False)
    assert {text[slice(*name)]: text[slice(*span)] for name, span in tag.attributes} == attributes
    assert tag.is_malformed == is_malformed
