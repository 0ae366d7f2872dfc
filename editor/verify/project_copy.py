"""A copy of the user's project in a temporary folder, where a trial may do as it likes."""

import errno
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_IWUSR

from lacuna.errors import InputError
from lacuna.text.git import git
from lacuna.verify import kernel
from lacuna.verify.fence import Fence, remove
from lacuna.verify.inventory import Inventory, is_cache

# With these, git would work on the user's repository from any folder. It sets them for a hook.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_ENVIRONMENTS = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
# Such libraries are most of a large environment. An installer replaces one, and never writes in it.
_LINKED_BYTES = 2**24
_MOST_UNLINKED_BYTES = 10 * 2**30
_NAMES_PATHS = re.compile(r"(/(\.?bin|Scripts)/[^/]+|/site-packages/([^/]+\.(pth|egg-link)|__editable__[^/]+))$")
_Stamp = tuple[int, ...]


class ProjectCopy:
    """It holds the repository of each of these paths or, outside one, its folder. It is deleted with this object."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.fence = Fence()
        self._base = self.fence.folder / "copy"
        self._base.mkdir()
        # A link to the user's file is safe only where the kernel stops a write through it.
        self._may_link = kernel.can_refuse_writes()
        room = 0 if self._may_link else min(_MOST_UNLINKED_BYTES, shutil.disk_usage(self._base).free // 2)
        self._own = own = Inventory([path.resolve() for path in paths], self.fence.folder, room)
        self._roots = sorted(own.roots - own.held_back, reverse=True)
        self._names = re.compile(rf"(?<![\w./\\])(?:{'|'.join(re.escape(str(it)) for it in self._roots)})(?![\w.-])")
        above = {folder for root in own.roots for folder in root.parents if os.path.isdir(folder)}
        self._linked = own.held_back - above if self._may_link else set()
        self.left_out = [] if self._may_link else sorted(own.held_back - above)
        inside = (path for path in (*above, *own.paths) if self._linked.isdisjoint(path.parents))
        self._sources = {self.of(path): path for path in sorted({*inside, *self._linked})}
        self._stamps = {copy: self._put(copy) for copy in self._sources}
        histories = [self._clone(root) for root in own.projects if (root / ".git").exists()]
        drives = {Path(root.anchor) for root in (*own.roots, Path.home(), self._base)}
        # An installer would leave the user's environment pointing at the copy.
        environments = (Path(place).resolve() for name in _ENVIRONMENTS if (place := os.environ.get(name)))
        closed = {*own.roots, *own.programs, *filter(None, histories), *environments}
        copies = {root: self.of(root) for root in self._roots}
        self.fence.set_rules(dict.fromkeys(drives, True) | dict.fromkeys(closed, False), copies)
        self.newest = max((stamp[0] / 1e9 for stamp in self._stamps.values() if stamp), default=0.0)

    def of(self, path: Path) -> Path:
        """Whole paths are kept, so that relative ones lead to the same files."""
        return self._base.joinpath(re.sub(r"\W", "", path.drive), *path.parts[1:])

    def redirected(self, text: str) -> str:
        """A command or a variable that names the project now names the copy."""
        return self._names.sub(lambda found: str(self.of(Path(found[0]))), text)

    def restored(self, text: str) -> str:
        """What a test has printed, with the user's own paths."""
        for root in self._roots:
            text = text.replace(str(self.of(root)), str(root))
        return text

    def environment(self) -> dict[str, str]:
        return {name: self.redirected(value) for name, value in os.environ.items() if name not in _GIT_PLACES}

    def reset(self) -> None:
        """Undoes what a test has made, changed or deleted. Caches and installed packages stay as it left them."""
        self._sweep(self._base)
        for copy in (copy for copy in self._sources if not os.path.lexists(copy)):
            self._stamps[copy] = self._put(copy)

    def _sweep(self, folder: Path) -> None:
        """It enters only folders of its own making: a test may have put a link to the user's in the place of one."""
        with suppress(OSError):
            for entry in list(os.scandir(folder)):
                path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
                if path not in self._stamps:
                    if not (entry.name == ".git" or (is_folder and is_cache(path))):
                        remove(path)
                elif self._stamps[path] != _stamp_of(path):
                    remove(path)
                elif is_folder and self._sources[path] not in self._own.installed:
                    self._sweep(path)

    def _put(self, copy: Path) -> _Stamp | None:
        source = self._sources[copy]
        self._copy(source, is_installed=source in self._own.installed)
        return _stamp_of(copy)

    def _copy(self, source: Path, *, is_installed: bool) -> None:
        """A file that cannot be read, or has gone, is left out."""
        copy = self.of(source)
        try:
            if source in self._linked:
                copy.symlink_to(source)
            elif source.is_symlink():
                target = Path(os.path.realpath(source))
                is_inside = not self._own.roots.isdisjoint((target, *target.parents))
                copy.symlink_to(self.of(target) if is_inside else target, target.is_dir())
            elif source.is_dir():
                copy.mkdir(exist_ok=True)
                for child in source.iterdir() if is_installed else ():
                    self._copy(child, is_installed=True)
            elif is_installed and self._may_link and ".so" in source.suffixes and source.stat().st_size > _LINKED_BYTES:
                copy.symlink_to(source)
            elif source.is_file():
                shutil.copy2(source, copy)
                if is_installed and _NAMES_PATHS.search(source.as_posix()):
                    self._redirect(copy)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise InputError(
                    f"Trials run in a copy of the project, and {self.fence.folder.parent} has no room for it; "
                    "set TMPDIR to a folder that has."
                ) from error

    def _redirect(self, script: Path) -> None:
        """An environment's `pip` names its Python by a whole path, and would install into the user's own."""
        old = script.read_bytes()
        if b"\0" not in old and (new := os.fsencode(self.redirected(os.fsdecode(old)))) != old:
            script.chmod(script.stat().st_mode | S_IWUSR)
            script.write_bytes(new)

    def _clone(self, root: Path) -> Path | None:
        """A repository of its own, which borrows the history. Gives where that is kept, which a worktree is not."""
        with suppress(FileNotFoundError):
            remove(empty := self.fence.folder / "clone")
            if git(root, "clone", "--mirror", "--shared", ".", str(empty / ".git")) is not None:
                (empty / ".git").rename(self.of(root) / ".git")
                for words in ("config core.bare false", "config --remove-section remote.origin", "reset"):
                    git(self.of(root), *words.split())
            if place := git(root, "rev-parse", "--git-common-dir"):
                return (root / os.fsdecode(place.rstrip(b"\r\n"))).resolve()
        return None


def import_root(path: Path) -> Path:
    """The folder from which a Python file is imported: the first above it that is no package."""
    return next((folder for folder in path.parents if not (folder / "__init__.py").is_file()), path.parent)


def _stamp_of(path: Path) -> _Stamp | None:
    """A folder's time moves with its contents, so it is left out. A test can set a file's back, but not its ctime."""
    with suppress(OSError):
        status = path.lstat()
        content = (0,) if S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return *content, status.st_mode, status.st_ino
    return None
