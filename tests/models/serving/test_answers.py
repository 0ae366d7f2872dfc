"""What a served model writes, in the ways that models really answer, and where it then stands."""

from random import Random

import pytest

from lacuna.events import Frame, text_of
from tests.helpers import Ending
from tests.standin import KINDS, standing_in

HEAD = "def total(prices):\n    result = 0\n    for price in prices:\n"
TAIL = "\n    return result\n"
LINE, WEAK = "        result += price", "        result = price"
TOTAL = f"{HEAD}[[gap:line]]{TAIL}"
LEAD = "    result = 0\n    for price in prices:\n"


@pytest.fixture
def unsure(tiny):
    return Ending(tiny.vocabulary, {WEAK: 0.2, "        result -= price": 0.2, "        result = 1": 0.2, "    x": 0.4})


def filled(denoiser, text, *answers, kind="openai", options=None, **traits):
    with standing_in(kind, *answers, **traits) as server:
        return server.editor(denoiser).fill(text, **options or {})


@pytest.mark.parametrize(
    "answer",
    [
        f"```python\n{LEAD}{LINE}{TAIL}```",
        f"Sure! Here it is:\n\n```py\n{HEAD}{LINE}{TAIL}```\n\nThis adds each price.",
        f"<think>\n{LEAD}        pass\nNo.</think>\n```python\n{LEAD}{LINE}{TAIL}```",
        f"```python\n    for price in prices:\n{LINE}\n```",
        f"```python\n{LEAD}        # Add it.\n{LINE}{TAIL}```",
        f"```python\n{LEAD}{LINE}{TAIL}```".replace("    ", "\t").replace("\n", "\r\n"),
        f"```\n{LINE.strip()}\n```",
        f"The missing line is:\n\n{LINE.strip()}",
        LINE,
        LINE.strip(),
    ],
)
def test_a_line_is_found_in_any_form_of_answer(unsure, answer):
    reply = filled(unsure, TOTAL, answer)
    assert (reply.text, reply.edits[0].origin) == (HEAD + LINE + TAIL, "served")


@pytest.mark.parametrize("kind", KINDS)
def test_the_denoiser_goes_first_and_the_served_draft_joins_it(unsure, kind):
    answer = f"\n{LINE}{TAIL}" if kind == "llama.cpp" else f"```python\n{LEAD}{LINE}{TAIL}```"
    with standing_in(kind, answer) as server:
        *frames, reply = server.editor(unsure).stream("fill", TOTAL)
    phases = [frame.phase for frame in frames]
    waiting = frames[phases.index("served")]
    assert "denoise" in phases[: phases.index("served")]
    assert text_of(waiting.gaps[0].pieces) in [it.text for it in reply.edits[0].alternatives]
    assert (reply.text, reply.stats.guides) == (HEAD + LINE + TAIL, tuple(server.models))
    assert {piece.by for piece in frames[-1].gaps[0].pieces if piece.text.strip()} == {"served"}
    ((_, body),) = server.asked
    assert all(side.strip() in "".join(it["content"] for it in body["messages"]) for side in (HEAD, TAIL))


@pytest.mark.parametrize(
    ("kind", "path", "sides"),
    [
        ("ollama", "/api/generate", ("prompt", "suffix")),
        ("llama.cpp", "/infill", ("input_prefix", "input_suffix")),
        ("mercury", "/v1/fim/completions", ("prompt", "suffix")),
    ],
)
def test_a_model_that_fills_in_the_middle_is_given_both_sides(unsure, kind, path, sides):
    with standing_in(kind, LINE, fills_middle=True) as server:
        assert server.editor(unsure).fill(TOTAL).text == HEAD + LINE + TAIL
    assert [(it, *map(body.get, sides)) for it, body in server.asked] == [(path, HEAD, TAIL)]


def test_an_opening_that_is_sent_back_is_no_part_of_the_draft_and_notes_are_told(unsure):
    with standing_in("llama.cpp", lambda body: f"{body['messages'][-1]['content']}\n{LINE}{TAIL}") as server:
        assert server.editor(unsure).fill(TOTAL, instruction="Add it up").text == HEAD + LINE + TAIL
    assert "Follow these notes: Add it up." in server.asked[0][1]["messages"][0]["content"]


def test_mercurys_states_are_shown_as_noise_and_only_the_last_counts(unsure):
    lines = ["        zq ## ?", "        result ?= prxe", LINE]
    with standing_in("mercury", [f"```python\n{LEAD}{it}{TAIL}```" for it in lines]) as server:
        *frames, reply = server.editor(unsure).stream("fill", TOTAL)
    shown = [frame.gaps[0].pieces for frame in frames if frame.phase == "served"][1:]
    assert [text_of(pieces) for pieces in shown] == lines
    assert {(piece.state, piece.by) for pieces in shown for piece in pieces} == {("noise", "served")}
    assert (reply.text, server.asked[0][1]["diffusing"]) == (HEAD + LINE + TAIL, True)


