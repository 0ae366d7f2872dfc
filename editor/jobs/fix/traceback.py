"""Which lines of the code an error report points at."""

import re
from collections import defaultdict

from lacuna.errors import InputError
from lacuna.text.document import Span

_PYTHON_FRAME = re.compile(r'File "([^"]*)", line (\d+).*(?:\n +(?!File ")(\S.*))?')
_OTHER_FRAME = re.compile(r"([^\s():]+\.\w+|\[eval\]|\[stdin\]|<anonymous>):(\d+)")
_LIBRARY = re.compile(r"site-packages|dist-packages|node_modules|internal/|/lib/python|<frozen|/rustc/|/go/src/")


def reported_lines(report: str, code: str) -> list[Span]:
    lines = [line.span() for line in re.finditer(r"(?m)^.*", code)]
    by_text = defaultdict(list)
    for number, span in enumerate(lines, 1):
        by_text[code[slice(*span)].strip()].append(number)
    frames = _PYTHON_FRAME.findall(report) or [(*frame, "") for frame in _OTHER_FRAME.findall(report)]
    numbers = []
    for path, digits, quoted in frames:
        number = int(digits[:9])
        # A quoted line is surer than its number, since the code may be only a part of the file.
        if quoted:
            numbers += sorted(by_text[quoted.strip()], key=lambda found: abs(found - number))[:1]
        elif not _LIBRARY.search(path) and 1 <= number <= len(lines):
            numbers.append(number)
    if not numbers:
        raise InputError("The traceback names no line of this code; give the code that it came from, or leave it out.")
    return sorted({lines[number - 1] for number in numbers})
