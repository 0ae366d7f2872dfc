"""A denoiser that ends a gap by itself, and the seam around it."""

import math
import re
from dataclasses import replace
from random import Random

import pytest

from lacuna.jobs import writing
from lacuna.jobs.writing.ranking import Turn
from lacuna.model.inference import Inference
from lacuna.model.loading.catalog import DEFAULT_MODEL, SHIPPED_DENOISER
from lacuna.model.loading.choice import choose
from lacuna.model.types import SLOTS, Draft, Likelihood, SamplingParams, Snapshot, Task, fixed
from tests.helpers import GAP_TOKENS, Ending, Watched, gap_over, go_on, quietly, run
from tests.reciting import Reciting

AREA = "def area(width, height):\n[[gap:line]]\n"
RIGHT, WRONG = "    return width * height", "    return width + height"


def texts_of(reply):
    (edit,) = reply.edits
    return [each.text for each in (edit, *edit.alternatives)]


@pytest.mark.parametrize("seed", range(12))
def test_the_likeliest_answer_wins_whatever_its_length(tiny, seed):
    random, words = Random(seed), [" red", " old", " big", " fish", " soup", " cake", " tea", " jam"]
    answers = {"".join(random.sample(words, random.randint(1, 6))): p for p in (0.1, 0.25, 0.65)}
    reply = run(Ending(tiny.vocabulary, answers), "We had [[gap]] for lunch.")[1]
    assert texts_of(reply)[0] == max(answers, key=answers.get).strip()
    assert {f" {text}" for text in texts_of(reply)} <= answers.keys()


def test_what_is_sure_settles_first_wherever_it_stands(tiny):
    answers = {f"    return {name} {sign} height": 0.25 for name in ("width", "height") for sign in "*+"}
    frames, _ = run(Ending(tiny.vocabulary, answers), AREA)
    assert [piece.state for piece in frames[1].gaps[0].pieces] == ["settled"] * 3 + ["noise", "settled"]
    assert [piece.step for piece in frames[-1].gaps[0].pieces] == [2, 2, 2, 3, 2]


@pytest.mark.parametrize("before", ["", "    "])
def test_a_line_is_one_canvas_of_its_own_masks_with_its_indentation(tiny, before):
    watched = Watched(Ending(tiny.vocabulary, {RIGHT: 1.0}))
    assert run(watched, AREA.replace("[[", f"{before}[["))[1].text == AREA.replace("[[gap:line]]", RIGHT)
    ((frozen, (live,)),) = watched.reads
    assert (set(live), len(live) in SLOTS["line"]) == ({GAP_TOKENS.masks["line"]}, True)
    assert tiny.vocabulary.decode(frozen[0]).endswith(":\n")


def test_a_block_comes_back_in_the_document_s_own_layout(tiny):
    denoiser = Ending(tiny.vocabulary, {"    for x in xs:\n        total += x": 1.0})
    text = "def f(xs):\r\n\ttotal = 0\r\n[[gap:block]]\r\n\treturn total\r\n"
    assert texts_of(run(denoiser, text)[1]) == ["\tfor x in xs:\r\n\t\ttotal += x"]


def test_a_canvas_that_runs_out_goes_on_in_another(tiny):
    line = "    return " + " + ".join(f"width[{n}]" for n in range(9))
    watched = Watched(Ending(tiny.vocabulary, {line: 1.0}))
    assert (texts_of(run(watched, AREA)[1]), len(watched.reads) > 1) == ([line], True)


@pytest.mark.parametrize("steps", [1, 2, 4])
def test_the_budget_of_steps_is_kept(tiny, steps):
    answers = {f" {a} {b} {c} soup": 1 / 8 for a in ("hot", "cold") for b in ("red", "green") for c in ("corn", "bean")}
    watched = Watched(Ending(tiny.vocabulary, answers))
    assert f" {texts_of(run(watched, 'We had [[gap]] for lunch.', steps=steps)[1])[0]}" in answers
    assert watched.steps <= steps


def test_a_counted_gap_shows_the_end_after_its_last_slot(tiny):
    denoiser = Ending(tiny.vocabulary, {" tea": 0.9, " hot bean soup": 0.1})
    assert texts_of(run(denoiser, "We had [[gap:3]] for lunch.")[1])[0] == "hot bean soup"


def test_a_part_written_fill_is_one_canvas(tiny):
    watched = Watched(Ending(tiny.vocabulary, {" hot pea soup": 0.1, " hot bean stew": 0.6, " cold pea stew": 0.3}))
    gap = gap_over(text := "We had X for lunch.", "X") | {"pieces": [None, " pea", None]}
    assert (run(watched, text, gaps=[gap])[1].edits[0].text, len(watched.reads)) == ("cold pea stew", 1)


