import re

from playwright.sync_api import expect

from lacuna import LacunaError
from tests.helpers import Answering, Scripted, Source, Watched, serving
from tests.reciting import Reciting


def test_the_page_works_during_the_download_and_then_shows_who_wrote_what(open_editor, scripted):
    source = Source(Reciting.in_turn("We ate pears."), is_on_disk=False)
    with serving(lambda report: scripted, guide=source) as url:
        editor = open_editor(url)
        bar = editor.page.get_by_role("progressbar", name="Getting the guide")
        expect(bar).to_have_attribute("value", "0.25")
        editor.paste("It was noon. [[gap:sentence]] Then we left.")
        assert "pears" not in "".join(editor.fill())
        expect(editor.message).to_contain_text("without the guide")

        source.may_finish.set()
        expect(bar).to_be_hidden()
        expect(editor.page.get_by_label("Instruction", exact=True)).to_be_visible()
        editor.field("Story notes").fill("An orchard.")
        assert editor.run("Fill")["notes"] == "An orchard."
        expect(editor.find("step")).to_have_text("Result. The guide wrote 4 tokens")
        editor.click("Who wrote it")
        editor.find("proposal .lacuna-by-guide").last.hover()
        expect(editor.find("author")).to_have_text("From the guide")
        editor.step_back_until(lambda: "the guide writes" in editor.find("step").text_content())

        editor.field("Guide").select_option("none")
        expect(editor.page.get_by_label("Hint", exact=True)).to_be_visible()
        assert "pears" not in "".join(editor.fill())
        editor.page.close()


def test_the_text_around_a_mask_is_read_while_the_user_is_idle(editor_for, scripted):
    editor = editor_for(watched := Watched(scripted))
    with editor.page.expect_response("**/page/read"):
        editor.paste("We had [[gap]] for lunch.")
    assert (len(watched.reads), watched.steps) == (1, 0)
    editor.fill()
    assert watched.reads[1] == watched.reads[0]


def test_the_box_is_a_hint_until_a_model_that_follows_instructions_is_picked(editor_for, scripted):
    unproven = Scripted(scripted.vocabulary, lambda texts, row: {" cat": 0.9})
    unproven.is_proven = False
    editor = editor_for(scripted, chat=Answering(scripted.vocabulary, "She has two cats."), dream=unproven)
    editor.paste("Look. She have two cats.")
    editor.select(characters=18, from_end=0)
    expect(editor.field("Hint")).to_have_attribute("placeholder", re.compile("cannot follow instructions"))
    editor.field("Model").select_option("chat")
    editor.content.focus()
    editor.press("Alt+Shift+H")
    editor.page.keyboard.type("Fix the grammar")
    sent = editor.sending(lambda: editor.press("Enter"))
    assert (sent["instruction"], sent["selection"]) == ("Fix the grammar", {"start": 6, "end": 24})
    expect(editor.find("asked span")).to_have_text("Fix the grammar")
    editor.click("Accept all")
    assert editor.copy_all() == "Look. She has two cats."
    editor.field("Model").select_option("dream")
    editor.paste("A [[gap:2]].")
    editor.fill()
    expect(editor.page.get_by_role("option", name="dream (not run with real weights)")).to_have_count(1)


def test_a_guide_that_failed_to_load_can_be_tried_again(open_editor, scripted):
    source = Source(LacunaError("There is no network."))
    with serving(lambda report: scripted, guide=source) as url:
        editor = open_editor(url)
        expect(editor.find("guide")).to_contain_text("There is no network")
        source._guide = Reciting.in_turn("We ate pears.")
        editor.click("Try again")
        expect(editor.find("guide")).to_be_hidden()
        expect(editor.button("Try again")).to_be_hidden()
        editor.paste("It was noon. [[gap:sentence]] Then we left.")
        assert "pears" in "".join(editor.fill())
        editor.page.close()


def test_a_draft_is_refined_and_a_doubted_or_rejected_one_gives_way_to_another(open_editor, scripted):
    guide = Reciting(lambda _: [answers.pop(0) if len(answers) > 1 else answers[0]])
    with serving(lambda report: scripted, guide=Source(guide)) as url:
        editor = open_editor(url)
        editor.paste("You gotta take 5 mg with lotsa water.")
        expect(editor.page.get_by_label("Refine")).to_be_hidden()
        answers = ["You must take 50 mg with plenty of water."]
        editor.tell("Instruction", "Make it formal")
        expect(editor.find("reason")).to_contain_text("50")
        answers = ["You must take 5 mg with plenty of water."]
        assert editor.tell("Refine", "Keep the dose")["earlier"] == ["Make it formal"]
        expect(editor.find("reason")).to_be_hidden()
        answers = ["Please take 5 mg with plenty of water."]
        assert editor.tell("Refine", "Say please")["draft"] == "You must take 5 mg with plenty of water."
        expect(editor.field("Refine")).to_have_value("")
        editor.click("Reject all")
        answers = [*answers, "Kindly take 5 mg with plenty of water."]
        editor.click("Retry")
        expect(editor.find("proposal").first).to_contain_text("Kindly")
        editor.click("Accept all")
        assert editor.copy_all() == answers[0]

        editor.paste("It was noon. [[gap:sentence]] Then we left.")
        answers = ["We ate pears."]
        editor.fill()
        answers = ["We ate ripe pears."]
        editor.tell("Refine", "Say what they were like")
        editor.click("Accept all")
        assert editor.copy_all() == "It was noon. We ate ripe pears. Then we left."
        editor.page.close()
