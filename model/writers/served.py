"""A model behind an HTTP server as a writer. It needs only text, and uses log-probabilities where they come."""

import math
import re
import threading
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Final

from lacuna.model.serving import connection
from lacuna.model.serving.failures import ContextError, ServerError
from lacuna.model.serving.protocols import Chunk, Token
from lacuna.model.serving.server import ModelServer
from lacuna.model.types import Aside, Draft, Interrupt, Option, Piece, Pieces, SamplingParams, Snapshot, Task, Writing
from lacuna.model.writers.answers import ends_of, is_too_long, start_of, without_refused_lines
from lacuna.model.writers.questions import JOINER, Question, question_for

_UNKNOWN_P = 0.5  # of a token for which the server gives none
_POLL_SECONDS = 0.05  # between two looks at whether the job was stopped
_LEAST_P = 1e-4
_MOST_ENDS, _RUNNERS_UP = 12, 4
_MOST_CHATTER = 20_000  # characters, with thoughts
_TAB = " " * 4
_NOT_TEXT = re.compile(r"[\x00-\x08\r\x0e-\x1f]")


class Served:
    """One job's use of a server. After a failure the job goes on without it, and `troubles` says why."""

    author: Final = "served"

    def __init__(self, server: ModelServer, interrupt: Interrupt, aside: Aside, clock: Callable[[], int]) -> None:
        self._server, self._interrupt, self._aside, self._clock = server, interrupt, aside, clock
        self._begun: dict[tuple[Task, SamplingParams], _Answer] = {}
        self._open: set[_Answer] = set()
        self.troubles: list[ServerError] = []
        self.address = server.address
        self.passes = 0  # parts of answers

    @property
    def name(self) -> str:
        return self._server.model

    @property
    def is_here(self) -> bool:
        return not self._server.destination

    @property
    def has_failed(self) -> bool:
        return any(not isinstance(it, ContextError) for it in self.troubles)

    @property
    def is_out_of_context(self) -> bool:
        return bool(self.troubles) and not self.has_failed

    def begin(self, task: Task, params: SamplingParams) -> None:
        """Sends now what `write` will be asked for, so that the server works while the denoiser does."""
        if not self.has_failed:
            self._begun[task, params] = self._asked(task, params)

    def write(self, tasks: Sequence[Task], params: SamplingParams) -> Writing:
        drafted: list[list[Draft]] = []
        for task in tasks:
            shown = [own[0].pieces if own else () for own in drafted]
            drafted.append([] if self.has_failed else (yield from self._drafts(task, params, shown, len(tasks))))
        return drafted

    def read(self, task: Task, texts: Sequence[str], params: SamplingParams) -> None:
        """Hardly a server can say how likely it finds a given text."""

    def read_ahead(self, tasks: Sequence[Task], params: SamplingParams) -> None:
        """No text leaves before the user asks for a job."""

    def close(self) -> None:
        while self._open:
            self._open.pop().hang_up()

    def _asked(self, task: Task, params: SamplingParams) -> "_Answer":
        self._open.add(answer := _Answer(self._server, task, params))
        return answer

    def _drafts(
        self, task: Task, params: SamplingParams, earlier: Sequence[Pieces], gaps: int
    ) -> Generator[Snapshot, None, list[Draft]]:
        answer = self._begun.pop((task, params), None) or self._asked(task, params)
        try:
            while True:
                with self._aside():
                    while not answer.has_news.wait(_POLL_SECONDS):
                        self._interrupt()
                self.passes += answer.take_news(self._clock())
                if (drafts := answer.drafts()) is not None:
                    return drafts
                if pieces := answer.shown():
                    yield Snapshot("served", (*earlier, pieces, *[()] * (gaps - len(earlier) - 1)))
        except ServerError as error:
            self.troubles.append(error)
            return []
        finally:
            answer.hang_up()
            self._open.discard(answer)


