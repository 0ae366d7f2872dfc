"""A draft reads as text, with one set of controls; and the instructions that made it."""

import json

import pytest
from playwright.sync_api import expect

from tests.page.browser import edit_of

LETTER = "We got your order. It will ship in 3 days. Sorry, it is really very late."
CHANGES = [("got", "received"), ("ship", "be shipped"), (" really very", "")]
FORMAL = "We received your order. It will be shipped in 3 days. Sorry, it is late."
CODE = "def add(a, b):\n    return a - b\n"


def reply(*changes):
    return {"edits": [edit_of(LETTER, old, new) for old, new in changes]}


@pytest.fixture
def drafted(editor):
    editor.answer("rewrite", reply(*CHANGES))
    editor.paste(LETTER)
    editor.tell("Hint", "Make it formal")
    return editor


def test_the_text_holds_the_new_words_and_nothing_else_until_the_old_are_asked_for(drafted):
    editor = drafted
    expect(editor.content).to_have_text(FORMAL)
    expect(editor.find("cut")).to_have_attribute("title", "Removes “ really very”")
    expect(editor.content.get_by_role("button")).to_have_count(0)
    editor.press("Alt+Shift+O")
    expect(editor.find("old")).to_have_text(LETTER)
    expect(editor.find("old del")).to_have_text([old for old, _ in CHANGES])
    expect(editor.page.locator(".cm-line")).to_have_text(FORMAL)
    editor.click("Old text")
    expect(editor.content).to_have_text(FORMAL)


@pytest.mark.parametrize("width", [1280, 800])
def test_one_card_is_about_the_current_edit_and_covers_no_word(drafted, width):
    editor = drafted
    editor.page.set_viewport_size({"width": width, "height": 720})
    expect(editor.find("was")).to_have_text("got")
    card, line = editor.find("card").bounding_box(), editor.page.locator(".cm-line").bounding_box()
    assert card["x"] >= line["x"] + line["width"] or card["y"] >= line["y"] + line["height"]
    editor.content.get_by_text("shipped").click()
    expect(editor.find("current")).to_have_text("be shipped")
    editor.click("Accept this edit")
    expect(editor.find("was")).to_have_text("really very")
    editor.click("Reject this edit")
    expect(editor.find("was")).to_have_text("got")
    assert editor.copy_all() == LETTER.replace("ship", "be shipped")


def test_no_button_ends_an_edit_that_is_out_of_sight(editor):
    text = LETTER + "\nIt rained." * 90
    editor.answer("rewrite", reply(CHANGES[0]))
    editor.paste(text)
    editor.run("Rewrite")
    editor.press("ControlOrMeta+End")
    expect(editor.button("Accept this edit")).to_be_hidden()
    editor.click("Go to the edit")
    expect(editor.find("proposal")).to_be_in_viewport()
    editor.click("Accept this edit")
    assert editor.copy_all() == text.replace("got", "received")


def test_a_draft_of_code_has_the_colours_of_code(editor):
    editor.answer("rewrite", {"edits": [edit_of(CODE, "return a - b", 'if a:\n        return "a"')]})
    editor.paste(CODE)
    editor.run("Rewrite")
    expect(editor.find("proposal .tok-keyword")).to_have_text(["if", "return"])
    assert "".join(editor.find("proposal .tok-string").all_text_contents()) == '"a"'


def test_who_wrote_a_token_is_a_view_to_turn_on(editor):
    text = "We had [[gap]]."
    piece = {"text": "tea", "state": "settled", "p": 0.5, "step": 1, "by": "served"}
    frames = [
        {"step": 0, "phase": "queued", "gaps": [], "ahead": 2},
        {"step": 1, "phase": "served", "gaps": [{"start": 7, "end": 14, "pieces": [piece]}]},
    ]
    editor.answer("fill", {"edits": [edit_of(text, "[[gap]]", "tea")]}, frames=frames)
    editor.paste(text)
    editor.fill()
    token = editor.find("by-served")
    token.hover()
    expect(token).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(editor.find("inspector")).to_be_hidden()
    expect(editor.find("legend")).to_be_hidden()
    editor.click("Who wrote it")
    token.hover()
    expect(token).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(editor.find("legend").get_by_text("by your model")).to_be_visible()
    expect(editor.find("author")).to_have_text("From your model")
    expect(editor.find("inspector p")).not_to_contain_text("%")
    expect(editor.field("Timeline")).to_have_attribute("max", "1")


def test_a_draft_in_doubt_reads_as_text_and_is_accepted_only_on_purpose(editor):
    doubt = "The old text says 3 days."
    flags = [
        edit_of(LETTER, "got", "received", kind="wording", reason="part of the same answer"),
        edit_of(LETTER, "3", "5", kind="wording", reason=doubt),
    ]
    editor.answer("rewrite", {"flags": flags, "notes": [f"Check the draft. {doubt}"]})
    editor.paste(LETTER)
    editor.run("Rewrite")
    expect(editor.find("proposal.lacuna-low")).to_have_text("5")
    expect(editor.find("reason")).to_have_text(doubt)
    expect(editor.message).to_have_text("2 edits in doubt.")
    expect(editor.find("primary")).to_have_text("Retry")
    editor.click("Accept anyway")
    assert editor.copy_all() == LETTER.replace("got", "received").replace("3", "5")


