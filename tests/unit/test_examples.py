import os
import shutil

import pytest

from lacuna.errors import InputError
from lacuna.languages.detection import language_named
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.verify.local import LocalExamples
from lacuna.verify.loose import loose_examples
from tests.helpers import HANG_SECONDS

DOUBLE = "def f(x):\n    return x * 2\n"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="JavaScript checks run in Node.js")


def verdict_on(code, extra="", language=PYTHON, seconds=HANG_SECONDS, folder=None):
    return LocalExamples(code, language, seconds, folder, extra).check(code)


def documented(text):
    return f'def f(x):\n    """{text}\n    """\n    return x * 2\n'


@pytest.mark.parametrize(
    ("code", "extra", "passed"),
    [
        (documented(">>> f(1)\n    2\n    >>> f(2)\n    5"), "", (True, False)),
        (documented('>>> f("a")\n    "aa"\n    >>> f(1) == 3\n    >>> print(f(2))\n    4'), "", (True, False, True)),
        (documented(">>> f(None)\n    Traceback (most recent call last):\n    TypeError: x"), "", (True,)),
        (documented("f(2) ➞ 4\n    f(3) ➞ 7"), "", (True, False)),
        (DOUBLE + "assert f(1) == 3\nn = 2\nassert f(n) == 4\n", "", (False, True)),
        (DOUBLE + 'if __name__ == "__main__":\n    for n in (1, 2):\n        assert f(n) == 2\n', "", (False,)),
        (DOUBLE + "def test_a():\n    assert f(1) == 2\ndef test_b(fixture):\n    assert False\n", "", (True,)),
        (DOUBLE, "f([1]) == [1, 1]\nf(2) -> 5\nn = 3\nassert f(n) > 5", (True, False, True)),
        (DOUBLE, ">>> f(1)\n2", (True,)),
        (DOUBLE, "from elsewhere import f\ndef test_it():\n    assert f(1) == 2", (True,)),
        (
            DOUBLE,
            "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(f(1), 3)",
            (False,),
        ),
        ("\ufeff" + documented(">>> f(1)\n    2").replace("\n", "\r\n").replace("    ", "\t"), "", (True,)),
    ],
)
def test_each_kind_of_check_is_run(code, extra, passed):
    assert verdict_on(code, extra).passed == passed


def test_a_failure_says_what_came_out_and_which_lines_ran():
    verdict = verdict_on("def f(x):\n    if x:\n        return 1\n    return 2\n", "f(0) == 3")
    assert (verdict.failure, verdict.lines) == ("f(0) == 3 gives 2, not 3", ((2, 4),))


def test_a_script_s_real_work_is_not_done(tmp_path):
    work = f"def main():\n    open({str(tmp_path / 'done')!r}, 'w')\n"
    assert verdict_on(f"{DOUBLE}{work}main()\nif __name__ == '__main__':\n    main()\n", "f(1) == 2").passes
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("body", "seconds", "failure"),
    [
        ("while True: x += 1", HANG_SECONDS, "f(1) == 2 does not finish"),
        ("while True: print('x' * 999)", HANG_SECONDS, "f(1) == 2 prints without end"),
        ("__import__('time').sleep(9000)", 0.1, "the checks do not finish in 0.1 s"),
        ("__import__('os')._exit(0)", HANG_SECONDS, "the code ends its own process"),
        ("return input()", HANG_SECONDS, "f(1) == 2 raises EOFError: EOF when reading a line"),
    ],
)
def test_code_that_runs_away_fails_with_a_plain_message(body, seconds, failure):
    verdict = verdict_on(f"def f(x):\n    {body}\n", "f(1) == 2", seconds=seconds)
    assert (verdict.passed, verdict.failure) == ((False,), failure)


def test_one_version_that_dies_does_not_take_the_next_with_it():
    versions = ["import os\nos._exit(1)\n", DOUBLE]
    assert [verdict.passes for verdict in LocalExamples("", PYTHON, extra="f(1) == 2").screen(versions)] == [
        False,
        True,
    ]


def test_what_cannot_be_checked_says_why(tmp_path):
    code = "import neighbour\ndef f(x):\n    return neighbour.two\n"
    assert "package neighbour" in verdict_on(code, "f(1) == 2").obstacle
    assert "no doctest" in verdict_on(DOUBLE).obstacle
    assert "only in Python and JavaScript" in verdict_on("fn f() {}", language=language_named("rust")).obstacle
    (tmp_path / "neighbour.py").write_text("two = 2\n")
    assert verdict_on(code, "f(1) == 2", folder=tmp_path).passes
    with pytest.raises(InputError, match="Line 2 of the checks"):
        verdict_on(DOUBLE, "f(1) == 2\nf(2) is about four")


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("f(2) ➞ 4", ["f(2) == 4"]),
        ("f('a)') should return 'a)a)', as it doubles", ["f('a)') == 'a)a)'"]),
        ("f([1,\n    2]) => true  # why", ["f([1, 2]) == True"]),
        ("For x = 3 the output should be 6.", ["f(3) == 6"]),
        ("Input: x = [1], y = 2\n    Output: 3", ["f([1], 2) == 3"]),
        ("f(n) = 2 * n, so f(2) = 2 + 2", []),
        ("f(1) = 1 by definition. Example: f(2) = 4", ["f(2) == 4"]),
        ("f(__import__('os').remove('x')) -> 1", []),
        (">>> f(1)\n    2", []),
    ],
)
def test_loose_examples_are_read_only_where_they_are_plain_values(text, examples):
    assert loose_examples(documented(text), PYTHON) == examples


@needs_node
@pytest.mark.parametrize(
    ("code", "extra", "passed", "failure"),
    [
        ("// >>> f(1)\n// [1]\n// f(2) => [3]\nconst f = (x) => [x];", "", (True, False), "gives [2], not [3]"),
        (
            "export function f(x) { return x }\nconsole.assert(f(1) === 2);",
            "f({a: 1}) == {a: 1}",
            (False, True),
            "true",
        ),
        ("const assert = require('assert');\nfunction testIt() { assert.equal(1, 1) }\ntestIt();", "", (True,), ""),
        ("function f(x) { while (true) x++ }", "f(1) === 2", (False,), "does not finish"),
        ("function f(x) { for (;;) { console.log(x) } }", "f(1) === 2", (False,), "prints without end"),
    ],
)
def test_javascript_is_checked_too(code, extra, passed, failure):
    verdict = verdict_on(code, extra, JAVASCRIPT)
    assert verdict.passed == passed
    assert failure in verdict.failure


@needs_node
def test_a_missing_javascript_package_is_named():
    assert "left-pad" in verdict_on("import pad from 'left-pad';\nconst f = pad;", "f(1) === 1", JAVASCRIPT).obstacle
