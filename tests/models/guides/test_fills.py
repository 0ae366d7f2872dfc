"""Fills in which both models take part."""

import re
from dataclasses import replace

import pytest

from benchmarks.diffusion import diffusion_in
from benchmarks.harness import events_of
from lacuna.events import Proposed, text_of
from lacuna.jobs.fill import fill, read_ahead
from lacuna.model.types import Likelihood
from lacuna.text.sentences import sentences_in
from tests.helpers import GUIDE, Scripted, run
from tests.reciting import Reciting

AREA = 'def area(width, height):\n    """Return the area of a rectangle."""\n'
STORY = "Mara rowed out before dawn. [[gap:paragraph]] That night she cooked the fish."


def edit_of(denoiser, guide, text, **fields):
    (edit,) = run(denoiser, text, guide=guide, **fields)[1].edits
    return edit


@pytest.mark.everyday
def test_a_line_condenses_from_noise_and_says_who_proposed_each_token(base, guide):
    frames, reply = run(base, AREA + "[[gap:line]]\n", guide=guide, steps=32)
    assert reply.text == AREA + "    return width * height\n"
    assert [frame.phase for frame in frames[:3]] == ["context", "lengths", "denoise"]
    figures, (edit,) = diffusion_in(frames, reply), reply.edits
    assert figures["noisy_frames"] >= figures["changing_frames"] / 2
    assert (text_of(frames[-1].gaps[0].pieces), Proposed.of(frames[-1].gaps[0].pieces)) == (edit.text, edit.proposed)
    assert reply.stats.guides == (GUIDE,)
    scores = [edit.score, *(other.score for other in edit.alternatives)]
    assert (sorted(scores, reverse=True), sum(scores) <= 1.00001) == (scores, True)


@pytest.mark.parametrize(
    "text", [AREA + "[[gap:line]]\n", "It was noon. [[gap:sentence]] We left.", "A [[gap:2]] sat."]
)
def test_what_was_read_ahead_is_not_read_again_and_changes_nothing(base, guide, monkeypatch, text):
    def prefixes_read(request):
        read, run_rows, prefill = [], guide._branches.passes.run, base._passes.prefill
        with monkeypatch.context() as patch:
            patch.setattr(base._passes, "prefill", lambda *given: read.append("denoiser") or prefill(*given))
            patch.setattr(
                guide._branches.passes,
                "run",
                lambda *given, predicts: read.extend(["guide"] * (not predicts)) or run_rows(*given, predicts=predicts),
            )
            return events_of(request, base, guide)[1].edits, read

    request = fill.request(text, fill.options(steps=4))
    base.forget(), guide.forget()
    edits, cold = prefixes_read(request)
    base.forget(), guide.forget()
    (none, ahead), (warm_edits, left) = prefixes_read(replace(request, run=read_ahead)), prefixes_read(request)
    # A sentence is ranked after another prompt than it is written after, which is left to read.
    assert (none, warm_edits, ahead + left) == ((), edits, cold)
    assert set(left) <= ({"guide"} if "sentence" in text else set())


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
    [
        "She got a pan. A fish lay there. She cooked slowly.",
        "It was calm. A pike bit. Its last sentence is near.",
        "It was calm. A pike bit. Tell the events that cause this.",
        "It was calm. A pike bit. I pulled it in.",
        "It is calm. She feels a tug. She pulls it in.",
        "It was calm. A pike bit. It got away from Olaf.",
        "It was calm. A pike bit. It got away from O'Neill.",
    ],
)
def test_a_draft_that_gives_the_ending_away_echoes_the_request_or_changes_its_voice_loses(tiny, spoiled):
    sound = "The lake was calm. A pike bit. It fought hard."
    assert edit_of(tiny, Reciting(lambda _: [spoiled, sound]), STORY).text == sound


@pytest.mark.parametrize(
    "told",
    [
        "The step was wet. A passage led to the lake. That is the story.",
        "“I see you. You are mine!” she said. It bit. It fought hard.",
        "It was calm. A fish as long as her arm, and too tough to cook, took the bait. It fought hard.",
    ],
)
def test_no_word_rules_a_draft_out_and_a_character_speaks_in_any_voice(tiny, told):
    other = "It was calm. A pike bit. I pulled it in."
    assert edit_of(tiny, Reciting(lambda _: [other, told]), STORY).text == told


