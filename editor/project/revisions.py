"""The lines of a file that differ from a git revision."""

import os
import shutil
from functools import cache
from pathlib import Path

from lacuna.errors import InputError, LacunaError
from lacuna.text.diff import differing_lines
from lacuna.text.document import Span
from lacuna.text.files import TextFile, label_of, text_file
from lacuna.text.git import git, names_in

USUAL_REVISION = "HEAD"


class Revision:
    def __init__(self, name: str) -> None:
        self._name = name
        self.commit_in = cache(self._commit_in)

    def changed_spans(self, file: TextFile) -> list[Span]:
        """All of a file that the revision lacks. Texts are compared, since git's diff cannot read every encoding."""
        path = Path(file.name).resolve()
        commit = self.commit_in(path.parent)
        content = commit and _content(path, commit)
        if content == file.content:
            return []
        try:
            old = text_file(file.name, content or b"", file.decoded.encoding).decoded.text
        except LacunaError:
            old = ""
        return differing_lines(old, file.decoded.text)

    def _commit_in(self, folder: Path) -> str | None:
        if not shutil.which("git"):
            raise InputError("--changed needs git, which is not installed; install it, or leave that out.")
        if commit := git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{self._name}^{{commit}}"):
            return commit.decode().strip()
        if git(folder, "rev-parse", "--git-dir") is None:
            raise InputError(f"{label_of(str(folder))} is in no git repository that can be read; leave out --changed.")
        if self._name != USUAL_REVISION:
            raise InputError(f"git knows no revision '{self._name[:80]}'; give --changed a branch, a tag or a commit.")
        return None  # before its first commit, a repository has no HEAD


def _content(path: Path, commit: str) -> bytes | None:
    """As git would check it out, from under the name that the file had then."""
    own = os.fsdecode(git(path.parent, "rev-parse", "--show-prefix") or b"").removesuffix("\n") + path.name
    # A filter is a program that the repository's configuration names.
    has_filter = names_in(git(path.parent, "check-attr", "-z", "filter", "--", path.name))[-1:] != ["unspecified"]
    show = ("cat-file", "blob") if has_filter else ("cat-file", "--filters", f"--path={own}")
    if (content := git(path.parent, *show, f"{commit}:{own}")) is not None:
        return content
    moves = ("diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-relative", commit, "--")
    names = names_in(git(path.parent, *moves))
    old = next((old for old, new in zip(names[1::3], names[2::3], strict=True) if new == own), None)
    return git(path.parent, *show, f"{commit}:{old}") if old else None
