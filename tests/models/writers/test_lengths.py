"""A denoiser that cannot end a gap by itself."""

import re

import pytest

from tests.helpers import Scripted, Watched, fill_of, gap_over, run

STORY = "The storm broke at midnight. [[gap:sentence]] By morning the road was gone."
WORDS = [" one", " two", " three", " four", " five", " six"]


def sample(denoiser, shape="", **options):
    frames, reply = run(denoiser, f"Count: [[gap{shape}]], end", language="prose", **options)
    return frames, [each.text for each in (*reply.edits, *reply.edits[0].alternatives)]


def counting(base, probability_by_length):
    # Two live tokens stand on each side of the gap.
    return Scripted(base.vocabulary, lambda texts, row: {WORDS[row - 2]: probability_by_length(len(texts) - 4)})


def test_confident_tokens_are_revealed_together(tiny):
    (easy, texts), (hard, same_texts) = (sample(counting(tiny, lambda _, p=p: p), ":6") for p in (0.99, 0.4))
    assert texts[0] == same_texts[0] == "one two three four five six"
    assert (easy[-1].step, hard[-1].step) == (2, 7)


def test_the_surest_length_wins_and_the_others_are_ranked(tiny):
    _, texts = sample(counting(tiny, lambda length: {3: 0.99, 4: 0.8}.get(length, 0.3)))
    assert texts[:2] == ["one two three", "one two three four"]


def test_a_word_is_not_revealed_beside_itself(tiny):
    _, texts = sample(Scripted(tiny.vocabulary, lambda texts, row: {" very": 0.9, " dark": 0.05}), ":4", steps=1)
    assert "very very" not in texts[0]


@pytest.mark.parametrize("steps", [1, 2, 4, 16])
@pytest.mark.parametrize("text", [STORY, "def f([[gap]]): return [[gap]] * (2"])
def test_the_context_is_read_once_and_the_budget_is_kept(tiny, text, steps):
    watched = Watched(tiny)
    _, reply = run(watched, text, steps=steps)
    assert len(watched.reads) == 1
    assert watched.steps <= steps
    assert reply.stats.steps == 1 + watched.steps


@pytest.mark.parametrize("unit", ["def one():\n    return 1\n\n", "All on one very long line. "])
def test_a_long_file_is_read_no_further_than_a_short_one(tiny, unit):
    def read(copies):
        watched = Watched(tiny)
        filler = unit * copies
        run(watched, f"{filler}x = [[gap]]\n{filler}")
        return watched.reads

    ((frozen, live),) = read(200)
    assert read(30_000) == [(frozen, live)]
    assert sum(map(len, frozen)) <= tiny.window + 2


def test_far_gaps_are_written_apart_and_near_ones_together(tiny):
    watched = Watched(tiny)
    run(watched, "A [[gap]] and a [[gap]] met. " + "Time passed. " * 50 + "The [[gap]] left.")
    assert [len(live) for _, live in watched.reads] == [2, 1]


def test_the_model_never_sees_masked_text(tiny):
    watched = Watched(tiny)
    text = "The zebra ran. " + "Time passed. " * 30 + "A giraffe came."
    run(watched, text, gaps=[gap_over(text, "zebra"), gap_over(text, "giraffe")])
    assert len(watched.reads) == 2
    for frozen, live in watched.reads:
        seen = "".join(tiny.vocabulary.texts[token] for run_ in (*frozen, *live) for token in run_)
        assert "zebra" not in seen
        assert "giraffe" not in seen


def test_one_seed_gives_one_result_and_other_seeds_give_others(base):
    first, again = (run(base, STORY, seed=5, temperature=1.0) for _ in range(2))
    assert [frame.gaps for frame in first[0]] == [frame.gaps for frame in again[0]]
    assert first[1].edits == again[1].edits
    assert len({fill_of(base, STORY, seed=seed) for seed in (1, 2, 3)}) > 1


def test_left_to_right_reveals_one_token_a_step(base):
    frames, texts = sample(counting(base, lambda length: 0.99), ":4", order="left-to-right")
    settled = [[piece.state == "settled" for piece in frame.gaps[0].pieces] for frame in frames[1:5]]
    assert settled == [[position <= step for position in range(4)] for step in range(4)]
    assert texts == ["one two three four"]


def test_a_settled_token_knows_its_step_and_runners_up(base):
    frames, _ = run(base, "We had [[gap:1]] for lunch.")
    (piece,) = frames[-1].gaps[0].pieces
    chances = [piece.p, *(other.p for other in piece.runners_up)]
    assert piece.step == 2
    assert len(chances) == 5
    assert chances == sorted(chances, reverse=True)


def test_a_part_written_fill_keeps_its_text_and_draws_the_rest(base):
    text = "It rained. X We went home. Y"
    gaps = [{**gap_over(text, "X"), "pieces": ["The", None, " was", None, "."]}, {**gap_over(text, "Y"), "pieces": []}]
    frames, reply = run(base, text, gaps=gaps)
    assert re.fullmatch(r"It rained\. The \w+ was \w+\. We went home\. ", reply.text)
    assert {(gap.start, gap.end, len(gap.pieces)) for frame in frames for gap in frame.gaps} == {(11, 12, 5)}
