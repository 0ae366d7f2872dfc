"""Asks git about a folder."""

import os
import subprocess
from pathlib import Path

# In a hook these name the repository for the hook's own folder, and would mislead git about any other.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def git(folder: Path, *words: str) -> bytes | None:
    """None if it fails. Raises FileNotFoundError where git is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    # A repository's own configuration could name a program as its monitor.
    command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", *words]
    result = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    return None if result.returncode else result.stdout


def names_in(output: bytes | None) -> list[str]:
    """Of a command that was given -z."""
    return [os.fsdecode(name) for name in (output or b"").split(b"\0") if name]
