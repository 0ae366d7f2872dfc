"""The lines of a file that differ from a git revision."""

import subprocess
from pathlib import Path

from lacuna.errors import InputError, LacunaError
from lacuna.text.diff import differing_lines
from lacuna.text.document import Span
from lacuna.text.files import TextFile, text_file

USUAL_REVISION = "HEAD"


def changed_spans(file: TextFile, revision: str) -> list[Span]:
    """All of a file that the revision lacks. Texts are compared, since git's own diff cannot read every encoding."""
    path = Path(file.name).resolve()
    if _git(path.parent, "rev-parse", "--git-dir") is None:
        raise InputError(f"{file.label} is in no git repository that can be read; leave out --changed.")
    commit = _git(path.parent, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    # Before its first commit, a repository has no HEAD.
    if commit is None and revision != USUAL_REVISION:
        raise InputError(f"git knows no revision '{revision[:80]}'; give --changed a branch, a tag or a commit.")
    content = commit and _git(path.parent, "cat-file", "blob", f"{commit.decode().strip()}:./{path.name}")
    if content == file.content:
        return []
    try:
        old = text_file(file.name, content or b"", file.decoded.encoding).decoded.text
    except LacunaError:
        old = ""
    return differing_lines(old, file.decoded.text)


def _git(folder: Path, *words: str) -> bytes | None:
    try:
        result = subprocess.run(["git", *words], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("--changed needs git, which is not installed; install it, or leave that out.") from None
    return None if result.returncode else result.stdout
