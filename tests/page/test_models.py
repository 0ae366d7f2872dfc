"""What the page says of the server and its models, and the choices that it remembers."""

import httpx
from playwright.sync_api import expect

from lacuna.model.loading.choice import choose
from tests.helpers import Source, serving
from tests.models.loading.test_download import hub, in_process  # noqa: F401
from tests.reciting import Reciting

CODE = "def f():\n    return 1\n\nassert f() == 1\n"


def test_the_first_download_shows_its_failure_its_retry_and_its_progress(open_editor, hub, in_process):  # noqa: F811
    hub.refusal = lambda method, name: name == "model.safetensors" and (429, {})
    with serving(lambda report: choose("tests/tiny", device="cpu").load(report)) as address:
        editor = open_editor(address)
        expect(editor.find("model")).to_contain_text("too many requests")
        editor.paste("We had [[gap:word]].")
        editor.click("Fill")
        expect(editor.message).to_contain_text("too many requests")
        expect(editor.page.get_by_text("too many requests").filter(visible=True)).to_have_count(1)

        hub.refusal = lambda method, name: None
        hub.may_send.clear()
        editor.click("Try again")
        expect(editor.find("model")).to_contain_text("Downloading tests/tiny (3 MB, once): 0%")
        expect(editor.message).not_to_contain_text("too many requests")
        hub.may_send.set()
        expect(editor.find("model")).to_contain_text("Ready")
        expect(editor.button("Try again")).to_be_hidden()
        assert editor.fill()
        editor.page.close()


def test_an_open_page_follows_a_server_that_is_started_with_other_models(open_editor, scripted):
    def load(report):
        return scripted

    with serving(load, old=load, guide=Source(Reciting.in_turn("pears"))) as address:
        editor = open_editor(address)
        editor.field("Model").select_option("old")
        editor.paste("We had [[gap:word]].")
    editor.click("Fill")
    expect(editor.message).to_contain_text("cannot be reached")
    expect(editor.find("model")).to_contain_text("cannot be reached")
    expect(editor.page.get_by_text("cannot be reached").filter(visible=True)).to_have_count(1)
    with serving(load, port=httpx.URL(address).port, new=load):
        expect(editor.field("Model").locator("option")).to_have_text(["first", "new"])
        expect(editor.message).not_to_contain_text("cannot be reached")
        request = editor.run("Retry")
        assert (request["model"], request["guide"], request["seed"]) == ("first", "none", 0)
        editor.page.close()
    editor.expect_failed_requests()


def test_the_language_and_the_checks_are_found_when_the_server_returns(open_editor, scripted):
    with serving(lambda report: scripted) as address:
        editor = open_editor(address)
    with editor.page.expect_event("requestfailed", lambda sent: sent.url.endswith("/page/checks")):
        editor.page.keyboard.insert_text(CODE)
    expect(editor.find("language")).not_to_contain_text("(detected)")
    with serving(lambda report: scripted, port=httpx.URL(address).port):
        expect(editor.find("language")).to_contain_text("Python (detected)")
        expect(editor.find("checks-opener")).to_have_text("Checks: 1")
        editor.page.close()
    editor.expect_failed_requests()


def test_the_model_and_the_settings_outlast_a_reload_and_are_named(editor_for, scripted):
    editor = editor_for(scripted, second=scripted)
    editor.field("Model").select_option("second")
    editor.field("Quality").select_option(label="Fast")
    editor.field("Seed").fill("7")
    editor.reload()
    expect(editor.find("models-opener")).to_have_text("Models: second")
    expect(editor.find("settings-opener")).to_have_text("Settings: Fast, seed 7")
    editor.paste("We had [[gap:word]].")
    request = editor.run("Fill")
    assert (request["model"], request["steps"], request["seed"]) == ("second", 4, 7)


def test_never_run_and_the_kinds_of_proofread_belong_to_their_document(editor):
    editor.answer("*", {})
    editor.paste(CODE)
    editor.find("checks-opener").wait_for()
    editor.field("When checks run").select_option(label="Never run")
    editor.field("spelling").uncheck()
    editor.reload()
    expect(editor.find("checks-opener")).to_have_text("Checks: off")
    expect(editor.find("options-opener")).to_have_text("Job options: 1 kind off")
    assert editor.run("Proofread")["ignore"] == ["spelling"]
    editor.click("New")
    editor.paste(CODE)
    expect(editor.find("checks-opener")).to_have_text("Checks: 1")
    assert editor.run("Proofread")["ignore"] == []
