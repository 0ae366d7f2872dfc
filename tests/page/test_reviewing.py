"""Reviewing edits, and the jobs' buttons."""

import ast
import re

from playwright.sync_api import expect

from tests.helpers import eager

CORRECT = '''def largest(numbers):
    """Return the largest of the numbers."""
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
'''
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
    lunch, dinner = editor.fill()
    editor.button("Accept all").click()
    assert editor.copy_all() == f"We had {lunch} for lunch and {dinner} for dinner."
    editor.button("Undo").click()
    assert editor.copy_all() == TWO_GAPS


def test_only_an_unsure_fill_says_so(editor_for, scripted, tiny):
    editor = editor_for(scripted, guessing=tiny)
    editor.paste("A [[gap:word]].")
    editor.fill()
    expect(editor.find("score")).to_have_text("60%")
    expect(editor.find("proposal ins")).to_have_css("border-bottom-style", "solid")
    editor.page.get_by_label("Model", exact=True).select_option("guessing")
    editor.fill()
    expect(editor.find("score")).to_contain_text("unsure")
    expect(editor.find("proposal ins")).to_have_css("border-bottom-style", "dashed")


def test_the_good_part_is_kept_and_the_rest_masked(editor):
    editor.paste("It rained. [[gap:6]] We went home.")
    (fill,) = editor.fill()
    tokens = editor.find("proposal .lacuna-token")
    kept = "".join(tokens.all_text_contents()[:2])
    tokens.nth(1).hover()
    editor.button("Keep up to here").click()
    expect(editor.find("mask")).to_have_text(fill.removeprefix(kept).strip())
    assert editor.copy_all() == f"It rained. {fill} We went home."


def test_the_example_bug_is_shown_with_its_heat_and_a_word_diff(editor_for, base):
    editor = editor_for(eager(base))
    assert editor.fill("A bug")[-1] == "number"
    expect(editor.find("proposal del")).to_have_text("numbers")
    editor.button("Reject this edit").click()
    expect(editor.find("heat").filter(has_text="numbers").last).to_be_visible()
    editor.press("Escape")
    expect(editor.find("heat")).to_have_count(0)


def test_unconvincing_suggestions_wait_to_be_asked_for(real_editor):
    editor = real_editor
    editor.paste(CORRECT)
    editor.select(characters=11, from_end=1)
    assert editor.fill("Fix bugs") == []
    expect(editor.message).to_contain_text("Nothing looks convincingly wrong")
    editor.button("Show weaker ideas").click()
    expect(editor.button("Next alternative")).to_contain_text("1/5")
    expect(editor.button("Show weaker ideas")).to_be_hidden()


def test_proofread_keeps_to_the_selection(real_editor):
    editor = real_editor
    editor.paste("The museuum was shut. We went to the libary.")
    editor.select(characters=22, from_end=0)
    editor.sending(lambda: editor.press("Alt+Shift+P"))
    editor.button("Accept all").click()
    assert editor.copy_all() == "The museuum was shut. We went to the library."


def test_an_added_word_is_accepted_from_then_on(real_editor):
    editor = real_editor
    editor.paste("We went to the libary. They walked to the the station.")
    editor.fill("Proofread")
    expect(editor.find("score").first).to_contain_text("spelling")
    editor.button("Add word to your dictionary").click()
    expect(editor.find("proposal")).to_have_count(1)
    editor.page.reload()
    editor.page.get_by_text("Proofreading options").click()
    editor.page.get_by_label("repetition").uncheck()
    request = editor.sending(editor.button("Proofread").click)
    assert (request["dictionary"], request["ignore"]) == (["libary"], ["repetition"])
    expect(editor.find("proposal")).to_have_count(0)


def test_a_flag_changes_nothing_until_it_is_used(real_editor):
    editor, text = real_editor, "I met Katherine. We liked Katherine, and thanked Katharine."
    editor.paste(text)
    editor.fill("Proofread")
    expect(editor.find("flag")).to_have_text("Katharine")
    assert editor.copy_all() == text
    editor.button("Use “Katherine”").click()
    assert editor.copy_all() == text.replace("Katharine", "Katherine")
    expect(editor.find("flags li")).to_have_count(0)


def test_rewrite_changes_the_selection_alone(editor):
    editor.paste("It was shut. We went home early. It rained.")
    editor.select(characters=19, from_end=11)
    assert editor.fill("Rewrite")
    editor.button("Accept all").click()
    rewritten = re.fullmatch(r"It was shut\. (.+) It rained\.", editor.copy_all())
    assert rewritten[1] != "We went home early."


def test_the_examples_run_the_model(editor):
    editor.paste("My own text.")
    assert len(editor.fill("A story")) == 2
    editor.button("Undo").click()
    assert editor.copy_all() == "My own text."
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
    # Tab leaves the text only for two seconds after Escape.
    editor.page.clock.set_fixed_time("2030-01-01")
    editor.press("Escape", "Tab")
    expect(editor.button("Undo")).to_be_focused()
    editor.press("F1")
    expect(editor.page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Alt+Shift+A")
