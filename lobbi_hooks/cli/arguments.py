"""The command line."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn, get_args

from lobbi_hooks.core.advice import Mode
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.rule import Category

_COMMANDS = {
    "report": "show the scores and findings; exits 0 whatever it finds (the default)",
    "check": "the gate, for CI",
    "hook": "the gate, as a git hook calls it",
    "init": "write thresholds and a baseline, and install the hook; run again to ratchet",
    "baseline": "accept today's findings, so that only new ones fail",
    "rules": "list the rules",
    "explain": "say what a rule is for, or how a finding was reached",
    "fix": "print the safe rewrites as a diff; --write applies them",
    "assess": "write a performance assessment, as deep as its findings call for",
    "survey": "write down what is here, how it runs, and which commands prove a change",
    "standards": "map the rules and findings to the standards that fit the project",
    "docs": "save the documentation of the project's direct dependencies",
    "lsp": "show findings in an editor, as a language server on stdin and stdout",
}
_WRITE_FILES = ("assess", "standards", "docs")
_LATEST_VERSIONS = "ask package registries for the latest versions, for outdated-major"
_RULE_FORMATS = "terminal (default), json, markdown"
_REPORT_FORMATS = f"{_RULE_FORMATS}, html, sarif, github (default on GitHub Actions), gitlab, junit"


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
    if "outputs" in options:
        options.format_given = options.format is not None
        options.format = options.format if options.format_given else "terminal"
        options.output = Path(options.outputs[-1]) if options.outputs else None
    return options


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lobbi", description="Score a repository, and gate changes to it.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show what a bug report needs")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in _COMMANDS.items()
    }
    for name, command in commands.items():
        command.add_argument("--debug", action="store_true", help="show tracebacks")
        if name == "survey":
            _add_surveying(command)
        if name in ("survey", "lsp"):
            continue
        if name not in ("init", *_WRITE_FILES):
            command.add_argument(
                "--phase", action="append", default=[], metavar="NAME", help="only this; repeatable"
            )
        if name not in ("init", "baseline", "explain", "fix", *_WRITE_FILES):
            _add_output(command, _RULE_FORMATS if name == "rules" else _REPORT_FORMATS)
        if name != "rules":
            _add_scanning(command)
        if name in ("report", "check", "hook"):
            command.add_argument("--all", action="store_true", help="list every finding")
            _add_advice(command)
        if name in ("report", "check"):
            _add_gating(command)
            command.add_argument("--online", action="store_true", help=_LATEST_VERSIONS)
        if name not in ("hook", "rules", "explain", "fix"):
            command.add_argument("path", nargs="?", metavar="PATH", help="the project's folder")

    hook, init = commands["hook"], commands["init"]
    hook.add_argument("only", nargs="?", metavar="PHASE", help="only this phase")
    hook.add_argument("--path", help="the project's folder, if it is not the repository's top")
    hook.add_argument("--push", metavar="REMOTE", help="judge a push, from git's lines on stdin")
    init.add_argument("--reset", action="store_true", help="start afresh instead of ratcheting")
    init.add_argument("--repo", metavar="URL", help="where the hook gets Lobbi")
    init.add_argument("--rev", help="the tag or commit of that repository")
    # Clients that are built on VS Code's library add this flag by themselves.
    commands["lsp"].add_argument("--stdio", action="store_true", help="the only transport")
    _add_fixing(commands["fix"], commands["explain"])
    _add_assessing(commands["assess"])
    _add_research(commands["standards"], commands["docs"])
    return parser


def _add_assessing(assess: argparse.ArgumentParser) -> None:
    assess.add_argument("--output", metavar="FILE", help="default specs/assessment/performance.md")
    assess.add_argument(
        "--observed", type=Path, metavar="FILE", help="quote this JSON report of `pytest --lobbi`"
    )


def _add_surveying(survey: argparse.ArgumentParser) -> None:
    survey.add_argument("path", nargs="?", metavar="PATH", help="the project's folder")
    survey.add_argument("--output", metavar="FOLDER", help="default e2e-evidence in the project")
    survey.add_argument("--online", action="store_true", help=_LATEST_VERSIONS)
    survey.add_argument(
        "--execute", action="store_true", help="try entry points and commands; runs project code"
    )
    _add_workers(survey)


def _add_research(standards: argparse.ArgumentParser, docs: argparse.ArgumentParser) -> None:
    standards.add_argument(
        "--standard",
        action="append",
        default=[],
        metavar="NAME",
        help="add this standard, or this catalogue file; repeatable",
    )
    standards.add_argument("--topic", help="the folder's name; default the project's")
    standards.add_argument("--output", metavar="FOLDER", help="default research")
    standards.add_argument("--online", action="store_true", help="refresh lists 90 days old")
    docs.add_argument("--output", metavar="FOLDER", help="default e2e-evidence")
    docs.add_argument("--online", action="store_true", help="ask registries for what is missing")


def _add_fixing(fix: argparse.ArgumentParser, explain: argparse.ArgumentParser) -> None:
    fix.add_argument("path", nargs="?", metavar="PATH", help="a project, or a part of one")
    fix.add_argument(
        "--rule", action="append", default=[], metavar="ID", help="only this; repeatable"
    )
    fix.add_argument("--write", action="store_true", help="change the files")
    explain.add_argument("subject", metavar="WHAT", help="a rule, a finding's id, or path:line")
    explain.add_argument("path", nargs="?", metavar="PATH", help="the project's folder")


def _add_output(command: argparse.ArgumentParser, formats: str) -> None:
    command.add_argument("--format", help=formats)
    command.add_argument(
        "--output",
        dest="outputs",
        action="append",
        default=[],
        metavar="[FORMAT:]FILE",
        help="write the report here; repeatable, so that one run feeds several formats",
    )


def _add_scanning(command: argparse.ArgumentParser) -> None:
    command.add_argument("--level", type=int, choices=(1, 2, 3), help="depth of performance rules")
    _add_workers(command)


def _add_workers(command: argparse.ArgumentParser) -> None:
    command.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    command.add_argument("--jobs", type=_positive, metavar="N", help="most worker processes")


def _add_advice(command: argparse.ArgumentParser) -> None:
    modes = "council (default) runs every phase; quick stops early, unless it is a gate"
    command.add_argument("--mode", choices=get_args(Mode), default="council", help=modes)
    command.add_argument(
        "--count", type=_positive, default=3, metavar="N", help="most suggestions (default 3)"
    )
    categories = get_args(Category)
    command.add_argument(
        "--focus", choices=categories, metavar="CATEGORY", help=f"one of {', '.join(categories)}"
    )


def _add_gating(command: argparse.ArgumentParser) -> None:
    command.add_argument("--base", metavar="REF", help="compare with the merge base with REF")
    command.add_argument("--staged", action="store_true", help="judge the staged content")
    command.add_argument("--fail-under", type=_points, metavar="N", help="least score, base or not")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _points(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 100:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0 to 100")
    return float(text)
