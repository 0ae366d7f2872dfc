"""Masking, filling, stopping, and typing during a run."""

import threading

import pytest
from playwright.sync_api import expect

from tests.helpers import Watched, serving, wait_until

BUGGY = "def add(a, b):\n    return a - c\n"
RECORD_FRAMES = """() => {
  const editor = document.querySelector(".cm-editor");
  window.seen = [];
  new MutationObserver(() => {
    const node = document.querySelector(".lacuna-running");
    if (!node) return;
    window.firstNode ??= node;
    let opacity = 1;
    for (let outer = node; outer; outer = outer.parentElement) opacity *= getComputedStyle(outer).opacity;
    seen.push({
      html: node.innerHTML,
      sameNodes: node === firstNode && editor.isConnected,
      opacity,
      scroll: editor.querySelector(".cm-scroller").scrollTop + scrollY,
    });
  }).observe(document.body, { childList: true, subtree: true });
}"""
# CodeMirror corrects the scroll position as it measures the lines that have come into view.
SCROLLING_ENDS = """async () => {
  const scroller = document.querySelector(".cm-scroller");
  for (let still = 0; still < 3; ) {
    const before = scroller.scrollTop;
    await new Promise(requestAnimationFrame);
    still = scroller.scrollTop === before ? still + 1 : 0;
  }
}"""


@pytest.fixture
def held(editor_for, scripted):
    """An editor whose first run pauses after two steps."""
    watched = Watched(scripted)
    watched.hold_after = 2
    return editor_for(watched), watched


def wait_for_the_hold(editor, watched):
    wait_until(lambda: not watched.may_step.is_set())
    expect(editor.find("running .lacuna-settled").first).to_be_visible()


def test_paste_mask_fill_watch_accept_and_undo(real_editor):
    editor = real_editor
    editor.paste(BUGGY)
    expect(editor.find("language")).to_contain_text("Python (detected)")
    expect(editor.page.locator(".tok-keyword").first).to_have_text("def")
    editor.select(characters=5, from_end=1)
    editor.click("Mask")
    expect(editor.find("mask")).to_have_text("a - c")

    editor.page.evaluate(RECORD_FRAMES)
    assert editor.fill() == ["a + b"]
    expect(editor.find("was")).to_have_text("a - c")
    frames = {frame["html"] for frame in editor.page.evaluate("seen")}
    assert len(frames) >= 3
    assert any("lacuna-noise" in html for html in frames)
    assert any("lacuna-settled" in html for html in frames)

    editor.click("Accept all")
    expect(editor.find("mask")).to_have_count(0)
    assert editor.copy_all() == BUGGY.replace("a - c", "a + b")
    editor.click("Undo")
    expect(editor.find("proposal ins")).to_have_text("a + b")
    assert editor.copy_all() == BUGGY
    editor.press("ControlOrMeta+z")
    expect(editor.find("mask")).to_have_text("a - c")
    editor.press("ControlOrMeta+z")
    expect(editor.find("mask")).to_have_count(0)
    editor.press(*["ControlOrMeta+Shift+KeyZ"] * 3)
    assert editor.copy_all() == BUGGY.replace("a - c", "a + b")
    expect(editor.find("mask")).to_have_count(0)


def test_masks_follow_their_text_and_a_click_lifts_them(editor):
    editor.paste("one two three")
    editor.select(characters=3, from_end=6)
    editor.press("ControlOrMeta+e")
    editor.page.keyboard.type("!")
    editor.press("ControlOrMeta+Home")
    editor.page.keyboard.type("zero\n")
    expect(editor.find("mask")).to_have_text("two")
    editor.press("ControlOrMeta+a", "Delete")
    expect(editor.find("mask")).to_have_count(0)
    editor.press("ControlOrMeta+z")
    editor.find("mask").click()
    expect(editor.find("mask")).to_have_count(0)
    assert editor.copy_all() == "zero\none two! three"


def test_typed_pasted_and_inserted_markers_become_gaps(editor):
    editor.page.keyboard.type("A [[gap:word]] and ")
    editor.paste("a [[gap:3]] met ")
    editor.click("Any length")
    expect(editor.find("gap")).to_have_text(["word", "3 tokens", "gap"])
    editor.find("gap").last.click()
    first, second = editor.fill()
    editor.find("proposal").last.click()
    editor.click("Accept this edit")
    editor.click("Reject all")
    expect(editor.find("gap")).to_have_text(["word"])
    assert first.isalpha()
    assert editor.copy_all() == f"A [[gap:word]] and a {second} met "


