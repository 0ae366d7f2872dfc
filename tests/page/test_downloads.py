"""What leaves the page is the file that came in, with the user's edits and nothing else."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.page.test_documents import FORMS, STORE
from tests.unit.test_notebooks import R_KERNEL, SOURCES, notebook

TEXT = "# Un café, please.\n#\tIt is a fact.\n# The end.\n"


def ending_with(text, kind="code", **style):
    return notebook([*SOURCES, (kind, text.rstrip())], **style)


# Each makes the bytes of a file whose last line is the text's.
TEXT_FILES = {
    **{f"{name}.txt": form for name, form in FORMS.items()},
    **dict.fromkeys(["a.py", "a.md", "a.tex", "a.tsx", "a.R", "a.json", "Makefile"], str.encode),
    "big-endian.txt": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32.txt": lambda text: text.encode("utf-32"),
    "declared.html": lambda text: f'<meta charset="windows-1250">\n{text}'.encode("cp1250"),
}
NOTEBOOKS = {
    "jupyter.ipynb": lambda text: ending_with(text, indent=1, ensure_ascii=False).encode(),
    "one line.IPYNB": lambda text: ending_with(text, split=False, separators=(",", ":")).encode(),
    "windows.ipynb": lambda text: ending_with(text, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    "crlf in cells.ipynb": lambda text: ending_with(text.replace("\n", "\r\n"), indent=2).encode(),
    "r.ipynb": lambda text: ending_with(text, "markdown", metadata=R_KERNEL, indent=1).encode(),
}
PRICES = NOTEBOOKS["jupyter.ipynb"]


def open_file(editor, name, content):
    editor.open(name, content)
    expect(editor.find("title")).to_have_text(name)


def rename(editor, name):
    editor.find("title").click()
    editor.page.get_by_label("Name of this document").fill(name)
    editor.press("Escape")
    expect(editor.find("title")).to_have_text(name)


def retype_end(editor, word, from_end=2):
    editor.content.focus()
    editor.select(characters=3, from_end=from_end)
    editor.page.keyboard.insert_text(word)


def download(editor, button="Download"):
    saved = editor.downloaded(button)
    return saved.suggested_filename, saved.path().read_bytes()


def patched(editor, file, content):
    """The file, once git has applied the page's diff to that content."""
    editor.click("Copy diff")
    expect(editor.message).to_contain_text("Copied the diff")
    file.write_bytes(content)
    diff = editor.page.evaluate("navigator.clipboard.readText()").encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=diff, cwd=file.parent, check=True)
    return file.read_bytes()


@pytest.mark.parametrize("files", [TEXT_FILES, NOTEBOOKS], ids=["text", "notebooks"])
def test_each_kind_downloads_byte_for_byte_and_again_after_a_rename_and_an_edit(editor, files):
    for name, form in files.items():
        open_file(editor, name, form(TEXT))
        assert download(editor) == (name, form(TEXT))
        rename(editor, "prices final")
        retype_end(editor, "close", from_end=1 if name == "no final break.txt" else 2)
        assert download(editor) == (f"prices final{Path(name).suffix}", form(TEXT.replace("end", "close"))), name


def test_a_renamed_notebook_has_a_diff_that_applies_to_its_file(editor, tmp_path):
    form = NOTEBOOKS["windows.ipynb"]
    open_file(editor, "prices.ipynb", form(TEXT))
    rename(editor, "prices.py")
    editor.click("Copy diff")
    expect(editor.message).to_contain_text("There is no diff yet")
    retype_end(editor, 'close"\nx = 1')
    wanted = form(TEXT.replace("end", 'close"\nx = 1'))
    assert patched(editor, tmp_path / "prices.ipynb", form(TEXT)) == wanted
    assert download(editor) == ("prices.py.ipynb", wanted)


