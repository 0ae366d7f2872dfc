"""Which job has the models, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from lacuna import turns
from lacuna.turns import Claim, Turns, Urgency


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: now[0]))
    return now


def claim(name, log, urgency=Urgency.ASKED, model="m"):
    return Claim(model, "g", urgency, lambda: log.append(name), lambda ahead: log.append((name, ahead)))


def test_a_long_job_gives_way_to_a_short_one_which_is_told_its_place(clock):
    log = []
    long, first, second = (claim(name, log) for name in ("long", "first", "second"))
    line = Turns(long)
    line.join(first)
    line.join(second)
    assert (line.gives_way(long), log) == (False, [("first", 1), ("second", 2)])
    clock[0] = 30
    assert line.gives_way(long)
    clock[0] = 30.5
    assert not line.gives_way(first)
    line.leave(first)
    line.leave(second)
    assert [it for it in log if isinstance(it, str)] == ["first", "second", "long"]


def test_two_long_jobs_seldom_change_places(clock):
    log = []
    jobs = {name: claim(name, log) for name in "ab"}
    line, running = Turns(jobs["a"]), "a"
    line.join(jobs["b"])
    for clock[0] in range(600):
        if line.gives_way(jobs[running]):
            running = "ab".replace(running, "")
    assert 2 <= sum(isinstance(it, str) for it in log) <= 5


def test_no_job_unloads_the_models_of_one_under_way(clock):
    log = []
    long, other = claim("long", log), claim("other", log, Urgency.TYPING, model="n")
    line = Turns(long)
    line.join(other)
    clock[0] = 100
    assert not line.gives_way(long)
    line.leave(long)
    assert log[-1] == "other"
