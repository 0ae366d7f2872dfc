"""Files, the stored draft, and the page in different surroundings."""

import json
import subprocess
import unicodedata

import httpx
import pytest
from playwright.sync_api import expect

from tests.helpers import Answering, Scripted, serving

TEXT = "Un café, please.\n    It is a fact.\nWe had [[gap:word]].\nThe end.\n"
FORMS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "no final break": lambda text: text.rstrip().encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector(".cm-content").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
# Exactly as release 0.1.0 stores it. Every later release must open this.
DRAFT_VERSION_1 = (
    r'{"version":1,"text":"🦊 café one two\n","masks":[{"from":12,"to":15},{"from":8,"to":11,"shape":"word"}],'
    r'"language":"ruby","file":{"name":"a.txt","content":"YwBhAGYA6QANAAoA","encoding":"utf-16-le"}}'
)


def test_a_file_is_downloaded_in_the_form_it_came_in(editor):
    for name, form in FORMS.items():
        editor.open(f"{name} one.txt", form(TEXT))
        expect(editor.message).to_contain_text(f"{name} one.txt")
        editor.fill()
        editor.button("Accept all").click()
        saved = editor.downloaded(editor.button("Download").click)
        assert saved.suggested_filename == f"{name} one.txt"
        assert saved.path().read_bytes() == form(TEXT.replace("[[gap:word]]", "fish"))


def test_a_dropped_file_opens_and_its_copied_diff_applies(editor, tmp_path):
    content = FORMS["crlf"](TEXT)
    editor.page.evaluate(DROP, ["a.txt", list(content)])
    expect(editor.message).to_contain_text("Opened a.txt")
    editor.fill()
    editor.button("Accept all").click()
    editor.button("Copy").click()
    expect(editor.message).to_contain_text("Copied the text")
    assert editor.page.evaluate("navigator.clipboard.readText()") == TEXT.replace("[[gap:word]]", "fish")
    editor.button("Copy diff").click()
    expect(editor.message).to_contain_text("Copied the diff")
    (tmp_path / "a.txt").write_bytes(content)
    diff = editor.page.evaluate("navigator.clipboard.readText()").encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / "a.txt").read_bytes() == content.replace(b"[[gap:word]]", b"fish")


def test_a_file_that_cannot_be_read_leaves_the_text(editor):
    editor.paste("Mine.")
    editor.open("logo.png", b"\x89PNG\0\0\0\rIHDR")
    expect(editor.message).to_contain_text("'logo.png' is a binary file")
    editor.open("ru.txt", "Привет, друг".encode("cp1251"))
    expect(editor.message).to_contain_text("under Job options")
    assert editor.copy_all() == "Mine."
    editor.set_option("Job options", "Encoding", "cp1251")
    editor.open("ru.txt", "Привет, друг".encode("cp1251"))
    expect(editor.content).to_have_text("Привет, друг")


def test_the_draft_survives_a_reload_and_a_restart(open_editor, scripted):
    with serving(lambda report: scripted) as address:
        editor = open_editor(address)
        editor.paste("one two three")
        editor.select(characters=3, from_end=6)
        editor.press("ControlOrMeta+e")
        editor.page.reload()
        expect(editor.find("mask")).to_have_text("two")
        editor.page.close()
    with serving(lambda report: scripted, port=httpx.URL(address).port):
        editor = open_editor(address)
        expect(editor.find("mask")).to_have_text("two")
        assert editor.copy_all() == "one two three"
        editor.page.close()


def test_a_version_1_draft_opens_whole(editor):
    editor.page.evaluate("draft => localStorage.setItem('lacuna.draft', draft)", DRAFT_VERSION_1)
    editor.page.reload()
    expect(editor.find("mask")).to_have_text(["one", "two"])
    expect(editor.find("language")).to_have_value("ruby")
    saved = editor.downloaded(editor.button("Download").click)
    assert (saved.suggested_filename, saved.path().read_bytes()) == ("a.txt", "🦊 café one two\r\n".encode("utf-16-le"))
    request = editor.sending(editor.button("Fill").click)
    assert request["gaps"] == [{"start": 7, "end": 10, "shape": "word"}, {"start": 11, "end": 14}]
    assert request["language"] == "ruby"


def test_a_newer_draft_is_not_overwritten(editor):
    editor.page.evaluate("localStorage.setItem('lacuna.draft', '{\"version\": 99}')")
    editor.page.reload()
    expect(editor.message).to_contain_text("newer Lacuna")
    editor.page.keyboard.type("Hello")
    asked = []
    editor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    editor.page.reload()
    assert asked == ["beforeunload"]
    assert editor.page.evaluate("localStorage.getItem('lacuna.draft')") == '{"version": 99}'


def test_it_can_be_installed_as_an_app(editor, context, scripted_url):
    answer = context.new_cdp_session(editor.page).send("Page.getAppManifest")
    manifest = json.loads(answer["data"])
    assert (manifest["name"], manifest["display"], answer["errors"]) == ("Lacuna", "standalone", [])
    assert httpx.get(f"{scripted_url}{manifest['icons'][0]['src']}").text.startswith("<svg")


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(24, 24, 27)")])
def test_a_narrow_window_in_each_theme_with_reduced_motion(open_editor, context, scripted_url, scheme, paper):
    page = context.new_page()
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": 360, "height": 700})
    editor = open_editor(scripted_url, page)
    editor.paste("We had [[gap:word]] for lunch.")
    editor.fill()
    expect(editor.page.locator(".cm-editor")).to_have_css("background-color", paper)
    controls = editor.page.locator(".lacuna :is(button, select, input):visible")
    assert controls.count() > 30
    assert controls.evaluate_all("all => all.every(node => node.getBoundingClientRect().right <= innerWidth)")
    assert controls.evaluate_all(
        r"all => all.every(node => /\w/.test(node.ariaLabel ?? (node.labels[0] ?? node).textContent))"
    )
    assert editor.page.evaluate("document.getAnimations().length") == 0


def test_the_box_is_a_hint_until_a_model_that_follows_instructions_is_picked(editor_for, scripted):
    unproven = Scripted(scripted.vocabulary, lambda texts, row: {" cat": 0.9})
    unproven.is_proven = False
    editor = editor_for(scripted, chat=Answering(scripted.vocabulary, "She has two cats."), dream=unproven)
    editor.paste("Look. She have two cats.")
    editor.select(characters=18, from_end=0)
    expect(editor.find("instruction")).to_contain_text("cannot follow instructions")
    editor.page.get_by_label("Model", exact=True).select_option("chat")
    editor.content.focus()
    editor.press("Alt+Shift+H")
    editor.page.keyboard.type("Fix the grammar")
    sent = editor.sending(lambda: editor.press("Enter"))
    assert (sent["instruction"], sent["selection"]) == ("Fix the grammar", {"start": 6, "end": 24})
    expect(editor.page.get_by_label("Instruction", exact=True)).to_have_value("Fix the grammar")
    editor.button("Accept all").click()
    assert editor.copy_all() == "Look. She has two cats."
    editor.page.get_by_label("Model", exact=True).select_option("dream")
    editor.paste("A [[gap:2]].")
    editor.fill()
    expect(editor.page.get_by_role("option", name="dream (not run with real weights)")).to_have_count(1)
