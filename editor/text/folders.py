"""The files in a folder that git would not ignore."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from lacuna.text.git import git, names_in

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def files_in(
    folder: Path, on_closed: Callable[[Path], None] = lambda _: None, enters: Callable[[Path], bool] = lambda _: True
) -> Iterator[Path]:
    """Leaves out what is hidden, and links, which may lead outside it. Reports folders that it cannot enter."""
    return _walk(folder, None, on_closed, enters)


def visibility_in(root: Path) -> Callable[[Path], bool]:
    """Tells whether a walk from the root would come to a file. It asks git once."""
    ignored_in = cache(_ignored_in)

    def is_visible(path: Path) -> bool:
        ignored, place = ignored_in(root), root
        for name in path.relative_to(root).parts:
            if _is_passed_over(place := place / name, ignored):
                return False
            ignored = ignored_in(place) if os.path.exists(place / ".git") else ignored
        return True

    return is_visible


def _is_passed_over(path: Path, ignored: set[Path]) -> bool:
    return path.name.startswith(".") or path.is_symlink() or path in ignored or path.parent in ignored


def _walk(
    folder: Path, ignored: set[Path] | None, on_closed: Callable[[Path], None], enters: Callable[[Path], bool]
) -> Iterator[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        on_closed(folder)
        return
    if ignored is None or os.path.exists(folder / ".git"):
        ignored = _ignored_in(folder)
    for path in (path for path in sorted(folder.iterdir()) if not _is_passed_over(path, ignored)):
        if path.is_dir():
            yield from _walk(path, ignored, on_closed, enters) if enters(path) else ()
        elif path.is_file():
            yield path


def _ignored_in(folder: Path) -> set[Path]:
    """Outside a repository, an empty one stands in, so that a .gitignore counts there too."""
    if not shutil.which("git"):
        return set()
    if (listed := git(folder, *_LIST_IGNORED)) is None:
        with TemporaryDirectory() as empty:
            git(folder, "init", "--quiet", "--bare", "--template=", empty)
            listed = git(folder, f"--git-dir={empty}", "--work-tree=.", *_LIST_IGNORED)
    return {folder / name for name in names_in(listed)}
