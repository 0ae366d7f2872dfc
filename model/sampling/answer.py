"""Denoises an instruction-tuned model's answer, block by block from the left, until the model ends it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from lacuna.model.denoiser import Denoiser, Interrupt, Query
from lacuna.model.errors import InputError
from lacuna.model.families.chat import Chat
from lacuna.model.sampling.distribution import CONFIDENT, beliefs_from, noisy_scores, reveal_quota
from lacuna.model.sampling.gap_canvas import printable_tokens, random_tokens
from lacuna.model.types import Phase, Piece, SamplingParams, Snapshot
from lacuna.model.vocabulary import Tokens

_BLOCK = 32
_LONGEST_ANSWER = 1024


@dataclass(frozen=True)
class Answer:
    pieces: tuple[Piece, ...]
    is_whole: bool  # False if the model had not ended it when the room ran out


@dataclass(frozen=True)
class _Cell:
    token: int
    p: float = 0.0
    step: int | None = None  # at which it settled


def answer(
    denoiser: Denoiser, chat: Chat, message: str, expected: int, settings: SamplingParams, interrupt: Interrupt
) -> Iterator[Snapshot | Answer]:
    """`expected` is about how many tokens the answer needs."""
    prompt = chat.before + denoiser.vocabulary.encode(message) + chat.after
    room = min(chat.longest - len(prompt), _LONGEST_ANSWER)
    if room < expected:
        raise InputError("That is more text than this model can write again at once; select less.")
    writer = _Writer(denoiser, chat, settings, interrupt)
    while not writer.has_ended and len(writer.cells) < room:
        size = min(_BLOCK, room - len(writer.cells))
        # These models fit an answer to the masks that they see, so there are always some to spare.
        ahead = min(max(expected * 5 // 4 - len(writer.cells), _BLOCK), room - len(writer.cells) - size)
        yield from writer.write_block(prompt, size, ahead)
    yield Answer(writer.pieces(), writer.has_ended)


class _Writer:
    def __init__(self, denoiser: Denoiser, chat: Chat, settings: SamplingParams, interrupt: Callable[[], None]) -> None:
        self._denoiser, self._stops, self._settings, self._interrupt = denoiser, chat.stops, settings, interrupt
        self._words, self._random = denoiser.vocabulary, Random(settings.seed)
        self._allowed = printable_tokens(self._words).clone()
        self._allowed[list(chat.stops)] = True
        self._passes = 0
        self.cells: list[_Cell] = []

    @property
    def has_ended(self) -> bool:
        return self._end < len(self.cells)

    def write_block(self, prompt: Tokens, size: int, ahead: int) -> Generator[Snapshot, None, None]:
        mask, start = self._words.mask, len(self.cells)
        frozen = [prompt + tuple(cell.token for cell in self.cells), (mask,) * ahead]
        self.cells += [_Cell(token) for token in self._noise(size)]
        yield self._snapshot("context")
        context = self._denoiser.prefill(frozen, [(mask,) * size], self._interrupt)
        self._passes += 1
        steps_left = self._settings.steps
        while rows := [row for row in range(start, self._end) if self.cells[row].step is None]:
            shown = (
                mask if cell.step is None and self._denoiser.has_masks else cell.token for cell in self.cells[start:]
            )
            (prediction,) = context.predict([Query((tuple(shown),), tuple(row - start for row in rows))])
            self._passes += 1
            allowed = self._allowed.repeat(len(rows), 1)
            if rows[0] == 0:
                allowed[0, list(self._stops)] = False
            for row, belief in zip(rows, beliefs_from(prediction.logits, allowed), strict=True):
                scores = noisy_scores(belief, self._settings.temperature, self._random)
                token = max(scores, key=scores.__getitem__)
                self.cells[row] = _Cell(token, belief.confidence(token))
            self._reveal(rows, steps_left)
            steps_left -= 1
            yield self._snapshot("denoise")

    def pieces(self) -> tuple[Piece, ...]:
        cells = self.cells[: self._end]
        texts = self._words.shares([cell.token for cell in cells])
        return tuple(
            Piece(text, "noise" if cell.step is None else "settled", round(cell.p, 4), cell.step)
            for text, cell in zip(texts, cells, strict=True)
        )

    def _reveal(self, rows: Sequence[int], steps_left: int) -> None:
        surest = sorted(rows, key=lambda row: -self.cells[row].p)
        chosen = {*surest[: reveal_quota(len(rows), steps_left)], *(r for r in rows if self.cells[r].p >= CONFIDENT)}
        for row, noise in zip(rows, self._noise(len(rows)), strict=True):
            if row in (rows[:1] if self._settings.from_left else chosen):
                self.cells[row] = replace(self.cells[row], step=self._passes)
            elif not self._denoiser.has_masks:
                self.cells[row] = replace(self.cells[row], token=noise)

    @property
    def _end(self) -> int:
        stops = (row for row, cell in enumerate(self.cells) if cell.step is not None and cell.token in self._stops)
        return next(stops, len(self.cells))

    def _noise(self, count: int) -> list[int]:
        return (
            [self._words.mask] * count if self._denoiser.has_masks else random_tokens(self._words, count, self._random)
        )

    def _snapshot(self, phase: Phase) -> Snapshot:
        return Snapshot(phase, self._passes, (self.pieces(),))
