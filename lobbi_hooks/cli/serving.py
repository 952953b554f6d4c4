"""`lobbi lsp`."""

import argparse
import os
import sys
from importlib.util import find_spec

from lobbi_hooks.core.errors import LobbiError


def lsp(_: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        cure = f"install lobbi[editor], or run `{sys.executable} -m pip install pygls`"
        raise LobbiError(f"the language server needs pygls; {cure}")
    from lobbi_hooks.lsp.server import serve

    # What a plugin prints, here or in a worker, would garble a message.
    with os.fdopen(os.dup(1), "wb") as protocol:
        os.dup2(2, 1)
        serve(sys.stdin.buffer, protocol)
    return 0
