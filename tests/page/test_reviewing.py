"""Reviewing edits, and the jobs' buttons."""

import ast
import re

from playwright.sync_api import expect

from tests.page.browser import edit_of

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
    editor.click("Undo")
    assert editor.copy_all() == f"We had {lunch} for lunch and [[gap:word]] for dinner."


def test_accepting_all_is_one_undo_step(editor):
    editor.paste(TWO_GAPS)
    lunch, dinner = editor.fill()
    editor.click("Accept all")
    assert editor.copy_all() == f"We had {lunch} for lunch and {dinner} for dinner."
    editor.click("Undo")
    assert editor.copy_all() == TWO_GAPS


def test_only_an_unsure_fill_says_so(editor_for, scripted, tiny):
    editor = editor_for(scripted, guessing=tiny)
    editor.paste("A [[gap:word]].")
    editor.fill()
    expect(editor.find("score")).to_have_text("score 60%")
    expect(editor.find("new")).to_have_css("border-bottom-style", "solid")
    editor.field("Model").select_option("guessing")
    editor.fill()
    expect(editor.find("score")).to_contain_text("unsure")
    expect(editor.find("new")).to_have_css("border-bottom-style", "dashed")


def test_the_good_part_is_kept_and_the_rest_masked(editor):
    editor.paste("It rained. [[gap:6]] We went home.")
    (fill,) = editor.fill()
    tokens = editor.find("proposal .lacuna-token")
    kept = "".join(tokens.all_text_contents()[:2])
    editor.click("Who wrote it")
    tokens.nth(1).hover()
    editor.click("Keep up to here")
    expect(editor.find("mask")).to_have_text(fill.removeprefix(kept).strip())
    assert editor.copy_all() == f"It rained. {fill} We went home."


def test_the_best_suggestion_is_on_show_and_one_key_away(editor):
    best, other = edit_of(CORRECT, ">", ">=", score=0.4), edit_of(CORRECT, "[0]", "[1]", score=0.1)
    heat = [{"start": other["start"], "end": other["end"], "value": 0.6}]
    editor.answer("fix", {"suggestions": [best, other], "heat": heat})
    editor.paste(CORRECT)
    assert editor.fill("Fix bugs") == [">="]
    expect(editor.message).to_contain_text("1 suggestion to review")
    expect(editor.find("score")).to_have_text("suggestion · score 40%")
    expect(editor.find("primary")).to_have_text("Use suggestion")
    expect(editor.find("heat")).to_have_text("[0]")
    expect(editor.find("legend")).to_contain_text("How likely the bug is here")
    editor.press("Escape")
    expect(editor.find("legend")).to_be_hidden()
    assert editor.copy_all() == CORRECT
    editor.press("ControlOrMeta+Enter")
    assert editor.copy_all() == CORRECT.replace(">", ">=")


def test_accept_all_leaves_a_suggestion_that_waits_beside_edits(editor):
    editor.answer("fix", {"suggestions": [edit_of(CORRECT, ">", ">=")]})
    editor.answer("proofread", {"edits": [edit_of(CORRECT, "Return", "Give")]})
    editor.paste(CORRECT)
    for job in ("Fix bugs", "Proofread"):
        editor.run(job)
    editor.click("Accept all")
    assert editor.copy_all() == CORRECT.replace("Return", "Give")
    expect(editor.message).to_have_text("1 suggestion to review.")


def test_an_added_word_is_accepted_from_then_on(editor):
    text = "We went to the libary. They walked to the the station."
    edits = [edit_of(text, "libary", "library", kind="spelling"), edit_of(text, "the the", "the", kind="repetition")]
    editor.answer("proofread", {"edits": edits}, {})
    editor.paste(text)
    editor.sending(lambda: editor.press("Alt+Shift+P"))
    expect(editor.find("score").first).to_contain_text("spelling")
    expect(editor.button("Retry this edit")).to_have_count(0)
    editor.click("Add to dictionary")
    expect(editor.find("proposal")).to_have_count(1)
    editor.reload()
    assert editor.run("Proofread")["dictionary"] == ["libary"]
    expect(editor.find("proposal")).to_have_count(0)


