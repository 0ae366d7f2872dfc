"""How many threads the models get while other programs are busy."""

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
