"""The page takes the user to what happened, and offers a way on from there."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import Watched, wait_until
from tests.page.browser import edit_of

FILLER = "The tide came in.\n" * 80
A_FRAME = {"step": 1, "phase": "draft", "gaps": []}


def test_a_run_off_the_screen_is_scrolled_to_and_its_colours_are_explained(editor_for, scripted):
    editor = editor_for(watched := Watched(scripted))
    watched.hold_after = 2
    editor.paste(f"{FILLER}We had [[gap:6]].\n{FILLER}")
    editor.click("Fill")
    wait_until(lambda: watched.is_held)
    expect(editor.find("running")).to_be_in_viewport()
    for meaning in ("a guess so far", "masked again", "by the denoiser", "by the guide", "unsure"):
        expect(editor.find("legend").get_by_text(meaning)).to_be_in_viewport()
    watched.may_step.set()
    expect(editor.find("proposal")).to_be_in_viewport()
    editor.press("ControlOrMeta+End")
    expect(editor.page.locator(".cm-line").last).to_be_in_viewport()
    editor.press("Alt+Shift+J")
    expect(editor.find("running")).to_be_in_viewport()


def test_next_and_previous_go_round_the_edits_and_no_key_ends_one_unseen(editor):
    words = ["first", "second", "third"]
    text = "".join(f"A {word} one.\n{FILLER}" for word in words)
    editor.answer("rewrite", {"edits": [edit_of(text, word, word.upper()) for word in words]})
    editor.paste(text)
    editor.run("Rewrite")
    expect(editor.content.get_by_text("FIRST", exact=True)).to_be_in_viewport()
    expect(editor.find("count")).to_have_text("1 of 3")
    moves = [(editor.click, "Next edit", 2), (editor.press, "F8", 3), (editor.press, "F8", 1)]
    for act, name, number in [*moves, (editor.click, "Previous edit", 3), (editor.press, "Shift+F8", 2)]:
        act(name)
        expect(editor.find("count")).to_have_text(f"{number} of 3")
        expect(editor.content.get_by_text(words[number - 1].upper(), exact=True)).to_be_in_viewport()
    editor.press("Alt+Shift+A", "Alt+Shift+A")
    expect(editor.find("count")).to_have_text(re.compile(r"\d of 2"))
    assert editor.copy_all() == text.replace("second", "SECOND")


def test_a_mask_of_line_breaks_and_one_partly_under_an_edit_can_be_seen(editor):
    text = "One two three.\n\n\nFour."
    editor.answer("rewrite", {"edits": [edit_of(text, "two", "2")]})
    editor.paste(text)
    editor.select(characters=2, from_end=5)
    editor.press("ControlOrMeta+e")
    expect(editor.find("break")).to_have_text(["↵", "↵"])
    editor.find("break").first.click()
    expect(editor.find("break")).to_have_count(0)
    editor.select(characters=9, from_end=9)
    editor.press("ControlOrMeta+e")
    editor.run("Rewrite")
    expect(editor.find("mask").filter(has_text="three")).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (390, 700)])
def test_each_panel_opens_in_sight_and_covers_no_control(editor, width, height):
    editor.page.set_viewport_size({"width": width, "height": height})
    editor.paste("def f():\n    return [[gap:1]]\n")
    editor.fill()
    editor.find("checks-opener").wait_for()
    for name in ("options", "checks", "timeline", "models", "settings"):
        editor.find(f"{name}-opener").click()
        expect(editor.find(name).locator("input, select, textarea").first).to_be_in_viewport(ratio=1)
        for control in editor.page.locator(".lacuna :is(footer, .lacuna-actions) :is(button, select):visible").all():
            expect(control).to_be_in_viewport(ratio=1)
        assert editor.page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_a_gap_that_comes_back_unchanged_is_retried_until_something_is_new(editor):
    editor.paste("We had fish.")
    editor.select(characters=4, from_end=1)
    editor.click("Mask as a shape")
    editor.click("Word")
    assert editor.fill() == []
    expect(editor.message).to_contain_text("Nothing new was written")
    expect(editor.find("mask")).to_have_count(0)
    expect(editor.button("Accept all")).to_be_hidden()
    editor.answer("fill", {}, {"edits": [edit_of("We had fish.", "fish", "rice")]})
    assert editor.run("Retry")["gaps"] == [{"start": 7, "end": 11, "shape": "word"}]
    expect(editor.find("proposal ins")).to_have_text("rice")


def test_retry_shows_no_text_twice(editor):
    editor.paste("We had [[gap:word]].")
    editor.field("Temperature").fill("0")
    shown = [*editor.fill(), *editor.fill("Retry")]
    editor.reload()
    shown += editor.fill("Retry this edit")
    assert len(set(shown)) == 3


@pytest.mark.parametrize("refusal", ["The answer lost a number.", {"notes": ["The answer lost a number."]}])
def test_a_refusal_is_retried_with_another_seed(editor, refusal):
    editor.answer("rewrite", refusal, {"edits": [edit_of("We had 5 eggs.", "had", "ate")]}, frames=[A_FRAME])
    editor.paste("We had 5 eggs.")
    editor.click("Rewrite")
    expect(editor.message).to_contain_text("lost a number")
    expect(editor.button("Retry")).to_be_visible()
    assert editor.sending(lambda: editor.press("Alt+Shift+R"))["seed"] == 1
    expect(editor.find("proposal ins")).to_have_text("ate")


def test_the_token_card_opens_in_sight_on_the_current_edit(editor):
    editor.paste(f"A [[gap:word]].\n{FILLER}We had [[gap:word]].\n{FILLER}")
    editor.fill()
    editor.press("F8")
    for scroll in (200, -400, 2000):
        editor.page.locator(".cm-scroller").evaluate("(node, by) => (node.scrollTop += by)", scroll)
        editor.press("Alt+Shift+T")
        expect(editor.find("inspector")).to_be_focused()
        expect(editor.find("inspector")).to_be_in_viewport(ratio=1)
        expect(editor.page.locator(".cm-line", has_text="We had").locator(".lacuna-inspected")).to_be_in_viewport()
        editor.press("Escape")
        expect(editor.content).to_be_focused()
