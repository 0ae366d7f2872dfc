"""Where new code starts, and how it joins the lines around it."""

import pytest

from lacuna.jobs.writing.flow import falls_off, repeated_lines, unreachable_lines
from lacuna.languages.detection import language_named
from lacuna.languages.headers import header_depth
from lacuna.model.types import Task


@pytest.mark.parametrize(
    ("language", "before", "depth"),
    [
        ("python", "class A:\n    async def f(\n        self, a='(',  # )\n    ) -> int:", 4),
        ("python", "try:\n    x\nexcept (A, B) as error:", 0),
        ("python", "x = {\n    'if':", None),
        ("python", "if x[1:", None),
        ("python", "if any(map(lambda a:", None),
        ("python", "# for example:", None),
        ("python", 'def f():\n    """Says:\n    if so:', None),
        ("python", "size:", None),
        ("python", "def f(a)", None),
        ("javascript", "class A {\n  size() {", 2),
        ("javascript", "items.forEach((item) => {", 0),
        ("javascript", "if (a) {\n} else {", 0),
        ("javascript", "const options = {", None),
        ("javascript", "import {", None),
        ("go", "func (s *Set) Size() int {", 0),
        ("ruby", "items.each do |item|", 0),
        ("bash", "if [ -f a ]; then", 0),
    ],
)
def test_a_header_is_told_from_what_ends_like_one(language, before, depth):
    assert header_depth(before, language_named(language)) == depth


@pytest.mark.parametrize(
    ("fault", "fill", "after", "is_found"),
    [
        (unreachable_lines, "    return total", "\n    print(total)\n", True),
        (unreachable_lines, "    if not xs:\n        return 0", "\n    print(total)\n", False),
        (unreachable_lines, "    return sum(", "\n    xs)\n", False),
        (unreachable_lines, "    return if xs", "\n    print(total)\n", False),
        (repeated_lines, "    total = 0", "\n    return total\n", True),
        (repeated_lines, "    total += 1", "\n    return total\n", False),
        (falls_off, "    for x in xs:\n        total += x", "\n\ndef g(): ...\n", True),
        (falls_off, "    for x in xs:\n        total += x", "\n    return total\n", False),
        (falls_off, "    return sum(\n        xs\n    )", "\n", False),
    ],
)
def test_faults_of_flow(fault, fill, after, is_found):
    assert bool(fault(fill, Task("def f(xs) -> int:\n    total = 0\n", after, "block", "python"))) == is_found
