"""`lacuna lsp`."""

import os
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

from typer import Option

from lacuna.errors import InputError


def lsp(
    stdio: Annotated[bool, Option("--stdio", hidden=True)] = True,  # many clients pass it
    **flags: Any,
) -> None:
    """Run the language server, on standard input and output."""
    if sys.stdin is None or sys.stdout is None:
        raise InputError("The language server speaks on standard input and output; have an editor start it.")
    from lacuna.lsp.server import LacunaServer

    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")  # a copy, since pygls closes it
    # A line that a library prints would break the protocol.
    with redirect_stdout(sys.stderr):
        LacunaServer(flags).start_io(sys.stdin.buffer, protocol)
