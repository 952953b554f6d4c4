"""Markup that is never served is no part of the interface."""

import pytest

from lobbi_hooks.languages.markup.places import is_sample


@pytest.mark.parametrize(
    ("path", "expected"),
    [("static/mockups/a.html", True), ("wireframe/a.html", True), ("templates/mockup.html", False)],
)
def test_a_folder_of_designs_is_a_sample(path, expected):
    assert is_sample(path) == expected
