"""Fills that keep to the names that exist, and those that are held back."""

import io
import sys

import httpx
import pytest

from lacuna.jobs.holding import LEAST_SCORE
from tests.helpers import HANG_SECONDS, Ending, editor_with, run, serving
from tests.reciting import Reciting

URLS = "class Url:\n    def __init__(self):\n        self.route = '/'\n\ndef parse(text):\n    return Url()\n"
VIEW = "from urls import Url\n\ndef show(url: Url):\n[[gap:line]]\n"
PROJECT = [{"filename": "urls.py", "text": URLS}]
BODY = 'def total(items):\n    """Add up the prices."""\n[[gap:block]]\n'
INVENTED = "    return zzq(items)"


@pytest.fixture
def believing(tiny):
    return lambda *answers: Ending(tiny.vocabulary, *answers)


def test_a_draft_with_a_member_that_does_not_exist_loses(believing):
    denoiser = believing({"    return url.path": 0.8, "    return url.route": 0.2})
    assert run(denoiser, VIEW, language="python")[1].edits[0].text == "    return url.path"
    (edit,) = run(denoiser, VIEW, language="python", project=PROJECT)[1].edits
    assert (edit.text, edit.held) == ("    return url.route", None)
    assert edit.alternatives[0].held == "The fill at line 4 uses 'path', which Url does not have."


def test_a_member_that_exists_is_tried_in_its_place(believing):
    (edit,) = run(believing({"    return url.routes": 1.0}), VIEW, language="python", project=PROJECT)[1].edits
    held = {it.text: bool(it.held) for it in (edit, *edit.alternatives)}
    assert held["    return url.routes"]
    assert "    return url.route" in held


def test_the_guide_goes_on_from_an_import_that_nothing_uses(believing):
    guide = Reciting(lambda text: ["(text)\n"] if text.endswith("parse") else ["    url = text\n"])
    text = "from urls import parse\n\ndef show(text):\n[[gap:line]]\n    return url\n"
    denoiser = believing({"    url = str(text)": 0.3, "    url = text": 0.3, "    url = [text]": 0.4})
    (edit,) = run(denoiser, text, guide=guide, language="python", project=PROJECT)[1].edits
    assert {it.text: it.origin for it in (edit, *edit.alternatives)}["    url = parse(text)"] == "both"
    assert all("def parse(text)" in it.text and "class Url" not in it.text for it in guide.prompts)


def test_the_denoiser_goes_on_from_such_an_import_too(believing):
    text = "from urls import parse\n\ndef show(text):\n[[gap:line]]\n    return url\n"
    answers = {f"    url = {number}": 0.1 for number in range(9)} | {"    url = parse(text)": 0.001}
    (edit,) = run(believing(answers), text, guide=Reciting(lambda _: []), language="python")[1].edits
    assert {it.text: it.origin for it in (edit, *edit.alternatives)}["    url = parse(text)"] == "denoiser"


def test_an_import_far_above_the_gap_is_no_fault(believing):
    filler = "".join(f"def step_{number}():\n    return {number}\n\n" for number in range(200))
    text = f"import json\n\njson.dumps(1)\n{filler}def show(text):\n[[gap:line]]\n"
    denoiser = believing({"    return json.loads(text)": 0.65, "    return int(text)": 0.35})
    assert run(denoiser, text, language="python")[1].edits[0].text == "    return json.loads(text)"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_undefined_name_is_held_with_its_name_and_line(believing, line_end):
    reply = run(believing({INVENTED: 1.0}), BODY.replace("\n", line_end), language="python")[1]
    assert (reply.edits[0].held,) == reply.notes == ("The fill at line 3 uses 'zzq', which is not defined.",)


def test_a_name_that_a_later_gap_defines_is_not_missing(believing):
    text = "def f():\n[[gap:line]]\n\n[[gap:line]]\n"
    reply = run(believing({"    return limit": 1.0}, {"limit = 3": 1.0}), text, language="python")[1]
    assert [edit.held for edit in reply.edits] == [None, None]


