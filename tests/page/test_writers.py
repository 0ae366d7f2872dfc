"""Choosing a model on one's own server, and seeing where text goes."""

import httpx
from playwright.sync_api import expect

from tests.helpers import HANG_SECONDS, Source, serving
from tests.standin import Held, Refusal, standing_in

TEXT, ANSWER = "Mara opened the gate. [[gap:sentence]] By noon she was home.", "She took the hill road."


def choose(editor, server, model=None):
    editor.field("Your server").select_option("other")
    editor.field("Address").fill(server.url)
    editor.field("Address").press("Enter")
    if model:
        editor.page.get_by_label("Your model", exact=True).select_option(model)


def test_a_model_is_listed_tested_used_and_remembered_without_a_guide(open_editor, scripted):
    guide = Source(RuntimeError("no guide is needed"))
    with (
        standing_in("ollama", ANSWER, models=["small", "big"]) as server,
        serving(lambda _: scripted, guide=guide) as address,
    ):
        editor = open_editor(address)
        server.refusal = Refusal(503, {"error": "Loading model"})
        choose(editor, server)
        expect(editor.find("writer-note")).to_contain_text("is still loading")
        server.refusal = None
        editor.click("Test")
        editor.page.get_by_label("Your model", exact=True).select_option("big")
        expect(editor.find("writer-note")).to_contain_text("big on Ollama answered")
        expect(editor.find("destination")).to_be_hidden()
        editor.page.reload()
        expect(editor.find("models-opener")).to_have_text("Models: big")
        expect(editor.field("Guide")).to_have_value("none")
        editor.paste(TEXT)
        editor.fill()
        expect(editor.page.locator(".cm-content").first).to_contain_text(ANSWER)
        assert server.asked[-1][1]["model"] == "big"

        editor.field("Your server").select_option("none")
        expect(editor.field("Guide")).to_have_value("guide")
        editor.page.close()


def test_it_says_where_text_goes_and_an_old_choice_never_overrules_a_flag(open_editor, scripted):
    with standing_in("ollama", ANSWER, relay="https://far.test") as far, standing_in("openai", Held()) as near:
        with serving(lambda _: scripted) as address:
            editor = open_editor(address)
            choose(editor, far, "big")
            editor.click("Models: big")
            expect(editor.find("destination")).to_have_text("Your text is sent to far.test, for big.")
            expect(editor.find("destination")).to_be_in_viewport()
            editor.page.goto("about:blank")
        with serving(lambda _: scripted, port=httpx.URL(address).port, writer=near.writer):
            editor.start()
            editor.paste(TEXT)
            editor.click("Fill")
            assert near.is_held.wait(HANG_SECONDS)
            expect(editor.find("destination")).to_be_hidden()
            editor.click("Stop")
            assert near.was_hung_up.wait(HANG_SECONDS)
            editor.page.close()
    assert not any("Mara" in str(body) for _, body in far.asked)
