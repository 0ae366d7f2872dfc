"""The timeline, the inspector, the comparison and the export."""

import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.helpers import Scripted

MARKUP = '<img src=x onerror="window.ran=1"></script><b>'
STORY = "It rained. [[gap:6]]. We went home."


@pytest.fixture
def filled(editor):
    editor.paste(STORY)
    (fill,) = editor.fill()
    return fill


def test_guesses_are_dimmed_and_surer_tokens_are_deeper(editor_for, tiny):
    editor = editor_for(Scripted(tiny.vocabulary, lambda texts, row: {" an": 0.8} if row == 2 else {" apple": 0.6}))
    editor.paste("She ate [[gap:2]] today.")
    assert editor.fill() == ["an apple"]
    editor.click("Who wrote it")
    tints = editor.find("settled").evaluate_all("all => all.map(node => getComputedStyle(node).backgroundColor)")
    assert len(set(tints)) == 2
    labels = []
    for index in range(2):
        editor.field("Timeline").fill(str(index))
        expect(editor.find("noise").last).to_have_css("font-style", "italic")
        labels.append(editor.find("step").text_content())
    assert labels == ["Step 0: reading the text", "Step 2: the denoiser writes"]


def test_the_readout_and_plot_match_the_run(editor, filled):
    figures = re.fullmatch(
        r"(\d+) steps · [\d.]+ s · ([\d.]+) tokens a step · [\d.]+ tokens a second",
        editor.find("timeline .lacuna-readout").text_content(),
    )
    assert float(figures[2]) == pytest.approx(6 / int(figures[1]), abs=0.06)
    assert len(editor.find("plot polyline").get_attribute("points").split()) >= 3


