"""Progress on standard error: live frames on a terminal, plain lines anywhere else."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from editor.events import Frame, GapState

_PHASES = {
    "context": "reading the context",
    "lengths": "trying lengths",
    "denoise": "denoising",
    "check": "checking",
    "done": "done",
}
_STYLES = {"noise": "dim italic", "settled": "bold green", "remasked": "strike red"}
_LINES_AROUND = 3
_CHARACTERS_AROUND = 400
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._last_report: tuple[str, int | None] | None = None

    def say(self, message: str) -> None:
        self._console.print(message)

    def report(self, message: str, progress: float | None) -> None:
        """One line for each stage of loading, and one for each tenth of a download."""
        tenths = None if progress is None else int(progress * 10)
        if (message, tenths) != self._last_report:
            self._last_report = (message, tenths)
            self.say(message if tenths is None else f"{message}: {tenths * 10}%")

    @contextmanager
    def frames(self, text: str) -> Iterator[Callable[[Frame], None]]:
        """Gives the function that draws a frame. The drawing is wiped at the end."""
        if not self._console.is_interactive:
            yield lambda _: None
            return
        self._console.soft_wrap = False
        try:
            with Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
                yield lambda frame: live.update(_drawing(text, frame), refresh=True)
        finally:
            self._console.soft_wrap = True


def _drawing(text: str, frame: Frame) -> Group:
    first, last = frame.gaps[0], frame.gaps[-1]
    before = text[max(0, first.start - _CHARACTERS_AROUND) : first.start].split("\n")[-_LINES_AROUND - 1 :]
    after = text[last.end : last.end + _CHARACTERS_AROUND].split("\n")[: _LINES_AROUND + 1]
    body = Text(_printable("\n".join(before)), tab_size=4)
    position = first.start
    for gap in frame.gaps:
        body.append(_printable(text[position : gap.start]))
        body.append(_gap_drawing(gap))
        position = gap.end
    body.append(_printable("\n".join(after)))
    return Group(Text(f"step {frame.step}: {_PHASES[frame.phase]}", "cyan"), body)


def _gap_drawing(gap: GapState) -> Text:
    return Text.assemble(
        *((_printable(piece.text) or "░" * (piece.state != "settled"), _STYLES[piece.state]) for piece in gap.pieces)
    )


def _printable(text: str) -> str:
    """A document's escape sequences must not drive the terminal."""
    return _CONTROLS.sub("", text)
