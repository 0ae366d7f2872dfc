from types import SimpleNamespace

import pytest

from lacuna.cli.suspect_files import suspect_files
from lacuna.jobs.fix.clues import clues_in_report, clues_in_run
from lacuna.jobs.fix.search import places_for
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.verify.reports import reported_lines
from lacuna.verify.verifier import Check, Verdict

CODE = (
    "RATE = 2\n\ndef scale(x):\n    return x * RATE\n\ndef total(xs):\n"
    "    return sum(map(scale, xs))\n\ndef other():\n    pass\n"
)
PYTEST = (
    "    def test_total():\n>       assert total([1]) == 3\nE       assert 2 == 3\n"
    "\ntests/test_m.py:2: AssertionError\n"
)


def lines(clues):
    return sorted(CODE.count("\n", 0, start) + 1 for start, _ in clues)


@pytest.mark.parametrize(
    ("report", "filename", "numbers"),
    [
        ("tests/test_m.py:2: in test_it\nm.py:4: TypeError", "m.py", [4]),
        ("tests/test_m.py:2: in test_it\nm.py:4: TypeError", None, [4]),
        ("tests/test_m.py:2: AssertionError", None, []),
        ("other.py:4: TypeError", "m.py", []),
        ("a/m.py:4: in f\nb/m.py:7: TypeError", "b/m.py", [7]),
        ("a.py:4: in f\nb.py:7: TypeError", None, []),
        ('File "C:\\src\\m.py", line 99, in f\n    return x * RATE', "m.py", [4]),
        ('File "other.py", line 1, in f\n    pass\nFile "m.py", line 4, in f\n    return x * RATE', "m.py", [4]),
        ("at f (/app/a.js:4:5)\nat run (node:internal/x.js:1:1)", None, [4]),
    ],
)
def test_a_line_counts_only_for_the_file_that_is_named(report, filename, numbers):
    assert reported_lines(report, CODE, filename) == numbers


def test_a_failed_assertion_points_at_what_it_calls():
    assert lines(clues_in_report(PYTEST, Outline(CODE, PYTHON), "m.py")) == [3, 6]


def test_lines_that_only_failing_checks_ran_count_most():
    clues = clues_in_run(
        Verdict((Check("a", "passed", lines=(7, 10)), Check("b", "failed", lines=(4, 7)))), Outline(CODE, PYTHON)
    )
    assert lines(clues) == [1, 4, 7]
    assert lines([max(clues, key=clues.get)]) == [4]


def test_the_failing_test_leads_to_the_file(tmp_path):
    files = {
        "aside.py": "def unrelated():\n    pass\n",
        "m.py": "import rates\n" + CODE,
        "rates.py": "BASE = 1\n",
        "tests/test_m.py": "from m import total\ndef test_total():\n    assert total([1]) == 3\n",
    }
    (tmp_path / "tests").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert suspect_files(tmp_path, PYTEST, None) == [str(tmp_path / "m.py"), str(tmp_path / "rates.py")]


def test_among_lines_that_all_ran_those_with_the_failure_s_words_count_most():
    code = "def names(t):\n    return t.name\n\ndef tables(t):\n    return t.value == 'CREATE'\n"
    failed = Check("test_it", "failed", "fails", "> assert parse('create x')", lines=(2, 5))
    clues = clues_in_run(Verdict((failed,)), Outline(code, PYTHON))
    assert "CREATE" in code[slice(*max(clues, key=clues.get))]


def test_only_what_ran_of_a_long_function_is_read_and_the_likeliest_place_first():
    code = "def short():\n    return 1\n\ndef long():\n" + "".join(f"    v{n} = f({n})\n" for n in range(200))
    outline, ran = Outline(code, PYTHON), Check("a", "failed", lines=(2, 5, 6, 150), raised_at=(150,))
    job = SimpleNamespace(outline=outline, selection=(0, len(code)))
    (places,) = places_for(job, clues_in_run(Verdict((ran,)), outline), are_lines_run=True)
    assert code[slice(*places[0])] == "    v145 = f(145)"
    assert {code[slice(*it)] for it in places[1:]} == {"def short():\n    return 1", "    v0 = f(0)\n    v1 = f(1)"}
