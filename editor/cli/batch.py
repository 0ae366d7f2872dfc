"""Runs one job over files, with one load of the model."""

import json
import os
import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lacuna.cli.choice import chosen
from lacuna.cli.terminal import Terminal
from lacuna.events import Frame, Reply, as_json
from lacuna.jobs.spec import EmptyDocumentError, Request, WrongLanguageError, parse_request
from lacuna.model.errors import InputError, LacunaError
from lacuna.text.diff import unified_diff
from lacuna.text.document import Edit, NoGapError, apply_edits
from lacuna.text.encodings import BinaryFileError
from lacuna.text.files import STANDARD_INPUT, TextFile, label_of, read_file, replace_file
from lacuna.text.folders import files_in
from lacuna.text.whitespace import LINE_END
from lacuna.verify.command import MOST_TRIALS, CommandVerifier

if TYPE_CHECKING:
    from lacuna.model.denoiser import Denoiser

_FIELDS = ("language", "seed", "temperature", "steps", "marker", "words", "style", "strength", "instruction")
_NOTHING_TO_DO = (BinaryFileError, EmptyDocumentError, NoGapError, WrongLanguageError)


def status_of(error: LacunaError) -> int:
    return 2 if isinstance(error, InputError) else 1


class Batch:
    def __init__(self, arguments: Namespace, terminal: Terminal) -> None:
        self._arguments, self._terminal = arguments, terminal
        self._options = vars(arguments)
        self._is_several = len(arguments.files) > 1 or Path(arguments.files[0]).is_dir()
        self._piped: dict[str, TextFile] = {}
        self._status = 0

    def run(self) -> int:
        """A file that fails does not stop the others. The worst status is returned."""
        self._check_usage()
        names = [name for name, is_named in self._names().items() if self._has_work(name, is_named=is_named)]
        if not names:
            if self._status == 0:
                raise InputError(f"No file there has anything for '{self._arguments.command}' to do; check the path.")
            return self._status
        if not self._options.get("test"):
            _ = self._denoiser  # a failure to load ends the run, not just one file
        for number, name in enumerate(names, 1):
            if self._is_several:
                self._terminal.say(f"[{number}/{len(names)}] {name}")
            try:
                self._work_on(name)
            except LacunaError as error:
                self._fail(name, error)
        return self._status

    def _check_usage(self) -> None:
        uses_input = STANDARD_INPUT in self._arguments.files
        for option in ("write", "test"):
            if self._options.get(option) and uses_input:
                raise InputError(f"--{option} needs a file; leave it out to print the result.")
        for option in ("lines", "test", "traceback"):
            if self._options.get(option) and self._is_several:
                raise InputError(f"--{option} is about one file; name that file alone.")

    def _names(self) -> dict[str, bool]:
        """Each file once, and whether the user named it."""
        found: dict[Path, tuple[str, bool]] = {}
        for given in self._arguments.files:
            is_folder = given != STANDARD_INPUT and Path(given).is_dir()
            for name in map(str, files_in(Path(given))) if is_folder else [given]:
                found.setdefault(Path(os.path.realpath(name)), (name, not is_folder))
        return dict(found.values())

    def _has_work(self, name: str, *, is_named: bool) -> bool:
        try:
            self._request(self._read(name))
        except LacunaError as error:
            if is_named or not isinstance(error, _NOTHING_TO_DO):
                self._fail(name, error)
            return False
        return True

    def _read(self, name: str) -> TextFile:
        """A folder's files are read again when their turn comes. Pipes can be read only once."""
        if Path(name).is_file() and name != STANDARD_INPUT:
            return read_file(name, self._arguments.encoding)
        if name not in self._piped:
            self._piped[name] = read_file(name, self._arguments.encoding)
        return self._piped[name]

    def _request(self, file: TextFile) -> Request:
        text = file.decoded.text
        body: dict[str, Any] = {"text": text, **{field: self._options.get(field) for field in _FIELDS}}
        if lines := self._options.get("lines"):
            body["selection"] = _selection(text, *lines)
        if report := self._options.get("traceback"):
            body["traceback"] = self._read(report).decoded.text
        return parse_request(self._arguments.job, body, None if file.name == STANDARD_INPUT else Path(file.name).name)

    @cached_property
    def _denoiser(self) -> "Denoiser":
        return chosen(self._arguments).load(self._terminal.report)

    def _work_on(self, name: str) -> None:
        file = self._read(name)
        request = self._request(file)
        if file.decoded.warning:
            self._terminal.say(f"Warning: {file.decoded.warning}")
        reply = self._tested(file, request) if self._options.get("test") else self._reply(request)
        self._terminal.conclude(request, reply)
        content = file.encode(reply.text)
        if self._arguments.write and content != file.content:
            replace_file(file, content)
        with suppress(BrokenPipeError):
            sys.stdout.buffer.write(self._output(file, reply, content))
            sys.stdout.buffer.flush()

    def _reply(self, request: Request) -> Reply:
        from lacuna.jobs.catalog import run_job

        events = run_job(request, self._denoiser)
        with self._terminal.frames(request.text) as draw:
            while isinstance(event := next(events), Frame):
                draw(event)
        return event

    def _tested(self, file: TextFile, request: Request) -> Reply:
        trials = CommandVerifier(file, self._arguments.test, self._arguments.timeout, self._terminal.say)
        if trials.passes(file.content):
            return Reply.unchanged(request.text, "The test passes already, so nothing was changed.")
        reply = self._reply(replace(request, most_suggestions=MOST_TRIALS))
        suggestions = reply.suggestions or ()
        for number, found in enumerate(suggestions, 1):
            self._terminal.say(f"Testing suggestion {number} of {len(suggestions)}")
            edit = Edit(found.start, found.end, found.text, found.score)
            text = apply_edits(request.text, [edit])
            if file.can_hold(text) and trials.passes(file.encode(text)):
                return replace(
                    reply, text=text, edits=(edit,), suggestions=(found,), notes=("The test passes with this.",)
                )
        raise LacunaError(
            f"None of {len(suggestions)} suggestions made the test pass, and {file.label} is unchanged; "
            "narrow the search with --lines or --traceback."
        )

    def _output(self, file: TextFile, reply: Reply, content: bytes) -> bytes:
        """Bytes, so that no platform translates the line ends or the encoding."""
        if self._arguments.json:
            named = {"file": file.name} if self._is_several else {}
            return json.dumps(named | as_json(reply), ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        old, new = (file.decoded.text.encode(), reply.text.encode()) if sys.stdout.isatty() else (file.content, content)
        if self._arguments.diff:
            return unified_diff(old, new, Path(os.path.relpath(os.path.realpath(file.name))).as_posix())
        if self._arguments.write:
            return b""
        return b"==> %s <==\n%s\n" % (os.fsencode(file.name), new) if self._is_several else new

    def _fail(self, name: str, error: LacunaError) -> None:
        where = f"{name}: " if self._is_several and label_of(name) not in str(error) else ""
        self._terminal.say(f"lacuna: {where}{error}")
        self._status = max(self._status, status_of(error))


def _selection(text: str, first: int, last: int) -> dict[str, int]:
    starts = [0, *(end.end() for end in LINE_END.finditer(text) if end.end() < len(text))]
    if first > len(starts):
        raise InputError(f"--lines starts at line {first}, and the file has {len(starts)}; choose an earlier one.")
    return {"start": starts[first - 1], "end": starts[last] if last < len(starts) else len(text)}
