"""Masks a share of a selection's words at random, and denoises them again."""

import keyword
import re
from collections.abc import Generator, Sequence
from dataclasses import replace
from random import Random

from lacuna.events import Frame, GapState, Pieces, text_of
from lacuna.jobs.context import Events, JobContext
from lacuna.jobs.prose import Prose
from lacuna.languages.detection import PROSE
from lacuna.model.types import MaskSpec, Part
from lacuna.text.document import Edit, Span, smallest_edit

_ATTEMPTS = 3
_LONGEST_RUN = 60  # characters of neighbouring words that share one hole
_LONGEST_LINE = 300
_CONTEXT_CHARACTERS = 600
_WORDS = r" ?[^\W\d_]+|['’]\w+"


def rewrite(run: JobContext) -> Events:
    if run.request.language == PROSE:
        run.note_if_foreign(run.request.selection[0])
        prose = Prose(run)
        units = [prose.free_words(sentence) for sentence in prose.sentences()]
    else:
        units = _lines_of_code(run)
    random = Random(run.request.settings.seed)
    edits = []
    for number, words in enumerate(units):
        run.progress = round(number / len(units), 3)
        # Lightly masked text often comes back as it was.
        for _ in range(_ATTEMPTS):
            masked = random.sample(words, max(1, round(run.request.strength * len(words))))
            if edit := (yield from _redrawn(run, _joined(run.source.text, masked), random.getrandbits(32))):
                edits.append(run.source.original_edit(edit))
                break
    if not edits:
        run.notes.append("The model wrote the same text again; try a higher strength or another seed.")
    yield run.reply(edits)


def _lines_of_code(run: JobContext) -> list[list[Span]]:
    code, word = run.source.text, re.compile(r"\w+|[-+*/%<>=!&|]+")
    lines = re.compile(rf".{{1,{_LONGEST_LINE}}}").finditer(code, *run.selection)
    units = ([w.span() for w in word.finditer(code, *line.span()) if not keyword.iskeyword(w[0])] for line in lines)
    return list(filter(None, units))


def _joined(text: str, words: Sequence[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(words):
        if spans and text[spans[-1][1] : start] in ("", " ") and end - spans[-1][0] <= _LONGEST_RUN:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _redrawn(run: JobContext, spans: Sequence[Span], seed: int) -> Generator[Frame, None, Edit | None]:
    text, (start, end) = run.source.text, (spans[0][0], spans[-1][1])
    kept = [text[stop:next_start] for (_, stop), (next_start, _) in zip(spans, [*spans[1:], (end, end)], strict=True)]
    before, after = run.around((start, end), _CONTEXT_CHARACTERS)
    parts: list[Part] = [before]
    for span, following in zip(spans, kept, strict=True):
        parts += [_hole(run, span), following]

    def states(holes: Sequence[Pieces]) -> list[GapState]:
        return [run.source.original_state(GapState(*span, pieces)) for span, pieces in zip(spans, holes, strict=True)]

    outcomes = yield from run.denoise([*parts, after], lambda _: 0.0, states, replace(run.request.settings, seed=seed))
    best = outcomes[0]
    run.tokens += sum(map(len, best.holes))
    new = "".join(text_of(pieces) + following for pieces, following in zip(best.holes, kept, strict=True))
    if new == text[start:end] or run.breaks_code((start, end), new):
        yield run.frame("done")
        return None
    yield run.frame("done", states(best.holes))
    return smallest_edit(start, text[start:end], new, round(sum(best.scores) / len(best.scores), 6))


def _hole(run: JobContext, span: Span) -> MaskSpec:
    """Keeps the number of tokens, as noising does."""
    text = run.source.text
    space = " " * (text[span[0] - 1 : span[0]] == " ")
    length = min(run.count_tokens(space + text[slice(*span)]), 20) or 1
    if run.request.language != PROSE:
        return MaskSpec((length,), r"\S+", r" ?\S+", r" ?\S+")
    return MaskSpec((length,), r"[^\W\d_]+", f"{_WORDS}|,", _WORDS, avoids_copies=True)
