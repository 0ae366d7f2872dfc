"""Reveal policies: which guesses a step settles."""

from collections.abc import Iterator

from lacuna.model.sampling.candidate import Candidate, Slot

_CONFIDENT = 0.85  # a token this probable does not wait for its neighbours


def by_confidence(candidate: Candidate, steps_left: int) -> Iterator[tuple[Slot, int]]:
    """The surest guesses, and all that are confident. The quota starts low, since the first tokens decide the most."""
    canvas, masked = candidate.canvas, candidate.masked
    quota = max(1, len(masked) // max(1, steps_left))
    for slot in sorted(masked, key=lambda slot: -candidate[slot].confidence):
        # Drawn again, because a token settled in this very step may forbid the guess.
        token = candidate.ranked(slot)[0]
        # A token that resizes the gap has no text, and waits until it is the surest.
        can_settle = canvas.vocabulary.texts[token] or token in canvas.stops
        if can_settle and (quota > 0 or canvas.confidence(candidate[slot].distribution, token) >= _CONFIDENT):
            quota -= 1
            yield slot, token


def left_to_right(candidate: Candidate, steps_left: int) -> Iterator[tuple[Slot, int]]:
    """One token a step, for comparison."""
    slot = candidate.masked[0]
    yield slot, candidate[slot].token


REVEAL = {"confidence": by_confidence, "left-to-right": left_to_right}
