"""Fills in which both models take part."""

import re

import pytest

from lacuna.jobs.fill.prose_drafts import sentences_in
from lacuna.model.types import Likelihood
from tests.helpers import Reciting, Scripted, run

AREA = 'def area(width, height):\n    """Return the area of a rectangle."""\n'
STORY = "Mara rowed out before dawn. [[gap:paragraph]] That night she cooked the fish."


def edit_of(denoiser, guide, text, **fields):
    (edit,) = run(denoiser, text, guide=guide, **fields)[1].edits
    return edit


def test_the_denoiser_starts_the_frames_and_the_guide_s_are_marked(base, guide):
    frames, reply = run(base, AREA + "[[gap:line]]\n", guide=guide, steps=32)
    phases = [frame.phase for frame in frames]
    assert reply.text == AREA + "    return width * height\n"
    assert phases[:2] == ["context", "lengths"]
    assert phases.index("denoise") < phases.index("draft") < len(phases) - phases[::-1].index("rank")
    by = {phase: {p.by for f in frames if f.phase == phase for p in f.gaps[0].pieces if p.p < 1} for phase in phases}
    assert (by["lengths"], "guide" in by["draft"]) == ({None}, True)
    (edit,) = reply.edits
    scores = [edit.score, *(other.score for other in edit.alternatives)]
    assert (edit.origin in ("guide", "both"), sorted(scores, reverse=True)) == (True, scores)
    assert sum(scores) <= 1.00001


def test_what_the_denoiser_doubts_in_a_draft_is_masked_and_written_again(base):
    text = "import json\n\n\ndef load(path):\n    with open(path) as file:\n[[gap:line]]\n    return data\n"
    frames, _ = run(base, text, guide=Reciting.in_turn("        data = json.banana(file)"), steps=32)
    checked = next(frame for frame in frames[[f.phase for f in frames].index("draft") :] if frame.phase == "check")
    assert "ban" in "".join(piece.text for piece in checked.gaps[0].pieces if piece.state == "remasked")
    assert any(piece.was and not piece.by for frame in frames for piece in frame.gaps[0].pieces)


@pytest.mark.parametrize(
    ("text", "drafts", "expected"),
    [
        ("x = 1\n[[gap:line]]\nprint(y)\n", ["y = " + " + ".join("x" * 20)], "y = " + " + ".join("x" * 20)),
        ("x = 1\n[[gap:line]]\nprint(y)\n", ["y = x  # copy"], "y = x"),
        ("x = 1\n[[gap:line]]\nprint(y)\n", ["y = '# x'"], "y = '# x'"),
        ("xs = []\nprint(ma[[gap]]xs))\n", ["x(sorted(xs))"], "x(sorted("),
        ("def f(x):\r\n\tif x:\r\n[[gap:line]]\r\n\treturn 0\r\n", ["        return x"], "\t\treturn x"),
    ],
)
def test_a_draft_is_cut_where_it_joins_the_code_after_it(tiny, text, drafts, expected):
    assert edit_of(tiny, Reciting.in_turn(*drafts), text, language="python").text == expected


def test_a_draft_does_not_start_its_own_definition_again(tiny):
    guide = Reciting(lambda _: ["def area(width):", "    return width * height"])
    edit = edit_of(tiny, guide, AREA + "\n[[gap:line]]\n")
    assert [each.text for each in (edit, *edit.alternatives) if each.origin == "guide"] == ["    return width * height"]


def test_a_block_goes_on_until_it_reaches_what_follows(tiny):
    body = "def f(xs):\n    total = 0\n    for x in xs:\n        total += x\n    return total\n"
    guide = Reciting(lambda before: [body.removeprefix(before)] if body.startswith(before) else [])
    guide.score = lambda prompt, texts, interrupt: [
        Likelihood((len(text),), (-1.0 if body.startswith(prompt.text + text) else -50.0,)) for text in texts
    ]
    edit = edit_of(tiny, guide, "def f(xs):\n[[gap:block]]\n    return total\n")
    assert edit.text == "    total = 0\n    for x in xs:\n        total += x"


def test_several_gaps_still_agree(base, guide):
    reply = run(base, "def f([[gap]]):\n    return [[gap]] * 2\n", guide=guide)[1]
    assert re.match(r"\w+", reply.edits[0].text)[0] in reply.edits[1].text


def test_a_counted_gap_is_the_denoiser_s_alone(tiny):
    guide = Reciting.in_turn("dog")
    assert (edit_of(tiny, guide, "The [[gap:2]] sat.").origin, guide.prompts) == (None, [])


def test_a_paragraph_s_alternatives_differ_from_their_first_sentence(base, guide):
    edit = edit_of(base, guide, STORY, notes="A cold northern lake.", steps=32)
    texts = [edit.text, *(other.text for other in edit.alternatives)]
    assert len(texts) == len({sentences_in(text)[0] for text in texts}) > 1
    assert all(len(sentences_in(text)) >= 3 for text in texts)


def test_the_guide_reads_the_notes_and_the_ending_and_does_not_tell_it_early(tiny):
    guide = Reciting.in_turn("The lake was calm. A pike bit. It fought hard. She cooked the fish at night.")
    edit = edit_of(tiny, guide, STORY, notes="Mara is ten.")
    assert edit.text == "The lake was calm. A pike bit. It fought hard."
    assert all(words in guide.prompts[0].turns[0] for words in ("Mara is ten.", "That night she cooked"))


@pytest.mark.parametrize(
    "spoiled",
    ["She got a pan. A fish lay there. She cooked slowly.", "It was calm. A pike bit. The ending is near."],
)
def test_a_draft_that_gives_the_ending_away_or_talks_about_it_loses(tiny, spoiled):
    sound = "The lake was calm. A pike bit. It fought hard."
    assert edit_of(tiny, Reciting(lambda _: [spoiled, sound]), STORY).text == sound


def test_the_denoiser_writes_it_all_where_the_guide_has_no_draft(base):
    assert len(sentences_in(edit_of(base, Reciting(lambda _: []), STORY, steps=2).text)) == 4


def test_a_draft_without_the_words_to_include_loses(base):
    edit = edit_of(base, Reciting.in_turn("It was late."), "We sat down. [[gap:sentence]] We left.", words=["soup"])
    assert all("soup" in each.text for each in (edit, *edit.alternatives))


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("“You’re late,” he said.\n\n“I was held up at the [[gap]]", ".”"),
        ('He said, "I was at the [[gap]]\n\nShe left.', '."'),
        ("“I was held up at the [[gap]],” he said.", "station"),
        ('The 6" nail is in the [[gap]]', "."),
    ],
)
@pytest.mark.parametrize("guide", [None, Reciting.in_turn("station.")])
def test_an_open_quotation_is_closed(tiny, guide, text, ending):
    denoiser = Scripted(tiny.vocabulary, lambda texts, row: {" station": 0.7, ".": 0.2})
    fill = edit_of(denoiser, guide, text, language="prose").text
    assert re.findall('[”"]', fill) == re.findall('[”"]', ending)
    assert fill.endswith(ending) or len(ending) != 2
