"""Documents: files, storage and tabs."""

import json
import subprocess
import unicodedata
from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.helpers import serving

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
STORE = """async (stored) => {
  const { target } = await new Promise((resolve) => (indexedDB.open("lacuna").onsuccess = resolve));
  const transaction = target.result.transaction(["documents", "versions"], "readwrite");
  transaction.objectStore("documents").put(stored.document);
  transaction.objectStore("versions").put(stored.versions, stored.document.id);
  await new Promise((resolve) => (transaction.oncomplete = resolve));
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
        editor.click("Accept all")
        saved = editor.downloaded()
        assert saved.suggested_filename == f"{name} one.txt"
        assert saved.path().read_bytes() == form(TEXT.replace("[[gap:word]]", "fish"))


def test_a_dropped_file_opens_and_its_copied_diff_applies(editor, tmp_path):
    content = FORMS["crlf"](TEXT)
    editor.page.evaluate(DROP, ["a.txt", list(content)])
    expect(editor.message).to_contain_text("Opened a.txt")
    editor.fill()
    editor.click("Accept all")
    editor.click("Copy")
    expect(editor.message).to_contain_text("Copied the text")
    assert editor.page.evaluate("navigator.clipboard.readText()") == TEXT.replace("[[gap:word]]", "fish")
    editor.click("Copy diff")
    expect(editor.message).to_contain_text("Copied the diff")
    (tmp_path / "a.txt").write_bytes(content)
    diff = editor.page.evaluate("navigator.clipboard.readText()").encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / "a.txt").read_bytes() == content.replace(b"[[gap:word]]", b"fish")


def test_a_file_that_cannot_be_read_leaves_the_text(editor):
    editor.paste("Mine.")
    editor.open("logo.png", b"\x89PNG\0\0\0\rIHDR")
    expect(editor.message).to_contain_text("'logo.png' is a binary file")
    assert editor.copy_all() == "Mine."
    editor.open("ru.txt", "Привет, друг".encode("cp1251"))
    expect(editor.message).to_contain_text("choose its encoding")
    editor.click("Choose encoding")
    editor.field("Encoding").fill("cp1251")
    editor.press("Enter")
    expect(editor.content).to_have_text("Привет, друг")
    editor.open("en.txt", "é".encode())
    expect(editor.content).to_have_text("é")


def test_a_file_keeps_its_name_and_form_when_all_is_pasted_over(editor):
    editor.open("a.txt", b"one\r\n")
    expect(editor.find("form")).to_have_text("UTF-8 · CRLF")
    editor.press("ControlOrMeta+a")
    editor.paste("two\n")
    saved = editor.downloaded()
    assert (saved.suggested_filename, saved.path().read_bytes()) == ("a.txt", b"two\r\n")
    editor.reload()
    editor.click("Earlier versions")
    editor.button("Go back").click()
    expect(editor.content).to_have_text("one")


def test_utf_8_is_offered_for_what_the_encoding_cannot_hold(editor):
    editor.open("a.txt", FORMS["windows-1252"](TEXT.replace("\n", "\r\n")))
    expect(editor.find("form")).to_have_text("Windows-1252 · CRLF")
    editor.page.keyboard.insert_text("→")
    editor.click("Download")
    expect(editor.message).to_contain_text("cannot hold '→'")
    assert editor.downloaded("Download as UTF-8").path().read_bytes() == FORMS["crlf"](f"→{TEXT}")
    expect(editor.find("form")).to_have_text("UTF-8 · CRLF")


def test_a_download_needs_no_server_and_says_what_it_lacks(open_editor, scripted):
    with serving(lambda report: scripted) as address:
        editor = open_editor(address)
        for form in ("utf-16", "crlf"):
            editor.open(f"{form}.txt", FORMS[form](TEXT))
            expect(editor.find("title")).to_have_text(f"{form}.txt")
        editor.fill()
    assert editor.downloaded().path().read_bytes() == FORMS["crlf"](TEXT)
    expect(editor.message).to_contain_text("without the 1 edit that you have not accepted, and with 1 unfilled [[gap]]")
    editor.switch_to("utf-16.txt")
    editor.click("Download")
    editor.button("Download as UTF-8").wait_for()
    assert editor.downloaded("Download as UTF-8").path().read_bytes() == FORMS["crlf"](TEXT)
    expect(editor.find("form")).to_have_text("UTF-16LE with BOM · CRLF")
    editor.page.close()
    editor.expect_failed_requests()


def test_tabs_stay_in_step(editor, open_editor, scripted_url):
    editor.paste("We had [[gap:word]].")
    editor.reload()
    second = open_editor(scripted_url)
    fill = second.fill()
    expect(editor.find("proposal ins")).to_have_text(fill)
    second.press("ControlOrMeta+End")
    second.page.keyboard.type(" More.")
    second.page.close(run_before_unload=True)
    expect(editor.content).to_contain_text("More.")
    editor.page.keyboard.type(" ")
    editor.reload()
    assert editor.copy_all() == " We had [[gap:word]]. More."


def test_a_document_is_renamed_and_deleted(editor):
    editor.paste("A poem.")
    editor.click("New")
    editor.paste("Notes.")
    editor.find("title").click()
    editor.page.get_by_label("Name of this document").fill("<b>mine</b>")
    editor.page.once("dialog", lambda dialog: dialog.accept())
    editor.button("Delete A poem.").click()
    expect(editor.button("Delete A poem.")).to_have_count(0)
    editor.reload()
    editor.find("title").click()
    expect(editor.find("list li > button:first-child")).to_have_text(["<b>mine</b>"])


def test_the_warning_that_saving_is_off_stays_until_it_is_untrue(editor):
    editor.page.evaluate(
        "() => { const all = IDBObjectStore.prototype; window.put = all.put; all.put = () => { throw Error('Full') } }"
    )
    editor.paste("We had [[gap:word]].")
    expect(editor.find("warning[role=alert]")).to_contain_text("Saving in this browser is off (Full)")
    editor.fill()
    editor.click("Accept all")
    expect(editor.find("warning[role=alert]")).to_be_visible()
    editor.page.evaluate("() => { IDBObjectStore.prototype.put = put }")
    expect(editor.find("warning[role=alert]")).to_be_hidden()


def test_the_draft_survives_a_reload_and_a_restart(open_editor, scripted):
    with serving(lambda report: scripted) as address:
        editor = open_editor(address)
        editor.paste("one two three")
        editor.select(characters=3, from_end=6)
        editor.press("ControlOrMeta+e")
        editor.reload()
        expect(editor.find("mask")).to_have_text("two")
        editor.page.close()
    with serving(lambda report: scripted, port=httpx.URL(address).port):
        editor = open_editor(address)
        expect(editor.find("mask")).to_have_text("two")
        assert editor.copy_all() == "one two three"
        editor.page.close()


def test_a_version_1_draft_opens_whole(editor):
    editor.page.evaluate("draft => localStorage.setItem('lacuna.draft', draft)", DRAFT_VERSION_1)
    for _ in range(2):  # as it is moved, and from where it is moved to
        editor.reload()
        expect(editor.find("mask")).to_have_text(["one", "two"])
        expect(editor.find("form")).to_have_text("UTF-16LE · CRLF")
    expect(editor.find("language")).to_have_value("ruby")
    saved = editor.downloaded()
    assert (saved.suggested_filename, saved.path().read_bytes()) == ("a.txt", "🦊 café one two\r\n".encode("utf-16-le"))
    request = editor.run("Fill")
    assert request["gaps"] == [{"start": 7, "end": 10, "shape": "word"}, {"start": 11, "end": 14}]
    assert request["language"] == "ruby"


def test_a_newer_draft_is_not_overwritten(editor):
    editor.page.evaluate("localStorage.setItem('lacuna.draft', '{\"version\": 99}')")
    editor.reload()
    expect(editor.find("warning[role=alert]")).to_contain_text("newer Lacuna")
    editor.page.keyboard.type("Hello")
    editor.reload()
    expect(editor.content).to_have_text("Hello")
    assert editor.page.evaluate("localStorage.getItem('lacuna.draft')") == '{"version": 99}'


def test_a_version_2_document_opens_whole(editor):
    editor.page.evaluate(STORE, json.loads((Path(__file__).parent / "stored_version_2.json").read_text()))
    for _ in range(2):  # as it was stored, and as it is stored again
        editor.reload()
        expect(editor.find("title")).to_have_text("add.py")
        expect(editor.message).to_have_text("1 edit to review. 1 suggestion to review.")
        expect(editor.find("mask")).to_have_text("one")
        expect(editor.find("checks-opener")).to_have_text("Checks: 1")
        expect(editor.field("Story notes")).to_have_value("Sums.")
        editor.field("Hint").press("x")
    editor.click("Accept all")
    editor.click("Use suggestion")
    assert editor.downloaded().path().read_bytes() == b"# Add two numbers\r\ndef add(a, b):\n    return a + b\r\n# one"
    expect(editor.versions().last).to_contain_text("Before more editing")
