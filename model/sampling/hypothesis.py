"""One way to write a gap with both models: tokens that have settled from the left, and guesses for the rest."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from lacuna.model.guide import Root
from lacuna.model.sampling.old_text import OldText
from lacuna.model.types import Option, Piece, Pieces, Tokens
from lacuna.model.vocabulary import Vocabulary

_RUNNERS_UP = 4


class Proposal(NamedTuple):
    token: int  # in the guide's vocabulary, as all are here
    source: Literal["denoiser", "guide", "old"]
    p: float  # as its source has it


Guess = tuple[Proposal, ...]


class Settled(NamedTuple):
    proposal: Proposal
    step: int
    options: Mapping[int, float]  # the guide's log-probabilities, of this token among others


@dataclass(eq=False)
class Hypothesis:
    words: Vocabulary
    root: Root
    old: OldText | None = None
    settled: tuple[Settled, ...] = ()
    tokens: Tokens = ()
    guesses: list[Guess] = field(default_factory=list)  # the best first
    log_probability: float = 0.0  # the guide's, with what it forgave the denoiser added back
    belief: float = 0.0  # the log-probability under a mixture of both models
    priority: float = 0.0  # the belief when it parted from a likelier one, so that length is no handicap
    steps: int = 0

    @property
    def path(self) -> Tokens:
        return self.root.path + self.tokens

    @property
    def text(self) -> str:
        return self.words.decode(self.tokens)[len(self.root.held) :]

    @property
    def unspelled(self) -> str:
        return self.root.held[len(self.words.decode(self.tokens)) :] if self.root.held else ""

    def guess_from(self, pieces: Pieces) -> Guess:
        """The denoiser's pieces in the guide's tokens, each as sure as the least sure piece in it."""
        held = self.unspelled
        tokens, offsets = self.words.split(held + "".join(piece.text for piece in pieces))
        sureness = [1.0] * len(held) + [piece.p for piece in pieces for _ in piece.text]
        spans = zip(tokens, offsets, offsets[1:], strict=False)
        return tuple(Proposal(token, "denoiser", min(sureness[a:b], default=1.0)) for token, a, b in spans)

    def extended(self, settled: Settled, log_probability: float, belief: float) -> "Hypothesis":
        """A guess that is refused in one token may well be right in the next, so the rest of the best is kept."""
        token = settled.proposal.token
        tokens = (*self.tokens, token)
        holding = [guess for guess in self.guesses if guess[0].token == token]
        guesses = holding or [guess for guess in self.guesses if guess[0].source == "denoiser"][:1]
        return replace(
            self,
            old=self.old and self.old.after(tokens),
            settled=(*self.settled, settled),
            tokens=tokens,
            guesses=[guess[1:] for guess in guesses if guess[1:]],
            log_probability=self.log_probability + log_probability,
            belief=self.belief + belief,
        )

    def pieces(self, kept: int | None = None) -> Pieces:
        """Those that have settled, up to so many characters."""
        pieces: list[Piece] = []
        start, first = 0, len(self.root.held)
        for share, settled in zip(self.words.shares(self.tokens), self.settled, strict=True):
            text = share[max(0, first - start) : None if kept is None else max(0, first + kept - start)]
            start += len(share)
            piece = self._piece(settled, text, has_runners_up=text == share and bool(text.strip()))
            # An indentation is one piece, so that it can be given back in the document's own tabs.
            if pieces and text.startswith(" ") and re.search(r"(\A|\n) *\Z", pieces[-1].text):
                pieces[-1] = replace(pieces[-1], text=pieces[-1].text + text[: len(text) - len(text.lstrip(" "))])
                others = piece.runners_up and tuple(Option(o.text.lstrip(" "), o.p) for o in piece.runners_up)
                piece = replace(piece, text=text.lstrip(" "), runners_up=others)
            pieces += [piece] * bool(piece.text)
        return tuple(pieces)

    def unsettled(self, state: Literal["noise", "remasked"]) -> Pieces:
        """The denoiser's best guess, in that state, and what is left of the old text."""
        is_lost = not self.old or self.old.is_lost
        guess = next((each for each in self.guesses if each[0].source == "denoiser" and is_lost), ())
        texts = [
            *self.words.shares([each.token for each in guess]),
            self.words.decode(self.old.rest if self.old else ()),
        ]
        pieces, skipped = [], len(self.unspelled)
        for number, text in enumerate(texts):
            if own := text[max(0, skipped) :]:
                pieces.append(Piece(own, state, guess[number].p) if guess[number:] else Piece(own, "noise", 0.0))
            skipped -= len(text)
        return tuple(pieces) or (Piece("", "noise", 0.0),)

    def _piece(self, settled: Settled, text: str, *, has_runners_up: bool) -> Piece:
        token, source, p = settled.proposal
        if source == "old":
            return Piece(text, "settled", 1.0)
        others = ((self.words.text_of(other), value) for other, value in settled.options.items() if other != token)
        runners_up = tuple(Option(other, round(math.exp(value), 4)) for other, value in others if other.strip())
        shown = runners_up[:_RUNNERS_UP] if has_runners_up else None
        if source == "guide":
            return Piece(text, "settled", round(p, 4), settled.step, shown, "guide")
        best = max(settled.options, key=settled.options.__getitem__)
        was = None if best == token else self.words.text_of(best)
        return Piece(text, "settled", round(p, 4), settled.step, shown, was=was)
