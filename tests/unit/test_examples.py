"""Python's checks in a subprocess."""

import os
import subprocess
import sys

import pytest

from lacuna.errors import InputError
from lacuna.events import Checks, FailedCheck
from lacuna.languages.detection import language_named
from lacuna.languages.python import PYTHON
from lacuna.verify import examples
from lacuna.verify.local import LocalExamples
from lacuna.verify.loose import loose_examples
from tests.checked_programs import FRAMEWORKS
from tests.helpers import HANG_SECONDS

DOUBLE = "def f(x):\n    return x * 2\n"


def verdict_on(code, extra="", language=PYTHON, seconds=HANG_SECONDS, path=None):
    return LocalExamples(code, language, seconds, path, extra).check(code)


def states(verdict):
    return ", ".join(check.state for check in verdict.checks)


def documented(text):
    return f'def f(x):\n    """{text}\n    """\n    return x * 2\n'


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        (">>> f(1)\n2\n>>> f(2)\n5", "passed, failed"),
        (">>> f(0)\n0\n>>> assert f(3) == 5", "passed, failed"),
        (">>> f(1)", "failed"),
        (">>> print(f(1))", "failed"),
        (">>> f(None)", "failed"),
        (">>> f(1) == 3", "failed"),
        (">>> f(1) -> 2", "misspelt, passed"),
        (">>> f(1.0)\n2", "failed"),
        (">>> for n in (1, 2):\n...     print(f(n))\n2\n4", "passed"),
        (">>> f([1, 2])  # doctest: +ELLIPSIS\n[1, ...]\n>>> f(1)  # doctest: +SKIP\n3", "passed"),
        (">>> f(None)  # doctest: +ELLIPSIS\nTraceback (most recent call last):\nTypeError: ...", "passed"),
        (">>> f(None)\nTraceback (most recent call last):\nValueError: no", "failed"),
        (">>> f('a')\n\"aa\"\n>>> f(1) == 2\n>>> f([1])\n[1,\n 1]", "misspelt, misspelt, misspelt"),
    ],
)
def test_doctest_itself_decides(tmp_path, examples, expected):
    (file := tmp_path / "m.py").write_text(code := documented(f"\n{examples}".replace("\n", "\n    ")))
    real = subprocess.run([sys.executable, "-B", "-m", "doctest", file], capture_output=True, check=False)
    assert (states(verdict := verdict_on(code)), verdict.passes) == (expected, real.returncode == 0)


@pytest.mark.parametrize(("code", "expected"), FRAMEWORKS.values(), ids=FRAMEWORKS)
def test_unittest_and_pytest_themselves_decide(code, expected):
    assert states(verdict_on(code)) == expected


@pytest.mark.parametrize(
    ("code", "extra", "expected"),
    [
        (documented("f(2) ➞ 4\n    f(3) ➞ 7"), "", "passed, failed"),
        (DOUBLE + "assert f(1) == 3\nn = 2\nassert f(n) == 4\n", "", "failed, passed"),
        (DOUBLE + 'if __name__ == "__main__":\n    for n in (1, 2):\n        assert f(n) == 2\n', "", "failed"),
        (DOUBLE + "TABLE = f(None)\n", "f(1) == 2", "failed, passed"),
        (
            DOUBLE,
            "f([1]) == [1, 1]\nf(2) -> 5\nn = 3\nassert f(n) > 5\nf(1)\nbool(f(0))",
            "passed, failed, passed, passed, failed",
        ),
        (DOUBLE, ">>> f(1)\n2", "passed"),
        (DOUBLE, "from elsewhere import f as g\ndef test_it():\n    assert g(1) == 2", "passed"),
        ("from __future__ import annotations\ndef f(x: Later):\n    return x\n", "f(1) == 1", "passed"),
        ('""">>> f(1)\n2\n"""\n' + DOUBLE + '""">>> f(1)\n3\n"""\n', "", "passed"),
        ("\ufeff" + documented("\n    >>> f(1)\n    2").replace("\n", "\r\n").replace("    ", "\t"), "", "passed"),
    ],
)
def test_each_other_kind_of_check_is_run(code, extra, expected):
    assert states(verdict_on(code, extra)) == expected


def test_a_failure_says_what_came_out_and_which_lines_ran():
    code = "def f(x):\n    if x:\n        return 1 / (x - 1)\n    return 2\n\ndef test_it():\n    assert f(0) == 3\n"
    verdict = verdict_on(code, "f(1) == 3")
    assert [(check.summary, check.lines, check.raised_at) for check in verdict.checks] == [
        ("f(1) == 3 raises ZeroDivisionError: division by zero", (2, 3), (3,)),
        ("test_it gives 2, not 3", (2, 4, 7), (7,)),
    ]
    verdict = verdict_on(documented("\n    >>> f(1)\n    3"))
    assert verdict.since(verdict) == Checks(0, 1, 1, (FailedCheck("f(1)", "Expected:\n    3\nGot:\n    2\n", 3),))


def test_a_script_s_real_work_is_not_done(tmp_path):
    work = f"def main():\n    open({str(tmp_path / 'done')!r}, 'w')\n"
    assert verdict_on(f"{DOUBLE}{work}main()\nif __name__ == '__main__':\n    main()\n", "f(1) == 2").passes
    assert os.listdir(tmp_path) == []