def test_an_unlikely_fill_is_held_unless_it_passes_the_checks(believing):
    denoiser = believing({f"    return {a}{b}": 1.0 for a in range(1, 10) for b in range(10, 99)})
    (edit,) = run(denoiser, BODY, language="python")[1].edits
    assert (edit.score < LEAST_SCORE, edit.held) == (True, "The fill at line 3 is very unlikely to be right.")
    reply = editor_with(denoiser).fill(BODY, language="python", test=lambda text: "[[" not in text)
    assert (reply.edits[0].held, reply.notes) == (None, ("The test passes with this.",))


@pytest.fixture
def command(lacuna, monkeypatch, tmp_path):
    def call(denoiser, text, *flags, answers=""):
        monkeypatch.setattr("lacuna.model.loading.choice.choose", lambda *given: Loaded(denoiser))
        monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
        for name, content in {"urls.py": URLS, "view.py": text}.items():
            (tmp_path / name).write_text(content)
        status, _, said = lacuna("fill", tmp_path / "view.py", "--guide", "none", *flags)
        return status, (tmp_path / "view.py").read_text(), said

    return call


class Loaded:
    def __init__(self, denoiser):
        self.load = lambda report: denoiser


def test_write_leaves_a_held_fill_out_and_says_so(command, believing):
    text = "size = [[gap]]\n" + BODY
    status, written, said = command(believing({" 3": 1.0}, {INVENTED: 1.0}), text, "--write")
    assert (status, written) == (1, "size = 3\n" + BODY)
    assert "line 4 uses 'zzq'" in said
    assert "Left 1 edit unwritten" in said


def test_the_command_knows_the_project_and_offers_alternatives(command, believing):
    denoiser = believing({"    return url.path": 0.7, "    return url.route": 0.2, "    return url": 0.1})
    status, written, said = command(denoiser, VIEW, "--write")
    assert (status, written.endswith("url.route\n"), "return url.path  (held)" in said) == (0, True, True)
    assert command(denoiser, VIEW, "--write", "--no-context")[1].endswith("url.path\n")
    assert command(denoiser, VIEW, "--interactive", answers="2\n")[1].endswith(("return url\n", "url.path\n"))


def test_all_the_rest_does_not_take_a_held_fill(command, believing):
    denoiser, text = believing({" 3": 1.0}, {INVENTED: 1.0}), "size = [[gap]]\n" + BODY
    assert command(denoiser, text, "--interactive", answers="a\nn\n")[1] == "size = 3\n" + BODY


@pytest.mark.parametrize(
    ("before", "after", "body", "expected"),
    [
        ("def is_even(number):", "\n", "    return number % 2 == 0", "\n    return number % 2 == 0"),
        ("def one():", "\n", "    return 1\n\ndef two():\n    return 2", "\n    return 1"),
        ("class A:\n    def one(self):", "\n", "        return 1\n    def two(self): ...", "\n        return 1"),
        ("def f(word):\n    for letter in word:", "", "        print(letter)", "\n        print(letter)"),
        ("def f(a):\r\n\tif a:", "\r\n\t\treturn 1\r\n", "        print(a)", "\r\n\t\tprint(a)"),
        ("function f(a) {\n  if (a) {", "}\n}\n", "    return a;", "\n    return a;\n  "),
    ],
)
def test_a_cursor_after_a_header_gets_a_new_line_and_a_body(believing, before, after, body, expected):
    with serving(lambda report: believing({body: 1.0})) as url:
        asked = {"input_prefix": before, "input_suffix": after}
        assert httpx.post(f"{url}/infill", json=asked, timeout=HANG_SECONDS).json()["content"] == expected


def test_a_plug_in_is_told_why_a_completion_is_held(believing):
    with serving(lambda report: believing({INVENTED: 1.0})) as url:
        for route in ("completion", "v1/completions"):
            reply = httpx.post(f"{url}/{route}", json={"prompt": "def total(items):"}, timeout=HANG_SECONDS).json()
            assert "'zzq'" in reply["held"]


def test_a_chunk_of_a_file_does_not_say_what_the_file_lacks(believing):
    asked = {"input_prefix": VIEW.partition("[[")[0], "input_suffix": "\n", "input_extra": PROJECT}
    with serving(lambda report: believing({"    return url.path": 1.0})) as url:
        reply = httpx.post(f"{url}/infill", json=asked, timeout=HANG_SECONDS).json()
    assert (reply["content"], reply.get("held")) == ("    return url.path", None)
