"""Stories, proofreading and rewriting, on real weights."""

import ast
import re

import pytest
from rapidfuzz.distance import Levenshtein

from lacuna.errors import InputError
from lacuna.model.loading.choice import choose
from lacuna.text.diff import word_diff
from tests.helpers import fill_of, gap_over, quietly, run

STORY = "Tom went to the market. [[gap:{}]] He walked home happy."
FRENCH = "Marie habite à Paris depuis longtemps. Chaque matin, elle achète du [[gap:word]] à la boulangerie."
PLAIN = "The old man walked slowly down the narrow road to the village, and the children ran out to meet him."


@pytest.mark.parametrize(
    ("shape", "words"), [("sentence", ["bought", "pomegranate"]), ("paragraph", ["horse", "rain"])]
)
def test_pinned_words_are_in_the_fill_from_the_first_guess(base, shape, words):
    frames, reply = run(base, STORY.format(shape), words=words)
    (edit,) = reply.edits
    for candidate in (edit, *edit.alternatives):
        assert re.search(".*".join(rf"\b{word}\b" for word in words), candidate.text)
    first_guess = next(frame for frame in frames if frame.phase == "lengths")
    assert (f" {words[0]}", "settled") in [(piece.text, piece.state) for piece in first_guess.gaps[0].pieces]


def test_a_story_goes_on_at_its_end_block_by_block(base):
    frames, reply = run(base, "Tom went to the market. It was busy.[[gap:paragraph]]")
    assert re.fullmatch(r"( [A-Z][^.!?]+[.!?]){3,}", reply.edits[0].text)
    assert sum(frame.phase == "context" for frame in frames) >= 3


def test_another_language_is_noted(base):
    assert "does not read as English" in run(base, FRENCH)[1].notes[0]
    assert run(base, "Bake flour, butter, sugar, eggs, [[gap:word]], cinnamon.")[1].notes is None
    _, reply = run(base, FRENCH.replace("[[gap:word]]", "pain"), "proofread")
    assert (reply.edits, "only English" in reply.notes[0]) == ((), True)


@pytest.mark.slow
def test_a_multilingual_model_serves_other_languages():
    model = choose("FacebookAI/xlm-roberta-base", device="cpu").load(quietly)
    _, reply = run(model, "Chaque année, nous visitons la tour [[gap:word]] à Paris avec nos enfants.")
    assert (reply.edits[0].text, reply.notes) == ("Eiffel", None)
    assert re.fullmatch(
        r"[A-ZÄÖÜ][^.!?]+[.!?]", fill_of(model, "Es regnete stark. [[gap]] Dann gingen wir heim.", steps=4)
    )
    with pytest.raises(InputError, match="only prose"):
        run(model, "def f(x):\n    return [[gap]]\n")


@pytest.mark.slow
def test_a_word_piece_model_serves_too():
    model = choose("distilbert/distilbert-base-uncased", device="cpu").load(quietly)
    assert run(model, "She drank a cup of [[gap:word]] at noon.")[1].edits[0].text in ("tea", "coffee")
    assert re.fullmatch(r"\w[^.!?]+[.!?]", fill_of(model, STORY.format("sentence"), steps=4))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I recieved your letter yesterday.\r\nThank you.", "I received your letter yesterday.\r\nThank you."),
        ("She have two brothers and a sister.", "She has two brothers and a sister."),
        ("We walked to the the station.", "We walked to the station."),
        ("It was an long day, and i dont mind.", "It was a long day, and I don't mind."),
        (
            "def f(recieved):\n    # The messsage is sent.\n    pass\n",
            "def f(recieved):\n    # The message is sent.\n    pass\n",
        ),
    ],
)
def test_proofreading_makes_the_smallest_fix(base, text, expected):
    assert run(base, text, "proofread")[1].text == expected


def test_proofreading_leaves_names_numbers_links_and_code(base):
    text = (
        "Jonn Smyth and Mr Tomsen paid 1O0 dollars at https://exampel.org/recieve for `teh_valeu` and `teh valeu`.\n\n"
        "```\nthe the recieved\n```\n\nSee [this page](wrold) or write to teh@exampel.org.\n"
    )
    result = run(base, f"I recieved it. {text}", "proofread", language="prose")[1].text
    assert result == f"I received it. {text}"


def test_a_rewrite_stays_in_its_selection_and_grows_with_its_strength(base):
    text = f"First things first. {PLAIN} That was all."
    distances = []
    for strength in (0.2, 0.9):
        result = run(base, text, "rewrite", selection=gap_over(text, PLAIN), strength=strength)[1].text
        assert re.fullmatch(r"First things first\. .*\. That was all\.", result)
        distances.append(Levenshtein.distance(result.split(), text.split()))
    assert 0 < distances[0] < distances[1]


def test_rewritten_code_differs_and_still_parses(base):
    code = "def area(w, h):\n    total = w * h + 1\n    return total\n"
    results = [run(base, code, "rewrite", strength=0.9, seed=seed)[1].text for seed in range(3)]
    assert any(ast.dump(ast.parse(result)) != ast.dump(ast.parse(code)) for result in results)
    assert all(ast.parse(result).body for result in results)


def test_a_word_diff_keeps_what_is_shared():
    assert word_diff("a - c", "a + c") == [("equal", "a "), ("delete", "-"), ("insert", "+"), ("equal", " c")]
    assert word_diff("red old car", "big new bus") == [("delete", "red old car"), ("insert", "big new bus")]