@pytest.mark.parametrize("seed", range(8))
def test_kept_text_of_any_length_comes_back_as_it_was_given(tiny, seed):
    random, trained = Random(seed), Watched(tiny)
    trained.gap_tokens = GAP_TOKENS
    kept = [
        "".join(random.choices(["word", " ", " 🦊", "\ufffd", "[MASK]"], k=random.randint(1, 70))) + "." for _ in "ab"
    ]
    gap = gap_over(text := "We had X for lunch.", "X") | {"pieces": [kept[0], None, kept[1]]}
    for denoiser in (tiny, trained):
        fill = run(denoiser, text, gaps=[gap])[1].edits[0].text
        assert re.fullmatch(f"{re.escape(kept[0])}.+{re.escape(kept[1])}", fill)


def test_a_word_to_include_is_pinned_where_the_model_wants_it(tiny):
    denoiser = Ending(tiny.vocabulary, {" tea": 0.9, " hot red pea soup": 0.1})
    assert texts_of(run(denoiser, "We had [[gap]] for lunch.", words=["pea"])[1]) == ["hot red pea soup"]


def test_from_the_left_one_token_settles_in_a_step(tiny):
    frames, reply = run(Ending(tiny.vocabulary, {RIGHT: 1.0}), AREA, order="left-to-right")
    settled = [sum(piece.state == "settled" for piece in frame.gaps[0].pieces) for frame in frames]
    assert (settled, texts_of(reply)) == ([0, 1, 2, 3, 4, 5, 5, 5], [RIGHT])


def test_near_gaps_share_a_canvas_and_end_apart(tiny):
    watched = Watched(Ending(tiny.vocabulary, {" cat": 1.0}, {" old red mat": 1.0}))
    assert run(watched, "The [[gap]] sat on the [[gap]] all day.")[1].text == "The cat sat on the old red mat all day."
    assert [len(live) for _, live in watched.reads] == [2]


def test_it_reads_another_s_draft_by_the_chain_rule(tiny):
    denoiser = Ending(tiny.vocabulary, {RIGHT: 0.5, WRONG: 0.3, "    return height * width": 0.2})
    task = Task("def area(width, height):\n", "\n", "line", "python")
    texts = [WRONG, "    return height * width", "    return 0"]
    found = Inference(denoiser, go_on).diffusion.read(task, texts, SamplingParams())
    assert [math.exp(each.between()) for each in found] == pytest.approx([0.3, 0.2, 0.0], abs=1e-3)


def guides(belief):
    """Each drafts the right line, and finds it so many nats less likely than certain."""
    large, quick = Reciting.in_turn(RIGHT), Reciting.in_turn(RIGHT)
    large.name, quick.name, large.quick = "large", "quick", quick
    large.score = quick.score = lambda _, texts, interrupt: [
        Likelihood((1,), (belief - 200 * (RIGHT not in it),)) for it in texts
    ]
    return large


UNSURE = {f"    return width {sign} height": 0.2 for sign in ("+", "-", "/", "%", "**")}


@pytest.mark.parametrize(
    ("answers", "steps", "belief", "used"),
    [
        ({RIGHT: 1.0}, 16, 0.0, None),
        (UNSURE, 4, 0.0, None),
        (UNSURE, 16, 0.0, ("quick",)),
        (UNSURE, 32, -50.0, ("large", "quick")),
        ({"    return width * (height": 1.0}, 16, 0.0, ("quick",)),
    ],
)
def test_a_guide_runs_only_where_there_is_doubt(tiny, answers, steps, belief, used):
    reply = run(Ending(tiny.vocabulary, answers), AREA, guide=guides(belief), steps=steps)[1]
    assert reply.stats.guides == used
    assert not used or (reply.edits[0].text, reply.edits[0].origin) == (RIGHT, "guide")


def test_a_writer_needs_no_vocabulary_and_no_log_probabilities(tiny, monkeypatch):
    class Plain:
        author = "guide"

        def write(self, tasks, params):
            yield Snapshot("draft", (fixed(RIGHT),))
            return [[Draft(fixed("    return (width")), Draft(fixed(RIGHT))]]

        def read(self, task, texts, params):
            return None

    def with_plain(job, task):
        (first,) = usual(job, task)
        return [first, Turn(Plain(), replace(first.calibration))]

    usual = writing.writers_for
    monkeypatch.setattr(writing, "writers_for", with_plain)
    assert texts_of(run(Ending(tiny.vocabulary, {"    return width *": 1.0}), AREA)[1]) == [RIGHT]


@pytest.mark.slow
def test_the_shipped_denoiser_with_its_shipped_calibration():
    shipped = choose(DEFAULT_MODEL, device="cpu").load(quietly)
    assert (shipped.calibration.denoiser, shipped.gap_tokens) == (SHIPPED_DENOISER, GAP_TOKENS)
    code = "def total(numbers):\n    result = 0\n    for number in numbers:\n[[gap:line]]\n    return result\n"
    reply = run(shipped, code)[1]
    assert (texts_of(reply)[0], reply.edits[0].score > 0.4) == ("        result += number", True)
    assert run(shipped, "def f():\n[[gap:line]]\n    return g()\n")[1].edits[0].score < 0.25
    assert re.fullmatch(r"[A-Z][^.\n]+\.", texts_of(run(shipped, "It rained. [[gap]] We went home.", steps=4)[1])[0])
    assert run(shipped, "We went to the libary.", "proofread")[1].text == "We went to the library."
