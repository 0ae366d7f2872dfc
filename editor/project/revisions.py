"""The lines of a file that differ from a git revision."""

import subprocess
from functools import cache
from pathlib import Path

from lacuna.errors import InputError, LacunaError
from lacuna.text.diff import differing_lines
from lacuna.text.document import Span
from lacuna.text.files import TextFile, label_of, text_file

USUAL_REVISION = "HEAD"


class Revision:
    def __init__(self, name: str) -> None:
        self._name = name
        self.commit_in = cache(self._commit_in)

    def changed_spans(self, file: TextFile) -> list[Span]:
        """All of a file that the revision lacks. Texts are compared, since git's diff cannot read every encoding."""
        path = Path(file.name).resolve()
        commit = self.commit_in(path.parent)
        content = commit and _git(path.parent, "cat-file", "blob", f"{commit}:./{path.name}")
        if content == file.content:
            return []
        try:
            old = text_file(file.name, content or b"", file.decoded.encoding).decoded.text
        except LacunaError:
            old = ""
        return differing_lines(old, file.decoded.text)

    def _commit_in(self, folder: Path) -> str | None:
        if commit := _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{self._name}^{{commit}}"):
            return commit.decode().strip()
        if _git(folder, "rev-parse", "--git-dir") is None:
            raise InputError(f"{label_of(str(folder))} is in no git repository that can be read; leave out --changed.")
        if self._name != USUAL_REVISION:
            raise InputError(f"git knows no revision '{self._name[:80]}'; give --changed a branch, a tag or a commit.")
        return None  # before its first commit, a repository has no HEAD


def _git(folder: Path, *words: str) -> bytes | None:
    try:
        result = subprocess.run(["git", *words], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("--changed needs git, which is not installed; install it, or leave that out.") from None
    return None if result.returncode else result.stdout