class _Answer:
    """One request, and what has come of it. The event loop only queues what arrives."""

    def __init__(self, server: ModelServer, task: Task, params: SamplingParams) -> None:
        self._task, self.has_news = task, threading.Event()
        self._news: list[Chunk | BaseException] = []
        self._question: Question | None = None
        self._pieces: list[Piece] = []
        self._ending: str | BaseException | None = None
        self._is_noisy = False

        async def ask() -> None:
            try:
                self._question = question = question_for(task, await server.abilities(), params)
                await server.answer(question.ask, self._hear)
            except Exception as error:
                self._hear(error)

        self.hang_up = connection.begun(ask()).cancel

    def _hear(self, news: Chunk | BaseException) -> None:
        self._news.append(news)
        self.has_news.set()

    def take_news(self, step: int) -> int:
        """Gives how many parts came. Each state of a diffusing model is taken alone, so that it is shown."""
        self.has_news.clear()
        taken = 0
        while self._news and not self._ending:
            if isinstance(news := self._news.pop(0), BaseException):
                self._ending = news
                break
            taken, self._ending, self._is_noisy = taken + 1, news.ending, self._is_noisy or news.replaces
            if news.replaces:
                self._pieces = []
            for piece in _pieces_of(news, step + taken):
                self._add(piece)
            if news.replaces and self._news:
                self.has_news.set()
                break
        return taken

    def _add(self, piece: Piece) -> None:
        text = _NOT_TEXT.sub("", piece.text)
        text = text.replace(JOINER, "") if self._question and self._question.has_joiners else text
        # An indentation is one piece, of spaces, so that it can be given back in the document's own tabs.
        if self._pieces and re.search(r"(?:\A|\n) *\Z", self._pieces[-1].text) and text[:1] in (" ", "\t"):
            spaces = text.removesuffix(text := text.lstrip(" \t")).replace("\t", _TAB)
            self._pieces[-1] = replace(self._pieces[-1], text=self._pieces[-1].text + spaces)
        start = r"(?m)^" if not self._pieces else r"(?<=\n)"
        text = re.sub(start + r"[ \t]+", lambda spaces: spaces[0].replace("\t", _TAB), text)
        self._pieces += [replace(piece, text=text)] * bool(text)

    def shown(self) -> Pieces:
        start, text, _ = self._draft()
        ends = ends_of(text, self._task, is_over=True)
        pieces = self._between(start, start + (ends[0] if ends else len(text)))
        return tuple(replace(it, state="noise", p=0.0, step=None) for it in pieces) if self._is_noisy else pieces

    def drafts(self) -> list[Draft] | None:
        """None while it goes on."""
        start, text, is_certain = self._draft()
        is_cut = self._ending == "cut" or (is_certain and is_too_long(text, self._task))
        is_cut = is_cut or start + len(text) > _MOST_CHATTER + 2 * self._task.longest
        ends = None
        if self._ending == "whole" or (is_certain and not self._is_noisy):
            ends = ends_of(text, self._task, is_over=self._ending == "whole")
        if ends is None and isinstance(self._ending, BaseException):
            raise self._ending
        if ends is None and not is_cut:
            return None
        if ends is None:
            return [self._cut(start, start + len(text), is_whole=False)]
        lengths = dict.fromkeys(len(text[:end].rstrip()) for end in ends)
        return [self._cut(start, start + length, is_whole=True) for length in lengths if length][:_MOST_ENDS]

    def _draft(self) -> tuple[int, str, bool]:
        """Its offset in the answer, its text with all that follows, and whether that offset is certain."""
        if not self._question:
            return 0, "", False
        answer = "".join(piece.text for piece in self._pieces)
        start, is_certain = start_of(answer, self._question, self._task)
        start += without_refused_lines(answer[start:], self._task)
        return start, answer[start:], is_certain

    def _cut(self, start: int, end: int, *, is_whole: bool) -> Draft:
        # With the token that ends it.
        read = self._between(start, end + 1)
        is_known = all(piece.runners_up is not None for piece in read)
        nats = sum(math.log(piece.p) for piece in read) if is_known and read else None
        return Draft(self._between(start, end), nats, is_whole)

    def _between(self, start: int, end: int) -> Pieces:
        kept, at = [], 0
        for piece in self._pieces:
            if text := piece.text[max(0, start - at) : max(0, end - at)]:
                is_same = text.strip() == piece.text.strip()
                kept.append(replace(piece, text=text, runners_up=piece.runners_up and piece.runners_up * is_same))
            at += len(piece.text)
        return tuple(kept)


def _pieces_of(chunk: Chunk, step: int) -> list[Piece]:
    """A piece has runners-up, if only none, where its probability was measured."""
    tokens = chunk.tokens
    if not tokens or any(not -math.inf <= it.log_probability <= 1e-3 for it in tokens):
        return [Piece(word, "settled", _UNKNOWN_P, step, by="served") for word in re.findall(r"\s+|\S+", chunk.text)]
    # A letter may take several tokens, which then do not spell it.
    if "".join(token.text for token in tokens) != chunk.text:
        tokens = [Token(chunk.text, sum(token.log_probability for token in tokens), {})]
    return [Piece(it.text, "settled", _p(it.log_probability), step, _runners_up(it), "served") for it in tokens]


def _runners_up(token: Token) -> tuple[Option, ...]:
    others = (Option(text, _p(nats)) for text, nats in token.options.items() if text.strip() and text != token.text)
    return tuple(others)[:_RUNNERS_UP]


def _p(nats: float) -> float:
    return max(_LEAST_P, round(math.exp(min(nats, 0.0)), 4))
