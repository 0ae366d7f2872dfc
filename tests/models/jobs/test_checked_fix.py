import os
import sys
from pathlib import Path

import pytest

from lacuna.errors import InputError, LacunaError
from lacuna.events import Checks, FailedCheck
from tests.helpers import BASE, HANG_SECONDS, editor_with, run
from tests.models.jobs.test_fix import BUGGY, CORRECT, versions
from tests.reciting import Reciting

SUM = (
    'def total(xs):\n    """\n    >>> total([1, 2, 5])\n    8\n    """\n'
    "    n = 0\n    for x in xs:\n        n += x\n    return n\n"
)
AREA = 'def area(w, h):\n    """\n    >>> area(3, 5)\n    15\n    """\n    return w * h\n'
SIGN = (
    "def is_big(n):\n    if n > 9:\n        return True\n    return False\n"
    "\n\nassert is_big(10)\nassert not is_big(9)\n"
)
UNIQUE = '''def unique(items):
    """
    >>> unique([3, 1, 3])
    [3, 1]
    """
    seen, kept = set(), []
    for item in items:
        if item not in seen:
            seen.add(item)
            kept.append(item)
    return kept
'''


def fixed(denoiser, text, **fields):
    return run(denoiser, text, "fix", examples=True, **fields)[1]


@pytest.mark.parametrize(
    ("correct", "right", "wrong"),
    [
        (SUM, "    return n\n", ""),
        (SUM, "    return n\n", "        return n\n"),
        (SUM, "    return n\n", "    n = 1\n    return n\n"),
        (SUM, "    n = 0\n    for x in xs:\n", "    for x in xs:\n        n = 0\n"),
        (SIGN, "True\n    return False", "False\n    return True"),
        ("RATE = 3\n\n\ndef f(x):\n    return x * RATE\n\n\nassert f(2) == 6 and RATE == 3\n", "= 3\n\n", "= 2\n\n"),
    ],
    ids=["insert", "outdent", "delete", "move", "two places", "constant"],
)
def test_the_code_s_own_checks_pick_the_repair(base, correct, right, wrong):
    buggy = correct.replace(right, wrong)
    reply = fixed(base, buggy)
    assert reply.text != buggy
    assert fixed(base, reply.text).checks == Checks(reply.checks.total, reply.checks.total, 0)
    assert reply.notes[0].startswith(f"Passes {reply.checks.total} of {reply.checks.total} check")
    assert "failed before" in reply.notes[0]
    assert reply.text.count("assert") == correct.count("assert")


def test_bugs_in_several_functions_and_a_syntax_error_go_in_one_run(base):
    correct = f"{SUM}\n\n{AREA}".replace("\n", "\r\n")
    buggy = correct.replace("+=", "-=").replace("w * h", "w + h")
    assert (reply := fixed(base, buggy)).text == correct
    assert (len(reply.edits), reply.checks) == (2, Checks(2, 2, 2))
    assert fixed(base, buggy.replace("xs:", "xs")).text == correct


def test_code_that_passes_is_left_alone_without_a_model():
    editor = editor_with(None)
    editor._engine.loaders.clear()
    reply = editor.fix(SUM, examples=True)
    assert (reply.text, reply.checks, reply.stats.steps) == (SUM, Checks(1, 1, 0), 0)


def test_a_complaint_about_code_that_passes_gives_suggestions_that_pass_too(tiny):
    code = AREA.replace("w * h", "w * 5")
    guide = Reciting(lambda _: ["    return w * h\n```"])
    reply = fixed(tiny, code, guide=guide, instruction="h is ignored")
    assert (reply.text, reply.checks, AREA in versions(code, reply)) == (code, Checks(1, 1, 0), True)
    assert all(fixed(tiny, version).checks == Checks(1, 1, 0) for version in versions(code, reply))
    assert any("h is ignored" in "".join(prompt.turns) for prompt in guide.prompts)


def test_a_rewrite_is_cut_down_to_what_the_checks_need(base):
    body = UNIQUE[UNIQUE.index("    seen, kept") :].replace("return kept", "return list(kept)")
    guide = Reciting(lambda text: [body + "\n\nprint"] if text.endswith('"""\n') else [])
    assert fixed(base, UNIQUE.replace("            seen.add(item)\n", ""), guide=guide).text == UNIQUE


def test_the_failure_is_told_to_the_guide_and_checks_are_never_changed(tiny):
    code = (
        "def f(x):\n    return x\n\n\ndef test_f():\n    assert f(1) == 1\n"
        "    assert f(1) == 2\n\n\nassert f(3) == 'no'\n"
    )
    reply = fixed(tiny, code, guide=(guide := Reciting(lambda _: [])))
    assert (reply.text, [failed.label for failed in reply.checks.failures]) == (code, ["f(3) == 'no'", "test_f"])
    assert any("f(3) == 'no' gives 3" in "".join(prompt.turns) for prompt in guide.prompts)


def test_without_checks_the_reply_says_that_it_was_not_checked(base):
    reply = fixed(base, BUGGY)
    assert (reply.checks, reply.notes[0].startswith("Not checked")) == (None, True)


