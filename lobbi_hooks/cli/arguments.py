"""The command line."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, get_args

from lobbi_hooks.core.advice import Mode
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.rule import Category

_Argument = tuple[str, dict[str, Any]]
"""A flag or a positional's name, with the settings that argparse takes for it."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LobbiError(f"{message}; see `{self.prog} --help`")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from lobbi_hooks.cli.output import say
        from lobbi_hooks.project import installation

        say(*installation.in_full().splitlines())
        parser.exit()


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    words = list(arguments)
    if words[:1] == ["--debug"] and words[1:2] and words[1] in _COMMANDS:
        words[:2] = reversed(words[:2])
    first = words[0] if words else "."
    if first not in (*_COMMANDS, "-h", "--help", "--version"):
        if first.isalpha() and not Path(first).exists():
            raise LobbiError(f"'{first}' is no command or folder; {nearest(first, _COMMANDS)}")
        words.insert(0, "report")
    options = _parser().parse_args(words)
    if "phase" in options:
        options.phase = list(options.phase)  # commands add to it, and the default is shared
    if "outputs" in options:
        options.format_given = options.format is not None
        options.format = options.format if options.format_given else "terminal"
    return options


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lobbi", description="Score a repository, and gate changes to it.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show what a bug report needs")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (text, arguments) in _COMMANDS.items():
        command = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        for flag, settings in (_switch("--debug", "show tracebacks"), *arguments):
            command.add_argument(flag, **settings)
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _points(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 100:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0 to 100")
    return float(text)


def _switch(flag: str, purpose: str) -> _Argument:
    return flag, {"action": "store_true", "help": purpose}


def _value(flag: str, shown: str | None, purpose: str, **settings: object) -> _Argument:
    return flag, {"metavar": shown, "help": purpose, **settings}


def _repeated(flag: str, shown: str, purpose: str, **settings: object) -> _Argument:
    return _value(flag, shown, purpose, action="append", default=[], **settings)


_PATH = _value("path", "PATH", "the project's folder", nargs="?")
_PHASE = _repeated("--phase", "NAME", "only this; repeatable")
_ONLINE = _switch("--online", "ask package registries for the latest versions, for outdated-major")
_RULE_FORMATS = "terminal (default), json, markdown"
_FORMATS = f"{_RULE_FORMATS}, html, sarif, github (default on GitHub Actions), gitlab, junit"
_OUTPUTS = _repeated(
    "--output",
    "[FORMAT:]FILE",
    "write the report here; repeatable, so that one run feeds several formats",
    dest="outputs",
)
_WORKERS = (
    _switch("--no-cache", "neither read nor write the cache"),
    _value("--jobs", "N", "most worker processes", type=_positive),
)
_SCAN = (
    _value("--level", None, "depth of performance rules", type=int, choices=(1, 2, 3)),
    *_WORKERS,
)
_MODES = "council (default) runs every phase; quick stops early, unless it is a gate"
_CATEGORIES = get_args(Category)
_REPORT = (
    _PHASE,
    _value("--format", None, _FORMATS),
    _OUTPUTS,
    *_SCAN,
    _switch("--all", "list every finding"),
    _value("--mode", None, _MODES, choices=get_args(Mode), default="council"),
    _value("--count", "N", "most suggestions (default 3)", type=_positive, default=3),
    _value("--focus", "CATEGORY", f"one of {', '.join(_CATEGORIES)}", choices=_CATEGORIES),
)
_CHECK = (
    *_REPORT,
    _value("--base", "REF", "compare with the merge base with REF"),
    _switch("--staged", "judge the staged content"),
    _value("--fail-under", "N", "least score, base or not", type=_points),
    _ONLINE,
    _PATH,
)
_HOOK = (
    *_REPORT,
    _value("only", "PHASE", "only this phase", nargs="?"),
    _value("--path", None, "the project's folder, if it is not the repository's top"),
    _value("--push", "REMOTE", "judge a push, from git's lines on stdin"),
)
_INIT = (
    *_SCAN,
    _PATH,
    _switch("--reset", "start afresh instead of ratcheting"),
    _value("--repo", "URL", "where the hook gets Lobbi"),
    _value("--rev", None, "the tag or commit of that repository"),
)
_EXPLAIN = (
    _PHASE,
    *_SCAN,
    _value("subject", "WHAT", "a rule, a finding's id, or path:line"),
    _PATH,
)
_FIX = (
    _PHASE,
    *_SCAN,
    _value("path", "PATH", "a project, or a part of one", nargs="?"),
    _repeated("--rule", "ID", "only this; repeatable"),
    _switch("--write", "change the files"),
)
_ASSESS = (
    *_SCAN,
    _PATH,
    _value("--output", "FILE", "default specs/assessment/performance.md"),
    _value("--observed", "FILE", "quote this JSON report of `pytest --lobbi`", type=Path),
)
_SURVEY = (
    _PATH,
    _value("--output", "FOLDER", "default e2e-evidence in the project"),
    _ONLINE,
    _switch("--execute", "try entry points and commands; runs project code"),
    *_WORKERS,
)
_STANDARDS = (
    *_SCAN,
    _PATH,
    _repeated("--standard", "NAME", "add this standard, or this catalogue file; repeatable"),
    _value("--topic", None, "the folder's name; default the project's"),
    _value("--output", "FOLDER", "default research"),
    _switch("--online", "refresh lists 90 days old"),
)
_DOCS = (
    *_SCAN,
    _PATH,
    _value("--output", "FOLDER", "default e2e-evidence"),
    _switch("--online", "ask registries for what is missing"),
)
# Clients that are built on VS Code's library add this flag by themselves.
_LSP = (_switch("--stdio", "the only transport"),)
_COMMANDS: dict[str, tuple[str, Sequence[_Argument]]] = {
    "report": ("show the scores and findings; exits 0 whatever it finds (the default)", _CHECK),
    "check": ("the gate, for CI", _CHECK),
    "hook": ("the gate, as a git hook calls it", _HOOK),
    "init": ("write thresholds and a baseline, and install the hook; run again to ratchet", _INIT),
    "baseline": ("accept today's findings, so that only new ones fail", (_PHASE, *_SCAN, _PATH)),
    "rules": ("list the rules", (_PHASE, _value("--format", None, _RULE_FORMATS), _OUTPUTS)),
    "explain": ("say what a rule is for, or how a finding was reached", _EXPLAIN),
    "fix": ("print the safe rewrites as a diff; --write applies them", _FIX),
    "assess": ("write a performance assessment, as deep as its findings call for", _ASSESS),
    "survey": ("write down what is here, how it runs, and which commands prove a change", _SURVEY),
    "standards": ("map the rules and findings to the standards that fit the project", _STANDARDS),
    "docs": ("save the documentation of the project's direct dependencies", _DOCS),
    "lsp": ("show findings in an editor, as a language server on stdin and stdout", _LSP),
}
