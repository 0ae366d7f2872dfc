"""A job's command: it runs the job over files, with one load of the model."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from lacuna.cli.asking import Asking, with_only
from lacuna.cli.batch_flags import BatchFlags, batch_flags
from lacuna.cli.flags import MODEL_FLAGS, option_flags, with_flags
from lacuna.cli.following import Followed, Follower, Result, starting_points
from lacuna.cli.missing import missing_docstrings
from lacuna.cli.output import diff_root, is_terminal, write_out
from lacuna.cli.parts import joined, options_for, selection_of
from lacuna.cli.refining import Conversation
from lacuna.cli.signals import stopping_cleanly
from lacuna.cli.suspect_files import suspect_files
from lacuna.cli.targets import Targets
from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError, LacunaError, NoneFoundError, NothingToDoError
from lacuna.events import Frame, Reply, as_json
from lacuna.jobs.spec import JobSpec
from lacuna.languages.detection import language_of
from lacuna.languages.renaming import Request, request_in
from lacuna.project.neighbours import MOST_UNSEEN_FILES
from lacuna.project.options import with_project
from lacuna.project.revisions import Revision
from lacuna.project.words import dictionary_words, holds_prose, project_words
from lacuna.session import BorrowingLacuna
from lacuna.text.diff import unified_diff
from lacuna.text.files import STANDARD_INPUT, TextFile, label_of, read_file, replace_files
from lacuna.verify.command import TEST_SECONDS, CommandVerifier, UntestedError, require_started, run_test
from lacuna.verify.examples import USUAL_SECONDS
from lacuna.verify.local import LocalExamples
from lacuna.verify.project_copy import ProjectCopy
from lacuna.verify.reports import ending_of
from lacuna.verify.verifier import Verifier

_Files = Annotated[list[str], Argument(metavar="FILE...", help="Text files, folders, or - for standard input.")]


def job_command(spec: JobSpec) -> Callable[..., int | None]:
    own = option_flags(spec)

    def command(files: _Files, **flags: Any) -> int:
        terminal = Terminal()
        with BorrowingLacuna(**{name: flags.pop(name) for name in MODEL_FLAGS}, on_status=terminal.loading) as editor:
            if editor.writer and editor.writer.notice:
                terminal.say(editor.writer.notice)
            options = {name: flags.pop(name) for name in own}
            return _Batch(spec, files, options, **flags, editor=editor, terminal=terminal).run()

    return with_flags(command, {**own, **batch_flags(spec), **MODEL_FLAGS})


def status_of(error: LacunaError) -> int:
    return 2 if isinstance(error, InputError) else 1


@dataclass(kw_only=True)
class _Batch(BatchFlags):
    editor: BorrowingLacuna
    terminal: Terminal
    _piped: dict[str, TextFile] = field(default_factory=dict)
    _status: int = 0
    _without_prose: list[str] = field(default_factory=list)
    _root: Path = field(default_factory=lambda: Path.cwd().resolve())

    @stopping_cleanly()
    def run(self) -> int:
        """A file that fails does not stop the others. The worst status is returned."""
        self._check_usage()
        self._targets, self._asking = Targets(self.exclude or ()), Asking(self.terminal) if self.interactive else None
        self.write = self.write or (self.interactive and not (self.diff or self.as_reply or self.check))
        self._revision = Revision(self.changed) if self.changed else None
        if self._revision and os.path.isdir(self.files[0]):
            self._revision.commit_in(Path(self.files[0]).resolve())  # a wrong one is refused once, not for each file
        if self.test and self._is_several:
            return self._mend_folder(self.test)
        found = self._targets.names(self.files, self._closed)
        if self._is_proofreading:
            self.options["dictionary"] = dictionary_words(self.options["dictionary"])
            self.options["dictionary"] += project_words(filter(os.path.isfile, found), self.encoding) * (len(found) > 1)
        names = [
            name
            for name, is_named in found.items()
            if self._has_work(name, is_named=is_named and not self.skip_unsuitable)
        ]
        if self._request and self._is_several and not self.changed:
            names = starting_points([self._read(it) for it in names], self.options["language"], self._request)
        if self._without_prose:
            shown = ", ".join(self._without_prose[:3]) + ", …" * (len(self._without_prose) > 3)
            count = len(self._without_prose)
            self.terminal.say(f"Passed over {count} file{'s' * (count > 1)} not known to hold prose: {shown}")
        if not names and self._status == 0:
            if not (self.check or self.changed or self.skip_unsuitable or self._targets.left_out):
                raise InputError(f"No file there has anything for {self.spec.label} to do; check the path.")
            self.terminal.say(f"There is nothing for {self.spec.label} to do.")
        self._choose_diff_root(names)
        if names and not (self.missing or self._request):
            if self.editor.server:
                self.terminal.say(f"Using the models of the server at {self.editor.server.url}")
            elif not (self.test or self.examples):
                self.editor.load()  # a failure to load ends the run, not just one file
        for number, name in enumerate(names, 1):
            if self._asking and self._asking.has_quit:
                break
            if self._is_several and not self.missing:
                self.terminal.say(f"[{number}/{len(names)}] {name}")
            try:
                (self._list_missing if self.missing else self._work_on)(name)
            except LacunaError as error:
                self._fail(name, error)
        return self._status

    def _mend_folder(self, command: str) -> int:
        """Starts from the failing test, and works on the files that it points at until one can be mended."""
        here, folder = Path.cwd().resolve(), Path(self.files[0])
        outcome = run_test(command, self.timeout or TEST_SECONDS, ProjectCopy([folder, here]), here)
        require_started(command, outcome)
        if outcome.status == 0:
            self.terminal.say("The test passes already, so nothing was changed.")
            return 0
        suspects = suspect_files(folder, outcome.output, self.encoding)
        if not (names := [name for name in suspects if not self._targets.leaves_out(name, folder)]):
            said = f" It said: {ending}." if (ending := ending_of(outcome.output)) else ""
            raise LacunaError(f"The test's output points at no source file in that folder; name the file to fix.{said}")
        self._choose_diff_root(names)
        for name in names:
            self.terminal.say(f"Looking in {name}")
            try:
                self._work_on(name)
            except (NoneFoundError, UntestedError) as error:
                self.terminal.say(str(error))
            else:
                return self._status
        raise LacunaError(f"No change to {' or '.join(names)} made the test pass, so nothing was changed.")

    @property
    def _request(self) -> Request | None:
        """A renaming that is spelt out, for which no model is loaded."""
        return request_in(self.options.get("instruction") or "") if self.spec.name == "rewrite" else None

    @property
    def _is_proofreading(self) -> bool:
        return "dictionary" in self.options

    def _closed(self, folder: Path) -> None:
        self._fail(str(folder), InputError(f"The folder {label_of(str(folder))} cannot be entered; check its mode."))

    def _choose_diff_root(self, names: list[str]) -> None:
        if self.diff and names and (root := diff_root(names)) != self._root:
            self._root = root
            self.terminal.say(f"The diff's paths start at '{root}'; apply it there.")

    def _has_work(self, name: str, *, is_named: bool) -> bool:
        try:
            if self._is_proofreading and not (is_named or holds_prose(name, self._read(name).decoded.text)):
                self._without_prose.append(name)
                return False
            if notebook := (file := self._read(name)).notebook:
                notebook.require_cells()
                if is_named and notebook.unshown:
                    self.terminal.say(f"{name}: {notebook.unshown}")
            return bool(self._runs(file))
        except LacunaError as error:
            if is_named or not isinstance(error, NothingToDoError):
                self._fail(name, error)
            return False

    def _read(self, name: str) -> TextFile:
        """A folder's files are read again when their turn comes. Pipes can be read only once."""
        if os.path.isfile(name) and name != STANDARD_INPUT:
            return read_file(name, self.encoding)
        if name not in self._piped:
            self._piped[name] = read_file(name, self.encoding)
        return self._piped[name]

    def _parts(self, file: TextFile, path: Path | None = None) -> list[dict[str, Any]]:
        """The options of one run, or of one for each changed part. With its `path`, the file's imports are read."""
        options = dict(self.options)
        if lines := options.get("selection"):
            options["selection"] = selection_of(file.decoded.text, lines)
        if report := options.get("traceback"):
            options["traceback"] = self._read(report).decoded.text
        settings, text = self._targets.settings(file.name), file.decoded.text
        settings = settings if self.context is None else replace(settings, context=self.context)
        options = with_project(self.spec, options, settings, path, text)
        return options_for(self._revision.changed_spans(file), text, options) if self._revision else [options]

    def _runs(self, file: TextFile, path: Path | None = None, **more: Any) -> list[Iterator[Frame | Reply]]:
        name, text = None if file.name == STANDARD_INPUT else file.name, file.decoded.text
        test = self._verifier(file)
        parts = self._parts(file, path)
        given: dict[str, Any] = {"filename": name, "test": test}
        return [self.editor.stream(self.spec.name, text, **given | each | more) for each in parts]

    def _verifier(self, file: TextFile, beside: Mapping[Path, bytes] = {}) -> Verifier | None:
        name, text = None if file.name == STANDARD_INPUT else file.name, file.decoded.text
        if self.test:
            return CommandVerifier(file, self.test, self.timeout or TEST_SECONDS, self.terminal.say, beside=beside)
        if self.examples:
            language = language_of(text, self.options["language"], name)
            return LocalExamples(text, language, self.timeout or USUAL_SECONDS, Path(name or "document"))
        return None

    def _list_missing(self, name: str) -> None:
        if lines := "".join(missing_docstrings(file := self._read(name), self._parts(file))):
            write_out(lines.encode(errors="surrogateescape"))
            self._status = max(self._status, 1)

    def _work_on(self, name: str) -> None:
        file = self._read(name)
        path = Path(name) if name != STANDARD_INPUT and os.path.isfile(name) else None
        if not (runs := self._runs(file, path)):
            return
        if file.decoded.warning:
            self.terminal.say(f"Warning: {file.decoded.warning}")
        follower = self._follower(file) if path and self.spec.name == "rewrite" else None
        request, selection = None if self.changed else self._request, self._parts(file)[0].get("selection")
        if follower and request and (renamed := follower.renamed(request, selection, self.terminal)):
            return self._deliver(renamed, is_new=True)
        reply = self._reviewed_reply(file, path, runs)
        if not follower:
            return self._deliver(Followed([Result(file, reply)]))
        followed = follower.followed(reply, self.terminal, is_reviewed=self.interactive)
        return self._deliver(followed, is_new=any(it.reply.edits for it in followed.results[1:]))

    def _follower(self, file: TextFile) -> Follower:
        return Follower(file, self.options["language"], lambda it: self._targets.leaves_out(str(it), it.parent))

    def _reviewed_reply(self, file: TextFile, path: Path | None, runs: list[Iterator[Frame | Reply]]) -> Reply:
        reply, is_checking = self._watched(file, runs), bool(self.test or self.examples)
        if self._asking and "earlier" in self.spec.options.model_fields:
            reply = self._asking.refined(file.decoded.text, reply, self._conversation(file, path))
        elif self._asking:
            reply = self._asking.reviewed(file.decoded.text, reply, offers_suggestions=not is_checking)
        elif reply.suggestions and not (reply.edits or is_checking):
            self.terminal.say("Take a suggestion with --interactive, or have them tried with --test or --examples.")
        elif self.write and (held := sum(bool(edit.held) for edit in reply.edits)):
            reply = with_only(file.decoded.text, reply, [edit for edit in reply.edits if not edit.held])
            self.terminal.say(f"Left {held} edit{'s' * (held > 1)} unwritten; to take one, use --interactive.")
            self._status = max(self._status, 1)
        return reply

    def _deliver(self, followed: Followed, *, is_new: bool = False) -> None:
        """All the files or none. What `is_new` has been neither reviewed nor checked as a whole."""
        (file, reply), *others = results = followed.results
        if is_new and self._asking and not self._asking.takes_all([it for it in results if it.reply.edits]):
            return
        contents = [(it.file, new) for it in results if (new := it.file.encode(it.reply.text)) != it.file.content]
        beside = {Path(own.name).resolve(): new for own, new in contents if own is not file}
        if is_new and (test := self._verifier(file, beside)):
            verdict = test.check(reply.text)
            self.terminal.say(verdict.account())
            reply = replace(reply, checks=verdict.since(verdict))
        for own, _ in contents if self.check else ():
            self.terminal.say(f"{self.spec.label} {'changes' if self.write else 'would change'} {own.label}.")
        self._status = max(self._status, int(followed.has_left or bool(self.check and contents)))
        if (self.test or self.examples) and not (reply.checks and reply.checks.passed == reply.checks.total):
            cause = "Checks fail" if reply.checks and reply.checks.failures else "The result is not checked"
            self.terminal.say(f"{cause}{', so nothing was written' * self.write}.")
            self._status = max(self._status, 1)
        elif self.write and len(beside) > MOST_UNSEEN_FILES and not self._asking:
            raise LacunaError(
                f"That would change {len(beside)} other files, and --write changes at most {MOST_UNSEEN_FILES} unseen, "
                "so nothing was written; review it with --interactive, or with --diff and then git apply."
            )
        elif self.write and contents:
            replace_files(contents)
            for own, _ in contents if beside else ():
                self.terminal.say(f"Changed {own.label}.")
        elif beside and not (self.diff or self.check or self.as_reply):
            self.terminal.say(f"{len(beside)} more of the project's files must change with it; use --diff or --write.")
        self._choose_diff_root(
            [it.file.name for it in results] * any(not it.is_relative_to(self._root) for it in beside)
        )
        write_out(self._output(Result(file, reply), others))

    def _watched(self, file: TextFile, runs: list[Iterator[Frame | Reply]]) -> Reply:
        events = runs[0] if len(runs) == 1 else joined(file.decoded.text, runs)
        with self.terminal.frames(file.decoded.text) as draw:
            while isinstance(reply := next(events), Frame):
                draw(reply)
        if self.spec.name == "fill" and not (self._asking or self.as_reply):
            self.terminal.list_versions(file.decoded.text, reply.edits)
        self.terminal.conclude(file.decoded.text, reply)
        return reply

    def _conversation(self, file: TextFile, path: Path | None) -> Conversation:
        def again(options: Mapping[str, Any]) -> Reply:
            return self._watched(file, self._runs(file, path, **options))

        text, (first, *others) = file.decoded.text, self._parts(file)
        chosen = first["selection"] or {"start": 0, "end": len(text)}
        span = None if others else (chosen["start"], chosen["end"])
        return Conversation(self.terminal, text, span, self.options["instruction"], again)

    def _output(self, own: Result, others: Sequence[Result]) -> bytes:
        """Bytes, so that no platform translates the line ends or the encoding."""
        if self.as_reply:
            named: dict[str, Any] = {"file": own.file.name} if self._is_several else {}
            more = {"others": [{"file": file.name} | as_json(reply) for file, reply in others]} if others else {}
            return (
                json.dumps(named | as_json(own.reply) | more, ensure_ascii=False).encode(errors="backslashreplace")
                + b"\n"
            )
        return b"".join(self._shown(*it) for it in [own, *(others if self.diff else ())])

    def _shown(self, file: TextFile, reply: Reply) -> bytes:
        content = file.encode(reply.text)
        is_for_reading = is_terminal() or (file.notebook and self.diff)
        old, new = (file.decoded.text.encode(), reply.text.encode()) if is_for_reading else (file.content, content)
        if self.diff:
            return unified_diff(old, new, Path(file.name).resolve().relative_to(self._root).as_posix())
        if self.write or self.check:
            return b""
        return b"==> %s <==\n%s\n" % (os.fsencode(file.name), new) if self._is_several else new

    def _fail(self, name: str, error: LacunaError) -> None:
        where = f"{name}: " if self._is_several and label_of(name) not in str(error) else ""
        self.terminal.say(f"lacuna: {where}{error}")
        self._status = max(self._status, status_of(error))
