"""Checked means checked, and Fix leaves right code alone. The weights are random, so the checks do the work."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lacuna.cli.main import main
from lacuna.errors import NoneFoundError
from lacuna.jobs.fix import unchecked
from lacuna.jobs.fix.checked import CheckedSearch
from lacuna.verify.verifier import Check, Verdict
from tests.helpers import HANG_SECONDS, eager, editor_with
from tests.reciting import Reciting

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="JavaScript checks run in Node.js")
ADD = 'def add(a, b):\n    """\n    >>> add(0, 0)\n    0\n    >>> assert add(2, 3) == 5\n    """\n    return a + b\n'
PYTHON = f"{sys.executable} -S"


@pytest.fixture
def lacuna(tiny_folder, capsys):
    return lambda *words: (main([*map(str, words), "--model", str(tiny_folder)]), *capsys.readouterr())


@pytest.fixture
def run(lacuna, tmp_path, monkeypatch):
    """Gives the status, the file afterwards, and the messages."""
    monkeypatch.chdir(tmp_path)

    def call(line, text):
        Path(name := (words := shlex.split(line))[1]).write_text(text)
        status, _, said = lacuna(*words, "--steps", 1, "--timeout", HANG_SECONDS)
        return status, Path(name).read_text(), said

    return call


@pytest.fixture
def offering_all(monkeypatch):
    """Random weights give no repair a real chance."""
    for floor in ("_LEAST_BEST", "_LEAST_CHANCE"):
        monkeypatch.setattr(unchecked, floor, 0.0)


def python_accepts(*words):
    return subprocess.run([sys.executable, "-B", *words], capture_output=True, check=False).returncode == 0


def test_an_assertion_in_a_doctest_counts(run):
    status, _, said = run("fix m.py --examples --write", ADD.replace("a + b", "a - b"))
    assert (status, "Passes 2 of 2 checks; 1 failed before." in said) == (0, True)
    assert python_accepts("-m", "doctest", "m.py")


def test_a_doctest_that_is_only_misspelt_is_no_pass_and_no_reason_to_change_the_code(run):
    code = 'def twice(s):\n    """\n    >>> twice("a")\n    "aa"\n    """\n    return s * 2\n'
    status, text, said = run("fix m.py --examples --write", code)
    assert (status, text, "takes no other spelling" in said, "0 edits" in said) == (1, code, True, True)


@needs_node
def test_a_line_that_needs_a_page_is_not_deleted(run):
    code = "const total = (xs) => xs.reduce((a, b) => a + b);\nconsole.assert(total([1, 2]) === 3);\n"
    code += 'document.getElementById("total").textContent = total([5, 10]);\n'
    status, text, said = run("fix a.js --examples --write", code)
    assert (status, text, "0 edits" in said, "Not checked: the code needs document" in said) == (1, code, True, True)


@needs_node
def test_a_jest_test_counts_and_stays(run):
    code = 'function isAdult(age) {\n  return age >= 18;\n}\n\ntest("18 is", () => {\n  const age = 18;\n'
    code += "  expect(isAdult(age)).toBe(true);\n});\n// isAdult(17) => false\n// isAdult(30) => true\n"
    status, text, said = run("fix a.js --examples --write", code.replace(">=", ">"))
    assert (status, text[text.index("}") :], "3 of 3 checks; 1 failed" in said) == (0, code[code.index("}") :], True)


def test_no_repair_passes_by_deleting_what_no_check_runs(run):
    code = "def f(x):\n    return x + 1\n\n\nf(None)\nassert f(1) == 2\n"
    assert run("fix m.py --examples --write --lines 5", code)[:2] == (1, code)


def test_a_selection_that_no_check_runs_is_searched(offering_all, run):
    status, _, said = run("fix m.py --examples --lines 10-11", f"{ADD}\n\ndef half(n):\n    return n * 2\n")
    assert (status, "no check runs the selection" in said, " line 11: " in said) == (1, True, True)
    assert "Passes 2 of 2 checks already" in run("fix m.py --examples --lines 7", ADD)[2]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("fill", ADD.replace("a + b", "a [[gap:word]] b)")),
        ("fill", "import absent\n" + ADD.replace("a + b", "absent.add(a, b, '[[gap:1]]')")),
        ("fix", "import absent\n" + ADD.replace("b):", "b)")),
        ("fix", "def add(a, b)\n    return a + b\n"),
    ],
)
def test_what_was_not_checked_is_not_written(run, command, code):
    status, text, said = run(f"{command} m.py --examples --write", code)
    assert (status, text, "not checked, so nothing was written" in said) == (1, code, True)


@pytest.mark.parametrize("flag", ["--test ''", "--test ' '", "--changed=", "--changed ''"])
def test_an_empty_test_or_revision_is_refused(run, flag):
    status, text, said = run(f"fix m.py --write {flag}", code := "def f()\n    pass\n")
    assert (status, text, "is empty" in said) == (2, code, True)


def test_a_misspelt_test_is_reported_before_any_trial(run):
    status, _, said = run(f"fix m.py --test '{PYTHON} tset_m.py'", ADD)
    assert (status, "can't open file" in said, "Testing" in said) == (2, True, False)


def test_a_check_that_makes_a_file_does_not_spoil_the_next_trial(run):
    code = "def size(n):\n    open('t.db', 'x')\n    return n - 1\n\n\nassert size(7) == 8\n"
    assert (run("fix m.py --examples --write", code)[0], os.listdir(), python_accepts("m.py")) == (0, ["m.py"], True)


@pytest.mark.parametrize("flag", ["--examples", f"--test '{PYTHON} m.py'"])
def test_the_error_says_what_to_import(run, flag):
    code = "def top():\n    return math.inf\n\n\nassert top() > 1e308\n"
    assert run(f"fix m.py --write {flag}", code)[:2] == (0, f"import math\n\n\n{code}")


@pytest.mark.parametrize("flag", ["--examples", f"--test '{PYTHON} m.py'"])
def test_a_misspelt_key_is_mended_and_its_error_is_not_swallowed(run, flag):
    code = 'def port(settings):\n    try:\n        return int(settings["port"])\n    except ValueError:\n'
    code += '        return 80\n\n\nassert port({"port": "http"}) == 80\n'
    assert run(f"fix m.py --write {flag}", code.replace('["port"]', '["prot"]'))[:2] == (0, code)


@pytest.mark.parametrize("flag", ["--examples", f"--test '{PYTHON} m.py'"])
def test_a_repair_that_only_swallows_the_error_is_a_suggestion(run, flag):
    code = "def get(items, key):\n    try:\n        return items[key]\n    except KeyError:\n        return None\n"
    status, text, said = run(f"fix m.py --write {flag}", code := f"{code}\n\nassert get([], 0) is None\n")
    assert (status, text, "passes, but only swallows the error" in said) == (1, code, True)
    assert re.search(r"1\. .* line 4: except \(KeyError, IndexError\):", said)


def test_a_python_caller_gets_an_error_in_place_of_a_text_that_fails(tiny):
    code = "try:\n    f()\nexcept KeyError:\n    print(OSError)\n"
    with pytest.raises(NoneFoundError, match="on line 3 passes, but only swallows the error"):
        editor_with(tiny).fix(code, test=lambda text: "except OSError:" in text, steps=1)


def test_a_check_that_fails_for_another_reason_credits_no_repair(run, tmp_path_factory):
    (runs := tmp_path_factory.mktemp("state") / "runs").touch()
    check = f"import m\nprint(file=open('{runs}', 'a'), flush=True)\n"
    Path("check.py").write_text(f"{check}assert len(open('{runs}').read()) > 4\nassert m.area(2, 2) == 4\n")
    code = "def area(width, height):\n    return width * height\n"
    status, text, said = run(f"fix m.py --write --test '{PYTHON} check.py'", code)
    assert (status, text, "pass at one time and fail at another" in said) == (1, code, True)


ONLY_18 = f"fix m.py --write --test '{sys.executable} -m unittest test_m.T.test_18'"
AGES = "import unittest\nfrom m import is_adult\nclass T(unittest.TestCase):\n"
AGES += "    def test_18(self):\n        assert is_adult(18)\n    def test_others(self):\n        assert {}\n"


def test_a_repair_that_breaks_no_other_test_is_preferred(run):
    Path("test_m.py").write_text(
        AGES.format("[n for n in range(40) if n != 18 and is_adult(n)] == list(range(19, 40))")
    )
    assert run(ONLY_18, "def is_adult(age):\n    return age > 18\n")[0] == 0
    assert python_accepts("-m", "unittest")


def test_a_repair_that_breaks_another_test_is_a_suggestion(run, monkeypatch):
    monkeypatch.setattr(CheckedSearch, "is_out_of_time", property(lambda search: bool(search.doubtful)))
    Path("test_m.py").write_text(AGES.format("not is_adult(18)"))
    status, text, said = run(ONLY_18, code := "def is_adult(age):\n    return age > 18\n")
    assert (status, text, "passes, but breaks test_m.T.test_others" in said) == (1, code, True)
    assert re.search(r"1\. .* line 2: return ", said)


TWO = "def f(a, b):\n    if a:\n        return a + b\n    return b * 3\n"


def test_the_search_starts_again_from_an_attempt_that_came_nearer(run):
    checks = "\n\nassert (f(2, 3), f(5, 9)) == (5, 14)\nassert (f(0, 2), f(0, 5)) == (6, 15)\n"
    buggy = TWO.replace("a + b", "a - b").replace("b * 3", "b / 3")
    status, text, _ = run("fix m.py --examples --write", buggy + checks)
    assert (status, text.endswith(checks), python_accepts("m.py")) == (0, True, True)


def test_the_nearest_attempt_is_shown_with_the_check_that_it_still_fails(run):
    code = TWO.replace("a + b", "a - b") + "\n\nassert (f(2, 3), f(5, 9)) == (5, 14)\nassert f(0, 2) == 'six'\n"
    status, text, said = run("fix m.py --examples --write", code)
    assert (status, text) == (1, code)
    assert re.search(r"The nearest has `return .*` on line 3, but f\(0, 2\) == 'six' gives 6, not 'six'", said)


CACHE = """class Cache:
    def __init__(self, size):
        self.size, self.items, self.order = size, {}, []

    def put(self, key, value):
        if key in self.items:
            self.order.remove(key)
        elif len(self.order) >= self.size:
            oldest = self.order.pop(0)
            del self.items[oldest]
        self.items[key] = value
        self.order.append(key)

    def get(self, key):
        if key not in self.items:
            return -1
        self.order.remove(key)
        self.order.append(key)
        return self.items[key]
