"""`lobbi lsp`."""

import argparse
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec

from lobbi_hooks.core.errors import LobbiError


def lsp(_: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        raise LobbiError(
            'the language server needs pygls; run `pip install ".[editor]"` in a clone'
        )
    from lobbi_hooks.lsp.server import serve

    protocol = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # a plugin's print would garble a message
        serve(sys.stdin.buffer, protocol)
    return 0
