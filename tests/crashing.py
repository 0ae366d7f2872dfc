"""Small programs that crash, each with the sentence that says why, and a check that a repair of it should pass."""

import subprocess
import sys
from typing import NamedTuple


class Crashing(NamedTuple):
    code: str
    call: str
    sentence: str
    check: str


def traceback_of(code: str, call: str, folder) -> str:
    """The real one, from a script that imports the code."""
    (folder / "m.py").write_text(code, encoding="utf-8")
    script = f"from m import *\n{call}\n"
    return subprocess.run([sys.executable, "-BS", "-c", script], cwd=folder, capture_output=True, text=True).stderr


def passes(code: str, check: str) -> bool:
    try:
        exec(f"{code}\nassert {check}", {})
    except Exception:
        return False
    return True


DELETED_GUARD = Crashing(
    '''class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        """Remove and return the top item, or None if there is none."""
        return self.items.pop()


def drain(stack, count):
    taken = []
    for _ in range(count):
        taken.append(stack.pop())
    return taken
''',
    "drain(Stack(), 1)",
    "Line 10 fails because `self.items` is empty; it is set on line 3.",
    "drain(Stack(), 1) == [None]",
)
CRASHES = {
    "deleted guard": DELETED_GUARD,
    "guard in a loop": Crashing(
        "def balanced(text):\n    stack = []\n    for mark in text:\n        if mark == '(':\n"
        "            stack.append(mark)\n        elif mark == ']':\n            return False\n        else:\n"
        "            stack.pop()\n    return not stack\n",
        "balanced(')')",
        "Line 9 fails because `stack` is empty; it is set on line 2.",
        "balanced(')') is False and balanced('()')",
    ),
    "none": Crashing(
        "import re\n\ndef digits(text):\n    found = re.search('[0-9]+', text)\n    return found.group()\n",
        "digits('a')",
        "Line 5 fails because `found` is None; it is set on line 4.",
        "digits('a') is None and digits('a1') == '1'",
    ),
    "none in a test": Crashing(
        "def count(users):\n    n = 0\n    for user in users:\n        if user['age'] > 17:\n"
        "            n += 1\n    return n\n",
        "count([None])",
        "Line 4 fails because `user` is None; it is set on line 3.",
        "count([None, {'age': 20}]) == 1",
    ),
    "none to loop over": Crashing(
        "def tags(own=None):\n    found = ['a']\n    for tag in own:\n        found.append(tag)\n    return found\n",
        "tags()",
        "Line 3 fails because `own` is None.",
        "tags() == ['a']",
    ),
    "none in a comprehension": Crashing(
        "def clean(words):\n    return [word.strip() for word in words]\n",
        "clean([None])",
        "Line 2 fails because `word` is None.",
        "clean([None, ' a']) == ['a']",
    ),
    "zero": Crashing(
        "def mean(values):\n    total = sum(values)\n    return total / len(values)\n",
        "mean([])",
        "Line 3 fails because `len(values)` is zero.",
        "not mean([]) and mean([2]) == 2",
    ),
    "count": Crashing(
        "def tally(words):\n    counts = {}\n    for word in words:\n        counts[word] += 1\n    return counts\n",
        "tally(['a'])",
        "Line 4 fails because `counts` has no key `'a'`; it is set on line 2.",
        "tally('aa') == {'a': 2}",
    ),
    "key in an f-string": Crashing(
        "USER = {'name': 'Al'}\n\ndef greet():\n    return f\"Hi {USER['nmae']}\"\n",
        "greet()",
        "Line 4 fails because `USER` has no key `'nmae'`; it is set on line 1.",
        "greet() == 'Hi Al'",
    ),
    "one too far": Crashing(
        "def rises(xs):\n    for i in range(len(xs)):\n        if xs[i] > xs[i + 1]:\n"
        "            return False\n    return True\n",
        "rises([1, 2])",
        "Line 3 fails because the index `i + 1` is out of range for `xs`.",
        "rises([1, 2]) and not rises([2, 1])",
    ),
    "misspelt name": Crashing(
        "def area(width, height):\n    return widht * height\n",
        "area(1, 2)",
        "Line 2 fails because `widht` is not defined.",
        "area(2, 3) == 6",
    ),
    "import": Crashing(
        "def root(x):\n    return math.sqrt(x)\n",
        "root(4)",
        "Line 2 fails because `math` is not defined.",
        "root(4) == 2",
    ),
    "member": Crashing(
        "def one(x):\n    found = []\n    found.push(x)\n    return found\n",
        "one(1)",
        "Line 3 fails because `found` is of type `list`, which has no `push`; it is set on line 2.",
        "one(1) == [1]",
    ),
    "conversion": Crashing(
        "def label(count):\n    return 'Total: ' + count\n",
        "label(1)",
        "`'Total: ' + count` on line 2 fails with `TypeError: can only concatenate str (not \"int\") to str`.",
        "label(1) == 'Total: 1'",
    ),
    "float index": Crashing(
        "def middle(xs):\n    half = len(xs) / 2\n    return xs[half]\n",
        "middle([1])",
        "`xs[half]` on line 3 fails with `TypeError: list indices must be integers or slices, not float`.",
        "middle([1, 2, 3]) == 2",
    ),
    "split": Crashing(
        "def pair(line):\n    key, value = line.split('=')\n    return key, value\n",
        "pair('a=b=c')",
        "`key, value` on line 2 fails with `ValueError: too many values to unpack (expected 2)`.",
        "pair('a=b=c') == ('a', 'b=c')",
    ),
    "unset": Crashing(
        "def last_even(xs):\n    for x in xs:\n        if x % 2 == 0:\n            found = x\n    return found\n",
        "last_even([1])",
        "Line 5 fails because `found` has not been given a value on this path.",
        "last_even([1]) is None and last_even([2]) == 2",
    ),
    "global": Crashing(
        "calls = 0\n\ndef note():\n    calls += 1\n    return calls\n",
        "note()",
        "Line 4 fails because `calls` has not been given a value on this path.",
        "note() + note() == 3",
    ),
    "argument": Crashing(
        "def scale(x, rate):\n    return x * rate\n\ndef price(x, rate):\n    return scale(x)\n",
        "price(1, 2)",
        "`scale(x)` on line 5 fails with `TypeError: scale() missing 1 required positional argument: 'rate'`.",
        "price(2, 3) == 6",
    ),
    "resized": Crashing(
        "def prune(ages):\n    for name in ages:\n        if not ages[name]:\n            del ages[name]\n"
        "    return ages\n",
        "prune({'a': 0})",
        "`for name in ages:` on line 2 fails with `RuntimeError: dictionary changed size during iteration`.",
        "prune({'a': 0, 'b': 1}) == {'b': 1}",
    ),
}
