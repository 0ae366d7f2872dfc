"""Fix with a traceback, and with a served model that gives only text."""

import json

import pytest

from lacuna.events import Checks, Finding
from tests.crashing import DELETED_GUARD, passes, traceback_of
from tests.helpers import run, with_constants
from tests.models.jobs.test_fix import CORRECT, versions
from tests.standin import standing_in

MEDIAN = "def median(xs):\n    xs = sorted(xs)\n    return xs[len(xs) // 2]\n"
CHECKS = "\n\nassert median([3, 1, 2]) == 2\nassert median([1, 2, 7, 20]) == 4.5\n"
MENDED = MEDIAN.replace("xs[len(xs) // 2]", "(xs[len(xs) // 2] + xs[~(len(xs) // 2)]) / 2")


def fenced(code):
    return f"Here is the fixed code:\n\n```python\n{code}```\nThat should do it."


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_deleted_guard_comes_back_where_it_raised_with_the_reason(base, tmp_path, line_end):
    code, call, sentence, check = DELETED_GUARD
    report, code = traceback_of(code, call, tmp_path), code.replace("\n", line_end)
    reply = run(base, code, "fix", traceback=report, filename="m.py")[1]
    first = versions(code, reply)[0]
    assert (reply.text, reply.finding, reply.notes[0]) == (code, Finding("likely", sentence), sentence)
    assert f"        if not self.items:{line_end}" in first
    assert any(passes(version, check) for version in versions(code, reply))
    assert all(found.end <= code.index("def drain") for found in reply.suggestions)


def test_nothing_is_offered_without_a_real_chance(base):
    levels = [run(with_constants(base, "fix", bias=bias, threshold=0.99), CORRECT, "fix")[1] for bias in (-20, 2, 20)]
    assert [reply.finding.level for reply in levels] == ["none", "possible", "likely"]
    assert (levels[0].suggestions, levels[0].notes[0]) == ((), "No bug was found.")
    assert levels[2].notes[0].startswith("Likely a bug on line ")


def test_a_served_model_is_told_the_check_and_then_how_its_rewrite_fails(tiny):
    wrong = MEDIAN.replace("xs[len(xs) // 2]", "sum(xs) / len(xs)")
    with standing_in("openai", fenced(wrong), fenced(MENDED)) as server:
        reply = server.editor(tiny).fix(MEDIAN + CHECKS, examples=True)
    first, second = (json.dumps(body) for _, body in server.asked)
    assert (reply.text, reply.checks) == (MENDED + CHECKS, Checks(2, 2, 1))
    assert ("gives 7" in first, "gives 7.5" in first, "gives 7.5" in second) == (True, False, True)
    assert (reply.edits[0].origin, reply.edits[0].score) == ("served", 0.5)


def test_a_served_model_gets_only_a_few_tries(tiny):
    answers = (fenced(MEDIAN.replace("xs[len(xs) // 2]", f"{n}00")) for n in range(1, 9))
    with standing_in("openai", *answers) as server:
        reply = server.editor(tiny).fix(MEDIAN + "\n\nassert median([1]) == 'one'\n", examples=True)
    assert reply.edits == ()
    assert sum("has a bug" in json.dumps(body) for _, body in server.asked) == 3


def test_a_served_model_is_told_the_traceback(tiny, tmp_path):
    mended = MEDIAN.replace("    xs =", "    if not xs:\n        raise ValueError('no data')\n    xs =")
    with standing_in("openai", lambda body: fenced(mended) if "has a bug" in json.dumps(body) else "") as server:
        report = traceback_of(MEDIAN, "median([])", tmp_path)
        reply = server.editor(tiny).fix(MEDIAN, traceback=report, filename="m.py")
    assert versions(MEDIAN, reply)[0] == mended
    assert "IndexError: list index out of range, at `return xs[len(xs) // 2]`" in json.dumps(server.asked)


@pytest.mark.parametrize(("answer", "level"), [(MEDIAN.replace("(xs)", "( xs )"), "none"), (MENDED, "possible")])
def test_with_no_clue_a_served_model_is_asked_to_look(tiny, answer, level):
    with standing_in("openai", fenced(answer)) as server:
        reply = server.editor(with_constants(tiny, "fix", bias=-20.0)).fix(MEDIAN)
    assert (reply.finding.level, versions(MEDIAN, reply)) == (level, [MENDED] * (level == "possible"))