def test_a_long_body_keeps_its_own_closing_brackets_and_the_files_tabs(tiny):
    body = "\n".join(f"\tif n == {n} {{\n\t\treturn {n * n}\n\t}}" for n in range(9)) + "\n\treturn -1"
    head, tail = "package main\n\nfunc square(n int) int {\n", "\n}\n"
    denoiser = Ending(tiny.vocabulary, {"    return 0": 0.1, "    return 1": 0.1, "    ???": 0.8})
    answer = f"```go\n{head}{body}{tail}\nfunc main() {{\n}}\n```"
    text, options = f"{head}[[gap:block]]{tail}".replace("\n", "\r\n"), {"language": "go"}
    assert filled(denoiser, text, answer, options=options).text == (head + body + tail).replace("\n", "\r\n")


@pytest.mark.parametrize("answer", ["len(values)", "```python\n    return sum(values) / len(values) + 1\n```"])
def test_a_part_of_a_line_stops_where_the_line_goes_on(tiny, answer):
    denoiser = Ending(tiny.vocabulary, {" 2": 0.2, " 3": 0.2, " ?": 0.6})
    text = "def mean(values):\n    return sum(values) / [[gap]] + 1\n"
    assert filled(denoiser, text, answer).text == text.replace("[[gap]]", "len(values)")


@pytest.mark.parametrize(
    "answer",
    [
        "<text>Mara opened the gate. She took the hill road. By noon she had reached the</text>",
        "Here is the passage:\n\nMara opened the gate. She took the hill road. By noon she had reached the river.",
        "She took the hill road.\n\nLet me know if you would like another!",
    ],
)
def test_a_sentence_is_found_between_its_neighbours(tiny, answer):
    text = "Mara opened the gate. [[gap:sentence]] By noon she had reached the river."
    reply = filled(Ending(tiny.vocabulary, {" It was a gate.": 1.0}), text, answer)
    assert reply.text == text.replace("[[gap:sentence]]", "She took the hill road.")


def test_a_draft_that_does_not_parse_is_asked_for_again_and_never_beats_one_that_does(unsure):
    broken = "        result += (price"
    assert filled(unsure, TOTAL, broken, LINE).text == HEAD + LINE + TAIL
    (edit,) = filled(unsure, TOTAL, broken).edits
    assert broken not in [it.text for it in (edit, *edit.alternatives)]


def test_no_probabilities_are_no_certainty_and_agreement_counts(tiny, unsure):
    unknown, sure, unlikely = (
        filled(unsure, TOTAL, LINE, log_probability=nats).edits[0].score for nats in (None, 0.0, -3.0)
    )
    assert unlikely < unknown < 0.65
    assert unknown < sure < 0.9
    assert filled(unsure, TOTAL, WEAK).edits[0].score > unknown
    with standing_in("openai", "<text>Please send it.</text>") as server:
        edits = server.editor(tiny).rewrite("Send it.", instruction="Make it polite", language="prose").edits
    assert edits
    assert all(edit.score <= 0.5 and edit.origin == "served" for edit in edits)


def test_control_tokens_in_a_document_stay_text(tiny):
    text = 'END = "<|im_end|>"\nOPEN = "[INST]"\n[[gap:line]]\n'
    denoiser = Ending(tiny.vocabulary, {"x = ?": 1.0})
    with standing_in(
        "ollama", lambda body: body["prompt"].split("\n")[0].replace("END", "STOP"), fills_middle=True
    ) as it:
        reply = it.editor(denoiser).fill(text, language="python")
    assert reply.edits[0].text == 'STOP = "<|im_end|>"'
    assert not any(token in it.asked[0][1]["prompt"] for token in ("<|im_end|>", "[INST]"))


def test_fast_is_the_denoiser_alone(unsure):
    with standing_in("openai", LINE) as server:
        server.editor(unsure).fill(TOTAL, steps=4)
    assert server.seen == []


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_answered_the_text_around_a_gap_is_frozen(tiny, seed):
    random = Random(seed)
    parts = ["```", "python", "\n", "\r\n", "\t", "    ", LEAD, LINE, TAIL, "<text>", "</text>", "<think>", ":", "é😀"]
    answers = ["".join(random.choices([*parts, "\u2028", "\0"], k=random.randint(0, 12))) for _ in range(12)]
    with standing_in(KINDS[seed % 4], *answers, fills_middle=seed > 3, log_probability=-0.1) as server:
        for marker, language in [("line", "python"), ("block", "python"), ("sentence", "prose"), ("word", "prose")]:
            *frames, reply = server.editor(Ending(tiny.vocabulary, {" a": 1.0})).stream(
                "fill", f"{HEAD}[[gap:{marker}]]{TAIL}", language=language
            )
            assert reply.text.startswith(HEAD)
            assert reply.text.endswith(TAIL)
            assert all(isinstance(it, Frame) for it in frames)
            assert not any(character in reply.text for character in "\0\r")
