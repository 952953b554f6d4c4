"""Where each command is. Its module is imported when it runs, so that a commit pays for one."""

import argparse
from pkgutil import resolve_name

_COMMANDS = {
    "report": "scanning:report",
    "check": "scanning:check",
    "hook": "hook:hook",
    "rules": "listing:rules",
    "init": "adoption:init",
    "baseline": "adoption:baseline",
    "explain": "explaining:explain",
    "fix": "fixing:fix",
    "assess": "assessing:assess",
    "survey": "surveying:survey",
    "standards": "standards:standards",
    "docs": "library_docs:docs",
    "lsp": "serving:lsp",
}


def run_command(options: argparse.Namespace) -> int:
    """Gives the exit status."""
    return int(resolve_name(f"{__package__}.{_COMMANDS[options.command]}")(options))
