"""Scores each token of the code by how much the denoiser prefers another.

One that was trained for gaps has learnt to doubt a wrong token that it can see, so one pass can serve. Otherwise
each token is masked in turn, which takes about eight times as long.
"""

import math
from bisect import bisect_right
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from lacuna.events import Frame, Heat, Piece, Pieces
from lacuna.jobs.context import JobContext
from lacuna.languages.outline import Outline
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import indent_width, line_at, lines_in
from lacuna.verify.checks import check_spans

if TYPE_CHECKING:
    from lacuna.model.passage import Cloze, Passage

LONGEST_LINE = 240
_CHUNK_CHARACTERS = 420
_STRIDE = 6
_PHASES_AT_ONCE = 2
_DOUBTED_NATS = 3.0
_GUESSES = 12
_HEAT_NATS = 4.0
_LEAST_NATS = 0.3
_SURPRISE_WEIGHT = 0.3
_NAME_REACH = 2000
_WINDOW_CHARACTERS = 2000  # of one pass; about as many as it was trained on
_MARGIN = 300  # characters that are read on each side of a place
_LEAN_NATS = 5.0  # by which it favours any token that it can see
_READ_WHOLE = 4800  # characters, beyond which only the first and last lines of a docstring are read


@dataclass(frozen=True)
class Doubt:
    span: Span
    nats: float
    swaps: Mapping[str, float]  # what else the model might write there, with log-probabilities
    step: int = 0  # of the pass that scored it
    lean: float = 0.0  # the nats by which those are too low, since the token was in view


def _heat_of(doubts: Sequence[Doubt], outline: Outline) -> list[Heat]:
    """A word's heat leaves out the space that its token starts with. A name is no slip where it is first given."""
    return [
        Heat(start + (text[:1] == " " and bool(text[1:2].strip())), end, round(1 - math.exp(-nats / _HEAT_NATS), 3))
        for (start, end), text, nats in ((it.span, outline.code[slice(*it.span)], it.nats) for it in doubts)
        if nats >= _LEAST_NATS and not _is_naming(outline, end)
    ]


def _is_naming(outline: Outline, end: int) -> bool:
    """Whether the token is part of a word that has not occurred before and is used later, or of a string's words."""
    near = outline.lexemes((end - _NAME_REACH, end + _NAME_REACH))
    if not (own := next((lexeme for lexeme in near if lexeme.start < end <= lexeme.end), None)):
        return False
    uses = [lexeme for lexeme in near if lexeme.text == own.text]
    return (own.is_word and uses[0] == own != uses[-1]) or (own.is_string and _words_in(own.text) > 1)


