"""`lobbi rules`."""

import argparse

from lobbi_hooks.cli.destinations import destinations, write_each
from lobbi_hooks.plugins import Registry
from lobbi_hooks.reports import reference


def rules(options: argparse.Namespace) -> int:
    forms = {
        "terminal": reference.as_list,
        "json": reference.as_json,
        "markdown": reference.as_markdown,
    }
    wanted = destinations(options, forms)
    registry = Registry(options.phase)
    phases = [phase for name, phase in registry.phases.items() if name in (options.phase or [name])]
    write_each(wanted, lambda to: forms[to.format](phases, registry.rules.values()))
    return 0
