"""Makefiles, justfiles, shell scripts and other files that are read as lines of text."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.manifests.commands import (
    Recipe,
    commands_in,
    with_recipes,
    without_comments,
)
from lobbi_hooks.languages.manifests.facts import Manifest, words_in

_TARGET = r"@?(?P<names>[\w.%$][^:]*?)::?(?![:=])(?P<rest>.*)"
_VARIABLE = r"(export\s+)?[\w-]+\s*[:?+]*=(?P<value>.*)"
_STARTS = r"(?im)^[ \t]*(CMD|ENTRYPOINT)\b"
_INI_COMMENT = r"(?m)^[ \t]*;.*"
_IMPORT = r"""(?m)(?:^|"|\\n)[ \t]*(?:from|c?import|%load_ext) ([\w., ]+)"""


def read_makefile(text: str) -> Manifest:
    return with_recipes(Manifest(), targets(text))


def targets(text: str) -> Iterator[Recipe]:
    blocks: list[tuple[int, list[str]]] = [(1, [""])]
    for number, line in enumerate(map(without_comments, text.split("\n")), 1):
        if line[:1].strip() and not line.startswith(("ifeq", "ifneq", "ifdef", "else", "endif")):
            blocks.append((number, []))
        blocks[-1][1].append(line)
    for number, (head, *body) in blocks:
        if variable := re.match(_VARIABLE, head):
            yield Recipe("", number, variable["value"])
        elif (target := re.match(_TARGET, head)) and not head.startswith("."):
            yield Recipe(target["names"].split()[0], number, "\n".join([target["rest"], *body]))
        elif not head.startswith(".PHONY"):
            yield Recipe("", number, "\n".join(body))


def read_script(text: str) -> Manifest:
    return with_recipes(Manifest(), [Recipe("", 1, text)])


def read_dockerfile(text: str) -> Manifest:
    tools = ("docker build", "entry-point") if re.search(_STARTS, text) else ("docker build",)
    return with_recipes(Manifest(configures=tools), [Recipe("", 1, text)])


def read_notebook(text: str) -> Manifest:
    """The imports of Python that is not kept in a `.py` file."""
    return Manifest(words=words_in(re.findall(_IMPORT, text)))


def read_settings(text: str) -> Manifest:
    return Manifest(words=words_in(commands_in(re.sub(_INI_COMMENT, "", text))))
