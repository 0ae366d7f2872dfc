"""Ways in which work could be damaged or lost."""

import ast
import json
import re
import string

import pytest
from playwright.sync_api import expect

from tests.helpers import Watched, wait_until
from tests.page.browser import edit_of

FUNCTION = "def twice(x):\n    return 2 * x\n"
LINES = "We had soup.\nThen we left.\nIt was late.\nWe slept well.\n"
ON_A_MAC = "Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })"
TYPE_WITH_OPTION = """(node, letters) => [...letters].filter((letter) => {
  const keys = { key: "Å", code: `Key${letter}`, altKey: true, shiftKey: true, bubbles: true, cancelable: true };
  return !node.dispatchEvent(new KeyboardEvent("keydown", keys));
})"""
# Until `release()`, this tab's timers wait, and so it saves nothing.
HOLD_SAVES = """() => {
  const [usual, held] = [setTimeout, []];
  window.setTimeout = (action, delay) => (delay === 300 ? held.push(action) : usual(action, delay));
  window.release = () => ((window.setTimeout = usual), held.forEach((action) => action()));
}"""


def review(editor, text, *changes):
    editor.answer("rewrite", {"edits": [edit_of(text, old, new) for old, new in changes]})
    editor.paste(text)
    editor.run("Rewrite")


def test_no_key_beside_a_waiting_docstring_breaks_the_code(editor):
    editor.paste(FUNCTION)
    editor.fill("Add docstrings")
    for key in ("Delete", "Backspace", "ControlOrMeta+Backspace"):
        editor.press("F8", key)
        expect(editor.message).to_contain_text("1 edit beside the cursor rejected, and no text deleted")
        assert editor.copy_all() == FUNCTION
        editor.press("ControlOrMeta+z")
    editor.press("F8")
    editor.page.keyboard.type("abc")
    expect(editor.message).to_contain_text("1 edit withdrawn")
    editor.press("ControlOrMeta+z", "ControlOrMeta+Enter")
    assert ast.get_docstring(ast.parse(editor.copy_all()).body[0])


def test_a_fill_in_one_tab_and_typing_in_another_make_one_document(editor_for, open_editor, scripted):
    filling = editor_for(watched := Watched(scripted))
    filling.paste("We had [[gap:word]] for lunch.")
    filling.reload()
    typing = open_editor(filling.page.url)
    watched.may_step.clear()
    filling.click("Fill")
    wait_until(lambda: watched.is_held)
    typing.page.evaluate(HOLD_SAVES)
    for key, text in [("Home", "Today: "), ("End", " More.")]:
        typing.press(f"ControlOrMeta+{key}")
        typing.page.keyboard.type(text)
    watched.may_step.set()
    expect(typing.find("proposal ins")).to_have_text("fish")
    typing.page.evaluate("release()")
    expect(filling.content).to_contain_text("More.")
    filling.click("Accept all")
    expect(typing.content).to_have_text("Today: We had fish for lunch. More.")
    typing.find("title").click()
    expect(typing.find("list li > button:first-child")).to_have_count(1)
    typing.page.close()


def test_moved_lines_keep_no_version_and_each_accept_keeps_one_that_shows_its_change(editor):
    text = "This line is long enough to count.\n" * 10 + LINES
    review(editor, text, ("soup", "rice"), ("left", "went"), ("late", "dark"))
    for _ in range(3):
        editor.button("Accept this edit").first.click()
    editor.press("ControlOrMeta+End", "ArrowUp", *["Alt+ArrowUp"] * 9, *["Alt+ArrowDown"] * 9)
    versions = editor.versions()
    expect(versions.locator("del")).to_have_text(["late.", "left.", "soup."])
    expect(versions.locator("ins")).to_have_text(["dark.", "went.", "rice."])
    expect(versions).to_have_count(3)


def test_going_back_keeps_the_edits_that_it_can_and_tells_of_the_others(editor):
    editor.paste(LINES)
    editor.page.keyboard.type("Extra end")
    editor.press("ControlOrMeta+Home")
    editor.page.keyboard.type("Start ")
    text = f"Start {LINES}Extra end"
    editor.answer("rewrite", {"edits": [edit_of(text, "left", "went"), edit_of(text, "Extra", "The")]})
    editor.run("Rewrite")
    editor.versions().last.get_by_role("button", name="Go back").click()
    expect(editor.message).to_contain_text("1 edit to review. 1 edit withdrawn")
    editor.click("Accept all")
    assert editor.copy_all() == LINES.replace("left", "went")


