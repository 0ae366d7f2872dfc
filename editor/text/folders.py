"""The files in a folder that git would not ignore."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

_Rules = list[tuple[Path, GitIgnoreSpec]]  # outermost first


def files_in(folder: Path) -> Iterator[Path]:
    """Leaves out hidden files and folders, and links, which may lead outside it."""
    resolved = folder.resolve()
    root = next((above for above in (resolved, *resolved.parents) if (above / ".git").exists()), resolved)
    rules = _rules(root, ".git/info/exclude")
    for above in reversed(resolved.parents):
        rules += _rules(above) if above.is_relative_to(root) else []
    return (folder / path.relative_to(resolved) for path in _walk(resolved, rules))


def _walk(folder: Path, outer: _Rules) -> Iterator[Path]:
    rules = outer + _rules(folder)
    for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else []:
        if path.name.startswith(".") or path.is_symlink() or _is_ignored(path, rules):
            continue
        if path.is_dir():
            yield from _walk(path, rules)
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
