"""Torch's threads wait for each other after every operation, so all crawl if another program has one's core."""

import ctypes
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil
import torch

_SAMPLE_SECONDS = 0.25
_SHARE_OF_A_CORE = 0.55  # from which it is worth a thread
_SOFT_PAUSE = 1  # as omp.h has it
_MOST_THREADS = torch.get_num_threads()  # as it stands when the first model is loaded


class _Sample(NamedTuple):
    at: float
    unclaimed: float  # seconds of the cores' time that were idle, or this process's
    threads: int


def _unclaimed_seconds() -> float:
    times = psutil.cpu_times(percpu=True)
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(times))
    # A program of low priority gives way by itself.
    spare = (getattr(times[at], name, 0.0) for at in cores if at < len(times) for name in ("idle", "iowait", "nice"))
    return sum(spare) + time.process_time()


_latest = _Sample(time.monotonic(), _unclaimed_seconds(), _MOST_THREADS)


def _free_threads() -> int:
    global _latest
    if (seconds := time.monotonic() - _latest.at) > _SAMPLE_SECONDS:
        unclaimed = _unclaimed_seconds()
        cores = int((unclaimed - _latest.unclaimed) / seconds + 1 - _SHARE_OF_A_CORE)
        _latest = _Sample(_latest.at + seconds, unclaimed, max(1, min(cores, _MOST_THREADS)))
    return _latest.threads


@contextmanager
def on_free_cores() -> Iterator[None]:
    """With as many threads as other programs have lately left cores."""
    if (usual := torch.get_num_threads()) != (threads := _free_threads()):
        torch.set_num_threads(threads)
    try:
        yield
    finally:
        if threads != usual:
            torch.set_num_threads(usual)


def end_own_pool() -> None:
    """Of the calling thread, whose next operation makes another.

    Once GNU OpenMP's threads outnumber the cores, even idle ones, it lets all sleep between operations.
    """
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libgomp.so.1").omp_pause_resource_all(_SOFT_PAUSE)