@pytest.mark.parametrize("selecting", [["Shift+ArrowDown"], []], ids=["a selection", "a whole line"])
def test_a_passage_that_is_cut_and_pasted_takes_its_edits_and_masks_along(editor, selecting):
    review(editor, LINES, ("soup", "rice"))
    editor.press("ControlOrMeta+Home", "Shift+ArrowRight", "Shift+ArrowRight", "ControlOrMeta+e", "ControlOrMeta+Home")
    editor.press(*selecting, "ControlOrMeta+x")
    expect(editor.message).to_contain_text("1 edit cut with the text")
    editor.press("ControlOrMeta+End", "ControlOrMeta+v")
    expect(editor.message).to_have_text("1 edit to review.")
    expect(editor.find("mask")).to_have_text("We")
    editor.click("Accept all")
    assert editor.copy_all() == LINES.removeprefix("We had soup.\n") + "We had rice.\n"


def test_mixed_line_ends_outside_the_gaps_are_downloaded_as_they_were(editor):
    content = "a\r\nb\r\n[[gap]]\n[[gap:line]] c\r\r\n\nd\r\n"
    text = re.sub(r"\r\n?", "\n", content)
    editor.answer("fill", {"edits": [edit_of(text, "[[gap]]", "x\n\ny"), edit_of(text, "[[gap:line]]", "b\nz")]})
    editor.open("mixed.txt", content.encode())
    expect(editor.message).to_contain_text("Opened")
    editor.press("ControlOrMeta+a", "Delete", "ControlOrMeta+z")
    editor.fill()
    editor.click("Accept all")
    editor.reload()
    frozen = map(re.escape, re.split(r"\[\[.*?]]", content))
    saved = re.fullmatch("(x.*y|b.*z)".join(frozen), editor.downloaded().path().read_bytes().decode(), re.DOTALL)
    assert [fill.splitlines() for fill in saved.groups()] == [["x", "", "y"], ["b", "z"]]


def test_a_double_click_or_a_held_key_acts_once(editor):
    text = "[[gap]] a\n[[gap:1]] b\n[[gap:2]] c\n"
    editor.answer("fill", {"edits": [edit_of(text, marker, "x") for marker in re.findall(r"\[\[.*]]", text)]})
    editor.paste(text)
    editor.fill()
    for name, left in [("Reject this edit", 2), ("Accept this edit", 1)]:
        editor.button(name).first.dblclick()
        expect(editor.find("proposal")).to_have_count(left)
    assert editor.copy_all() == text.replace("[[gap:1]]", "x")
    editor.button("Undo").dblclick()
    expect(editor.find("proposal")).to_have_count(3)
    editor.click("Reject all")
    # Slow enough for Fill to have become Accept all.
    editor.page.mouse.move(*(editor.find("primary").bounding_box()[axis] + 9 for axis in "xy"))
    for count in (1, 2):
        editor.page.mouse.down(click_count=count)
        editor.page.mouse.up(click_count=count)
        expect(editor.message).to_contain_text("3 edits to review")
    editor.press("ControlOrMeta+z")
    editor.page.keyboard.down("Control")
    for _ in range(2):
        editor.page.keyboard.down("Enter")
        expect(editor.message).to_contain_text("3 edits to review")
    # The next test has the same keyboard.
    for key in ("Enter", "Control"):
        editor.page.keyboard.up(key)


def test_on_a_mac_option_types_letters_and_control_gives_the_shortcuts(open_editor, context, scripted_url):
    context.add_init_script(ON_A_MAC)
    editor = open_editor(scripted_url)
    editor.page.keyboard.insert_text("We had [[gap:word]].")
    editor.fill()
    assert editor.content.evaluate(TYPE_WITH_OPTION, string.ascii_uppercase) == []
    editor.press("Control+Shift+A")
    expect(editor.content).to_have_text("We had fish.")
    editor.press("F1")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Control+Shift+A")


def test_an_export_holds_no_masked_text(editor):
    editor.paste("We met Rumpelstiltskin. " + "It rained. " * 40 + "He had Zanzibar")
    editor.select(characters=8, from_end=0)
    editor.press("ControlOrMeta+e", "ControlOrMeta+Home", *["ArrowRight"] * 7, *["Shift+ArrowRight"] * 15)
    editor.press("ControlOrMeta+e")
    editor.fill()
    for action in (lambda: None, editor.button("Retry this edit").first.click):
        action()
        expect(editor.button("Stop")).to_be_hidden()
        exported = editor.downloaded("Export").path().read_text()
        assert not re.search("Rumpel|Zanzi", exported)
        assert "He had " in json.loads(re.search(r'application/json">(.*?)</script>', exported)[1])["text"]
