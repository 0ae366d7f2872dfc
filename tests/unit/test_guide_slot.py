"""The slot holds one guide at a time."""

import gc
import weakref
from contextlib import nullcontext
from types import SimpleNamespace

from lacuna.guide_slot import GuideSlot


class Guide:
    placement, follows_instructions = None, False

    def __init__(self):
        self.itself = self  # as a real one's caches have it


def test_a_guide_is_freed_before_the_next_is_loaded():
    alive, counts = weakref.WeakSet(), []

    def load(report, exclusively):
        counts.append(len(alive))
        alive.add(guide := Guide())
        return guide

    source = SimpleNamespace(is_on_disk=True, load=load)
    slot = GuideSlot(lambda: {"first": source, "second": source}, nullcontext(), lambda: None)
    gc.disable()
    try:
        slot.start("first")
        slot.start("second")
    finally:
        gc.enable()
    assert (counts, slot.status.status) == ([0, 0], "ready")
