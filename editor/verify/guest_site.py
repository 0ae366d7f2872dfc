"""Each Python of a trial runs this first, as `sitecustomize`. It imports from the copy, and keeps the fence's rules.

So it runs in the user's own Python, which may be an old one, and imports only the standard library.
"""

import errno
import json
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False  # to import `typing` would slow every trial
if TYPE_CHECKING:
    from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event: the arguments that name what it changes, and whether it follows a link there.
_CHANGES = {
    **dict.fromkeys(("open", "os.truncate", "os.chmod", "os.chown", "os.utime", "os.chflags"), ((0,), True)),
    **dict.fromkeys(("os.setxattr", "os.removexattr", "sqlite3.connect"), ((0,), True)),
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "shutil.rmtree"), ((0,), False)),
    **dict.fromkeys(("os.rename", "os.link"), ((0, 1), False)),
    "os.symlink": ((1,), False),
    "_winapi.CopyFile2": ((1,), True),
}


class _Fence:
    def __init__(self, settings: "dict[str, Any]") -> None:
        self._rules = {os.path.normcase(path): is_open for path, is_open in settings["rules"].items()}
        self._copies = {os.path.normcase(path): copy for path, copy in settings["copies"].items()}
        self._log, self._has_kernel = settings["log"], settings["has_kernel"]

    def install(self) -> None:
        sys.path[:] = map(self._copy_of, sys.path)
        # Installed packages are the user's too, and so are other projects that are installed as editable.
        for folder in map(os.path.realpath, sys.path):
            if not _nearest(folder, {os.path.normcase(os.path.dirname(self._log)): True}):
                self._rules.setdefault(os.path.normcase(folder), False)
        if self._copies:
            sys.meta_path.insert(0, self)
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self._audit)

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        """An editable install may have a finder of its own, or a tree of links."""
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if not (spec and spec.has_location and spec.origin):
            return spec
        copy = self._copy_of(spec.origin)
        return spec if copy == spec.origin else spec_from_file_location(name, copy)

    def _copy_of(self, path: str) -> str:
        real = os.path.realpath(path)
        root = _nearest(real, self._copies)
        copy = self._copies[root] + real[len(root) :] if root else path
        return copy if os.path.exists(copy) else path

    def _audit(self, event: str, values: "tuple[Any, ...]") -> None:
        if event not in _CHANGES or (event == "open" and not values[2] & _WRITING):
            return
        # Only the kernel can tell a database that is read from one that is written.
        is_only_noted = event == "sqlite3.connect" and self._has_kernel
        places, follows = _CHANGES[event]
        for name in (os.fsdecode(values[at]) for at in places if not isinstance(values[at], int)):
            if name == os.devnull or name.startswith("\\\\.\\") or (event == "os.mkdir" and os.path.exists(name)):
                continue
            folder, last = os.path.split(name)
            path = os.path.realpath(name) if follows else os.path.join(os.path.realpath(folder), last)
            if not self._rules.get(_nearest(os.path.normpath(path), self._rules)):
                if "__pycache__" not in path:
                    with open(self._log, "a") as log:
                        print(json.dumps(path), file=log)
                if not is_only_noted:
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)


def _nearest(path: str, places: "dict[str, Any]") -> str:
    """The deepest of those places that holds the path, if any does."""
    path = os.path.normcase(path)
    while path not in places:
        if path == os.path.dirname(path):
            return ""
        path = os.path.dirname(path)
    return path


def _start(folder: str) -> None:
    with open(os.path.join(folder, "fence.json")) as file:
        _Fence(json.load(file)).install()
    if "LACUNA_OTHER_TESTS" in os.environ:
        __import__("lacuna_other_tests").widen_unittest()
    hidden = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != folder])
    if hidden and hidden.loader and __name__ == "sitecustomize":
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ in ("sitecustomize", "<run_path>"):
    _start(os.path.dirname(__file__))
