"""What a line costs outside the models' passes. Each is filled twice, and the second time the passes are replayed.

python -m benchmarks.host real-lines.jsonl --rows 40

Tiny random models would not do, since they never end a draft. Nothing else is kept from the first time.
"""

from collections import deque
from collections.abc import Callable
from statistics import median, quantiles
from typing import Any
from unittest.mock import patch

from benchmarks import infill
from benchmarks.harness import Bench, options
from lacuna.model.privacy import OWNER
from lacuna.model.runtime.causal import CausalPasses
from lacuna.model.runtime.packed import Packed

_REPLAYED = "replayed"


def main() -> None:
    parser = options(__doc__, rows=40)
    parser.set_defaults(device="cpu")
    bench, results, milliseconds = Bench(parser.parse_args()), deque[object](), []

    def kept(run: Callable[..., object]) -> Callable[..., object]:
        def once(*arguments: Any, **more: Any) -> object:
            if OWNER.get() == _REPLAYED:
                return results.popleft()
            results.append(run(*arguments, **more))
            return results[-1]

        return once

    for kind, name in ((Packed, "prefill"), (Packed, "predict"), (CausalPasses, "run")):
        patch.object(kind, name, kept(getattr(kind, name))).start()
    for row in bench.rows:
        # As two users, who share no cache.
        for owner in ("first", _REPLAYED):
            OWNER.set(owner)
            seconds = infill.attempt(bench, row, "balanced")["seconds"]
        milliseconds.append(1000 * seconds)
    print(f"median {median(milliseconds):.0f} ms; nine in ten within {quantiles(milliseconds, n=10)[-1]:.0f} ms")


if __name__ == "__main__":
    main()
