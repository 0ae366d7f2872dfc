"""Ends a check's process."""

import os
import signal
import subprocess
from contextlib import suppress

import psutil


def kill_group(process: "subprocess.Popen[bytes]") -> None:
    """With all that it has started: its session or, on Windows, which has none, its descendants."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        with suppress(psutil.Error):
            shell = psutil.Process(process.pid)
            for member in [shell, *shell.children(recursive=True)]:
                with suppress(psutil.Error):
                    member.kill()


def kill_marked(variable: str, value: str) -> None:
    """A daemon leaves its session, but keeps its environment."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                process.kill()
