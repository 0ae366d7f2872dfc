"""The flags that a job's command has besides the job's own options, and which of them go together."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lacuna.cli.flags import Flags, between, flag
from lacuna.errors import InputError
from lacuna.jobs.spec import JobSpec
from lacuna.text.encodings import codec_named
from lacuna.text.files import STANDARD_INPUT

_FILE_FLAGS: Flags = {
    "diff": flag(bool, False, None, "Print a unified diff.", "--diff"),
    "as_reply": flag(bool, False, None, "Print the reply that the HTTP API gives.", "--json"),
    "write": flag(bool, False, None, "Change the files instead of printing them.", "--write"),
    "encoding": flag(str | None, None, "NAME", "Such as cp1251. Detected when left out.", parser=codec_named),
    "check": flag(bool, False, None, "Exit with 1 if anything would change.", "--check"),
    "interactive": flag(bool, False, None, "Ask about each edit, and write those that you take.", "--interactive"),
    "changed": flag(str | None, None, "[REVISION]", "Work only on lines that differ from it; HEAD by default."),
    "exclude": flag(list[str] | None, None, "PATTERN", "Paths to leave out, as in .gitignore; repeatable."),
    "skip_unsuitable": flag(bool, False, None, "Pass over a named file as one in a folder is.", "--skip-unsuitable"),
}
_CONTEXT_FLAGS: Flags = {
    "context": flag(bool | None, None, None, "Read what the file imports from its project.", "--context/--no-context")
}
_DOC_FLAGS: Flags = {
    "missing": flag(bool, False, None, "Only list what has no docstring, and exit with 1.", "--missing")
}
_TEST_FLAGS: Flags = {
    "test": flag(str | None, None, "COMMAND", "Try versions until this command passes."),
    "examples": flag(bool, False, None, "Run the file's own doctests, asserts and examples.", "--examples"),
    "timeout": flag(float | None, None, "SECONDS", "For each run of the checks.", parser=between(0, 1e6)),
}


def batch_flags(spec: JobSpec) -> Flags:
    context = _CONTEXT_FLAGS if "context" in spec.options.model_fields else {}
    more = {**(_TEST_FLAGS if spec.checked else {}), **(_DOC_FLAGS if spec.name == "docstrings" else {})}
    return {**context, **more, **_FILE_FLAGS}


@dataclass
class BatchFlags:
    spec: JobSpec
    files: list[str]
    options: dict[str, Any]
    diff: bool
    as_reply: bool
    write: bool
    encoding: str | None
    check: bool
    interactive: bool
    changed: str | None
    exclude: list[str] | None
    skip_unsuitable: bool
    context: bool | None = None
    test: str | None = None
    examples: bool = False
    missing: bool = False
    timeout: float | None = None

    @cached_property
    def _is_several(self) -> bool:
        return len(self.files) > 1 or os.path.isdir(self.files[0])

    def _check_usage(self) -> None:
        # As when a shell's variable is not set. It must not turn into a run with no test, or on every line.
        for name, wanted in {"test": "a command", "changed": "a revision"}.items():
            if getattr(self, name) is not None and not getattr(self, name).strip():
                raise InputError(f"--{name} is empty; give it {wanted}.")
        if self.test and self.examples:
            raise InputError("--test is not allowed with --examples; choose one.")
        if self.missing and (self.write or self.interactive or self.as_reply):
            raise InputError(
                "--missing only lists; leave it out, and run 'lacuna doc --interactive' to add docstrings."
            )
        if self.diff and self.as_reply:
            raise InputError("--diff is not allowed with --json; choose one.")
        for name, value in {name: getattr(self, name) for name in ("write", "test", "interactive", "changed")}.items():
            if value and STANDARD_INPUT in self.files:
                raise InputError(f"--{name} needs a file; leave it out to print the result.")
        lines, traceback = self.options.get("selection"), self.options.get("traceback")
        for name, value in {"lines": lines, "test": self.test, "examples": self.examples}.items():
            if value and self.changed:
                raise InputError(f"--changed is not allowed with --{name}; choose one.")
        finds_file = self.spec.name == "fix" and len(self.files) == 1
        for name, value in {"lines": lines, "test": self.test and not finds_file, "traceback": traceback}.items():
            if value and self._is_several:
                raise InputError(f"--{name} is about one file; name that file alone.")
