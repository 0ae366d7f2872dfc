"""The loop with the guide as its policy."""

from random import Random

import pytest

from lacuna.events import Proposed, text_of
from lacuna.model.inference import Inference
from lacuna.model.sampling.masks import MaskSpec
from lacuna.model.types import REFUSED, Blank, Piece, Prompt, Search, Start, Work
from lacuna.text.attribution import attributed
from tests.helpers import Scripted, Watched, go_on
from tests.reciting import Reciting

WORDS = MaskSpec((4,), r" ?\S+", r" ?\S+", r" ?\S+")


def line_end(start, text):
    return text.index("\n") if "\n" in text else None


def written(denoiser, guide, before, ending=line_end, starts=None, parts=None, width=1, **search):
    """The snapshots, and each start's drafts."""
    work = Work(parts or [before, WORDS, "\n"], Prompt(before), ending, starts or [Start()])
    steps, snapshots = Inference(denoiser, go_on, guide).guide.writing(work, Search(**search)).drafts(width), []
    while True:
        try:
            snapshots.append(next(steps))
        except StopIteration as end:
            return snapshots, end.value


def saying(tiny, *words):
    """Guesses these words after the last frozen token, whatever has settled."""
    return Scripted(tiny.vocabulary, lambda texts, row: {words[min(row, len(words)) - 1]: 0.9})


def proposers(draft):
    return [(piece.text, piece.by) for piece in draft.pieces if piece.text.strip()]


def test_guesses_that_hold_settle_together_and_the_guide_replaces_the_first_that_does_not(tiny):
    denoiser = saying(tiny, " red", " fish", " swim", " far")
    snapshots, ((draft,),) = written(denoiser, Reciting.in_turn(" red fish fly far"), "Two")
    assert proposers(draft) == [("red", None), ("fish", None), ("fly", "guide"), ("far", None)]
    first_check = next(each for each in snapshots if each.phase == "draft").gaps[0]
    assert text_of(piece for piece in first_check if piece.state == "settled") == " red fish fly"
    assert text_of(piece for piece in first_check if piece.state == "remasked") == " far"


@pytest.mark.parametrize(("tolerance", "expected"), [(0.0, " blue"), (1.0, " red")])
def test_a_guess_within_the_tolerance_beats_the_guide_s_own_token(tiny, tolerance, expected):
    guide = Reciting(lambda _: [" blue", " red"])
    _, ((draft,),) = written(saying(tiny, " red"), guide, "Two", tolerance=tolerance)
    assert (draft.text, draft.pieces[-1].was) == (expected, "blue" if tolerance else None)


def test_a_guess_that_the_guide_doubts_is_followed_as_a_second_hypothesis(base, guide):
    before, after = "def f(xs):\n", "\n    for x in xs:\n        zebra += x\n    return zebra\n"
    line = MaskSpec((5, 6, 7), "    ", r" ?\S+", r" ?\S+")
    _, (drafts,) = written(base, guide, before, parts=[before, line, after], width=3, trust=0.3)
    assert "    zebra = 0" in [draft.text for draft in drafts]


def test_all_gaps_are_guessed_in_one_pass_on_one_canvas(tiny):
    watched, guide = Watched(tiny), Reciting(lambda before: [" one" if before.endswith("a") else " two"])
    starts, parts = [Start("a", 0), Start("b", 1)], ["a:", WORDS, "\nb:", WORDS, "\n"]
    snapshots, drafts = written(watched, guide, "", starts=starts, parts=parts)
    assert [own[0].text for own in drafts] == [text_of(pieces) for pieces in snapshots[-1].gaps] == [" one", " two"]
    assert (len(watched.reads), len(watched.queries)) == (1, watched.steps)


def test_a_draft_finishes_a_token_that_the_prompt_began(tiny, guide):
    _, ((best, *others),) = written(tiny, guide, "def add(a, b):\n    ret", width=3)
    assert best.text == "urn a + b"
    assert all(other.text != best.text for other in others)


def test_a_refused_token_gives_way_to_the_next(tiny, guide):
    def ending(start, text):
        return REFUSED if "+" in text else line_end(start, text)

    _, ((best,),) = written(tiny, guide, "def add(a, b):\n    return a", ending)
    assert "+" not in best.text


def test_old_text_that_holds_takes_few_passes_and_no_guess(tiny, guide):
    line, watched, passes = (
        "The quick brown fox jumps over the lazy dog near the old stone bridge.",
        Watched(tiny),
        guide.passes,
    )
    snapshots, ((best,),) = written(
        watched, guide, f"{line}\n{line}\n", starts=[Start(old=line)], parts=[Blank("again", former=line)]
    )
    assert (best.text, Proposed.of(best.pieces), watched.reads) == (line, Proposed(0, 0), [])
    assert guide.passes - passes <= 3
    assert [(piece.text, piece.state) for piece in snapshots[0].gaps[0]] == [(line, "noise")]


@pytest.mark.parametrize("seed", range(20))
def test_old_text_never_changes_what_the_guide_writes_and_only_new_words_are_a_model_s(tiny, seed):
    random = Random(seed)
    old = [f"w{number}" for number in range(random.randrange(1, 30))]
    new = [each for word in old for each in random.choices([[word], [], ["new"], ["new", word]], [8, 1, 1, 1])[0]]
    old, new = " ".join(old), " ".join([*new, "end"])
    _, ((draft,),) = written(
        tiny, Reciting.in_turn(new), "", starts=[Start(old=old)], parts=[Blank("again", former=old)], most_tokens=200
    )
    assert draft.text == new
    assert all(piece.step for piece in draft.pieces if piece.text in ("new", "end"))


def test_a_text_that_was_changed_after_drafting_keeps_its_proposers():
    drafted = (
        Piece("x", "settled", 0.5, 1),
        Piece(" =\n", "settled", 0.5, 2, by="guide"),
        Piece("y", "settled", 0.5, 3),
    )
    pieces = attributed("    x =\n    y", drafted)
    assert (text_of(pieces), Proposed.of(pieces)) == ("    x =\n    y", Proposed(2, 1))