def test_a_notebook_downloads_as_utf_8_when_its_encoding_cannot_hold_an_edit(editor):
    def written(text):
        return notebook([("raw", "Un café"), ("code", text)], indent=1, ensure_ascii=False)

    editor.open("prices.ipynb", written("# The end.").encode("cp1252"))
    editor.button("Choose encoding").click()
    editor.field("Encoding").fill("cp1252")
    editor.press("Enter")
    expect(editor.find("form")).to_have_text("Notebook · Windows-1252")
    rename(editor, "prices final")
    retype_end(editor, "→")
    editor.click("Download")
    expect(editor.message).to_contain_text("cannot hold '→'")
    for button in ("Download as UTF-8", "Download"):
        assert download(editor, button) == ("prices final.ipynb", written("# The →.").encode())
    expect(editor.find("form")).to_have_text("Notebook · UTF-8")


def test_the_text_of_a_notebook_that_cannot_be_written_leaves_under_another_name(editor):
    open_file(editor, "prices.ipynb", PRICES(TEXT))
    editor.page.route("**/page/save", lambda route: route.abort(), times=1)
    for typed, cause in [("", "cannot be reached"), ("{\n", "move what is above '# %% cell 1 [markdown]' into a cell")]:
        editor.content.focus()
        editor.press("ControlOrMeta+Home")
        editor.page.keyboard.insert_text(typed)
        editor.click("Download")
        expect(editor.message).to_contain_text(cause)
        expect(editor.button("Download as UTF-8")).to_have_count(0)
        assert download(editor, "Download the text alone") == ("prices.ipynb.txt", editor.copy_all().encode())
    editor.expect_failed_requests()


def test_the_cells_that_are_not_shown_are_named_with_the_reason(editor):
    open_file(editor, "prices.ipynb", PRICES(TEXT))
    retype_end(editor, "close")
    editor.reload()
    expect(editor.find("unshown")).to_contain_text("cell 3 (raw text); cell 4 (run by %%bash)")
    editor.open("r.ipynb", notebook([("code", "x <- 1"), ("code", "x")], metadata=R_KERNEL).encode())
    expect(editor.message).to_contain_text("'r.ipynb' has no cell that Lacuna can edit")
    expect(editor.message).to_contain_text("cells 1–2 (R code)")
    expect(editor.find("title")).to_have_text("prices.ipynb")
    open_file(editor, "whole.ipynb", notebook(SOURCES[:2]).encode())
    expect(editor.find("unshown")).to_be_hidden()


def test_a_notebook_that_an_earlier_release_stored_downloads_whole(editor):
    # As the page of 6514819 stored it, after an edit and a rename.
    stored = json.loads((Path(__file__).parent / "stored_notebook.json").read_text())
    original = base64.b64decode(stored["document"]["content"]["file"]["content"])
    editor.page.evaluate(STORE, stored)
    editor.reload()
    expect(editor.find("unshown")).to_contain_text("cell 2 (run by %%bash)")
    assert download(editor) == ("prices final.ipynb", original.replace(b"6 * 7)", b"6 * 7)  # the answer"))
    editor.versions().get_by_role("button", name="Go back").click()
    expect(editor.content).not_to_contain_text("the answer")
    assert download(editor) == ("prices final.ipynb", original)


@pytest.mark.parametrize("text", [notebook(indent=1), '{\n "worksheets": [{"cells": ["math"]}],\n "nbformat": 3\n}\n'])
def test_a_version_1_draft_of_a_notebook_holds_its_json_and_downloads_whole(editor, tmp_path, text):
    content = text.replace("\n", "\r\n").encode()
    file = {"name": "old.ipynb", "content": base64.b64encode(content).decode()}
    draft = {"version": 1, "text": text.replace("math", "cmath"), "masks": [], "language": "", "file": file}
    editor.page.evaluate("draft => localStorage.setItem('lacuna.draft', draft)", json.dumps(draft))
    editor.reload()
    assert download(editor) == ("old.ipynb", content.replace(b"math", b"cmath"))
    assert patched(editor, tmp_path / "old.ipynb", content) == content.replace(b"math", b"cmath")
    expect(editor.find("unshown")).to_be_hidden()