def test_a_flag_changes_nothing_until_it_is_used(editor):
    text = "I met Katherine. We liked Katherine, and thanked Katharine."
    editor.answer(
        "proofread", {"flags": [edit_of(text, "Katharine", "Katherine", kind="name", reason="spelt two ways")]}
    )
    editor.paste(text)
    editor.fill("Proofread")
    expect(editor.find("flag")).to_have_text("Katharine")
    assert editor.copy_all() == text
    editor.click("Use “Katherine”")
    assert editor.copy_all() == text.replace("Katharine", "Katherine")
    expect(editor.find("flags li")).to_have_count(0)


def test_rewrite_changes_the_selection_alone(editor):
    editor.paste("It was shut. We went home early. It rained.")
    editor.select(characters=19, from_end=11)
    assert editor.fill("Rewrite")
    editor.click("Accept all")
    rewritten = re.fullmatch(r"It was shut\. (.+) It rained\.", editor.copy_all())
    assert rewritten[1] != "We went home early."


def test_the_examples_run_the_model(editor):
    editor.paste("My own text.")
    assert len(editor.fill("A story")) == 2
    editor.reload()
    editor.switch_to("My own text.")
    editor.fill("A docstring")
    editor.click("Accept all")
    assert re.match(r"\w.*\n\nArgs:\n    path: \w", ast.get_docstring(ast.parse(editor.copy_all()).body[0]))


def test_a_review_needs_no_mouse(editor, context):
    editor.paste(TWO_GAPS)
    editor.sending(lambda: editor.press("ControlOrMeta+Enter"))
    best = editor.find("proposal ins").last.text_content()
    editor.press("Alt+Shift+J")
    expect(editor.find("running")).to_have_count(2)
    editor.press("Escape", "Alt+Shift+T", "ArrowRight")
    expect(editor.find("inspector p")).to_contain_text(best)
    editor.press("Tab")
    expect(editor.find("runner-up").first).to_be_focused()
    editor.press("Escape", "Alt+Shift+X", "Alt+Shift+A")
    expect(editor.find("proposal")).to_have_count(0)
    assert editor.copy_all() == f"We had [[gap:word]] for lunch and {best} for dinner."
    # Tab leaves the text only for two seconds after Escape.
    context.clock.set_fixed_time("2030-01-01")
    editor.press("ControlOrMeta+z", "Escape", "Tab")
    expect(editor.find("proposal")).to_have_count(1)
    expect(editor.content).not_to_be_focused()
    assert editor.copy_all() == TWO_GAPS
    editor.press("F1")
    expect(editor.page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Alt+Shift+A")


def test_no_stray_key_ends_a_review(editor):
    editor.paste("We had soup and good rice")
    editor.select(characters=9, from_end=0)
    editor.press("ControlOrMeta+e")
    waiting = editor.fill()
    for label, key in [("Hint", "Escape"), ("Hint", "Enter"), ("Traceback", "Escape"), ("Traceback", "Control+Enter")]:
        editor.field(label).press(key)
        expect(editor.button("Stop")).to_be_hidden()
    editor.content.focus()
    editor.press("Escape", "Alt+Shift+J", "Alt+Shift+A", "ControlOrMeta+Enter")
    editor.reload()
    expect(editor.find("proposal ins")).to_have_text(waiting)

    editor.press("ControlOrMeta+End", "Backspace")
    expect(editor.find("mask")).to_have_text("good rice")
    expect(editor.message).not_to_contain_text("to review")
    editor.press("ControlOrMeta+z")
    expect(editor.message).to_have_text("1 edit to review.")


def test_enter_in_an_empty_box_rewrites_nothing(editor):
    editor.paste("It was shut.")
    editor.field("Hint").press("Enter")
    expect(editor.field("Hint")).to_be_focused()
    expect(editor.button("Stop")).to_be_hidden()


def test_a_rewrite_is_retried_on_its_own_selection_after_a_reload(editor):
    editor.paste("It was shut. We went home early. It rained.")
    editor.select(characters=19, from_end=11)
    selection = editor.run("Rewrite")["selection"]
    editor.reload()
    assert editor.run("Retry")["selection"] == selection == {"start": 13, "end": 32}
