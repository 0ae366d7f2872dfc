"""The guide as a policy of the loop: it checks the denoiser's guesses in one pass, and what holds settles."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest
from operator import mul
from typing import NamedTuple

from lacuna.model.guide import Checker
from lacuna.model.sampling.candidate import Candidate, Cell
from lacuna.model.sampling.echoes import Echoes
from lacuna.model.sampling.gap_canvas import GapCanvas
from lacuna.model.sampling.hypothesis import Guess, Hypothesis, Proposal
from lacuna.model.sampling.length import Probing
from lacuna.model.sampling.loop import Sampler, Settling
from lacuna.model.sampling.track import Track
from lacuna.model.types import Phase, Piece, Pieces, Search, Tokens

# The denoiser's tokens that are run again on each side of the masks. More would cost more than they tell.
_SETTLED_IN_VIEW, _OLD_IN_VIEW = 20, 12
_CHARACTERS_PER_TOKEN = 8  # at most, near enough
_MASKS_IN_OLD = (1, 3)
_MOST_MASKS = 8
_CHECKED_LENGTHS = 3
_LEAST_CHANCE = 0.03  # that a guess holds so far, under which the guide reads no more of it


class _Question(NamedTuple):
    """Masks after one hypothesis."""

    hypothesis: Hypothesis
    cells: list[Cell]
    lead: str = ""  # that the denoiser was shown after the hypothesis
    withheld: str = ""  # the hypothesis's end, which it was not shown


class GuideCheck(Settling):
    """Each gap of a candidate holds one hypothesis, so that all the gaps are guessed on one canvas."""

    def __init__(
        self,
        canvas: GapCanvas,
        lengths: Probing,
        checker: Checker,
        tracks: Sequence[Track],
        search: Search,
        echoes: Echoes,
        clock: Callable[[], int],
    ) -> None:
        self._canvas, self._lengths, self._checker = canvas, lengths, checker
        self._tracks, self._search, self._echoes, self._clock = tracks, search, echoes, clock
        self._due: list[tuple[Track, Hypothesis]] = []
        self._questions: dict[Candidate, Sequence[_Question | None]] = {}
        self._expected = list(map(canvas.usual_length, range(len(canvas.specs))))  # the length of each gap
        self.phase: Phase = "context"
        self.whole_guesses: list[Candidate] = []  # of the first step, the fittest first

    def active(self, candidates: list[Candidate]) -> list[Candidate]:
        self._due = [(track, hypothesis) for track in self._tracks for hypothesis in track.due()]
        asked = sorted(self._due, key=lambda pair: -pair[1].priority)
        by_gap: list[list[_Question]] = [[] for _ in self._canvas.specs]
        for track, hypothesis in asked:
            own = by_gap[track.start.gap]
            has_room = len({question.hypothesis for question in own}) < self._search.guessed
            if has_room and self._wants_guess(hypothesis):
                own += self._ask(track, hypothesis)
        self._questions = {self._candidate(row): row for row in zip_longest(*by_gap)}
        # A step that needs no guess still has a check.
        return list(self._questions) or [Candidate(self._canvas, [])] * bool(self._due)

    def settle(self, sampler: Sampler, active: list[Candidate], steps_left: int) -> Iterator[None]:
        if self._questions:
            self._take_guesses()
            self.phase = "denoise"
            yield
        asked = {question.hypothesis for row in self._questions.values() for question in row if question}
        for _, hypothesis in self._due:
            self._echoes.hear(hypothesis.tokens)
        for _, hypothesis in self._due:
            own = [guess for guess in hypothesis.guesses if guess[0].source == "denoiser"]
            old = hypothesis.old.guesses() if hypothesis.old else []
            hypothesis.guesses = own + [tuple(Proposal(token, "old", 1.0) for token in each) for each in old if each]
            if hypothesis not in asked and not old and (echo := self._echoes.after(hypothesis.tokens)):
                hypothesis.guesses.append(tuple(Proposal(token, "guide", 1.0) for token in echo))
        options = self._options()
        for track, hypothesis in self._due:
            track.advance(hypothesis, options, self._clock(), sampler.random)
        self.phase = "draft"
        yield

    def pieces(self) -> tuple[Pieces, ...]:
        """The leading state of each gap. After a check, the guesses that did not hold are masked again."""
        gaps = []
        for gap in range(len(self._canvas.specs)):
            tracks = [track for track in self._tracks if track.start.gap == gap]
            if leaders := [(track, due[0]) for track in tracks if (due := track.due())]:
                track, leader = leaders[0]
                unsettled = leader.unsettled("remasked" if self.phase == "draft" else "noise")
                masks = self._expected[gap] if self.phase == "context" and not leader.old else 1
                gaps.append(track.start.written + leader.pieces() + unsettled * (1 if unsettled[0].text else masks))
            else:
                drafted = (track.start.written + draft.pieces for track in tracks for draft in track.drafts)
                start = tracks[0].start
                gaps.append(next(drafted, start.written + (Piece(start.old, "settled", 1.0),) * bool(start.old)))
        return tuple(gaps)

    def _wants_guess(self, hypothesis: Hypothesis) -> bool:
        """Not while old text holds, nor where the guide has just written what looks like the end."""
        if hypothesis.old:
            return hypothesis.old.is_lost
        is_guide_s = hypothesis.settled and hypothesis.settled[-1].proposal.source == "guide"
        return not (is_guide_s and self._search.looks_whole(hypothesis.text))

    def _ask(self, track: Track, hypothesis: Hypothesis) -> list[_Question]:
        gap, words = track.start.gap, self._canvas.vocabulary
        text = "".join(piece.text for piece in track.start.written) + hypothesis.text
        lead = withheld = ""
        # One model may give a word the last space of its indentation, or a number none, where the other does not.
        if text.endswith(" ") and not re.search(r"(\A|\n) +\Z", text):
            text, withheld = text[:-1], " "
        elif hypothesis.text.endswith(" ") and hypothesis.words.splits_indentation and not words.splits_indentation:
            lead = " "
        before = self._canvas.tokens_before(gap, (text + lead)[-_CHARACTERS_PER_TOKEN * _SETTLED_IN_VIEW :])
        rest = hypothesis.words.decode(hypothesis.old.rest[:_OLD_IN_VIEW]) if hypothesis.old else ""
        if hypothesis.old:
            counts = list(_MASKS_IN_OLD[bool(hypothesis.tokens) :])
        elif not text:
            counts = self._canvas.lengths_to_try(gap)
        elif not hypothesis.tokens:
            counts = self._canvas.lengths_to_try(gap)[2::2] or [self._search.least_masks]
        else:
            left = self._expected[gap] - len(self._canvas.tokens_before(gap, hypothesis.text))
            counts = [max(self._search.least_masks, min(left, _MOST_MASKS))]
        questions = []
        for count in counts:
            masks = [Cell(words.mask) for _ in range(count)]
            cells = [*_fixed(before[-_SETTLED_IN_VIEW:]), *masks, *_fixed(self._canvas.tokens_after(gap, rest))]
            questions.append(_Question(hypothesis, cells, lead, withheld))
        return [question for question in questions if self._can_hold(gap, question.cells)]

    def _can_hold(self, gap: int, cells: Sequence[Cell]) -> bool:
        edges = (at for at in (0, len(cells) - 1) if cells[at].state != "settled")
        return all(self._canvas.allowed((gap, at), len(cells)).any() for at in edges)

    def _candidate(self, row: Sequence[_Question | None]) -> Candidate:
        """A gap that has nothing to ask shows its leading text."""
        candidate = Candidate(self._canvas, [0] * len(row))
        shown = self.pieces() if None in row else ()
        for gap, question in enumerate(row):
            text = "" if question else "".join(piece.text for piece in shown[gap])
            candidate.gaps[gap] = question.cells if question else _fixed(self._canvas.tokens_of(gap, text))
        return candidate

    def _take_guesses(self) -> None:
        found: dict[Hypothesis, list[tuple[float, int, int, Guess]]] = {}
        for candidate, row in self._questions.items():
            for gap, (question, pieces) in enumerate(zip(row, candidate.pieces(), strict=True)):
                if question:
                    masks = [cell for cell in question.cells if cell.state != "settled"]
                    first, *others = (piece for piece in pieces if piece.state != "settled")
                    first = replace(first, text=question.lead + first.text.removeprefix(question.withheld))
                    guess = question.hypothesis.guess_from((first, *others))
                    entry = (self._lengths.fitness_in(gap, masks), gap, len(masks), guess)
                    found.setdefault(question.hypothesis, []).append(entry)
        for hypothesis, entries in found.items():
            entries.sort(key=lambda entry: -entry[0])
            if len(entries) > 1:
                self._expected[entries[0][1]] = entries[0][2]
            hypothesis.guesses = list(dict.fromkeys(guess for *_, guess in entries if guess))
        if not self.whole_guesses:
            whole = (each for each in self._questions if len(each.masked) == len(each.slots) and all(each.gaps))
            self.whole_guesses = sorted(whole, key=self._lengths.fitness, reverse=True)

    def _options(self) -> dict[Tokens, dict[int, float]]:
        """The guide's pass: at each token of the guesses, its own best tokens and what it makes of those guessed."""
        guessed: dict[Tokens, set[int]] = {}
        spellings: dict[Tokens, str] = {}
        for _, hypothesis in self._due:
            guessed.setdefault(hypothesis.path, set())
            read = [guess[: _worth_reading(guess)] for guess in hypothesis.guesses[:_CHECKED_LENGTHS]]
            read += [guess for guess in hypothesis.guesses if guess[0].source != "denoiser"]
            for tokens in ((), *(tuple(proposal.token for proposal in guess) for guess in read)):
                for length in range(min(len(tokens), self._checker.room - len(hypothesis.path)) + 1):
                    path = hypothesis.path + tokens[:length]
                    following = (g[length].token for g in hypothesis.guesses if _opens_with(g, tokens[:length]))
                    guessed.setdefault(path, set()).update(following)
                    if unspelled := hypothesis.unspelled:
                        spellings[path] = unspelled[len(hypothesis.words.decode(tokens[:length])) :]
        self._checker.read(list(guessed))
        free = [path for path in guessed if not spellings.get(path)]
        options = dict(zip(free, self._checker.best(free), strict=True))
        options |= {path: self._checker.best([path], text)[0] for path, text in spellings.items() if text}
        choices = [
            (path, token)
            for path, tokens in guessed.items()
            for token in sorted(tokens)
            if _agree(self._due[0][1].words.texts[token], spellings.get(path, ""))
        ]
        for (path, token), value in zip(choices, self._checker.log_probabilities(choices), strict=True):
            options[path] |= {token: value} if value > -math.inf else {}
        return options


def _fixed(tokens: Tokens) -> list[Cell]:
    return [Cell(token, "settled") for token in tokens]


def _agree(text: str, other: str) -> bool:
    return text.startswith(other) or other.startswith(text)


def _opens_with(guess: Guess, tokens: Tokens) -> bool:
    """And goes on after them."""
    return len(guess) > len(tokens) and all(own.token == token for own, token in zip(guess, tokens, strict=False))


def _worth_reading(guess: Guess) -> int:
    return sum(chance >= _LEAST_CHANCE for chance in accumulate((proposal.p for proposal in guess), mul))