def test_an_alternative_can_be_accepted(editor):
    editor.paste("We had [[gap]] for lunch.")
    (best,) = editor.fill()
    editor.click("Next alternative")
    other = editor.find("proposal ins").text_content()
    editor.press("ControlOrMeta+Enter")
    assert other != best
    assert editor.copy_all() == f"We had {other} for lunch."


def test_astral_characters_do_not_shift_the_mask(editor):
    editor.paste("# 🦊𝔸\nn = 1")
    editor.select(characters=1, from_end=0)
    editor.press("ControlOrMeta+e")
    expect(editor.find("mask")).to_have_text("1")
    assert editor.run("Fill")["gaps"] == [{"start": 9, "end": 10}]
    expect(editor.find("was")).to_have_text("1")
    fill = editor.find("proposal ins").text_content()
    editor.click("Accept this edit")
    assert editor.copy_all() == f"# 🦊𝔸\nn = {fill}"


def test_forty_frames_neither_blink_nor_scroll(editor):
    editor.paste("The tide came in.\n" * 60 + "The harbour was [[gap:80]] that night.\n" + "Then it left.\n" * 60)
    editor.page.locator(".cm-scroller").evaluate("node => { node.scrollTop = node.scrollHeight / 2 - 150 }")
    editor.find("gap").scroll_into_view_if_needed()
    editor.page.evaluate(SCROLLING_ENDS)
    editor.page.evaluate(RECORD_FRAMES)
    editor.fill()
    frames = editor.page.evaluate("seen")
    assert len({frame["html"] for frame in frames}) >= 40
    assert all(frame["sameNodes"] and frame["opacity"] == 1 for frame in frames)
    assert {frame["scroll"] for frame in frames} == {frames[0]["scroll"]} != {0}


def test_stop_ends_the_run_and_keeps_the_text(held):
    editor, watched = held
    editor.paste("It rained. [[gap:6]] We went home.")
    editor.click("Fill")
    wait_for_the_hold(editor, watched)
    editor.click("Stop")
    expect(editor.find("gap")).to_have_text("6 tokens")
    wait_until(lambda: watched.interruptions == 1)
    assert watched.steps == 2
    assert editor.copy_all() == "It rained. [[gap:6]] We went home."


def test_typing_during_a_run_moves_the_fill_along(held):
    editor, watched = held
    editor.paste("It rained. [[gap:6]] We went home.")
    editor.press("ControlOrMeta+Enter", "ControlOrMeta+Home")
    wait_for_the_hold(editor, watched)
    editor.page.keyboard.type("<b>Monday.</b> ")
    watched.may_step.set()
    fill = editor.find("proposal ins").text_content()
    editor.click("Accept all")
    assert editor.copy_all() == f"<b>Monday.</b> It rained. {fill} We went home."


def test_the_page_works_while_the_model_loads(open_editor, scripted):
    loaded = threading.Event()

    def load(report):
        report("Downloading the model (599 MB, once)", 0.25)
        loaded.wait()
        return scripted

    with serving(load) as address:
        editor = open_editor(address)
        expect(editor.find("model")).to_contain_text("(599 MB, once): 25%")
        editor.paste("We had [[gap:word]].")
        editor.click("Fill")
        expect(editor.message).to_contain_text("Waiting for the model")
        loaded.set()
        expect(editor.find("proposal ins")).to_have_text("fish")
        expect(editor.find("model")).to_have_text("Ready")
    expect(editor.find("model")).to_contain_text("cannot be reached")
    editor.click("Retry")
    expect(editor.message).to_contain_text("1 edit to review. The Lacuna server cannot be reached")
    assert editor.copy_all() == "We had [[gap:word]]."
    editor.page.close()
    editor.expect_failed_requests()


def test_settings_and_retry_reach_the_request(editor):
    editor.paste("We had [[gap:word]] for lunch.")
    editor.field("Temperature").fill("0.9")
    editor.field("Seed").fill("7")
    editor.field("Quality").select_option(label="Fast")
    editor.fill()
    request = editor.run("Retry")
    assert (request["temperature"], request["seed"], request["steps"]) == (0.9, 8, 4)


