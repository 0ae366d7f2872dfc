"""A job that lets another go first."""

import threading

from lacuna.model import cores
from lacuna.session import Urgency
from tests.helpers import Watched, serving, wait_until


def test_its_thread_ends_its_pool_before_it_waits(tiny, monkeypatch):
    watched, rested, heard, editors = Watched(tiny), [], [], []
    watched.hold_after = 1
    monkeypatch.setattr(cores, "end_own_pool", lambda: rested.append(threading.current_thread()))

    def first(model):
        heard.append(threading.current_thread())
        return editors[0].request("fill", "A [[gap:8]].").events(model)

    with serving(lambda report: watched, told=editors.append):
        editors[0].submit(first, lambda _: None, None, None, Urgency.BACKGROUND)
        wait_until(lambda: watched.is_held)
        editors[0].submit(lambda model: iter([True]), lambda _: None, None, None, Urgency.ASKED)
        assert not rested
        watched.may_step.set()
        wait_until(lambda: rested)
        assert rested == heard
