"""`torch.compile` for the parts of a layer, so that a graph holds fewer kernels.

One part serves every layer and every shape, so it compiles in seconds where a whole pass takes minutes.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

_Result = TypeVar("_Result")
_MOST_ERROR = 0.03  # of a result's length, which is several times what rounding to 16 bits does


class Fusing:
    """Calls a function as it is until that has been compiled. A job never waits for the compiler."""

    def __init__(self) -> None:
        self._compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._on_trial: Callable[..., Any] | None = None

    def __call__(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        if function not in self._compiled:
            return function(*arguments)
        if function == self._on_trial:
            return cast(_Result, self._tried(function, arguments))
        with torch.compiler.set_stance("eager_on_recompile"):
            return cast(_Result, self._compiled[function](*arguments))

    def compiling(
        self, functions: Sequence[Callable[..., Any]], passes: Sequence[Callable[[], object]]
    ) -> Iterator[None]:
        """For the shapes that the passes give them. The functions must not change their arguments."""
        for function in functions:
            # With more threads, torch would start processes of its own.
            self._compiled[function] = torch.compile(function, dynamic=True, options={"compile_threads": 1})
            for run in passes:
                self._on_trial = function
                try:
                    run()
                finally:
                    self._on_trial = None
                # Most likely there is no compiler, and the others would fail too.
                if function not in self._compiled:
                    return
                yield

    def _tried(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        wanted = function(*arguments)
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            found = self._compiled[function](*arguments)
            pairs = [(wanted, found)] if isinstance(wanted, Tensor) else zip(wanted, found, strict=True)
            if all((one - other).float().norm() <= _MOST_ERROR * one.float().norm() for one, other in pairs):
                return found
        del self._compiled[function]
        return wanted


UNFUSED = Fusing()
