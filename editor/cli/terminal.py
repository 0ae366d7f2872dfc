"""Progress on standard error: live frames on a terminal, plain lines anywhere else."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import dedent, indent

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from lacuna.events import Alternative, Edit, Flag, Frame, Reply, Status
from lacuna.text.whitespace import LINE_END

_PHASES = {
    "served": "the served model writes",
    "context": "reading the context",
    "lengths": "trying lengths",
    "denoise": "denoising",
    "check": "checking",
    "draft": "the guide drafts",
    "rank": "the guide ranks",
    "scan": "reading",
    "compare": "comparing versions",
    "verify": "running the checks",
    "done": "done",
}
_STYLES = {"noise": "dim italic", "settled": "bold green", "remasked": "strike red"}
_LINES_AROUND = 3
_CHARACTERS_AROUND = 400
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self, *, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False)
        self._last_report: tuple[str, int | None] | None = None
        self._notes: set[str] = set()

    def say(self, message: str) -> None:
        self._console.print(_printable(message).encode(errors="backslashreplace").decode(), soft_wrap=True)

    def report(self, message: str, progress: float | None) -> None:
        """One line for each stage of loading, and one for each tenth of a download."""
        tenths = None if progress is None else int(progress * 10)
        if (message, tenths) != self._last_report:
            self._last_report = (message, tenths)
            self.say(message if tenths is None else f"{message}: {tenths * 10}%")

    def loading(self, status: Status) -> None:
        if status.status == "loading" or status.progress is not None:
            self.report(status.message, status.progress)
        elif status.guide and status.guide.status in ("downloading", "loading"):
            self.report(status.guide.message, status.guide.progress)
        self._say_notes(status)

    def serving(self, status: Status) -> None:
        if guide := status.status == "ready" and status.guide:
            self.report(f"The guide: {guide.message}", guide.progress)
        else:
            self.report(status.message, status.progress)
        self._say_notes(status)

    def _say_notes(self, status: Status) -> None:
        for note in (status.note, status.guide and status.guide.note):
            if note and note not in self._notes:
                self._notes.add(note)
                self.say(note)

    def conclude(self, text: str, reply: Reply) -> None:
        for note in reply.notes or ():
            self.say(note)
        for failed in (reply.checks and reply.checks.failures) or ():
            self.say(f"{failed.label}{f' (line {failed.line})' if failed.line else ''}:")
            self.say(indent(failed.output.strip(), "    "))
        for number, found in enumerate(reply.suggestions or (), 1):
            self.say(f"  {number}. {found.score:.2f}  {_with_suggestion(text, found.start, found.end, found.text)}")
        starts = [0, *(end.end() for end in LINE_END.finditer(text))]
        changes: list[Edit | Flag] = [*reply.edits, *(reply.flags or ())]
        for each in sorted(changes, key=lambda each: each.start):
            if each.kind:
                change = f"{'changed' if isinstance(each, Edit) else 'flagged'} '{text[each.start : each.end]}'"
                new = f"to '{each.text}'" if isinstance(each, Edit) else f"('{each.text}'?)"
                line = bisect_right(starts, each.start)
                self.say(f"  {each.score:.2f}  line {line}: {change} {new}: {each.reason} [{each.kind}]")
        edits, stats = len(reply.edits), reply.stats
        self.say(f"{edits} edit{'s' * (edits != 1)} in {stats.steps} steps, {stats.seconds:.1f} s.")

    def show_edit(self, text: str, edit: Edit) -> None:
        *earlier, before = LINE_END.split(text[: edit.start])
        after = "" if edit.text.endswith(("\r", "\n")) else LINE_END.split(text[edit.end :], maxsplit=1)[0]
        self.say(f"\nLine {len(earlier) + 1}, scored {edit.score:.2f}{f': {edit.reason}' if edit.reason else ''}")
        for sign, style, own in (("-", "red", text[edit.start : edit.end]), ("+", "green", edit.text)):
            lines = before[-_CHARACTERS_AROUND:] + own + after[:_CHARACTERS_AROUND]
            for line in LINE_END.split(lines.rstrip("\r\n")) if lines else ():
                self._console.print(f"{sign} {_printable(line)}", style=style, soft_wrap=True)
        if edit.held:
            self.say(edit.held)

    def list_versions(self, text: str, edits: Sequence[Edit]) -> None:
        for edit in edits:
            self.say(f"Line {len(LINE_END.findall(text, 0, edit.start)) + 1}:")
            self._show_version(1, edit.as_alternative)
            self.show_alternatives(edit)

    def show_alternatives(self, edit: Edit) -> None:
        for number, other in enumerate(edit.alternatives, 2):
            self._show_version(number, other)

    def _show_version(self, number: int, version: Alternative) -> None:
        head, lines = f"  {number}. {version.score:.2f}  ", dedent(LINE_END.sub("\n", version.text)).strip("\n")
        self.say(head + indent(lines, " " * len(head)).removeprefix(" " * len(head)) + "  (held)" * bool(version.held))

    @contextmanager
    def frames(self, text: str) -> Iterator[Callable[[Frame], None]]:
        """Gives the function that draws a frame. The drawing is wiped at the end."""
        if not self._console.is_interactive:
            yield self._report_frame
            return
        with Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
            yield lambda frame: live.update(_drawing(text, frame), refresh=True)

    def _report_frame(self, frame: Frame) -> None:
        if frame.ahead:
            self.report(_place(frame.ahead).capitalize(), None)
        elif frame.progress:
            self.report("Working", frame.progress)


def _place(ahead: int) -> str:
    return f"waiting: {ahead} {'job goes' if ahead == 1 else 'jobs go'} first"


def _with_suggestion(text: str, start: int, end: int, new: str) -> str:
    *earlier, before = LINE_END.split(text[:start])
    after = "" if text[start:end].endswith(("\r", "\n")) else LINE_END.split(text[end:], maxsplit=1)[0]
    return f"line {len(earlier) + 1}: {(before + new + after).strip()[:_CHARACTERS_AROUND] or '(removed)'}"


def _drawing(text: str, frame: Frame) -> Group:
    progress = "" if frame.progress is None else f" ({frame.progress:.0%})"
    heading = Text(
        f"step {frame.step}: {_place(frame.ahead) if frame.ahead else _PHASES[frame.phase]}{progress}", "cyan"
    )
    if not frame.gaps:
        return Group(heading)
    first, last = frame.gaps[0], frame.gaps[-1]
    before = text[max(0, first.start - _CHARACTERS_AROUND) : first.start].split("\n")[-_LINES_AROUND - 1 :]
    after = text[last.end : last.end + _CHARACTERS_AROUND].split("\n")[: _LINES_AROUND + 1]
    body = Text(_printable("\n".join(before)), tab_size=4)
    position = first.start
    for gap in frame.gaps:
        body.append(_printable(text[position : gap.start]))
        for piece in gap.pieces:
            body.append(_printable(piece.text) or "░" * (piece.state != "settled"), _STYLES[piece.state])
        position = gap.end
    body.append(_printable("\n".join(after)))
    return Group(heading, body)


def _printable(text: str) -> str:
    """A document's escape sequences must not drive the terminal."""
    return _CONTROLS.sub("", text)
