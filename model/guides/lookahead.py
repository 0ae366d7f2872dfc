"""Guesses at a draft's next tokens, from texts that it may be quoting. One pass checks them all."""

from collections.abc import Iterable

from lacuna.model.types import Tokens

# By the length of the run that matches: the longer it is, the likelier a quotation goes on.
_GUESSED = {5: 12, 3: 6, 2: 3, 1: 1}


class Lookahead:
    def __init__(self, sources: Iterable[Tokens]) -> None:
        self._following: dict[Tokens, Tokens] = {}
        for tokens in sources:
            for size, count in _GUESSED.items():
                for end in range(size, len(tokens)):
                    self._following.setdefault(tokens[end - size : end], tokens[end : end + count])

    def after(self, path: Tokens) -> Tokens:
        return next((found for size in _GUESSED if (found := self._following.get(path[-size:]))), ())
