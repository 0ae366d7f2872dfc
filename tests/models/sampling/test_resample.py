from lacuna.events import text_of
from lacuna.model.inference import Inference
from lacuna.model.sampling.contests import Contest, Resample
from tests.helpers import Scripted


def test_the_fittest_new_span_of_each_contest_survives_and_the_old_text_does_not(tiny, monkeypatch):
    def script(texts, row):
        # The passage is "x = a": its own length gives it back, and two more tokens are surer than one more.
        return {3: {" a": 0.99}, 4: {[" b", " c"][row % 2]: 0.3}, 5: {[" d", " +"][row % 2]: 0.8}}[len(texts)]

    model = Inference(Scripted(tiny.vocabulary, script), lambda: None)
    entries = [Resample((2, 3), length) for length in (1, 2, 3)]
    monkeypatch.setattr("lacuna.model.passage.contests_around", lambda texts, hot: [Contest(entries, survivors=1)])
    resampler = model.passage("", "x = a", "").resample(4)
    settled = [sum(piece.state == "settled" for piece in pieces) for _, pieces in resampler]
    assert [text_of(pieces) for _, pieces in resampler.results] == [" d + d"]
    assert (settled, model.passes) == ([1, 2, 3], 4)
