"""What each command does. Each returns its exit status."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

from lobbi_hooks.cli.destinations import deliver, destinations, scan_destinations, write_each
from lobbi_hooks.cli.scanning import run_scan, run_with_advice
from lobbi_hooks.core.report import Report
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.revisions import Revisions, for_check, for_hook, for_push
from lobbi_hooks.project.settings import project_root

_Command = Callable[[argparse.Namespace], int]

_WITHOUT_CARDS = ("github", "gitlab", "junit", "sarif")


def _report(options: argparse.Namespace) -> int:
    _scan_and_show(_asked_for(options), options, Registry(options.phase), gate=False)
    return 0


def _check(options: argparse.Namespace) -> int:
    return _scan_and_show(
        _asked_for(options), options, Registry(options.phase), gate=True
    ).verdict.exit_status


def _hook(options: argparse.Namespace) -> int:
    options.phase += filter(None, [options.only])
    root = project_root(options.path)
    # Git answers while the phases are imported.
    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(_hooked, root, options.push)
        registry = Registry(options.phase)
    if (revisions := asking.result()) is None:
        return 0
    return _scan_and_show(revisions, options, registry, gate=True).verdict.exit_status


def _hooked(root: Path, remote: str | None) -> Revisions | None:
    return for_hook(root) if remote is None else for_push(root, remote, sys.stdin.read())


def _asked_for(options: argparse.Namespace) -> Revisions:
    return for_check(project_root(options.path), base=options.base, staged=options.staged)


def _scan_and_show(
    revisions: Revisions, options: argparse.Namespace, registry: Registry, *, gate: bool
) -> Report:
    wanted = scan_destinations(options, registry.formats, gate=gate)
    if gate and all(one.format == "terminal" for one in wanted):
        report = run_scan(revisions, options, registry, remedies=False)
    else:
        without_cards = {*_WITHOUT_CARDS, *["terminal"] * (gate or options.all)}
        in_full = any(one.format not in without_cards for one in wanted)
        report = run_with_advice(revisions, options, registry, gate=gate, in_full=in_full)
    if revisions.push:
        from lobbi_hooks.cli.pushed_secrets import with_pushed_secrets

        report = with_pushed_secrets(report, revisions, registry)
    deliver(report, wanted, options, registry, gate=gate)
    return report


def _rules(options: argparse.Namespace) -> int:
    from lobbi_hooks.reports import reference

    forms = {
        "terminal": reference.as_list,
        "json": reference.as_json,
        "markdown": reference.as_markdown,
    }
    wanted = destinations(options, forms)
    registry = Registry(options.phase)
    phases = [one for name, one in registry.phases.items() if name in (options.phase or [name])]
    write_each(wanted, lambda one: forms[one.format](phases, registry.rules.values()))
    return 0


def _on_demand(command: str) -> _Command:
    """`module:function` of this package, imported when it runs, so that a commit pays for none."""
    return lambda options: int(resolve_name(f"{__package__}.{command}")(options))


COMMANDS: dict[str, _Command] = {
    "report": _report,
    "check": _check,
    "hook": _hook,
    "rules": _rules,
    "init": _on_demand("adoption:init"),
    "baseline": _on_demand("adoption:baseline"),
    "explain": _on_demand("explaining:explain"),
    "fix": _on_demand("fixing:fix"),
    "assess": _on_demand("assessing:assess"),
    "survey": _on_demand("surveying:survey"),
    "standards": _on_demand("standards:standards"),
    "docs": _on_demand("library_docs:docs"),
    "lsp": _on_demand("serving:lsp"),
}
