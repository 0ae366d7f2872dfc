"""What a copy of a project holds: its files and what its links lead to, less data that is too large."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lacuna.errors import InputError
from lacuna.text.files import label_of
from lacuna.text.git import git, names_in

_MOST_FILES, _MOST_BYTES = 100_000, 2 * 2**30
_SPARE_BYTES = 2**27  # of ignored and linked files that are still copied, once some must be held back


class Inventory:
    def __init__(self, needed: Sequence[Path], temporary: Path, room: int = 0) -> None:
        """Of the projects of the `needed` paths. With more `room`, in bytes, more is copied."""
        self._needed, self._temporary = needed, temporary
        projects = {project_of(path) for path in needed}
        self.projects = sorted(root for root in projects if projects.isdisjoint(root.parents))
        self.roots = set(self.projects)  # with all that their links lead to
        self.paths: dict[Path, None] = {}  # a folder comes before what it holds
        self.installed: set[Path] = set()  # folders that are copied once, and too large to look through for each trial
        self.held_back: set[Path] = set()  # what is too large to copy
        self.programs: set[Path] = set()  # that links lead to, and that may not work in another place
        self._spare: list[Path] = []
        self._links: list[Path] = []
        for root in self.projects:
            self._add_project(root)
        while self._links:
            self._follow(self._links.pop())
        self._hold_back_largest(max(room, _MOST_BYTES))

    def _add_project(self, root: Path) -> None:
        ignored = {path for path in _ignored_in(root) if not self._is_needed(path)}
        own = list(islice(self._walk(root, ignored), _MOST_FILES + 1))
        if len(own) > _MOST_FILES:
            raise InputError(
                f"Trials run in a copy of {label_of(str(root))}, which has over {_MOST_FILES:,} files that git does "
                "not ignore; run them in a folder or a git worktree that holds less."
            )
        self._add(own)
        for path in sorted(ignored):
            if path.parent in self.paths and path not in self.paths and self.held_back.isdisjoint(path.parents):
                self._add_spare(path)

    def _add_spare(self, top: Path) -> None:
        room = max(0, 2 * _MOST_FILES - len(self.paths)) // 2
        if len(paths := list(islice(self._walk(top), room + 2))) > room + 1:
            self.held_back.add(top)
        else:
            self._add(paths)
            self._spare += paths

    def _add(self, paths: list[Path]) -> None:
        self.paths |= dict.fromkeys(paths)
        inner = (it for folder in self.installed.intersection(paths) for it in folder.rglob("*"))
        self._links += filter(os.path.islink, (*paths, *inner))

    def _follow(self, link: Path) -> None:
        target = Path(os.path.realpath(link))
        if not self.roots.isdisjoint((target, *target.parents)):
            return
        is_file, is_folder = os.path.isfile(target), os.path.isdir(target)
        if is_file and _is_program(target):
            self.programs.add(target)
        elif is_file or is_folder or not os.path.lexists(target):
            self.roots.add(target)
            if self._is_needed(target) or self._temporary.is_relative_to(target):
                self.held_back.add(target)
            else:
                self._add_spare(target)

    def _walk(self, path: Path, skipped: set[Path] | frozenset[Path] = frozenset()) -> Iterator[Path]:
        if path in skipped or path.name == ".git" or path == self._temporary:
            return
        if os.path.islink(path) or os.path.isfile(path):
            yield path
        elif not os.path.isdir(path):
            return
        elif _is_installed(path) and not self._is_needed(path):
            self.installed.add(path)
            yield path
        elif not is_cache(path) or self._is_needed(path) or path in self.roots:
            yield path
            with suppress(OSError):
                for child in sorted(path.iterdir()):
                    yield from self._walk(child, skipped)

    def _hold_back_largest(self, most: int) -> None:
        """File by file, so that a test can still make files beside them. What git ignores goes first."""
        sizes = {path: _size_of(path) for path in self.paths if path not in self._needed}
        if (total := sum(sizes.values())) <= most:
            return
        spare = sizes.keys() & self._spare
        left = sum(sizes[path] for path in spare)
        for path in sorted(filter(sizes.get, sizes), key=lambda path: (path not in spare, -sizes[path])):
            if left > _SPARE_BYTES if path in spare else total > most:
                self.held_back.add(path)
                del self.paths[path]
                left, total = left - sizes[path], total - sizes[path]

    def _is_needed(self, folder: Path) -> bool:
        return any(path.is_relative_to(folder) for path in self._needed)


def project_of(path: Path) -> Path:
    """Its repository or, outside one, its folder."""
    folder = path if path.is_dir() else path.parent
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)


def is_cache(folder: Path) -> bool:
    return folder.name == "__pycache__" or os.path.exists(folder / "CACHEDIR.TAG")


def _is_installed(folder: Path) -> bool:
    return folder.name == "node_modules" or any(os.path.exists(folder / sign) for sign in ("pyvenv.cfg", "conda-meta"))


def _is_program(file: Path) -> bool:
    """Some file systems mark every file as executable, and programs are kept in `bin`."""
    return file.parent.name == "bin" and os.access(file, os.X_OK)


def _ignored_in(root: Path) -> list[Path]:
    with suppress(FileNotFoundError):
        words = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [root / name for name in names_in(git(root, *words))] if (root / ".git").exists() else []
    return []


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size if path.is_file() and not path.is_symlink() else 0
    return 0
