"""Guesses that cost no pass: what followed a draft's last tokens nearby, or what comes next in the old text."""

from dataclasses import dataclass

from lacuna.model.types import Tokens

# By the length of the run that matches: the longer it is, the likelier it goes on.
_GUESSED = {4: 6, 2: 3, 1: 2}
# By the length of a run that matches again: how far ahead it may lie. A longer one may lie anywhere.
_REACH = {3: 10_000, 2: 24, 1: 4}
_MOST_GUESSED = 12
_GUESSED_WHEN_LOST = 2
_TRUSTED_RUN = 3


class Echoes:
    def __init__(self) -> None:
        self._following: dict[Tokens, Tokens] = {}

    def hear(self, tokens: Tokens) -> None:
        """The latest that is heard counts."""
        for size, count in _GUESSED.items():
            for end in range(size, len(tokens)):
                self._following[tokens[end - size : end]] = tokens[end : end + count]

    def after(self, tokens: Tokens) -> Tokens:
        return next((found for size in _GUESSED if (found := self._following.get(tokens[-size:]))), ())


@dataclass(frozen=True)
class OldText:
    """How far into it a draft has come."""

    tokens: Tokens
    at: int = 0  # the first that has not been passed
    run: int = _TRUSTED_RUN  # of the latest tokens that matched

    @property
    def is_lost(self) -> bool:
        return not self.run or self.at == len(self.tokens)

    @property
    def rest(self) -> Tokens:
        """Without the token that a lost draft is taken to replace."""
        return self.tokens[self.at + self.is_lost :]

    def guesses(self) -> list[Tokens]:
        """The longer the run, the likelier it goes on. What is new may be added, or stand in place of a token."""
        if self.is_lost:
            return [self.tokens[at : at + _GUESSED_WHEN_LOST] for at in (self.at, self.at + 1)]
        return [self.rest[: min(2 * self.run, _MOST_GUESSED)]]

    def is_next(self, token: int) -> bool:
        return any(guess[:1] == (token,) for guess in self.guesses())

    def after(self, written: Tokens) -> "OldText":
        """`written` has one token more than when this was made."""
        if self.tokens[self.at : self.at + 1] == written[-1:]:
            return OldText(self.tokens, self.at + 1, self.run + 1)
        for size, reach in _REACH.items():
            ends = range(max(size, self.at + 1), min(self.at + reach, len(self.tokens)) + 1)
            if end := next((end for end in ends if self.tokens[end - size : end] == written[-size:]), 0):
                return OldText(self.tokens, end, size)
        return OldText(self.tokens, self.at, 0)
