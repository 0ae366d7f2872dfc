"""Ends a check's process."""

import os
import signal
import subprocess
from contextlib import suppress


def kill_group(process: "subprocess.Popen[bytes]") -> None:
    """With all that it has started, if it leads a session."""
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
