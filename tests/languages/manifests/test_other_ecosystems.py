"""A go.mod or a Gemfile that its own tool would refuse is listed as skipped."""

import pytest

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests.other_ecosystems import declared_in
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.languages.text import TextFile


def names_in(path, text):
    declared = declared_in(TextFile(SourceFile(path, Role.SOURCE, text.encode())))
    return [one.name for one in declared.dependencies]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("go.mod", "module a\nrequire b.io/c\n"),
        ("go.mod", "require (\nreplace b => c\n"),
        ("go.mod", "module a\nb.io/c v1.0.0\n"),
        ("go.mod", "module a\n<<<<<<< HEAD\n"),
        ("Gemfile", "gem 'a'\n<<<<<<< HEAD\n"),
        ("Gemfile", "gem 'a'\ngem 'b', '~> 1\n"),
    ],
)
def test_the_line_of_a_fault_is_named(path, text):
    with pytest.raises(UnreadableError, match="on line 2"):
        names_in(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("go.mod", "module a\nfuture x\nrequire ()\nexclude ( )\nrequire(\nb v1.0.0 // c\n)\n"),
        ("Gemfile", "gem 'b', \"~> #{VERSION}\" # it's ours\n"),
    ],
)
def test_rare_forms_are_valid(path, text):
    assert names_in(path, text) == ["b"]
