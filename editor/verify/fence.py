"""A temporary folder for trials, and the rules on where else their processes may write."""

import errno
import json
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lacuna.verify import kernel
from lacuna.verify.processes import kill_marked

_MARK = "LACUNA_TRIAL"
_DENIALS = [os.strerror(number).lower() for number in (errno.EACCES, errno.EPERM)]
_GUESTS = {"sitecustomize.py": "guest_site.py", "lacuna_other_tests.py": "guest_tests.py"}


class Fence:
    """When this object goes, so do its folder and every process that a trial has left running."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="lacuna-")).resolve()
        weakref.finalize(self, _clear_away, self.folder)
        self.python_folder, self.temporary = self.folder / "python", self.folder / "tmp"
        self._log = self.folder / "refused"
        self._rules: kernel.Rules = {}
        self.temporary.mkdir()
        self.python_folder.mkdir()
        for name, source in _GUESTS.items():
            shutil.copyfile(Path(__file__).with_name(source), self.python_folder / name)

    def set_rules(self, rules: kernel.Rules, copies: Mapping[Path, Path] = {}) -> None:
        """Nothing may be written where no rule allows it. Python imports from `copies` in place of their originals."""
        self._rules = {Path("/").resolve(): False, **rules, Path("/dev"): True, self.folder: True}
        settings = {
            "rules": {str(path): is_open for path, is_open in self._rules.items()},
            "copies": {str(path): str(copy) for path, copy in copies.items()},
            "log": str(self._log),
            "has_kernel": kernel.can_refuse_writes(),
        }
        (self.python_folder / "fence.json").write_text(json.dumps(settings))

    def start(self, command: str | list[str], environment: Mapping[str, str], **more: Any) -> "subprocess.Popen[bytes]":
        """A string is for the shell."""
        self._log.unlink(missing_ok=True)
        path = os.pathsep.join(filter(None, [str(self.python_folder), environment.get("PYTHONPATH")]))
        variables = {**environment, _MARK: str(self.folder), "PYTHONPATH": path}
        # On macOS, a deeper folder would make the path of a socket too long.
        if sys.platform != "darwin" or not self._is_open(Path(tempfile.gettempdir()).resolve()):
            variables |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.temporary))
        more |= {"env": variables, "start_new_session": True}
        if not kernel.can_refuse_writes():
            return subprocess.Popen(command, shell=isinstance(command, str), **more)
        words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
        return kernel.confined(self._rules, words, lambda words: subprocess.Popen(words, **more))

    @property
    def refused_to_python(self) -> list[Path]:
        """In the latest process, even if the code caught the error."""
        with suppress(OSError, ValueError):
            return [Path(json.loads(line)) for line in self._log.read_text().splitlines()]
        return []

    def refusal_in(self, report: str, folder: Path) -> Path | None:
        """The path of a write that failed through these rules, as a process in that folder has reported it."""
        logged = self.refused_to_python
        above_closed = {above for path, is_open in self._rules.items() if not is_open for above in path.parents}
        for line in (line for line in report.splitlines() if any(denial in line.lower() for denial in _DENIALS)):
            for name in _possible_paths(line):
                path = Path(os.path.realpath(folder / name))
                is_new_beside_closed = path.parent in above_closed and not os.path.exists(path)
                if path in logged or not self._is_open(path) or is_new_beside_closed:
                    return path
        return None

    def _is_open(self, path: Path) -> bool:
        return next((self._rules[place] for place in (path, *path.parents) if place in self._rules), False)


def remove(path: Path) -> None:
    """Even what a test has made read-only. It follows no link, which `TemporaryDirectory` did before Python 3.11.8."""
    with suppress(OSError):
        status = path.lstat()
        is_link = stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0))
        is_folder = stat.S_ISDIR(status.st_mode) and not is_link
        if is_folder or (os.name == "nt" and not is_link):
            path.chmod(stat.S_IRWXU)
        if is_folder:
            for child in list(path.iterdir()):
                remove(child)
            path.rmdir()
        else:
            path.unlink()


def _clear_away(folder: Path) -> None:
    kill_marked(_MARK, str(folder))
    remove(folder)


def _possible_paths(line: str) -> Iterator[str]:
    """The last come first, since a message starts with its program's name. A path may hold spaces."""
    for part in reversed(re.split(r""": |['"‘’`]""", line.replace("\0", ""))):
        words = part.split(" ")
        yield from filter(None, (" ".join(words[at:]) for at in range(len(words))))
