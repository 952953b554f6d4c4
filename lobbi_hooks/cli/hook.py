"""`lobbi hook`."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lobbi_hooks.project.revisions import Revisions, for_hook, for_push
from lobbi_hooks.project.settings import project_root


def hook(options: argparse.Namespace) -> int:
    options.phase += filter(None, [options.only])
    # Git answers while the pipeline is imported.
    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(_hooked, project_root(options.path), options.push)
        from lobbi_hooks.cli.scanning import scan_and_show
        from lobbi_hooks.plugins import Registry

        registry = Registry(options.phase)
    if (revisions := asking.result()) is None:
        return 0
    return scan_and_show(revisions, options, registry, gate=True).verdict.exit_status


def _hooked(root: Path, remote: str | None) -> Revisions | None:
    return for_hook(root) if remote is None else for_push(root, remote, sys.stdin.read())
