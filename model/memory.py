"""What the models have made of pieces of text, so that a later job need not read those again."""

from collections.abc import Generator
from copy import deepcopy
from hashlib import sha256
from typing import Any, TypeVar

_MOST_ENTRIES = 20_000  # the sentences of a long book

_Event = TypeVar("_Event")
_Result = TypeVar("_Result")


class Memory:
    def __init__(self) -> None:
        self._results: dict[bytes, Any] = {}  # the least recently used first

    def knows(self, inputs: object) -> bool:
        return _key_of(inputs) in self._results

    def recalled(self, inputs: object, work: Generator[_Event, None, _Result]) -> Generator[_Event, None, _Result]:
        """Runs the work only if its inputs are new. They are kept as a hash, so that no text outlives its job."""
        key = _key_of(inputs)
        result: _Result = self._results.pop(key) if key in self._results else (yield from work)
        self._results[key] = result
        if len(self._results) > _MOST_ENTRIES:
            del self._results[next(iter(self._results))]
        return deepcopy(result)


def _key_of(inputs: object) -> bytes:
    return sha256(repr(inputs).encode()).digest()
