"""DreamOn's expand and delete, played by a script."""

import torch

from lacuna.model.denoiser import Denoiser, Prediction, ResizeTokens
from tests.helpers import run


class Resizing(Denoiser):
    """Wants these tokens in each gap, and asks for more masks or fewer until they fit."""

    window = 64

    def __init__(self, vocabulary, *wanted):
        self.vocabulary = vocabulary
        self.resize_tokens = ResizeTokens(expand=vocabulary.begin[0], delete=vocabulary.end[0])
        self.wanted = [vocabulary.encode(text) for text in wanted]

    def prefill(self, frozen, live, interrupt):
        self.margins = [(span.index(self.vocabulary.mask), span[::-1].index(self.vocabulary.mask)) for span in live]
        return self

    def predict(self, queries):
        return [Prediction(self._logits(query)) for query in queries]

    def _logits(self, query):
        wishes = []
        for span, wanted, (before, after) in zip(query.spans, self.wanted, self.margins, strict=True):
            length = len(span) - before - after
            own = (
                [*wanted, *[self.resize_tokens.delete] * length]
                if length >= len(wanted)
                else [self.resize_tokens.expand] * length
            )
            wishes += [0] * before + own[:length] + [0] * after
        logits = torch.zeros(len(query.rows), len(self.vocabulary.texts))
        logits[range(len(query.rows)), [wishes[row] for row in query.rows]] = 30.0
        return logits


LONG = " a + b + c + d + e + f + g + h"
TEXT = "x = [[gap]]\nprint(x, x)\ny = [[gap]]\nprint(y, y)\nz = [[gap]]\nprint(z, z)\n"


def test_one_gap_shrinks_while_its_neighbours_grow_or_keep_their_masks(tiny):
    frames, reply = run(Resizing(tiny.vocabulary, " 1", LONG, " x + y"), TEXT, language="python")
    assert [edit.text for edit in reply.edits] == ["1", LONG.strip(), "x + y"]
    lengths = [[len(gap.pieces) for gap in frame.gaps] for frame in frames if frame.phase == "denoise"]
    assert lengths[-1] == [1, 15, 3]
    assert len({row[1] for row in lengths}) > 2


def test_a_model_that_always_expands_still_ends_within_its_steps(tiny):
    frames, reply = run(Resizing(tiny.vocabulary, " a" * 200), "x = [[gap]]\nprint(x, x)\n", language="python", steps=9)
    assert reply.stats.steps <= 1 + 9
    assert {piece.state for piece in frames[-1].gaps[0].pieces} == {"settled"}


def test_a_counted_gap_keeps_its_length(tiny):
    frames, _ = run(Resizing(tiny.vocabulary, " 1"), "x = [[gap:4]]\nprint(x, x)\n", language="python")
    assert {len(frame.gaps[0].pieces) for frame in frames} == {4}
