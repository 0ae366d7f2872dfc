"""Guesses that cost no pass: what followed a hypothesis's last tokens, in the document or in another hypothesis."""

from lacuna.model.types import Tokens

# By the length of the run that matches: the longer it is, the likelier it goes on.
_GUESSED = {4: 6, 2: 3, 1: 2}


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