"""


def test_a_slow_test_is_given_up_when_nothing_comes_nearer(tiny):
    tried = []
    with pytest.raises(NoneFoundError, match="None came nearer"):
        editor_with(tiny).fix(CACHE.replace("            del self.items[oldest]\n", ""), test=tried.append, steps=1)
    assert 100 < len(tried) < 150


def test_a_test_that_never_ends_is_given_up_sooner(tiny, monkeypatch):
    tried, endless = [], Verdict((Check("the test", "failed", "does not finish"),), ran_out=True)
    monkeypatch.setattr(CheckedSearch, "_screen", lambda _, repairs: tried.extend(repairs) or [endless] * len(repairs))
    with pytest.raises(NoneFoundError):
        editor_with(tiny).fix(CACHE.replace("            del self.items[oldest]\n", ""), test=lambda _: False, steps=1)
    assert 20 <= len(tried) < 40


def test_a_guide_that_is_told_the_failure_can_add_a_statement(tiny):
    body = "    items[key] = 0\n    if len(items) > 2:\n        del items[min(items)]\n    return items\n"
    code = f"def put(items, key):\n{body}\n\nassert put({{1: 0, 2: 0}}, 3) == {{2: 0, 3: 0}}\n"
    guide = Reciting(lambda text: [body + "```"] if "fixed code" in text else [])
    buggy = code.replace("    if len(items) > 2:\n        del items[min(items)]\n", "")
    assert editor_with(tiny, guide).fix(buggy, examples=True, steps=1).text == code
    assert any("gives {1: 0, 2: 0, 3: 0}, not {2: 0, 3: 0}" in "".join(prompt.turns) for prompt in guide.prompts)


@pytest.mark.parametrize(
    ("filename", "text", "instruction"),
    [
        ("m.py", ADD, "Add type hints"),
        ("m.py", "# %%\n!ls data\n%autoreload 2\n\n# %%\nimport math\n%time root = math.sqrt(2)\n", None),
        ("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": ADD}], "nbformat_minor": 5}, indent=1), None),
    ],
)
def test_with_nothing_to_run_even_a_convincing_repair_is_only_suggested(tiny, filename, text, instruction):
    assert editor_with(eager(tiny)).fix(text, filename=filename, instruction=instruction, steps=1).text == text


@pytest.mark.parametrize(("answers", "taken"), [("y\n", 0), ("a\n9\n3\n", 2), ("n\n", None), ("", None)])
def test_only_a_person_takes_a_suggestion(offering_all, lacuna, tmp_path, monkeypatch, answers, taken):
    (file := tmp_path / "m.py").write_text(TWO)
    offered = json.loads(lacuna("fix", file, "--write", "--json")[1])["suggestions"]
    assert file.read_text() == TWO
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    assert lacuna("fix", file, "--interactive")[0] == 0
    chosen = {"start": 0, "end": 0, "text": ""} if taken is None else offered[taken]
    assert file.read_text() == TWO[: chosen["start"]] + chosen["text"] + TWO[chosen["end"] :]


SIGN = "def sign(x, y):\n    if x >= 0 and not y:  # a && !b\n        x += 1\n    elif x == 'no!':\n        return y\n"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("0 and not y", "0 && !y"), ("0 and not y", "0&&not y"), ("x += 1", "x++"), ("elif", "else if"), ("y):", "y)")],
)
def test_a_syntax_repair_keeps_the_meaning(run, right, wrong):
    status, text, _ = run("fix m.py --write", SIGN.replace(right, wrong))
    assert (status, text) == (0, SIGN)


@pytest.mark.parametrize(("right", "wrong"), [(">=", "><"), ("x += 1", "x +* 1"), ("not y", "$y")])
def test_a_syntax_repair_that_guesses_at_the_meaning_is_only_suggested(run, right, wrong):
    _, text, said = run("fix m.py --write", buggy := SIGN.replace(right, wrong))
    assert (text, "No repair of it is sure" in said) == (buggy, True)


def test_a_part_of_a_checked_repair_is_not_written(run, monkeypatch):
    code = (ADD + "\n\n" + ADD.replace("add", "plus")).replace("a + b", "a - b")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
    assert run("fix m.py --examples --interactive", code)[:2] == (1, code)
