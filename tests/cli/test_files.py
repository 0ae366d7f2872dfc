"""Files as people save them."""

import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacuna.errors import InputError, LacunaError
from lacuna.events import Edit
from lacuna.model.loading.choice import Choice
from lacuna.text.diff import with_line_ends_of
from lacuna.text.document import apply_edits
from lacuna.text.encodings import decode
from lacuna.text.files import read_file, replace_file
from lacuna.text.folders import files_in
from lacuna.text.normalized import NormalizedText
from lacuna.text.whitespace import normalized
from tests.helpers import BASE
from tests.scripted_jobs import parisian
from tests.unit.test_notebooks import R_KERNEL, notebook

CLEAN = "# Le café est prêt.\ndef add(a, b):\n    c = 0\n[[gap:line]]\n\n\nprint(add(1, 2))\n"
FORMS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final break": lambda text: text.rstrip().encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
PARIS = "The capital of France is [[gap:word]].\n"


@pytest.fixture
def base(tiny):
    """What `--model BASE` loads in these tests."""
    return parisian(tiny.vocabulary)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, content):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gets_the_clean_fill_and_a_diff_that_applies(lacuna, form, monkeypatch):
    monkeypatch.setattr("lacuna.jobs.fill.filling.reason_to_hold", lambda *given: None)  # this model writes nonsense
    expected = FORMS[form](lacuna("fill", written("clean.py", CLEAN), "--model", BASE)[1])
    file = written("my files/a b.py", FORMS[form](CLEAN))
    status, diff, messages = lacuna("fill", file, "--diff", "--write", "--model", BASE)
    assert (status, file.read_bytes()) == (0, expected)
    assert ("only a guess" in messages) == (form == "windows-1252")
    written(file, FORMS[form](CLEAN))
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=os.fsencode(diff), check=True)
    assert file.read_bytes() == expected


def test_a_notebook_is_printed_whole_and_its_unread_cells_are_named(lacuna):
    text = notebook([("code", "x <- 1"), ("markdown", PARIS)], metadata=R_KERNEL, indent=1)
    status, printed, messages = lacuna("fill", written("r.ipynb", text), "--model", BASE)
    assert (status, printed, "cell 1 (R code)" in messages) == (0, text.replace("[[gap:word]]", "Paris"), True)
    status, printed, messages = lacuna("fix", written("r.ipynb", notebook([("code", "x <-")], metadata=R_KERNEL)))
    assert (status, printed) == (2, "")
    assert "'r.ipynb' has no cell that Lacuna can edit" in messages
    assert "cell 1 (R code)" in messages


@settings(max_examples=300)
@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from("\r\n\t")),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]),
)
def test_marked_text_comes_back_as_it_was(text, encoding):
    content = f"\ufeff{text}".encode(encoding)
    decoded = decode(content, "It")
    assert (decoded.text, (decoded.mark + decoded.text).encode(decoded.encoding)) == (text, content)


@settings(max_examples=500)
@given(st.lists(st.binary(max_size=2) | st.sampled_from([b"caf\xe9 ", b"a\0b\0", b"# coding: latin-1\n", b"text"])))
def test_any_bytes_are_refused_or_come_back_as_they_were(parts):
    try:
        decoded = decode(b"".join(parts), "'it'")
    except InputError as error:
        outcome = "'it'" in str(error)
    else:
        outcome = (decoded.mark + decoded.text).encode(decoded.encoding) == b"".join(parts)
    assert outcome


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["\r\n", "\r", "\n", "\t", " ", "e\u0301", "é", "x", "🦊"])).map("".join), st.data())
def test_an_edit_to_the_normalized_text_lands_on_the_users_own(original, data):
    source = NormalizedText(original, prefers_tabs=False)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(source.text))] * 2)))
    edit = Edit(start, end, "#", 1.0)
    result = apply_edits(original, [source.original_edit(edit)])
    assert normalized(result).replace("\t", "    ") == apply_edits(source.text, [edit]).replace("\t", "    ")


def test_a_coding_line_is_followed():
    text = "# -*- coding: koi8-r -*-\nx = 'Привет'\n"
    assert (decode(text.encode("koi8-r"), "It").text, decode(text.encode("koi8-r"), "It").warning) == (text, None)


@pytest.mark.parametrize("label", ["iso-8859-1", "latin1", "us-ascii"])
def test_html_that_is_labelled_latin_1_is_read_as_a_browser_reads_it(label):
    text = f'<!DOCTYPE html><html><meta charset="{label}"><p>It wasn’t a “café”.</p></html>'
    file = read_file(str(written("a.html", text.encode("cp1252"))))
    assert (file.decoded.text, file.encode(f"{text}…")) == (text, f"{text}…".encode("cp1252"))


@pytest.mark.parametrize(("text", "encoding"), [("Привет, как дела?", "cp1251"), ("東京は晴れです。", "shift_jis")])
def test_another_script_is_read_with_a_warning_until_it_is_named(text, encoding):
    guessed, named = (decode(f"{text} {PARIS}".encode(encoding), "It", name) for name in (None, encoding))
    assert guessed.text == named.text == f"{text} {PARIS}"
    assert ("--encoding" in guessed.warning, named.warning) == (True, None)


@pytest.mark.parametrize("text", ["It costs £5.", "t = 5  # °C", "# © 2020 José", "It’s late…", "She paid €9. " * 9])
def test_a_few_western_signs_are_read_as_they_were_meant(text):
    assert decode(text.encode("cp1252"), "It").text == text


