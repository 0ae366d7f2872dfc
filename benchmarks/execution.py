"""Runs generated programs in a subprocess, under limits on time and memory."""

import subprocess
import sys
import tempfile

_SECONDS = 5
_LIMIT_THEN_RUN = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
exec(compile(sys.stdin.read(), "program", "exec"), {"__name__": "program"})
print("ran to the end")
"""


def runs_clean(program: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        try:
            finished = subprocess.run(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _LIMIT_THEN_RUN],
                input=program.encode(),
                capture_output=True,
                cwd=folder,
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return False
    # A program that calls exit() before its tests also ends with status 0.
    return finished.returncode == 0 and finished.stdout.rstrip().endswith(b"ran to the end")
