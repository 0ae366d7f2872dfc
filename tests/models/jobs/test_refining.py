"""Instructions add up."""

import re

import pytest

from lacuna import InputError
from lacuna.model.loading.catalog import SMALL_GUIDE
from lacuna.model.loading.guides import GuideChoice
from lacuna.model.runtime.hardware import hardware_options
from tests.helpers import quietly, run
from tests.reciting import Reciting

NOTE = "I can't come to the meeting tomorrow. Move it."
TOLD = ["Make it more polite", "Say that I have a dentist appointment", "End with a thank you"]
POLITE = "I can't come to the meeting tomorrow. Could you please move it?"
DENTIST = POLITE.replace(". ", ". I have a dentist appointment. ")


def refined(tiny, text, told, *answers, **fields):
    """The reply, and the requests that the guide read."""
    guide = Reciting.in_turn(*answers or ["Something else."])
    reply = run(tiny, text, "rewrite", guide=guide, earlier=told[:-1], instruction=told[-1], **fields)[1]
    return reply, [prompt.turns[-1] for prompt in guide.prompts]


@pytest.mark.slow
def test_three_instructions_in_a_row_hold_with_a_real_guide(tiny):
    guide, draft = GuideChoice(SMALL_GUIDE, hardware_options("cpu")).load(quietly), None
    for number, instruction in enumerate(TOLD):
        draft = run(tiny, NOTE, "rewrite", guide=guide, earlier=TOLD[:number], instruction=instruction, draft=draft)[
            1
        ].text
    for wanted in ("meeting tomorrow", "move|reschedule", "please|could|sorry", "dentist", r"thank[^.!]*[.!]$"):
        assert re.search(wanted, draft, re.IGNORECASE), draft


def test_without_a_draft_each_instruction_is_followed_in_turn(tiny):
    reply, requests = refined(tiny, NOTE, TOLD, POLITE, DENTIST, f"{DENTIST} Thank you.")
    assert (reply.text, reply.notes) == (f"{DENTIST} Thank you.", None)
    assert all(it in requests[2] for it in (DENTIST, *TOLD))


@pytest.mark.parametrize(("last", "answer"), [(TOLD[2], f"{POLITE} Thank you."), ("Make it shorter", POLITE)])
def test_what_an_earlier_instruction_added_is_not_dropped(tiny, last, answer):
    reply, _ = refined(tiny, NOTE, [*TOLD[:2], last], answer, draft=DENTIST)
    assert (reply.edits, {"dentist appointment" in it.reason for it in reply.flags}) == ((), {True})


def test_a_doubt_outlives_the_instructions_after_it(tiny):
    wrong = POLITE.replace("can't", "can")
    reply, _ = refined(tiny, NOTE, [TOLD[0], "Change 'please' to 'kindly'"], wrong)
    assert (reply.edits, "no longer says" in reply.notes[0]) == ((), True)


@pytest.mark.parametrize("draft", [None, "We meet on Tuesday.\r\n"])
def test_a_return_to_the_original_withdraws_the_draft(tiny, draft):
    told = ["Change Monday to Tuesday", "Change Tuesday to Monday"]
    reply, requests = refined(tiny, "We meet on Monday.\r\n", told, draft=draft)
    assert (reply.edits, reply.flags, requests, "withdrawn" in reply.notes[0]) == ((), None, [], True)


def test_an_instruction_that_changes_nothing_leaves_the_draft(tiny):
    reply, _ = refined(tiny, NOTE, TOLD[:2], POLITE, draft=POLITE)
    assert (reply.text, "nothing new" in reply.notes[0]) == (POLITE, True)


def test_a_draft_is_refined_around_its_blocks(tiny):
    text = "Just run this:\n\n```sh\nmake\n```\n\nIt's gonna take a while.\n"
    draft = text.replace("Just", "Please")
    reply, requests = refined(
        tiny, text, ["Be polite", "Be formal"], "Kindly run this:", "It will take a while.", draft=draft
    )
    assert (reply.text, len(requests)) == (text.replace("Just", "Kindly").replace("'s gonna", " will"), 2)


def test_earlier_instructions_need_a_latest_one(tiny):
    with pytest.raises(InputError, match="latest"):
        run(tiny, NOTE, "rewrite", earlier=TOLD)


def test_a_fact_that_a_draft_changed_may_come_back(tiny):
    text, right = "You gotta take 5 mg with water.", "You must take 5 mg with water."
    reply, _ = refined(tiny, text, ["Make it formal", "Keep the dose"], right, draft=right.replace("5", "50"))
    assert (reply.text, reply.flags) == (right, None)


def test_a_translation_is_refined_in_its_new_language(tiny):
    told, answer = ["Translate to JavaScript", "Use an arrow function"], "const twice = (n) => n * 2;"
    draft = "function twice(n) {\n  return n * 2;\n}\n"
    reply, (request,) = refined(tiny, "def twice(n):\n    return n * 2\n", told, answer, draft=draft)
    assert (reply.text, "```javascript" in request) == (f"{answer}\n", True)


def test_a_refinement_that_breaks_code_is_doubted(tiny):
    text = "def f(n):\n    return n\nx = f(1)\n"
    fields = {"selection": {"start": 0, "end": 23}, "draft": "def f(n: int):\n    return n\n"}
    reply, _ = refined(
        tiny, text, ["Add types", "Return its absolute value"], "def f(n: int):\n    return abs(n", **fields
    )
    assert (reply.text, "syntax error" in reply.notes[0]) == (text, True)


def test_an_addition_does_not_take_the_place_of_a_question(tiny):
    old = "I regret that I won't be able to attend the meeting tomorrow. Could we possibly reschedule it?"
    reply, _ = refined(tiny, old, TOLD[1:2], old.partition("Could")[0] + "I have a dentist appointment.")
    assert "reschedule" in reply.text


@pytest.mark.parametrize(("more", "is_kept"), [(" Thank you.", True), (" I am sorry.", False)])
def test_a_model_that_only_copies_is_made_to_go_on(tiny, more, is_kept):
    assert refined(tiny, NOTE, TOLD[2:], NOTE, more)[0].text == NOTE + more * is_kept


def test_what_a_model_wrote_is_still_its_own_after_a_rule(tiny):
    reply, _ = refined(tiny, NOTE, [TOLD[0], "Change 'meeting' to 'call'"], POLITE)
    assert [edit.origin for edit in reply.edits] == [None, "guide"]
