"""Where the denoiser doubts a sentence. It reads it once as it stands, and then masks only those words."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lacuna.jobs.proofread import likeness
from lacuna.model.types import TokenSpan
from lacuna.text.document import Span
from lacuna.text.english import is_overshadowed, is_word

if TYPE_CHECKING:
    from lacuna.model.passage import Cloze, Passage

_PER_EXTRA_TOKEN = 2.0  # nats
_RIVALS, _RIVALS_AT_A_GLANCE = 30, 10
# A token in plain view has about ten nats over any other, so these are doubts.
ODD = -2.5
_RIVAL_AT_A_GLANCE = {"pair": -10.5, "form": -6.5, "confusion": -6.0, "choice": -6.0}

Rival = tuple[float, str, str]  # the nats by which another word is likelier, that word, and the kind of slip


class Doubts:
    def __init__(self, passage: "Passage", words: Sequence[Span], suspects: Sequence[Span]) -> None:
        """The `suspects` are masked whatever the denoiser thinks of them."""
        self._passage, self._suspects = passage, suspects
        self.tokens = {word: tokens for word in sorted(words) if (tokens := passage.tokens_of(*word))}

    @cached_property
    def clozes(self) -> dict[Span, "Cloze"]:
        """Of the words in doubt."""
        return dict(zip(self.doubted, self._passage.clozes(list(self.doubted.values())), strict=True))

    @cached_property
    def doubted(self) -> dict[Span, TokenSpan]:
        return {word: tokens for word, tokens in self.tokens.items() if self._is_doubted(word)}

    def oddness(self, word: Span) -> float:
        """The nats by which another token beats one of the word's own, with that in plain view."""
        return max(each.challenge() for each in self._glance[slice(*self.tokens[word])]) if self._glance else 0.0

    def would_rather(self, word: Span, texts: set[str]) -> bool:
        """Whether one of these is its next best thought for the word's place."""
        first = self.tokens[word][0]
        others = texts - {self._passage.texts[first]}
        return not self._glance or any(guess.text in others for guess in self._glance[first].best(2))

    def fit(self, word: Span, other: str) -> float:
        """In the word's place. The first token of a longer word stands for many words."""
        spaced = self._spaced(word, other)
        return self.clozes[word].log_probability(spaced) - _PER_EXTRA_TOKEN * (self._passage.count_tokens(spaced) - 1)

    def rivals(self, word: Span) -> list[Rival]:
        """Those of the likeliest words for which this one may be a slip."""
        return self._rivals(word, self.clozes[word], _RIVALS)

    @cached_property
    def _glance(self) -> Sequence["Cloze"] | None:
        return self._passage.glance()

    def _is_doubted(self, word: Span) -> bool:
        if word in self._suspects or not self._glance or self.oddness(word) > ODD:
            return True
        typed, glance = self._passage.text[slice(*word)], self._glance[self.tokens[word][0]]
        # In plain view, each token of a word vouches for the others.
        if self._passage.count_tokens(self._spaced(word, typed)) > 1 and is_overshadowed(typed.lower()):
            return True
        own = glance.log_probability(self._spaced(word, typed))
        rivals = [(glance.log_probability(self._spaced(word, it)) - own, "pair") for it in likeness.soundalikes(typed)]
        for nats, other, rule in self._rivals(word, glance, _RIVALS_AT_A_GLANCE):
            rivals.append((nats, "pair" if likeness.are_mixed_up(typed, other) else rule))
        return any(nats > _RIVAL_AT_A_GLANCE[rule] for nats, rule in rivals)

    def _rivals(self, word: Span, cloze: "Cloze", count: int) -> list[Rival]:
        typed, space = self._passage.text[slice(*word)], self._spaced(word, "")
        own = cloze.log_probability(space + typed)
        return [
            (guess.log_probability - own, other, rule)
            for guess in cloze.best(count)
            if guess.is_whole and guess.text.startswith(space) and (other := guess.text.removeprefix(space)).isalpha()
            if other == likeness.in_case_of(typed, other.lower()) != typed and is_word(other)
            if (rule := likeness.relation(typed.lower(), other.lower()))
        ]

    def _spaced(self, word: Span, other: str) -> str:
        return " " * self._passage.text_of(self.tokens[word]).startswith(" ") + other
