"""How many threads the models get while other programs are busy."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

from lacuna.model import cores


@pytest.mark.parametrize(("unclaimed", "threads"), [(4.0, 4), (3.7, 4), (3.4, 3), (0.2, 1), (16.0, 4)])
def test_there_is_a_thread_for_each_core_that_is_free_and_all_are_given_back(monkeypatch, unclaimed, threads):
    counts = [4]
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    monkeypatch.setattr(torch, "get_num_threads", lambda: counts[-1])
    monkeypatch.setattr(cores, "_MOST_THREADS", 4)
    monkeypatch.setattr(cores, "_latest", cores._Sample(cores.time.monotonic() - 1000, 0.0, 4))
    monkeypatch.setattr(cores, "_unclaimed_seconds", lambda: unclaimed * 1000)
    with cores.on_free_cores():
        assert counts[-1] == threads
    assert counts[-1] == 4


@pytest.mark.skipif(sys.platform != "linux", reason="it is GNU OpenMP's")
def test_a_thread_that_waits_keeps_no_pool():
    program = """if True:
        import os, torch
        from lacuna.model.cores import end_own_pool
        from tests.helpers import wait_until
        count = lambda: len(os.listdir("/proc/self/task"))
        torch.set_num_threads(3)
        torch.ones(10**6).exp()
        at_work = count()
        end_own_pool()
        wait_until(lambda: count() == at_work - 2)
        assert torch.ones(10**6).sum() == 10**6 and count() == at_work
    """
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
