"""What is known of npm packages, since Lobbi cannot look at installed ones."""

import re
from collections.abc import Iterator

from lobbi_hooks.models.loader import vocabulary

# A package of these names holds what the others of its scope are built on.
_BASES = r"@[\w.-]+/(core|common|base|api|runtime|system|client|types)"
_VARIANTS = r"@types/.+|lodash.*|.+-(es|esm)|eslint.*"


def commands_of(name: str) -> Iterator[str]:
    yield from vocabulary().npm_commands.get(name, ())
    if name.endswith(("-cli", "/cli")):
        yield name[:-4].removeprefix("@")


def may_build_on(plugin: str, host: str) -> bool:
    """Going by their names, as `react-chartjs-2` does on `chart.js`."""
    if re.fullmatch(_VARIANTS, plugin) or plugin == host:
        return False
    if re.fullmatch(_BASES, host):
        return plugin.partition("/")[0] == host.partition("/")[0]
    words = f"-{re.sub(r'[@/_]', '-', plugin).replace('.', '')}-"
    return f"-{host.replace('.', '')}-" in words
