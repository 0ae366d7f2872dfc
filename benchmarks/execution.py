"""Runs generated programs in a subprocess, under limits on time and memory."""

import subprocess
import sys
import tempfile

_SECONDS = 3
_PYTHON = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
exec(compile(sys.stdin.read(), "program", "exec"), {"__name__": "program"})
print("ran to the end")
"""
# console.assert only prints, so it is made to throw.
_JAVASCRIPT = """
console.assert = (holds) => { if (!holds) throw new Error("assertion failed") };
new Function("require", require("fs").readFileSync(0, "utf8"))(require);
console.log("ran to the end");
"""
_COMMANDS = {
    "python": [sys.executable, "-I", "-S", "-X", "utf8", "-c", _PYTHON],
    "javascript": ["node", "--max-old-space-size=512", "-e", _JAVASCRIPT],
}


def runs_clean(program: str, language: str = "python") -> bool:
    with tempfile.TemporaryDirectory() as folder:
        try:
            finished = subprocess.run(
                _COMMANDS[language],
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
