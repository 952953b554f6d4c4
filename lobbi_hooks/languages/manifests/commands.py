"""Shell commands: which known tools they run, and which words they use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.languages.manifests.facts import Manifest, Task, words_in
from lobbi_hooks.languages.manifests.tools import known_tools
from lobbi_hooks.models.loader import vocabulary

_COMMENT = r"(^|\s)(#|// ).*"
_CONTINUATION = r"\\\n"
_BETWEEN_COMMANDS = r"&&|[|;\n]"
_TOKEN = r"[\w./\\=:-]+"
# These speak of tools and packages without running them.
_ONLY_MENTIONS = (
    r"(?i)^[\s@+(-]*(echo|printf|rem|rm|mkdir|cp|mv|cat|grep|which)\s"
    r"|\b(pip[\d.x]*|uv|poetry|pdm|pipenv|\w*conda|\w*mamba|apt|apt-get|apk|brew)\W+"
    r"((-\S+|pip|tool)\s+)*(install|uninstall|add)\b"
    r"|\b(npm|pnpm|yarn|bun)\s+((-\S+|global)\s+)*(install|i|add|remove)\s"
)
# An option's value and a folder to work on may be named like a tool: `isort --profile black`.
_OPERAND = r"--(profile|format)[= ]\S+|(?<=[\s=])(\./)?(tests?|src|docs)/[\w/-]+(?!\S)"
_LAUNCHERS = frozenset({"npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "exec", "run", "dlx"})


class Recipe(Struct, frozen=True):
    """A task with its text, as the readers find it. It is never cached."""

    name: str
    line: int
    script: str


def without_comments(text: str) -> str:
    return re.sub(_COMMENT, "", text)


def commands_in(script: str) -> list[str]:
    """The commands that do something, each on one line."""
    commands = re.split(_BETWEEN_COMMANDS, re.sub(_CONTINUATION, " ", without_comments(script)))
    return [
        command
        for command in commands
        if command.strip() and not re.search(_ONLY_MENTIONS, command)
    ]


def tools_run_by(command: str) -> Iterator[str]:
    """A tool counts wherever it stands, since anything may wrap it: `uv run`, `$(BIN)/`, `-m`."""
    tokens = [
        _program(token) for token in re.findall(_TOKEN, re.sub(_OPERAND, "", command.lower()))
    ]
    if _programs().isdisjoint(tokens):
        return
    if "-m build" in command:
        yield "pyproject-build"
    found = [tool for tool, *phrase in _phrases() if _is_called(tokens, *phrase)]
    yield from (tool for tool in found if tool != "ruff" or "ruff format" not in found)


@cache
def _phrases() -> list[tuple[str, str, str]]:
    """Running a hook manager sets up no hook, and `blue` is mostly a deployment's colour."""
    tools = (tool for tool, purposes in known_tools().items() if Purpose.HOOKS not in purposes)
    return [(tool, *tool.partition(" ")[::2]) for tool in tools if tool != "blue"]


@cache
def _programs() -> set[str]:
    return {program for _, program, _ in _phrases()} | {"build"}


def _program(token: str) -> str:
    return token.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").lstrip("-")


def _is_called(tokens: Sequence[str], program: str, argument: str) -> bool:
    if program in vocabulary().ambiguous_tools:
        return next((token for token in tokens if token not in _LAUNCHERS), None) == program
    return program in tokens and (not argument or argument in tokens[tokens.index(program) :])


def with_recipes(
    manifest: Manifest, recipes: Iterable[Recipe], settings: Iterable[str] = ()
) -> Manifest:
    """The manifest with its tasks, and with the words of their commands and of the settings."""
    tasks, texts = [], list(settings)
    for recipe in recipes:
        commands = commands_in(recipe.script)
        texts += commands
        tools = sorted({tool for command in set(commands) for tool in tools_run_by(command)})
        if tools or (recipe.name and recipe.script.strip()):
            tasks.append(Task(recipe.name, recipe.line, tuple(tools)))
    return replace(manifest, tasks=tuple(tasks), words=words_in(texts))
