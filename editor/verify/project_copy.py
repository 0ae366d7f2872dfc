"""A copy of the user's project in a temporary folder, where a test command may do as it likes."""

import errno
import os
import re
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_IWUSR

from lacuna.errors import InputError
from lacuna.text.files import label_of

_MOST_FILES, _MOST_GIGABYTES = 100_000, 2
# With these, git would work on the user's repository from any folder. It sets them for a hook.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Such libraries are most of a large environment. An installer replaces one, and never writes in it.
_LINKED_BYTES = 2**24
_NAMES_PATHS = re.compile(r"(/(\.?bin|Scripts)/[^/]+|/site-packages/([^/]+\.(pth|egg-link)|__editable__[^/]+))$")
_Stamp = tuple[int, int, int]


class ProjectCopy:
    """It holds the repository of each of these paths or, outside one, its folder. It is deleted with this object."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = [path.resolve() for path in paths]
        roots = sorted({_project_of(path) for path in self._paths})
        self._roots = [root for root in roots if not any(other in root.parents for other in roots)]
        self._base = Path(tempfile.mkdtemp(prefix="lacuna-")).resolve()
        weakref.finalize(self, shutil.rmtree, self._base, ignore_errors=True)
        self._sources = {self.of(path): path for root in self._roots for path in self._listed(root)}
        for root in self._roots:
            self.of(root).mkdir(parents=True)
            if (root / ".git").exists():
                self._clone(root)
        self._stamps = {copy: self._put(copy) for copy in self._sources}
        self.newest = max((stamp[0] / 1e9 for stamp in self._stamps.values() if stamp), default=0.0)

    def of(self, path: Path) -> Path:
        """Whole paths are kept, so that relative ones lead to the same files."""
        return self._base.joinpath(re.sub(r"\W", "", path.drive), *path.parts[1:])

    def redirected(self, text: str) -> str:
        """A command or a variable that names the project now names the copy."""
        roots = "|".join(re.escape(str(root)) for root in self._roots)
        return re.sub(rf"(?<![\w./\\])(?:{roots})(?![\w.-])", lambda found: str(self.of(Path(found[0]))), text)

    def restored(self, text: str) -> str:
        """What a test has printed, with the user's own paths."""
        for root in self._roots:
            text = text.replace(str(self.of(root)), str(root))
        return text

    def environment(self) -> dict[str, str]:
        return {name: self.redirected(value) for name, value in _without_git(os.environ).items()}

    def reset(self) -> None:
        """Undoes what a test has made, changed or deleted. Caches and installed packages stay as it left them."""
        for path in [path for root in self._roots for path in self._entries(self.of(root))]:
            if path not in self._stamps or self._stamps[path] != _stamp_of(path):
                _remove(path)
        for copy in (copy for copy in self._sources if not os.path.lexists(copy)):
            self._stamps[copy] = self._put(copy)

    def _listed(self, root: Path) -> list[Path]:
        paths, size = [], 0
        for path in self._entries(root):
            paths.append(path)
            size += (_stamp_of(path) or (0, 0))[1]
            if len(paths) > _MOST_FILES or size > _MOST_GIGABYTES * 2**30:
                raise InputError(
                    f"--test works on a copy of {label_of(str(root))}, which has over {_MOST_FILES:,} files or "
                    f"{_MOST_GIGABYTES} GB; run it in a folder or a git worktree that holds less."
                )
        return paths

    def _entries(self, folder: Path) -> Iterator[Path]:
        """A folder comes before what it holds."""
        with suppress(OSError):
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
                is_installed = is_folder and self._is_installed(path)
                is_cache = is_folder and not is_installed and _is_cache(path)
                if entry.name == ".git" or path == self._base or (is_cache and not self._is_needed(path)):
                    continue
                if is_folder or entry.is_symlink() or entry.is_file():
                    yield path
                if is_folder and not is_installed:
                    yield from self._entries(path)

    def _is_installed(self, folder: Path) -> bool:
        """Such a folder is copied once, and is too large to look through before each trial."""
        is_environment = any(os.path.exists(folder / sign) for sign in ("pyvenv.cfg", "conda-meta"))
        return (is_environment or folder.name == "node_modules") and not self._is_needed(folder)

    def _is_needed(self, folder: Path) -> bool:
        return any(path.is_relative_to(folder) for path in self._paths)

    def _put(self, copy: Path) -> _Stamp | None:
        source = self._sources[copy]
        self._copy(source, is_installed=not source.is_symlink() and self._is_installed(source))
        return _stamp_of(copy)

    def _copy(self, source: Path, *, is_installed: bool) -> None:
        """A file that cannot be read, or has gone, is left out."""
        copy = self.of(source)
        try:
            if source.is_symlink():
                target = Path(os.path.realpath(source))
                copy.symlink_to(self.of(target) if any(map(target.is_relative_to, self._roots)) else target)
            elif source.is_dir():
                copy.mkdir()
                for child in source.iterdir() if is_installed else ():
                    self._copy(child, is_installed=True)
            elif is_installed and ".so" in source.suffixes and source.stat().st_size > _LINKED_BYTES:
                copy.symlink_to(source)
            elif source.is_file():
                shutil.copy2(source, copy)
                if is_installed and _NAMES_PATHS.search(source.as_posix()):
                    self._redirect(copy)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise InputError(
                    f"--test works on a copy of the project, and {self._base.parent} has no room for it; "
                    "set TMPDIR to a folder that has."
                ) from error

    def _redirect(self, script: Path) -> None:
        """An environment's `pip` names its Python by a whole path, and would install into the user's own."""
        old = script.read_bytes()
        if b"\0" not in old and (new := os.fsencode(self.redirected(os.fsdecode(old)))) != old:
            script.chmod(script.stat().st_mode | S_IWUSR)
            script.write_bytes(new)

    def _clone(self, root: Path) -> None:
        """A repository of its own, which borrows the history. Only a test that asks git needs it."""
        for words in (["clone", "--shared", "--no-checkout", str(root), "."], ["reset"], ["remote", "rm", "origin"]):
            with suppress(FileNotFoundError):
                done = subprocess.run(
                    ["git", *words], cwd=self.of(root), env=_without_git(os.environ), capture_output=True, check=False
                )
                if done.returncode:
                    return


def import_root(path: Path) -> Path:
    """The folder from which a Python file is imported: the first above it that is no package."""
    return next((folder for folder in path.parents if not (folder / "__init__.py").is_file()), path.parent)


def _project_of(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)


def _is_cache(folder: Path) -> bool:
    return folder.name == "__pycache__" or os.path.exists(folder / "CACHEDIR.TAG")


def _without_git(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _GIT_PLACES}


def _stamp_of(path: Path) -> _Stamp | None:
    """A folder's time moves with its contents, so it is left out."""
    with suppress(OSError):
        status = path.lstat()
        return (
            (0, 0, status.st_mode) if S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_size, status.st_mode)
        )
    return None


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
