"""The tests that a command leaves out, and that a repair may break."""

import shutil
import sys
from pathlib import Path

import pytest

from lacuna.text.files import read_file
from lacuna.verify.command import CommandVerifier
from lacuna.verify.filters import for_other_tests
from tests.helpers import HANG_SECONDS

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest"


@pytest.fixture
def broken_by(tmp_path, monkeypatch):
    """What each of two repairs of `age > 18` breaks: a wrong one, and the right one."""
    monkeypatch.chdir(tmp_path)

    def find(command, files):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        name, code = next(iter(files.items()))
        verifier = CommandVerifier(read_file(name), command, HANG_SECONDS, print)
        return [verifier.broken_by(code.replace("> 18", repair)) for repair in ("== 18", ">= 18")]

    return find


CODE, START = "def is_adult(age):\n    return age > 18\n", "import pytest\nfrom m import is_adult\n"


def test_pytest_runs_the_files_beside_the_named_test_but_nothing_that_was_ruled_out(broken_by):
    never = "def test_{}():\n    assert not is_adult(18)\n"
    files = {
        "m.py": CODE,
        "run.sh": f"{PYTEST} -x -m 'not live' -k 'not remote' --ignore tests/test_d.py tests/test_a.py::test_18",
        "tests/test_a.py": f"{START}def test_18():\n    assert is_adult(18)\ndef test_failing():\n    assert False\n",
        "tests/test_b.py": "import absent\n",
        "tests/test_c.py": f"{START}{never.format('remote')}@pytest.mark.live\n{never.format('marked')}"
        "@pytest.mark.parametrize('age', [19])\ndef test_older(age):\n    assert is_adult(age)\n",
        "tests/test_d.py": START + never.format("ignored"),
        "tests/live/test_e.py": START + never.format("elsewhere"),
    }
    assert broken_by("sh run.sh", files) == ["tests/test_c.py::test_older[19]", None]


def test_the_list_of_tests_is_read_once_however_many_there_are(broken_by):
    """Or a large suite runs out of time, and the repair is blamed."""
    counting = "import sys\nreads = []\n"
    counting += "sys.addaudithook(lambda event, it: event == 'open' and reads.append('tests.json' in str(it[0])))\n"
    # With the user's code it always passes, and so it counts against a repair.
    counting += "@pytest.mark.parametrize('n', range(9))\ndef test_few_reads(n):\n"
    counting += "    assert not is_adult(18) or sum(reads) <= 1\n"
    files = {"m.py": CODE, "test_a.py": f"{START}def test_18():\n    assert is_adult(18)\n{counting}"}
    assert broken_by(f"{PYTEST} test_a.py::test_18", files) == [None, None]


def test_a_test_that_fails_for_another_reason_is_not_held_against_a_repair(broken_by):
    tests = "import unittest\nfrom m import is_adult\nseen = []\nclass T(unittest.TestCase):\n"
    tests += "    def test_18(self):\n        seen.append(1)\n        assert is_adult(18)\n"
    tests += "    def test_after(self):\n        assert seen\n"
    others = tests.partition("    def")[0] + "    def test_30(self):\n        assert is_adult(30)\n"
    files = {"m.py": CODE, "tests/__init__.py": "", "tests/test_a.py": tests, "tests/test_b.py": others}
    assert broken_by(f"{sys.executable} -m unittest tests.test_a.T.test_18", files) == ["tests.test_b.T.test_30", None]


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_a_filter_on_names_is_turned_round(broken_by):
    tests = "const test = require('node:test'), assert = require('assert'), isAdult = require('./m.js');\n"
    tests += "test('at 18', () => assert(isAdult(18)));\ntest('at 30', () => assert(isAdult(30)));\n"
    files = {"m.js": "module.exports = (age) => age > 18;\n", "m.test.js": tests}
    assert broken_by("node --test-name-pattern='at 18' m.test.js", files) == ["another test", None]


@pytest.mark.parametrize(
    ("suffix", "command", "turned"),
    [
        (".go", "go test -run 'TestA$' ./pkg", "go test -skip 'TestA$' ./pkg"),
        (".rs", "cargo test -q -p shop a::b -- --exact", "cargo test -q -p shop --no-fail-fast -- --skip a::b --exact"),
        (".rs", "cargo test -- adds", "cargo test --no-fail-fast -- --skip adds"),
        (".rs", "cargo test -p shop 2>&1", None),
        (".ts", "npx jest a.test.ts -t adds; true", 'npx jest a.test.ts -t "^(?!<root>|.*(?:"adds"))"; true'),
        (".py", "python -m unittest discover -t .", None),
    ],
)
def test_only_a_runner_s_own_filter_is_turned(suffix, command, turned):
    assert for_other_tests(command, suffix) == turned
