import ast
from types import SimpleNamespace

import pytest

from lacuna.jobs.context import JobContext
from lacuna.jobs.fix import fix
from lacuna.jobs.fix.clues import clues_in_crash
from lacuna.jobs.fix.crash import crash_in
from lacuna.jobs.fix.culprits import culprits_of
from lacuna.jobs.fix.diagnosis import about_crash, about_repair
from lacuna.jobs.fix.futility import is_futile
from lacuna.jobs.fix.traced import plain_cures
from lacuna.jobs.scoring import Proposal
from lacuna.languages.detection import language_named
from lacuna.languages.outline import Outline
from tests.crashing import CRASHES, DELETED_GUARD, passes, traceback_of


def read(code, report, filename="m.py"):
    """The crash, the sentence about it, and the five best versions by rule alone."""
    job = JobContext(fix.request(code, fix.options(), filename=filename), SimpleNamespace(reads_code=True))
    crash = crash_in(report, job.outline, filename)
    versions = [it.applied_to(job.source.text) for it in plain_cures(job, crash)[:5]]
    return crash, about_crash(crash, culprits_of(crash)), versions


@pytest.mark.parametrize("case", CRASHES.values(), ids=CRASHES)
def test_an_error_is_explained_and_gets_what_it_calls_for(case, tmp_path):
    _, sentence, versions = read(case.code, traceback_of(case.code, case.call, tmp_path))
    assert sentence == case.sentence
    assert any(passes(version, case.check) for version in versions[:3]), versions


@pytest.mark.parametrize(
    "report",
    [
        'Traceback (most recent call last):\r\n  File "C:\\app\\m.py", line 10, in pop\r\n'
        "    return self.items.pop()\r\nIndexError: pop from empty list\r\n",
        "m.py:16: in drain\n    taken.append(stack.pop())\nm.py:10: in pop\n    return self.items.pop()\n"
        "E   IndexError: pop from empty list\n",
        "IndexError     Traceback (most recent call last)\nCell In[2], line 10, in Stack.pop(self)\n"
        "      8 def pop(self):\n---> 10     return self.items.pop()\n\nIndexError: pop from empty list\n",
        'Traceback (most recent call last):\n  File "m.py", line 10, in pop\n    return self.items.pop()\n'
        "IndexError: pop from empty list\n\nThe above exception was the direct cause of the following exception:\n\n"
        'Traceback (most recent call last):\n  File "app.py", line 3, in main\n    raise Failed from error\nFailed\n',
    ],
    ids=["no marks", "pytest", "notebook", "chained"],
)
def test_every_form_of_a_traceback_reads_the_same(report):
    assert read(DELETED_GUARD.code, report)[1] == DELETED_GUARD.sentence


@pytest.mark.parametrize(
    ("filename", "code", "report", "sentence", "repair"),
    [
        (
            "a.js",
            "function city(user) {\n  return user.address.city;\n}\ncity({});\n",
            "TypeError: Cannot read properties of undefined (reading 'city')\n"
            "    at city (/app/a.js:2:23)\n    at Object.<anonymous> (/app/a.js:4:1)\n",
            "Line 2 fails because `user.address` is undefined.",
            "user.address?.city",
        ),
        (
            "A.java",
            "class A {\n    int top(Deque<Integer> stack) {\n        return stack.pop();\n    }\n}\n",
            'Exception in thread "main" java.util.NoSuchElementException\n'
            "\tat java.base/java.util.ArrayDeque.pop(ArrayDeque.java:593)\n\tat A.top(A.java:3)\n",
            "Line 3 fails because `stack` is empty.",
            "if (stack.isEmpty()) {",
        ),
        (
            "a.go",
            "package main\n\nfunc sum(xs []int) int {\n\tn := 0\n\tfor i := 0; i <= len(xs); i++ {\n"
            "\t\tn += xs[i]\n\t}\n\treturn n\n}\n",
            "panic: runtime error: index out of range [1] with length 1\n\ngoroutine 1 [running]:\n"
            "main.sum(...)\n\t/app/a.go:6 +0x1d\n",
            "Line 6 fails because the index `i` is out of range for `xs`.",
            "i < len(xs); i++",
        ),
    ],
)
def test_other_languages_errors_are_read_too(filename, code, report, sentence, repair):
    _, said, versions = read(code, report, filename)
    assert (said, repair in versions[0]) == (sentence, True)


