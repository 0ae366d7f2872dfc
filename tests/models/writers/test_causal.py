"""A guide as a writer."""

from dataclasses import replace
from random import Random

import pytest

from lacuna.events import Proposed, text_of
from lacuna.model.inference import Inference
from lacuna.model.types import Piece, Prompt, SamplingParams, Task
from lacuna.text.attribution import attributed
from tests.helpers import go_on
from tests.reciting import Reciting


def written(denoiser, guide, *tasks):
    """The snapshots, and each task's drafts."""
    steps, snapshots = Inference(denoiser, go_on, guide).guide.write(tasks, SamplingParams()), []
    while True:
        try:
            snapshots.append(next(steps))
        except StopIteration as end:
            return snapshots, end.value


def test_tasks_with_one_prompt_take_their_steps_together(tiny):
    guide, task = Reciting(lambda before: [" one" if before.endswith("a") else " two"]), Task("", "", "again")
    snapshots, drafts = written(tiny, guide, *(replace(task, prompt=Prompt("x"), opening=it) for it in "ab"))
    assert [own[0].text for own in drafts] == [text_of(pieces) for pieces in snapshots[-1].gaps] == [" one", " two"]
    assert (len(guide.prompts), guide.passes) == (1, 3)


def test_a_draft_finishes_a_token_that_the_prompt_began(tiny, guide):
    _, ((best, *others),) = written(tiny, guide, Task("def add(a, b):\n    ret", "\n", "line", "python"))
    assert best.text == "urn a + b"
    assert all(other.text != best.text for other in others)


def test_a_refused_token_gives_way_to_the_next(tiny, guide):
    _, (drafts,) = written(tiny, guide, Task("def add(a, b):\n    return a", "\n", "line", "python", refuses=r".*\+"))
    assert drafts
    assert not any("+" in draft.text for draft in drafts)


def test_old_text_that_holds_takes_few_passes(tiny, guide):
    line, passes = "The quick brown fox jumps over the lazy dog near the old stone bridge.", guide.passes
    snapshots, ((best,),) = written(tiny, guide, Task(f"{line}\n{line}\n", "", "again", old=line))
    assert (best.text, Proposed.of(best.pieces)) == (line, Proposed(0, 0))
    assert guide.passes - passes <= 3
    assert [(piece.text, piece.state) for piece in snapshots[0].gaps[0]] == [(line, "noise")]


@pytest.mark.parametrize("seed", range(20))
def test_old_text_never_changes_what_the_guide_writes_and_only_new_words_are_a_model_s(tiny, seed):
    random = Random(seed)
    old = [f"w{number}" for number in range(random.randrange(1, 30))]
    new = [each for word in old for each in random.choices([[word], [], ["new"], ["new", word]], [8, 1, 1, 1])[0]]
    old, new = " ".join(old), " ".join([*new, "end"])
    _, ((draft,),) = written(tiny, Reciting.in_turn(new), Task("", "", "again", old=old))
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