def test_a_draft_does_not_close_a_quotation_that_goes_on(tiny):
    guide = Reciting(lambda _: ["We are not poor.”", "We are not poor."])
    assert edit_of(tiny, guide, "“We shall pay. [[gap:sentence]] Give it time,” he said.").text == "We are not poor."


def test_a_speech_that_runs_on_into_the_next_paragraph_is_left_open(tiny):
    text = "“We shall pay. [[gap:sentence]] Give it time.\n\n“And now, lunch.”"
    assert edit_of(tiny, Reciting.in_turn("We are not poor."), text).text == "We are not poor."


def test_a_long_story_is_read_with_no_request_and_without_the_ends_of_wrapped_lines(tiny):
    line = "The boats came in at dusk and the men stood about on the quay and"
    guide = Reciting.in_turn("It grew cold.")
    edit_of(tiny, guide, f"{line}\nsmoked. " * 12 + "[[gap:sentence]] We left.")
    assert (guide.prompts[0].turns, "\n" in guide.prompts[0].text) == ((), False)


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("It rained.|\n", " We ran. Sam fell. Night came. Day broke.", " We ran. Sam fell."),
        ("“It rained.”|\r\n\r\nDawn came.", " Jo ran. Sam fell.", " Jo ran. Sam fell."),
        ("It rained on the|", " roof. Jo ran. Sam fell.", " roof. Jo ran."),
        ("It rained.| Dawn came.", " Jo ran. Sam fell.", " Jo ran."),
        ("Some words.\r\n\r\n# Rain|\r\n", "Jo ran. Sam fell.", "\r\n\r\nJo ran. Sam fell."),
        ("- Buy milk.|\n- Go home.", " Pay cash. Smile.", " Pay cash."),
        ("import os\nx = 1|\nprint(y)\n", "y = x\n", "\ny = x"),
        ("import os\nx = 1\ny = |\nprint(y)\n", "x\n", "x"),
        ("def f(x):|\n", "return x\n", "\n    return x"),
    ],
)
def test_a_continuation_fits_the_place_of_the_cursor(tiny, text, written, expected):
    language = "python" if text.startswith(("import", "def")) else "prose"
    edit = edit_of(tiny, Reciting.in_turn(written), text.replace("|", "[[gap:continue]]"), language=language)
    assert edit.text in (expected, f"{expected} Night came.")


def test_a_text_goes_on_before_its_last_line_end(tiny):
    reply = run(tiny, "It rained.\r\n", guide=Reciting.in_turn(" Jo ran. Sam fell."), continues=True)[1]
    assert reply.text == "It rained. Jo ran. Sam fell.\r\n"


def test_the_denoiser_writes_it_all_where_the_guide_has_no_draft(base):
    assert len(sentences_in(edit_of(base, Reciting(lambda _: []), STORY, steps=2).text)) == 4


def test_a_draft_without_the_words_to_include_loses(base):
    edit = edit_of(base, Reciting.in_turn("It was late."), "We sat down. [[gap:sentence]] We left.", words=["soup"])
    assert all("soup" in each.text for each in (edit, *edit.alternatives))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“You’re late,” he said.\n\n“I was held up at the [[gap]]", "station.”"),
        ('He said, "I was at the [[gap]]\n\nShe left.', 'station."'),
        ("“I was held up at the [[gap]],” he said.", "station"),
        ('It is lost. The 6" nail is in the [[gap]]', "station."),
    ],
)
@pytest.mark.parametrize("guide", [None, Reciting.in_turn("station.")])
def test_an_open_quotation_is_closed(tiny, guide, text, expected):
    def script(texts, row):
        return {"." if texts[row - 1] in ("", " station") else " station": 0.9}

    assert edit_of(Scripted(tiny.vocabulary, script), guide, text, language="prose").text == expected


def test_a_block_under_a_lone_comment_is_a_whole_statement_of_the_files_language(tiny):
    def recite(prompt):
        return ["\n".join(lines) if prompt.startswith("```sql\n") else "#\n"]

    lines = ["SELECT author, COUNT(*)", "FROM books", "GROUP BY author;"]
    text = "-- Count the books of each author, most first.\n[[gap:block]]\n"
    assert edit_of(tiny, Reciting(recite), text, filename="report.sql").text == "\n".join(lines)
