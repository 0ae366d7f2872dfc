"""Puts a file back when the process that was trying changes on it ends, however it ends.

Run as `python restore_watchdog.py FILE BACKUP`. Each line on its input is the process group of a test that is
running, or is empty when none is.
"""

import os
import signal
import sys
from contextlib import suppress


def restore_at_end(file: str, backup: str) -> None:
    group = ""
    for line in sys.stdin:
        group = line.strip()
    if group and hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(int(group), signal.SIGKILL)
    with suppress(FileNotFoundError):
        os.replace(backup, file)
        os.unlink(backup)  # still there if both were links to one file


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    restore_at_end(*sys.argv[1:])