def _words_in(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def scan(
    job: JobContext, regions: Sequence[Span], share_of_run: float, context_characters: int, *, is_hasty: bool
) -> Generator[Frame, None, list[Doubt]]:
    """The checks say what is right, so they are passed over, as words and imports are."""
    outline = job.outline
    messages = (span for span in outline.spans("string") if _words_in(outline.code[slice(*span)]) > 2)
    frozen = (line.span() for line in job.language.frozen_lines(outline.code))
    wording = Spans(
        [*outline.wording, *messages, *outline.spans("import", "attribute"), *frozen, *check_spans(outline)]
    )
    chunks = [chunk for region in regions for chunk in _chunks(outline, region, wording)]
    doubts: list[Doubt] = []
    if is_hasty and job.model.ends_gaps:
        wanted = Spans(chunks)
        for lines in job.each(list(_windows(outline, regions, wanted)), job.progress or 0.0, share_of_run):
            seen = (it for it in _glanced(job, lines) if wanted.cover(it.span[0]))
            doubts += (found := [doubt for doubt in seen if _may_be_a_bug(doubt, outline, wording)])
            yield job.frame("scan", heat=_heat_of(found, outline))
        return doubts
    for chunk in job.each(chunks, job.progress or 0.0, share_of_run):
        doubts += (found := (yield from _scanned(job, chunk, wording, context_characters)))
        yield job.frame("scan", heat=_heat_of(found, outline))
    return doubts


def _windows(outline: Outline, regions: Sequence[Span], wanted: Spans) -> Iterator[list[Span]]:
    """The lines that each pass reads. A function is cut only if it is too long for one."""
    code, is_long = outline.code, sum(end - start for start, end in regions) > _READ_WHOLE
    read = Spans(
        (line_at(code, max(0, start - _MARGIN))[0], line_at(code, min(len(code), end + _MARGIN))[1])
        for start, end in regions
    )
    for region in read:
        windows: list[list[Span]] = [[]]
        size = 0
        for start, end in lines_in(code, *region):
            is_words = outline.wording.cover(start + indent_width(code[start:end]) - 1) and outline.wording.cover(end)
            if end - start > LONGEST_LINE or (is_long and is_words):
                continue
            if (size := size + end - start + 1) > _WINDOW_CHARACTERS:
                lines = windows[-1]
                cut = max((at for at, line in enumerate(lines) if at and outline.is_header(line)), default=len(lines))
                windows[-1:] = lines[:cut], lines[cut:]
                size = sum(b - a + 1 for a, b in (*windows[-1], (start, end)))
            windows[-1].append((start, end))
        yield from (lines for lines in windows if any(wanted.cover(end - 1) for _, end in lines))


def _glanced(job: JobContext, lines: Sequence[Span]) -> Iterator[Doubt]:
    texts = [job.source.text[start : end + 1] for start, end in lines]
    starts = [0, *accumulate(map(len, texts))]
    passage = job.model.passage(None, "".join(texts), "")
    for own, offset, cloze in zip(passage.texts, passage.offsets, passage.glance() or (), strict=False):
        if own:
            number = bisect_right(starts, offset) - 1
            start = lines[number][0] + offset - starts[number]
            others = (it for it in cloze.best(_GUESSES + 1) if it.text and it.text != own)
            swaps = {it.text: it.log_probability for it in others}
            nats = 0.0 if _is_taste(own, next(iter(swaps), own)) else max(0.0, cloze.challenge() + _LEAN_NATS)
            yield Doubt((start, start + len(own)), nats, swaps, job.model.passes, _LEAN_NATS)


def _chunks(outline: Outline, region: Span, wording: Spans) -> Iterator[Span]:
    """Runs of whole lines, cut at each function, at long comments and by size."""
    code, start, end, has_logic = outline.code, -1, -1, False
    for line in lines_in(code, *region):
        text = code[slice(*line)].rstrip()
        if not text or wording.cover(line[0] + indent_width(text)) or len(text) > LONGEST_LINE:
            continue
        is_header, stop = outline.is_header(line), with_breaks(code, line)[1]
        if start < 0 or is_header or line[0] - end > 80 or stop - start > _CHUNK_CHARACTERS:
            if has_logic:
                yield start, end
            start, has_logic = line[0], False
        end = stop
        has_logic |= not (only_closes(text) or (is_header and text.endswith((":", "{"))))
    if has_logic:
        yield start, end


def with_breaks(code: str, line: Span) -> Span:
    """The denoiser's tokens join the line breaks after a line."""
    breaks = code[line[1] : line[1] + 3]
    return line[0], line[1] + len(breaks) - len(breaks.lstrip("\n"))


def only_closes(line: str) -> bool:
    return not line.strip(")]}; ")


def _scanned(
    job: JobContext, chunk: Span, wording: Spans, context_characters: int
) -> Generator[Frame, None, list[Doubt]]:
    """The chunk starts as noise, since it is read masked. A token settles once it is scored, unless it is doubted."""
    code = job.source.text
    yield job.frame("scan", [job.state(chunk, (Piece(code[slice(*chunk)], "noise", 0.0),))])
    passage = job.passage(chunk, context_characters)
    doubts: dict[int, Doubt | None] = {}
    for first in range(0, _STRIDE, _PHASES_AT_ONCE):
        phases = range(first, first + _PHASES_AT_ONCE)
        for index, cloze in passage.clozes_in(
            [(at, at + 1) for at in range(len(passage.texts))], _STRIDE, phases
        ).items():
            span = (chunk[0] + passage.offsets[index], chunk[0] + passage.offsets[index + 1])
            doubt = _doubt(passage.texts[index], span, cloze, job.model.passes)
            doubts[index] = doubt if span[0] < span[1] and _may_be_a_bug(doubt, job.outline, wording) else None
        yield job.frame("scan", [job.state(chunk, _pieces(passage, doubts))])
    return [doubt for _, doubt in sorted(doubts.items()) if doubt]


def _pieces(passage: "Passage", doubts: Mapping[int, Doubt | None]) -> Pieces:
    pieces = []
    for index, text in enumerate(passage.texts):
        if (doubt := doubts.get(index)) and doubt.nats >= _DOUBTED_NATS:
            pieces.append(Piece(text, "remasked", 0.0))
        else:
            pieces.append(Piece(text, "settled", 1.0) if index in doubts else Piece(text, "noise", 0.0))
    return tuple(piece for piece in pieces if piece.text)


def _doubt(own: str, span: Span, cloze: "Cloze", step: int) -> Doubt:
    # A token that is merely the best of many poor choices may stand where a longer piece belongs.
    nats, guesses = cloze.regret(own_weight=1 + _SURPRISE_WEIGHT), cloze.best(_GUESSES)
    options = {guess.text: guess.log_probability for guess in guesses}
    is_taste = _is_taste(own, guesses[0].text)
    swaps = {text: value for text, value in options.items() if text and text != own}
    return Doubt(span, -_SURPRISE_WEIGHT * guesses[0].log_probability if is_taste else nats, swaps, step)


def _is_taste(own: str, other: str) -> bool:
    """A taste in spacing or in blank lines is no doubt about the logic; the width of an indent may be."""
    return own.strip() == other.strip() and not (own.isspace() and "\n" not in own)


def _may_be_a_bug(doubt: Doubt, outline: Outline, wording: Spans) -> bool:
    code, (start, end) = outline.code, doubt.span
    line_start, line_end = line_at(code, start)
    # The model never expects a file to end.
    ends_file = len(code) - start < LONGEST_LINE and not code[start:].strip()
    is_own_name = outline.is_header((line_start, line_end)) and "(" not in code[line_start:start]
    is_wording = wording.cover(end - 1) or wording.cover(line_start + indent_width(code[line_start:line_end]))
    return not (ends_file or is_own_name or is_wording or only_closes(code[line_start:line_end]))