def test_the_search_starts_where_it_raised_and_where_the_value_came_from(tmp_path):
    code = DELETED_GUARD.code
    clues = clues_in_crash(read(code, traceback_of(code, DELETED_GUARD.call, tmp_path))[0])
    lines = [code[slice(*line)].strip() for line in sorted(clues, key=lambda line: -clues[line])]
    assert lines[:2] == ["return self.items.pop()", "self.items = []"]
    assert "taken.append(stack.pop())" in lines


def test_an_error_that_the_code_raises_on_purpose_is_not_silenced(tmp_path):
    code = "def root(x):\n    if x < 1:\n        raise ValueError('negative')\n    return x**0.5\n"
    _, sentence, versions = read(code, traceback_of(code, "root(0)", tmp_path))
    assert (sentence, versions) == ("Line 3 raises `ValueError: negative`, under `if x < 1:` on line 2.", [])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ((13, 14, ">="), "line 2: `>` should be `>=`"),
        ((6, 6, "b = 2\n"), "line 2: `b = 2` is missing"),
        ((0, 6, ""), "line 1: `a = 1` should go"),
    ],
)
def test_a_repair_is_put_in_words(change, words):
    assert about_repair("a = 1\nok = a > 0\n", Proposal.of("operator", change)) == words


ERRORS = [
    "IndexError: list index out of range",
    "IndexError: pop from empty list",
    "KeyError: 'a'",
    "TypeError: 'NoneType' object is not subscriptable",
    "TypeError: unsupported operand type(s) for +: 'NoneType' and 'int'",
    "AttributeError: 'NoneType' object has no attribute 'items'",
    "AttributeError: 'dict' object has no attribute 'append'",
    "TypeError: pop() missing 1 required positional argument: 'x'",
    "TypeError: pop() takes 0 positional arguments but 1 was given",
    "TypeError: 'list' object is not callable",
    "UnboundLocalError: cannot access local variable 'x'",
    "NameError: name 'x' is not defined",
    "ZeroDivisionError: division by zero",
    "RuntimeError: dictionary changed size during iteration",
    "RecursionError: {0} \\1",
]
ODD = (
    "class A:\n    x = [é[0] for é in x]\n    def pop(self): return x[0] / x\n\n"
    "@x.items\ndef f(x=x[0],\n      y=lambda: x.pop()):\n    if x: x.append(1); y = x\n"
    "    elif x[1]:\n        pass\n    # x.items\n    del x['a'], x[\n        0]\n\nx = x or x"
)


@pytest.mark.parametrize("error", ERRORS)
def test_any_error_on_any_line_gets_a_sentence_and_repairs_that_parse(error):
    for number in range(1, ODD.count("\n") + 2):
        _, sentence, versions = read(ODD, f'  File "m.py", line {number}, in f\n{error}\n')
        assert f"ine {number}" in sentence
        assert all(map(ast.parse, versions))


@pytest.mark.parametrize(
    ("old", "new", "futile"),
    [
        ("    log(n);\n", "    return n;\n    log(n);\n", True),
        ("    log(n);\n", "    log(n);\n    log(n);\n", True),
        ("(char letter", "(char c", True),
        ("int count(", "int counter(", True),
        ("n += letter", "n += n", False),
        ("    log(n);\n", "    if (n < 0) return 0;\n    log(n);\n", False),
    ],
)
def test_a_change_that_helps_no_program_is_known(old, new, futile):
    code = "int count(String word) {\n    int n = 0;\n    for (char letter : word) {\n        n += letter;\n    }\n"
    code += "    log(n);\n    return n;\n}\n"
    repair = Proposal.of("draft", (code.index(old), code.index(old) + len(old), new))
    assert is_futile(Outline(code, language_named("java")), repair) == futile