def test_a_quality_is_named_only_at_its_own_steps(editor):
    editor.field("Quality").select_option(label="Fast")
    expect(editor.field("Steps")).to_have_value("4")
    for steps, quality in [("30", "Custom"), ("32", "Thorough")]:
        editor.field("Steps").fill(steps)
        expect(editor.field("Quality").locator(":checked")).to_have_text(quality)


def test_a_refusal_names_the_control(editor):
    editor.paste("We had [[gap]] for lunch.")
    editor.field("Words to include").fill("a" * 50)
    editor.click("Fill")
    expect(editor.message).to_contain_text("Words to include, under Job options, is not valid")
    editor.field("Words to include").fill("")
    expect(editor.message).to_have_attribute("data-tone", "")
    editor.field("Temperature").fill("warm")
    editor.click("Fill")
    expect(editor.message).to_contain_text("Temperature, under Settings, is not valid")
    editor.field("Temperature").fill("")
    expect(editor.message).to_have_attribute("data-tone", "")


def test_words_that_are_folded_away_serve_one_run(editor):
    editor.paste("We had [[gap]] for lunch.")
    editor.field("Words to include").fill("tea")
    editor.find("options-opener").click()
    expect(editor.find("options-opener")).to_have_text("Job options: words")
    assert editor.run("Fill")["words"] == ["tea"]
    expect(editor.find("options-opener")).to_have_text("Job options")
    assert editor.run("Retry")["words"] == ["tea"]
    editor.step_back_until(editor.button("Resume here").is_enabled)
    assert editor.run("Resume here")["words"] == ["tea"]
    expect(editor.find("proposal ins")).to_contain_text("tea")
    editor.click("Reject all")
    editor.click("Any length")
    assert len(editor.fill()) == 2
    expect(editor.field("Words to include")).to_have_value("tea")
    assert len(editor.fill("A story")) == 2


def test_bad_input_is_explained_and_kept(editor):
    editor.click("Fill")
    expect(editor.message).to_contain_text("empty")
    for text, cause in [("No marker.", "no gap"), ("A [[gap:wrod]].", "not a gap shape"), ("A [[gap] b.", "malformed")]:
        editor.paste(text)
        editor.click("Fill")
        expect(editor.message).to_contain_text(cause)
        assert editor.copy_all() == text


def test_typing_in_a_running_gap_drops_only_that_fill(held):
    editor, watched = held
    editor.paste("We had [[gap:6]] for lunch. It was good")
    editor.select(characters=4, from_end=0)
    editor.press("ControlOrMeta+e", "ControlOrMeta+Enter")
    wait_for_the_hold(editor, watched)
    editor.press("Shift+ArrowLeft")
    editor.page.keyboard.type("fine")
    watched.may_step.set()
    expect(editor.message).to_contain_text("1 edit to review. 1 edit dropped")
    lunch = editor.find("proposal ins").text_content()
    editor.click("Accept all")
    assert editor.copy_all() == f"We had {lunch} for lunch. It was fine"


def test_the_picker_offers_the_operators_models(editor_for, scripted):
    first, second = Watched(scripted), Watched(scripted)
    editor = editor_for(first, second=second)
    picker = editor.field("Model")
    expect(picker.locator("option")).to_have_text(["first", "second"])
    editor.paste("A [[gap:word]].")
    picker.select_option("second")
    expect(editor.find("model")).to_contain_text("second is not loaded")
    editor.fill()
    expect(editor.find("model")).to_contain_text("Ready")
    assert (len(first.reads), len(second.reads)) == (0, 1)


def test_files_that_are_added_as_context_go_with_each_fill(editor):
    editor.paste("We had [[gap:word]].")
    menu = {"name": "menu.txt", "mimeType": "text/plain", "buffer": "Café soup.\r\n".encode("utf-16")}
    editor.page.get_by_label("Files as context").set_input_files(menu)
    expect(editor.find("options-opener")).to_have_text("Job options: 1 file")
    editor.reload()
    assert editor.run("Fill")["context"] == [{"filename": "menu.txt", "text": "Café soup.\r\n"}]
    editor.click("Remove menu.txt")
    assert "context" not in editor.run("Retry")
