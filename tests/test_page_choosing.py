"""Reviewing edits, and the jobs' buttons."""

import ast
import re

from playwright.sync_api import expect

from tests.helpers import serving
from tests.models.jobs.test_fix import BUGGY, CORRECT

TWO_GAPS = "We had [[gap:word]] for lunch and [[gap:word]] for dinner."


def test_each_edit_is_retried_accepted_and_undone_by_itself(editor):
    editor.paste(TWO_GAPS)
    _, dinner = editor.fill()
    request = editor.sending(editor.button("Retry this edit").first.click)
    assert (request["seed"], request["gaps"][1]["pieces"]) == (1, [dinner])
    lunch, same_dinner = editor.find("proposal ins").all_text_contents()
    for _ in range(2):
        editor.button("Accept this edit").first.click()
    assert (same_dinner, editor.copy_all()) == (dinner, f"We had {lunch} for lunch and {dinner} for dinner.")
    editor.button("Undo").click()
    assert editor.copy_all() == f"We had {lunch} for lunch and [[gap:word]] for dinner."


def test_accepting_all_is_one_undo_step(editor):
    editor.paste(TWO_GAPS)
    editor.fill()
    editor.button("Accept all").click()
    editor.button("Undo").click()
    assert editor.copy_all() == TWO_GAPS


def test_an_unsure_fill_says_so(open_editor, tiny):
    with serving(lambda report: tiny) as address:
        editor = open_editor(address)
        editor.paste("A [[gap]].")
        editor.fill()
        expect(editor.find("score")).to_contain_text("unsure")
        expect(editor.find("proposal ins")).to_have_css("border-bottom-style", "dashed")
        editor.page.close()


def test_the_good_part_is_kept_and_the_rest_masked(editor):
    editor.paste("It rained. [[gap:sentence]] We went home.")
    (sentence,) = editor.fill()
    tokens = editor.find("proposal .lacuna-token")
    kept = "".join(tokens.all_text_contents()[:2])
    tokens.nth(1).hover()
    editor.button("Keep up to here").click()
    expect(editor.find("mask")).to_have_text(sentence.removeprefix(kept).strip())
    assert editor.copy_all() == f"It rained. {sentence} We went home."


def test_fix_shows_its_heat_and_a_word_diff(editor):
    editor.paste(BUGGY)
    assert editor.fill("Fix bugs") == ["best"]
    expect(editor.find("proposal del")).to_have_text("numbers")
    editor.button("Reject this edit").click()
    expect(editor.find("heat").last).to_have_text("numbers")
    editor.press("Escape")
    expect(editor.find("heat")).to_have_count(0)


def test_unconvincing_suggestions_wait_to_be_asked_for(editor):
    editor.paste(CORRECT)
    assert editor.fill("Fix bugs") == []
    expect(editor.message).to_contain_text("Nothing looks convincingly wrong")
    editor.button("Show weaker ideas").click()
    expect(editor.button("Next alternative")).to_contain_text("1/5")


def test_proofread_and_rewrite_keep_to_the_selection(editor):
    editor.paste("The libary was shut. We went to the libary.")
    editor.select(characters=22, from_end=0)
    editor.fill("Proofread")
    editor.button("Accept all").click()
    assert editor.copy_all() == "The libary was shut. We went to the library."
    editor.select(characters=23, from_end=0)
    request = editor.sending(editor.button("Rewrite").click)
    assert request["selection"] == {"start": 21, "end": 44}


def test_the_examples_run_the_model(editor):
    editor.paste("My own text.")
    assert editor.fill("A story")
    editor.button("Undo").click()
    assert editor.copy_all() == "My own text."
    editor.sending(editor.button("A bug").click)
    expect(editor.find("proposal")).to_have_count(1)
    editor.fill("A docstring")
    editor.button("Accept all").click()
    assert re.match(r"\w.*\n\nArgs:\n    path: \w", ast.get_docstring(ast.parse(editor.copy_all()).body[0]))


def test_a_review_needs_no_mouse(editor):
    editor.paste(TWO_GAPS)
    editor.sending(lambda: editor.press("ControlOrMeta+Enter"))
    best = editor.find("proposal ins").last.text_content()
    editor.press("Alt+Shift+J")
    expect(editor.find("running")).to_have_count(2)
    editor.press("Escape", "Alt+Shift+T", "ArrowRight")
    expect(editor.find("inspector p")).to_contain_text(best)
    editor.press("Tab")
    expect(editor.find("runner-up").first).to_be_focused()
    editor.press("Escape", "Alt+Shift+A", "Alt+Shift+X")
    expect(editor.find("proposal")).to_have_count(0)
    assert editor.copy_all() == f"We had [[gap:word]] for lunch and {best} for dinner."
    editor.press("Escape", "Tab")
    expect(editor.button("Undo")).to_be_focused()
    editor.press("F1")
    expect(editor.page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Alt+Shift+A")
