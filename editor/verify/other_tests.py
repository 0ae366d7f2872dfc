"""Finds a test that the user's command leaves out, which passes with their code and not with a repair."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

_SLOWER, _SPARE_SECONDS = 3, 5.0  # than with the user's code
_MOST_UNSTEADY = 5


class OtherTests:
    def __init__(
        self, run: Callable[[bytes, float], object], original: bytes, path: Path, folder: Path, seconds: float
    ) -> None:
        """`run` runs the command with a content for `path`, and with the plug-in that is in `folder`."""
        self._run, self._original, self._folder, self._seconds = run, original, folder, seconds
        self._module = path.parent.name if path.stem == "__init__" else path.stem
        self._telling: list[str] = []  # that have caught a repair, and so are likely to catch the next

    def broken_by(self, content: bytes) -> str | None:
        for _ in range(_MOST_UNSTEADY):
            if not (tests := list(dict.fromkeys([*self._telling, *self._steady]))):
                return None
            passed = set(self._passing(content, tests))
            if not (lost := next((test for test in tests if test not in passed), None)) or lost in self._telling:
                return lost
            # It may fail by chance, or need a test that is not run now.
            if lost in self._passing(self._original, tests[: tests.index(lost) + 1]):
                self._telling.append(lost)
                return lost
            self._steady.remove(lost)
        return lost

    @cached_property
    def _steady(self) -> list[str]:
        """Those that pass with the user's code, as far as its time allows."""
        started = time.monotonic()
        tests = self._passing(self._original, None)
        self._seconds = _SLOWER * (time.monotonic() - started) + _SPARE_SECONDS
        return tests

    def _passing(self, content: bytes, only: list[str] | None) -> list[str]:
        """With `only`, the run stops at the first failure."""
        (log := self._folder / "other_tests.log").write_text("")
        request = {"module": self._module, "log": str(log), "only": only}
        (self._folder / "other_tests.json").write_text(json.dumps(request))
        self._run(content, self._seconds)
        states: dict[str, str] = {}
        with suppress(ValueError):  # the last line may be cut short
            for test, state in map(json.loads, log.read_text().splitlines()):
                states[test] = "failed" if states.get(test) == "failed" else state
        return [test for test, state in states.items() if state == "passed"]
