"""The files in a folder that git would not ignore."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

_Rules = list[tuple[Path, GitIgnoreSpec]]  # outermost first


def files_in(folder: Path, on_closed: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """Leaves out what is hidden, and links, which may lead outside it. Reports folders that it cannot enter."""
    resolved = folder.resolve()
    root = next((above for above in (resolved, *resolved.parents) if os.path.exists(above / ".git")), resolved)
    rules = _rules(root, ".git/info/exclude")
    for above in reversed(resolved.parents):
        rules += _rules(above) if above.is_relative_to(root) else []
    paths = _walk(resolved, rules, lambda closed: on_closed(folder / closed.relative_to(resolved)))
    return (folder / path.relative_to(resolved) for path in paths)


def is_visible(path: Path, root: Path) -> bool:
    """Whether a walk from the root would come to this file."""
    rules, place = _rules(root, ".git/info/exclude"), root
    for name in path.relative_to(root).parts:
        rules += _rules(place)
        if _is_passed_over(place := place / name, rules):
            return False
    return True


def _is_passed_over(path: Path, rules: _Rules) -> bool:
    return path.name.startswith(".") or path.is_symlink() or _is_ignored(path, rules)


def _walk(folder: Path, outer: _Rules, on_closed: Callable[[Path], None]) -> Iterator[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        on_closed(folder)
        return
    rules = outer + _rules(folder)
    for path in sorted(folder.iterdir()):
        if _is_passed_over(path, rules):
            continue
        if path.is_dir():
            yield from _walk(path, rules, on_closed)
        elif path.is_file():
            yield path


def _rules(folder: Path, name: str = ".gitignore") -> _Rules:
    try:
        lines = (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except (OSError, ValueError):
        return []


def _is_ignored(path: Path, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * path.is_dir()).include
        if verdict is not None:
            return verdict
    return False