def test_a_loop_that_reaches_the_clock_first_is_still_endless():
    late = "import time\ndef f():\n    n = 0\n    while True:\n        n += 1\n"
    late += "        if n == 9000: time.monotonic = lambda: float('inf')\nassert f()\n"
    (verdict,) = LocalExamples("", PYTHON).screen([late])
    assert verdict.failure == "f() does not finish"


def test_an_endless_loop_fails_and_long_work_does_not(monkeypatch):
    monkeypatch.setitem(examples._MOST_STEPS, "python", 100)
    assert verdict_on("while True: print(1)\n", "1 == 1", seconds=0.5).failure == "while True: does not finish"
    assert "do not finish" in verdict_on("import time\n", "time.sleep(9000)", seconds=0.1).obstacle
    assert verdict_on("def f(x):\n    for _ in range(x):\n        x += 1\n    return x\n", "f(600) > 0").passes


@pytest.mark.parametrize(
    "test",
    [
        "def test_it():\n    f()",
        "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        f()",
        ">>> f()",
    ],
)
def test_an_endless_version_is_stopped_under_each_runner(test):
    versions = ["def f():\n    while True:\n        pass\n", "import os\nos._exit(1)\n", "def f():\n    pass\n"]
    verdicts = LocalExamples("", PYTHON, extra=test).screen(versions)
    assert [(verdict.ran_out, verdict.passes) for verdict in verdicts] == [(True, False), (False, False), (False, True)]


def test_each_version_has_a_clean_folder_and_fresh_neighbours(tmp_path):
    (tmp_path / "neighbour.py").write_text("import m\nseen = []\ndef version():\n    return m.VERSION\n")
    (tmp_path / "m.py").write_text("VERSION = 0\n")
    code = "import neighbour, sqlite3\nsqlite3.connect('t.db').execute('create table t (a)')\n"
    code += "open(__file__ + '.log', 'x')\n"
    code += "neighbour.seen.append(1)\nVERSION = {0}\nassert (neighbour.seen, neighbour.version()) == ([1], {0})\n"
    verdicts = LocalExamples("", PYTHON, path=tmp_path / "m.py").screen([code.format(n) for n in (1, 2, 3)])
    assert ([verdict.passes for verdict in verdicts], sorted(os.listdir(tmp_path))) == (
        [True] * 3,
        ["m.py", "neighbour.py"],
    )


def test_a_module_of_a_package_is_imported_as_one(tmp_path):
    (package := tmp_path / "shop").mkdir()
    for name, text in {"__init__": "from .prices import f", "rates": "RATE = 2", "prices": "f = None"}.items():
        (package / f"{name}.py").write_text(text)
    code = "from .rates import RATE\n" + documented("\n    >>> import shop\n    >>> shop.f(RATE)\n    4")
    assert verdict_on(code, path=package / "prices.py").passes


@pytest.mark.parametrize(
    ("code", "expected", "reason"),
    [
        ("import absent\ndef f(x):\n    return absent.two\n", "not run, not run", "package absent"),
        ("def f(x):\n    import absent\n", "not run", "package absent"),
        ("import absent\ndef f(x):\n    return 3\n", "not run, failed", "package absent"),
        ("import absent\n" + DOUBLE, "not run, passed", "package absent"),
        ("def f(x):\n    return open('data.txt')\n", "not run", "has no data.txt"),
        ("import os\ndef f(x):\n    return os.path.exists(__file__ + '.dat')\n", "not run", "files beside it"),
        ("def f(x):\n    return input()\n", "not run", "reads input"),
        ("import sys\nN = sys.argv[1]\ndef f(x):\n    return 3\n", "not run, not run", "line 2 raises IndexError"),
        ("def f(x):\n    __import__('os')._exit(0)\n", "not run", "ends its own process"),
        ("%time x = 1\n" + DOUBLE, "not run", "SyntaxError"),
        (documented(">>>f(1)"), "not run, passed", "lacks blank"),
        (DOUBLE + "def test_it(database):\n    pass\n", "passed, not run", "fixture database"),
        (DOUBLE + "async def test_it():\n    pass\n", "passed, not run", "asynchronous"),
    ],
)
def test_what_cannot_be_run_is_neither_a_pass_nor_a_failure(code, expected, reason):
    verdict = verdict_on(code, "f(1) == 2")
    assert (states(verdict), verdict.passes) == (expected, False)
    assert reason in verdict.omission


def test_what_has_no_checks_to_run_says_why():
    assert "no doctest" in verdict_on(DOUBLE).obstacle
    assert "skipped" in verdict_on("import pytest\ndef test_it():\n    pytest.skip()\n").obstacle
    assert "only in Python and JavaScript" in verdict_on("fn f() {}", language=language_named("rust")).obstacle
    with pytest.raises(InputError, match="Line 2 of the checks"):
        verdict_on(DOUBLE, "f(1) == 2\nf(2) is about four")


def test_a_version_cannot_pass_by_dropping_or_skipping_a_check():
    code = "import pytest\nCASES = [1, 2]\n@pytest.mark.parametrize('n', CASES)\ndef test_it(n):\n    assert n < 2\n"
    before = (verifier := LocalExamples(code, PYTHON)).check(code)
    versions = [
        code.replace(*change) for change in [("1, 2", "1"), ("n < 2", "n < 2 or pytest.skip()"), ("< 2", "< 3")]
    ]
    assert [verdict.mends(before) for verdict in map(verifier.check, versions)] == [False, False, True]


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