def test_nothing_runs_unless_asked(tiny, tmp_path):
    run(tiny, f"open({str(tmp_path / 'ran')!r}, 'w')\n{AREA}", "fix")
    assert os.listdir(tmp_path) == []


def test_a_fill_gives_way_to_an_alternative_that_passes(base):
    editor, text = editor_with(base), AREA.replace("w * h", "[[gap]]")
    (edit,) = editor.fill(text).edits
    wanted = AREA.replace("w * h", edit.alternatives[-1].text)
    reply = editor.fill(text, test=wanted.__eq__)
    assert (reply.text, reply.edits[0].alternatives[0].text) == (wanted, edit.text)
    with pytest.raises(LacunaError, match="Neither"):
        editor.fill(text, test=lambda _: False)
    with pytest.raises(InputError, match="not both"):
        editor.fill(text, test=bool, examples=True)


def test_an_instruction_edit_that_breaks_a_check_says_so(tiny):
    guide = Reciting.in_turn(AREA.replace("w * h", "w + h") + "```")
    _, reply = run(tiny, AREA, "rewrite", guide=guide, instruction="Add them", examples=True)
    assert (reply.checks, reply.notes[0]) == (
        Checks(0, 1, 0, (FailedCheck("area(3, 5)", "Expected:\n    15\nGot:\n    8\n", 3),)),
        "Passes 0 of 1 check; 0 failed before: area(3, 5) gives 8, not 15.",
    )


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.py").write_text(BUGGY)
    return Path("m.py")


def checking(condition):
    return f'{sys.executable} -c "from m import largest; assert {condition}"'


@pytest.mark.parametrize(
    ("command", "status", "out", "message"),
    [
        (checking("largest([1, 3, 2]) == 3"), 0, CORRECT, "test passes with"),
        ("false", 1, "", "Testing suggestion 6"),
        ("true", 0, BUGGY, "already"),
    ],
)
def test_suggestions_are_tried_against_a_command(lacuna, file, command, status, out, message):
    before = file.stat()
    result = lacuna("fix", file, "--test", command, "--timeout", HANG_SECONDS, "--model", BASE)
    assert result[:2] == (status, out)
    assert message in result[2]
    assert (os.listdir(), file.read_text(), file.stat().st_mtime_ns) == (["m.py"], BUGGY, before.st_mtime_ns)


def test_a_folder_is_mended_from_its_failing_test(lacuna, file):
    Path("aside.py").write_text(AREA)
    Path("test_m.py").write_text(test := "from m import largest\n\nassert largest([1, 3, 2]) == 3\n")
    assert lacuna("fix", ".", "--test", f"{sys.executable} test_m.py", "--write", "--model", BASE)[0] == 0
    assert [Path(name).read_text() for name in ("m.py", "aside.py", "test_m.py")] == [CORRECT, AREA, test]
    assert "points at no source file" in lacuna("fix", ".", "--test", "false", "--model", BASE)[2]


def test_the_command_writes_only_what_passes_the_examples(lacuna, file):
    file.write_text(AREA.replace("w * h", "w - h"))
    status, _, err = lacuna("fix", file, "--examples", "--write", "--model", BASE)
    assert (status, file.read_text(), "Passes 1 of 1 check; 1 failed before." in err) == (0, AREA, True)
    file.write_text(hopeless := AREA.replace("15", "'fifteen'"))
    assert (lacuna("fix", file, "--examples", "--write", "--model", BASE)[0], file.read_text()) == (1, hopeless)


def test_python_callers_can_test_suggestions_too(base):
    tried = []

    def test(code):
        tried.append(code)
        return code in tried[3:4]

    reply = editor_with(base).fix(BUGGY, test=test)
    assert (tried[:2], reply.text, tried[-6:]) == ([BUGGY, CORRECT], tried[3], [BUGGY, tried[3]] * 3)
    assert len(set(tried)) == len(tried) - 6
    assert versions(BUGGY, reply) == [reply.text]


@pytest.mark.parametrize(
    ("code", "check"),
    [
        (
            "def pick(n, other):\n    if n:\n        return n\n    return other\n",
            "pick(0, 5) == 0 and pick(None, 5) == 5",
        ),
        ("def is_as(word):\n    return word == 'AS'\n", "is_as('as') and is_as('As') and not is_as('if')"),
        (
            "def best(xs, key):\n    return min(xs)\n",
            "best([-3, 1, 2], abs) == 1 and best([-1, 5], abs) == -1 and best([3, 1], abs) == 1",
        ),
        ("def first(xs):\n    return xs[0]\n", "first([]) is None and first([4]) == 4"),
    ],
    ids=["empty is not missing", "conversion", "argument", "guard"],
)
def test_a_check_finds_what_the_code_leaves_out(tiny, code, check):
    reply = fixed(tiny, f"{code}\n\nassert {check}\n")
    assert reply.checks == Checks(1, 1, 1)
    assert reply.text.endswith(f"assert {check}\n")
