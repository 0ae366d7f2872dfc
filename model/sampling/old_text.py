"""Old text as a noisy start: how far into it a hypothesis has come, and what it guesses from there."""

from dataclasses import dataclass

from lacuna.model.types import Tokens

# By the length of a run that matches again: how far ahead it may lie. A longer one may lie anywhere.
_REACH = {3: 10_000, 2: 24, 1: 4}
_MOST_GUESSED = 12
_GUESSED_WHEN_LOST = 2
TRUSTED_RUN = 3


@dataclass(frozen=True)
class OldText:
    tokens: Tokens
    at: int = 0  # the first that has not been passed
    run: int = TRUSTED_RUN  # of the latest tokens that matched

    @property
    def is_lost(self) -> bool:
        return not self.run or self.at == len(self.tokens)

    @property
    def rest(self) -> Tokens:
        """Without the token that a lost hypothesis is taken to replace."""
        return self.tokens[self.at + self.is_lost :]

    def guesses(self) -> list[Tokens]:
        """The longer the run, the likelier it goes on. What is new may be added, or stand in place of a token."""
        if self.is_lost:
            return [self.tokens[at : at + _GUESSED_WHEN_LOST] for at in (self.at, self.at + 1)]
        return [self.rest[: min(2 * self.run, _MOST_GUESSED)]]

    def after(self, written: Tokens) -> "OldText":
        """`written` has one token more than when this was made."""
        if self.tokens[self.at : self.at + 1] == written[-1:]:
            return OldText(self.tokens, self.at + 1, self.run + 1)
        for size, reach in _REACH.items():
            ends = range(max(size, self.at + 1), min(self.at + reach, len(self.tokens)) + 1)
            if end := next((end for end in ends if self.tokens[end - size : end] == written[-size:]), 0):
                return OldText(self.tokens, end, size)
        return OldText(self.tokens, self.at, 0)
