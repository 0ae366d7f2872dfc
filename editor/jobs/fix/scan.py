"""Scores each token of the code by how much the model, with it masked, prefers another."""

import math
import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lacuna.events import Frame, Heat, Piece, Pieces
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.lexemes import lexemes_in
from lacuna.languages.outline import is_definition, wording_in
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import indent_width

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
_NO_LOGIC = re.compile(r"\s*(import |from \S+ import |package |use |#include|@|[)\]};\s]*$)")


@dataclass(frozen=True)
class Doubt:
    span: Span
    nats: float
    swaps: Mapping[str, float]  # what else the model might write there, with log-probabilities
    step: int = 0  # of the pass that scored it


def _heat_of(doubts: Sequence[Doubt], code: str) -> list[Heat]:
    """A word's heat leaves out the space that its token starts with. A name is no slip where it is first given."""
    return [
        Heat(start + bool(re.match(r" \S", code[start:end])), end, round(1 - math.exp(-nats / _HEAT_NATS), 3))
        for (start, end), nats in ((doubt.span, doubt.nats) for doubt in doubts)
        if nats >= _LEAST_NATS and not _is_naming(code, start, end)
    ]


def _is_naming(code: str, start: int, end: int) -> bool:
    """Whether the token is part of a word that has not occurred before and is used later, or of a string."""
    first, last = line_at(code, start)
    for lexeme in lexemes_in(code, (first, last)):
        if lexeme.start < end <= lexeme.end:
            word = re.compile(rf"\b{re.escape(lexeme.text)}\b")
            is_new = lexeme.is_word and not word.search(code, max(0, first - _NAME_REACH), lexeme.start)
            is_new = is_new and bool(word.search(code, lexeme.end, last + _NAME_REACH))
            return is_new or (lexeme.is_string and bool(re.search(r"\w\w\W* ", lexeme.text)))
    return False


def scan(
    job: JobContext, regions: Sequence[Span], checks: Iterable[Span], share_of_run: float
) -> Generator[Frame, None, list[Doubt]]:
    """The checks say what is right, so they are passed over, as words are."""
    code = job.source.text
    wording = Spans([*wording_in(code, job.language, regions[-1][1], with_messages=True), *checks])
    chunks = [chunk for region in regions for chunk in _chunks(code, region, wording)]
    doubts: list[Doubt] = []
    for chunk in job.each(chunks, end=share_of_run):
        found = yield from _scanned(job, chunk, wording)
        doubts += found
        yield job.frame("scan", heat=_heat_of(found, code))
    return doubts


def line_at(code: str, offset: int) -> Span:
    """Without its line break, which counts as the line's own."""
    end = code.find("\n", offset)
    return code.rfind("\n", 0, offset) + 1, len(code) if end < 0 else end


def _chunks(code: str, region: Span, wording: Spans) -> Iterator[Span]:
    """Runs of whole lines, cut at each function, at long comments and by size."""
    start = end = -1
    has_logic = False
    for line in re.compile(r"(?m)^[^\S\n]*+\S.*\n*").finditer(code, line_at(code, region[0])[0]):
        if line.start() >= region[1]:
            break
        text = line[0].rstrip()
        if wording.cover(line.start() + len(text) - len(text.lstrip())) or len(text) > LONGEST_LINE:
            continue
        if start < 0 or is_definition(text) or line.start() - end > 80 or line.end() - start > _CHUNK_CHARACTERS:
            if has_logic:
                yield start, end
            start, has_logic = line.start(), False
        end = line.end()
        is_bare_signature = is_definition(text) and re.search(r"(:|\{)\Z", text)
        has_logic |= not (_NO_LOGIC.match(text) or is_bare_signature)
    if has_logic:
        yield start, end


def _scanned(job: JobContext, chunk: Span, wording: Spans) -> Generator[Frame, None, list[Doubt]]:
    """The chunk starts as noise, since it is read masked. A token settles once it is scored, unless it is doubted."""
    code = job.source.text
    yield job.frame("scan", [job.state(chunk, (Piece(code[slice(*chunk)], "noise", 0.0),))])
    passage = job.passage(chunk)
    doubts: dict[int, Doubt | None] = {}
    for first in range(0, _STRIDE, _PHASES_AT_ONCE):
        phases = range(first, first + _PHASES_AT_ONCE)
        for index, cloze in passage.clozes_in(
            [(at, at + 1) for at in range(len(passage.texts))], _STRIDE, phases
        ).items():
            span = (chunk[0] + passage.offsets[index], chunk[0] + passage.offsets[index + 1])
            doubt = _doubt(passage.texts[index], span, cloze, job.model.passes)
            doubts[index] = doubt if span[0] < span[1] and _may_be_a_bug(doubt, code, wording) else None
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
    # A taste in spacing or in blank lines is no doubt about the logic; the width of an indent may be.
    is_indent = own.isspace() and "\n" not in own
    is_taste = own.strip() == next(iter(options)).strip() and not is_indent
    swaps = {text: value for text, value in options.items() if text and text != own}
    return Doubt(span, -_SURPRISE_WEIGHT * guesses[0].log_probability if is_taste else nats, swaps, step)


def _may_be_a_bug(doubt: Doubt, code: str, wording: Spans) -> bool:
    start, end = doubt.span
    line_start, line_end = line_at(code, start)
    # The model never expects a file to end.
    ends_file = len(code) - start < LONGEST_LINE and not code[start:].strip()
    is_own_name = is_definition(code[line_start:line_end]) and "(" not in code[line_start:start]
    is_wording = wording.cover(end - 1) or wording.cover(line_start + indent_width(code[line_start:line_end]))
    return not (ends_file or is_own_name or is_wording or _NO_LOGIC.match(code[line_start:line_end]))
