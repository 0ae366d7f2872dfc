"""A server on loopback under eight clients, of which some hang up; and the cost of a larger file.

python -m benchmarks.load
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import psutil

from lacuna.model.loading.catalog import DEFAULT_MODEL, NO_GUIDE

_CLIENTS = 8
_THINGS = ("bread", "a map", "her keys", "the letter", "some wood", "a lamp", "the boat", "two coats")
_FILLERS = {
    "code": ("def add(a, b):\n    return a + b\n\n\n", "total_N = [[gap]]\n"),
    "one line": ("The tide came in over the sand. ", "At N the gulls [[gap]] above it. "),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=25, help="of one request from each client")
    arguments = parser.parse_args()
    with _server(arguments.model) as (client, process):
        _crowd(client, process, arguments.rounds)
        for name, (filler, gap) in _FILLERS.items():
            small, large = (_seconds(client, filler * (size // 2 // len(filler)), gap) for size in (100_000, 1_000_000))
            print(f"{name}: {small:.2f} s at 100 kB, {large:.2f} s at 1 MB, {large / small:.2f}x")


@contextmanager
def _server(model: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    app = str(Path(__file__).parents[1] / "app.py")
    command = [sys.executable, app, "--port", "0", "--no-browser", "--model", model, "--guide", NO_GUIDE]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr or () if (found := re.search(r"http://127\S+", line)))
            with httpx.Client(base_url=url, timeout=None, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def _crowd(client: httpx.Client, process: psutil.Process, rounds: int) -> None:
    requests = [{"text": f"She went to fetch {thing} from the [[gap]].", "seed": n} for n, thing in enumerate(_THINGS)]
    alone = [_edits(client, request) for request in requests]

    def visit(number: int) -> bool | None:
        """Whether the result is the one that it gets alone. Every fifth request hangs up at its first frame."""
        request = requests[number % _CLIENTS]
        if number % 5:
            return bool(_edits(client, request) == alone[number % _CLIENTS])
        with client.stream("POST", "/api/v1/fill", json=request | {"stream": True}) as response:
            next(response.iter_lines())
        return None

    outcomes, megabytes = [], []
    with ThreadPoolExecutor(_CLIENTS) as pool:
        for outcome in pool.map(visit, range(rounds * _CLIENTS)):
            outcomes.append(outcome)
            megabytes.append(process.memory_info().rss / 1e6)
    print(f"{outcomes.count(True)} as alone, {outcomes.count(False)} different, {outcomes.count(None)} hung up")
    status = Path(f"/proc/{process.pid}/status")
    if status.exists() and (peak := re.search(r"VmHWM:\s*(\d+)", status.read_text(encoding="utf-8"))):
        print(f"peak resident MB, with loading: {int(peak[1]) * 1024 / 1e6:.0f}")
    print("resident MB through the run:", *(f"{size:.0f}" for size in megabytes[:: -max(1, len(megabytes) // 5)][::-1]))


def _edits(client: httpx.Client, request: dict[str, Any]) -> Any:
    return client.post("/api/v1/fill", json=request).raise_for_status().json()["edits"]


def _seconds(client: httpx.Client, half: str, gap: str) -> float:
    """The whole round trip, at the median of three. Each differs, or it would reuse the last one's context."""
    times = []
    for number in "123":
        started = time.perf_counter()
        _edits(client, {"text": half + gap.replace("N", number) + half})
        times.append(time.perf_counter() - started)
    return median(times)


if __name__ == "__main__":
    main()