@pytest.mark.parametrize("added", ["’", " é"])
def test_only_ascii_is_added_to_a_file_until_its_encoding_is_known(added):
    path = written("a.txt", old := "A café, it’s ours".encode("cp1252"))
    guessed = read_file("a.txt")
    with pytest.raises(LacunaError, match=f"would gain '{added[-1]}'.*--encoding"):
        replace_file(guessed, guessed.encode(guessed.decoded.text + added))
    assert path.read_bytes() == old
    replace_file(guessed, guessed.encode(f"Yes. {guessed.decoded.text}"))
    named = read_file("a.txt", "cp1252")
    replace_file(named, named.encode(named.decoded.text + added))
    assert path.read_bytes() == b"Yes. " + old + added.encode("cp1252")


@pytest.mark.parametrize(("text", "encoding"), [("x", "utf-8"), ("x", "utf-16"), ("# coding: latin-1\n", "latin-1")])
def test_any_character_is_added_where_the_bytes_settle_the_encoding(text, encoding):
    file = read_file(str(written("a.py", text.encode(encoding))))
    replace_file(file, file.encode(f"{text}é"))
    assert Path("a.py").read_text(encoding) == f"{text}é"


@pytest.mark.parametrize(
    "text",
    ["plain", "a = b +AGE- c +AGEAYgBj-", "x = ~{<:Ky2;S{#,~}", "a\n\f\nb", "a b\n" * 90_000 + "é"],
    ids=range(5),
)
def test_what_may_be_utf_8_is_utf_8(text):
    decoded = decode(text.encode(), "It")
    assert (decoded.text, decoded.encoding, decoded.warning) == (text, "utf-8", None)


def test_a_fill_that_the_encoding_cannot_hold_writes_nothing(lacuna):
    content = b"Caf\xe9 au lait. [[gap:sentence]]"
    status, out, messages = lacuna("fill", written("a.txt", content), "--words", "東京", "--write", "--model", BASE)
    assert (status, out, Path("a.txt").read_bytes()) == (1, "", content)
    assert "cp1252, which cannot hold '東'" in messages


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR[[gap]]", bytes(range(1, 200)), b"\0" * 64])
def test_a_binary_file_is_refused_by_name(lacuna, content):
    assert lacuna("fill", written("logo.png", content)) == (
        2,
        "",
        "lacuna: 'logo.png' is a binary file; give a text file.\n",
    )


def test_a_file_that_changed_meanwhile_is_not_overwritten():
    file = read_file(str(written("a.txt", "old")))
    written("a.txt", "the user's newer text")
    with pytest.raises(LacunaError, match="changed"):
        replace_file(file, b"the result")
    assert [path.read_text() for path in Path().iterdir()] == ["the user's newer text"]


@pytest.mark.parametrize(
    "mishap",
    [
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN); resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))",
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)",
    ],
    ids=["no room", "killed"],
)
def test_a_mishap_while_writing_leaves_the_old_file_whole(mishap):
    written("a.txt", "old")
    program = f"import os, resource, signal\nfrom lacuna.text.files import *\n{mishap}\n"
    program += "replace_file(read_file('a.txt'), b'new' * 9000)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert result.returncode == -9 or "could not be written" in result.stderr
    assert Path("a.txt").read_text() == "old"


def test_a_folder_is_walked_as_git_would():
    subprocess.run(["git", "init", "-q"], check=True)
    written(".gitignore", "*.log\nbuild/\n/src/top.py\n")
    written("src/deep/.gitignore", "!keep.log\n")
    for name in ("a.py", "a.log", "top.py", "build/b.py", "deep/keep.log", "deep/top.py", ".hidden/c.py"):
        written(f"src/{name}", "x")
    assert [path.as_posix() for path in files_in(Path("src"))] == ["src/a.py", "src/deep/keep.log", "src/deep/top.py"]


def test_several_files_share_one_load_and_one_failure_stops_no_other(lacuna, monkeypatch, base):
    loads = []
    monkeypatch.setattr(Choice, "load", lambda choice, report: loads.append(choice) or base)
    for name, content in {"a.txt": PARIS, "b/c.md": PARIS, "b/plain.txt": "No gap.", "b/d.bin": b"\0"}.items():
        written(name, content)
    status, out, messages = lacuna("fill", "a.txt", "missing.txt", "b", "--json", "--write", "--model", BASE)
    assert (status, [json.loads(line)["file"] for line in out.splitlines()]) == (2, ["a.txt", "b/c.md"])
    assert Path("a.txt").read_text() == Path("b/c.md").read_text() == "The capital of France is Paris.\n"
    assert "[2/2] b/c.md" in messages
    assert messages.count("lacuna: ") == len(loads) == 1


def test_the_marker_can_be_another(lacuna):
    file = written("a.md", "Type [[gap]] there. The capital of France is <X:word>.")
    assert (
        lacuna("fill", file, "--marker", "<X>", "--model", BASE)[1]
        == "Type [[gap]] there. The capital of France is Paris."
    )


def test_lines_from_the_browser_get_their_own_ends_back():
    assert with_line_ends_of("a\r\nb\nc\rd\r\ne", "new\na\nB\nc\nd\ne\n") == "new\r\na\r\nB\nc\rd\r\ne\r\n"