def test_a_replay_keeps_the_real_times_pauses_and_runs_to_the_result_even_after_accepting(editor, filled, context):
    exported = editor.downloaded("Export").path().read_text()
    first, *_, last = json.loads(re.search(r'application/json">(.*?)</script>', exported)[1])["frames"]
    milliseconds = round(10 * 1000 * (last["seconds"] - first["seconds"]))
    editor.click("Accept all")
    editor.field("Replay speed").select_option("0.1")
    clock = context.clock
    clock.install(time="2030-01-01")
    clock.pause_at("2030-01-02")

    editor.click("Replay")
    editor.click("Pause")
    clock.run_for(2 * milliseconds)
    expect(editor.find("step")).to_have_text("Step 0: reading the text")
    expect(editor.content).to_have_text("It rained. ······. We went home.")
    editor.click("Replay")
    clock.run_for(milliseconds // 2)
    expect(editor.button("Pause")).to_be_visible()
    clock.run_for(milliseconds)
    expect(editor.find("step")).to_have_text("Result. The denoiser wrote 6 tokens")
    clock.resume()
    assert editor.copy_all() == STORY.replace("[[gap:6]]", filled)


def test_resuming_keeps_what_was_settled_and_changes_the_seed(editor, filled):
    editor.step_back_until(lambda: editor.find("running .lacuna-noise").count() >= 2)
    settled = editor.find("running .lacuna-settled").all_text_contents()
    assert settled
    request = editor.run("Resume here")
    pieces = request["gaps"][0]["pieces"]
    assert (request["seed"], len(pieces), list(filter(None, pieces))) == (1, 6, settled)
    assert re.search(".*".join(map(re.escape, settled)), editor.find("proposal ins").text_content())


def test_a_runner_up_can_be_pinned(editor, filled):
    editor.click("Who wrote it")
    editor.find("proposal .lacuna-settled").nth(1).hover()
    expect(editor.find("inspector p")).to_contain_text(re.compile(r"\d+%, step \d+"))
    runner_up = editor.find("runner-up").first
    word = runner_up.locator("code").text_content()
    pieces = editor.sending(runner_up.click)["gaps"][0]["pieces"]
    assert [piece and piece.strip() for piece in pieces] == [None, word, None, None, None, None]
    assert editor.find("proposal ins").text_content().split()[1] == word != filled.split()[1]
    expect(editor.find("score")).to_contain_text("pinned · unsure")
    editor.find("proposal .lacuna-settled").nth(1).hover()
    editor.sending(editor.find("runner-up").filter(has_text=filled.split()[1]).click)
    assert editor.find("proposal ins").text_content().split()[1] == filled.split()[1]


def test_a_run_stays_with_its_document(editor, filled):
    editor.open("other.txt", b"Another text.")
    expect(editor.find("title")).to_have_text("other.txt")
    editor.press("Alt+Shift+J", "Alt+Shift+S")
    expect(editor.content).to_have_text("Another text.")
    expect(editor.find("timeline-opener")).to_be_hidden()
    editor.switch_to("It rained. …. We went home.")
    editor.step_back_until(editor.button("Resume here").is_enabled)


def test_the_comparison_shows_where_the_two_differ(editor):
    editor.paste("A [[gap:1]].\n" + "It rained.\n" * 40 + "We had [[gap:1]].")
    editor.fill()
    # The other run agrees in the first gap, and not in the second.
    start = len("A [[gap:1]].\n" + "It rained.\n" * 40 + "We had ")
    gaps = [(2, editor.find("proposal ins").first.text_content()), (start, "other")]
    gaps = [{"start": at, "end": at + 9, "pieces": [{"text": text, "state": "settled", "p": 0.5}]} for at, text in gaps]
    editor.answer("fill", {}, frames=[{"step": 1, "phase": "done", "gaps": gaps}])
    editor.click("Compare")
    for pane in editor.find("comparison pre").all():
        expect(pane.locator(".lacuna-token").last).to_be_in_viewport()


def test_the_comparison_takes_a_step_for_each_token(editor, filled):
    editor.click("Compare")
    diffusion, left_to_right = editor.find("comparison figure").all()
    expect(left_to_right).to_contain_text(
        re.compile(r"The same model, one token a step.*7 steps, [\d.]+ s. The denoiser wrote 6 tokensIt")
    )
    expect(diffusion).to_contain_text(filled)
    expect(left_to_right.locator(".lacuna-settled")).to_have_count(6)
    expect(editor.find("proposal ins")).to_have_text(filled)


def test_markup_stays_text_everywhere_and_the_export_stands_alone(editor_for, tiny, context, tmp_path):
    beliefs = Scripted(tiny.vocabulary, lambda texts, row: {["<", "b", ">"][row - 2]: 0.6, "</": 0.3})
    editor = editor_for(beliefs)
    editor.page.get_by_label("Language").select_option("html")
    editor.paste(f"{MARKUP}[[gap:3]] <i>old</i>")
    editor.find("gap").wait_for()
    assert editor.fill() == ["<b>"]
    editor.click("Who wrote it")
    editor.find("proposal .lacuna-settled").first.hover()
    expect(editor.find("runner-up code").first).to_have_text("</")
    editor.click("Compare")
    expect(editor.find("comparison pre").last).to_contain_text(f"{MARKUP}<b>")
    editor.downloaded("Export").save_as(tmp_path / "run.html")
    expect(editor.page.locator(".lacuna :is(img[src], pre b, .cm-content b, .cm-content i)")).to_have_count(0)
    assert editor.page.evaluate("window.ran") is None

    replay, requests = context.new_page(), []
    replay.on("request", lambda sent: requests.append(sent.url))
    replay.goto((tmp_path / "run.html").as_uri())
    expect(replay.locator("pre")).to_have_text(f"{MARKUP}<b> <i>old</i>")
    replay.get_by_label("Timeline").fill("0")
    expect(replay.locator("pre .noise")).to_have_count(3)
    assert (replay.evaluate("window.ran"), replay.locator("img, b").count(), len(requests)) == (None, 0, 1)


def test_resuming_raises_no_score_and_each_step_that_cannot_be_resumed_says_why(editor_for, tiny):
    def script(texts, row):
        return {" rice": 0.99} if " soup" in texts else {" soup": 0.2} if row == 2 else {" fish": 0.1}

    editor = editor_for(Scripted(tiny.vocabulary, script))
    editor.paste("We had [[gap:2]].")
    editor.fill()
    score = editor.find("score").text_content()
    timeline = editor.field("Timeline")
    for index in range(int(timeline.input_value()) + 1):
        timeline.fill(str(index))
        assert editor.button("Resume here").is_enabled() != bool(editor.find("obstacle").text_content())
    editor.step_back_until(editor.button("Resume here").is_enabled)
    assert editor.run("Resume here")["gaps"][0]["pieces"] == ["soup", None]
    expect(editor.find("score")).to_have_text(score)


def test_the_steps_of_the_example_bug_move_in_the_page_and_in_its_export(editor_for, tiny, context, tmp_path):
    editor = editor_for(tiny)
    editor.run("A bug")
    editor.downloaded("Export").save_as(tmp_path / "run.html")
    replay = context.new_page()
    replay.emulate_media(reduced_motion="reduce")
    replay.goto((tmp_path / "run.html").as_uri())
    for slider, text, heat in [
        (editor.field("Timeline"), editor.content, ".lacuna-heat"),
        (replay.get_by_label("Timeline"), replay.locator("pre"), ".heat"),
    ]:
        pictures, doubts = [], []
        for index in range(int(slider.get_attribute("max"))):
            slider.fill(str(index))
            pictures.append(text.inner_html())
            doubts.append(text.locator(heat).count())
        assert len(pictures) > 3
        assert all(one != other for one, other in pairwise(pictures))
        assert doubts[0] == 0 < doubts[-1]
    expect(editor.find("obstacle")).to_contain_text("Fix bugs has one result")


def test_an_export_plays_by_itself_and_follows_the_writing(editor, context, tmp_path):
    editor.paste("It rained.\n" * 100 + STORY)
    (fill,) = editor.fill()
    editor.downloaded("Export").save_as(tmp_path / "run.html")
    replay = context.new_page()
    replay.goto((tmp_path / "run.html").as_uri())
    expect(replay.locator("output")).to_contain_text("Result")
    expect(replay.locator("pre .denoiser").last).to_have_text(fill.split()[-1])
    expect(replay.locator("pre .denoiser").last).to_be_in_viewport()


@pytest.mark.parametrize(("width", "height"), [(1280, 600), (600, 600), (390, 700)])
def test_the_comparison_leaves_the_other_panels_their_room(editor, filled, width, height):
    editor.page.set_viewport_size({"width": width, "height": height})
    editor.click("Compare")
    expect(editor.find("comparison figure").last).to_contain_text("The denoiser wrote")
    for part in (
        "comparison pre",
        "timeline :is(button, input)",
        "actions button:visible",
        "settings-opener",
        "instruction",
    ):
        for node in editor.find(part).all():
            expect(node).to_be_in_viewport(ratio=1)
    assert editor.find("comparison pre").last.bounding_box()["height"] > 40


def test_resuming_a_docstring_from_its_summary_keeps_its_sections(editor):
    editor.paste("def twice(x):\n    return 2 * x\n")
    editor.fill("Add docstrings")
    editor.field("Timeline").fill("1")
    expect(editor.find("running")).not_to_contain_text("Args")
    editor.run("Resume here")
    expect(editor.find("proposal")).to_have_text(re.compile(r"Args:\s+x: \w.*Returns:\s+\w", re.DOTALL))