def test_what_a_rewrite_affects_or_adds_unasked_is_listed_once_and_is_no_edit(editor):
    text = CODE + "\nadd(1, 2)\n"
    call = edit_of(text, "add(1, 2)", "add(1, 2)", kind="name", reason="it lacks c")
    extra = edit_of(text, "a - b", "a - b  # minus", kind="wording", reason="you did not ask for this")
    editor.answer("rewrite", {"edits": [edit_of(text, "b)", "b, c)")], "flags": [call, extra]})
    editor.paste(text)
    editor.press("ControlOrMeta+Home", "Shift+End")
    for _ in range(2):
        editor.sending(lambda: editor.press("Alt+Shift+W"))
    expect(editor.message).to_contain_text("1 edit to review. 2 places to check.")
    expect(editor.find("flags li").first.get_by_role("button")).to_have_text(["add(1, 2)", "Dismiss"])


@pytest.mark.parametrize(("level", "main"), [("likely", "Use suggestion"), ("possible", "Fix bugs")])
def test_only_a_likely_bug_takes_the_main_button(editor, level, main):
    reason = "`-` may be wrong."
    found = {"suggestions": [edit_of(CODE, "-", "+")], "finding": {"level": level, "reason": reason}}
    editor.answer("fix", found | {"notes": [reason]})
    editor.paste(CODE)
    editor.run("Fix bugs")
    expect(editor.find("primary")).to_have_text(main)
    expect(editor.message.locator("code")).to_have_text("-")
    assert (editor.message.get_attribute("data-tone") == "warning") == (level == "likely")
    editor.click("Use suggestion")
    assert editor.copy_all() == CODE.replace("-", "+")


def test_no_bug_leaves_the_code_unmarked(editor):
    heat = [{"start": 0, "end": 3, "value": 0.6}]
    editor.answer("fix", {"heat": heat, "finding": {"level": "none", "reason": "No bug."}, "notes": ["No bug."]})
    editor.paste(CODE)
    editor.run("Fix bugs")
    expect(editor.message).to_have_text("No bug.")
    expect(editor.find("heat")).to_have_count(0)


def test_instructions_are_listed_outlast_a_reload_and_can_be_taken_back(drafted):
    editor = drafted
    editor.answer("rewrite", reply(("got", "have")), reply(("late", "slow")))
    editor.tell("Refine", "Be <b>brief</b>")
    editor.field("Refine").fill("Not sent ye")
    editor.reload()
    expect(editor.field("Refine")).to_have_value("Not sent ye")
    expect(editor.find("asked span")).to_have_text(["Make it formal", "Be <b>brief</b>"])
    request = editor.run("Take back “Make it formal”")
    assert (request["instruction"], "earlier" in request) == ("Be <b>brief</b>", False)
    expect(editor.find("proposal")).to_have_text(["slow"])
    editor.click("Take back “Be <b>brief</b>”")
    expect(editor.content).to_have_text(LETTER)
    expect(editor.find("asked")).to_be_hidden()


def test_an_instruction_has_the_main_button_only_until_it_has_run_or_the_text_is_another(drafted):
    editor, box = drafted, drafted.field("Hint")
    editor.click("Accept all")
    expect(editor.find("primary")).to_have_text("Proofread")
    expect(box).to_have_value("")
    box.press("ArrowUp")
    expect(box).to_have_value("Make it formal")
    expect(editor.find("primary")).to_have_text("Rewrite")
    editor.copy_all()
    editor.paste("Another text.")
    expect(editor.find("primary")).to_have_text("Proofread")


def test_continue_writes_at_the_cursor_and_goes_on_from_what_was_accepted(editor):
    editor.answer("fill", {"edits": [{"start": 10, "end": 10, "text": " We left.", "score": 0.9}]})
    editor.paste("It rained.")
    assert editor.run("Continue from here")["gaps"] == [{"start": 10, "end": 10, "shape": "continue"}]
    editor.click("Reject all")
    expect(editor.content).to_have_text("It rained.")
    editor.sending(lambda: editor.press("Alt+Shift+C"))
    editor.press("ControlOrMeta+Enter")
    expect(editor.content).to_have_text("It rained. We left.")
    assert editor.run("Continue from here")["gaps"][0]["start"] == len("It rained. We left.")


def test_a_notebook_of_ten_megabytes_opens_and_a_larger_one_is_told_its_own_limit(editor):
    def notebook(megabytes):
        output = {"output_type": "stream", "name": "stdout", "text": "x" * megabytes * 10**6}
        cell = {"cell_type": "code", "source": "print(1)", "metadata": {}, "outputs": [output], "execution_count": 1}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()

    editor.open("large.ipynb", notebook(15))
    expect(editor.message).to_contain_text("has 15.1 MB, and the page takes notebooks of up to 15 MB")
    editor.open("plots.ipynb", notebook(10))
    expect(editor.content).to_contain_text("print(1)")
    assert editor.downloaded().path().read_bytes() == notebook(10)


def test_a_card_under_the_text_does_not_push_its_edit_out_of_sight(editor):
    text = "It rained.\n" * 15 + LETTER + "\nIt rained." * 30
    editor.page.set_viewport_size({"width": 800, "height": 720})
    editor.answer("rewrite", {"edits": [edit_of(text, "got", "received")]})
    editor.paste(text)
    editor.press("ControlOrMeta+Home")
    editor.tell("Hint", "Make it formal")
    expect(editor.find("proposal")).to_be_in_viewport(ratio=1)
    expect(editor.button("Accept this edit")).to_be_visible()


@pytest.mark.parametrize("lines_above", [0, 80])
def test_an_addition_taller_than_the_window_is_shown_from_its_start(editor, lines_above):
    text = "x = 1\n" * lines_above + CODE + "y = 2\n" * 80
    at, added = text.index("    return"), "    first()\n" + "    more()\n" * 60
    editor.answer("rewrite", {"edits": [{"start": at, "end": at, "text": added, "score": 0.9}]})
    editor.paste(text)
    editor.run("Rewrite")
    expect(editor.find("new").first).to_be_in_viewport(ratio=1)
    expect(editor.button("Accept this edit")).to_be_visible()
