"""One slip planted in a real file of about a thousand lines, and the same file as it is. Fix is given no clue.

python -m benchmarks.long_files FILE...
"""

import time
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.harness import Bench, Row, options, share
from lacuna.jobs.fix.lexemes import variables_in
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON

_SLIPS = {"==": "!=", "!=": "==", "<": ">", ">": "<", "and": "or", "or": "and", "+": "-", "-": "+", "+=": "-="}
_LINES = 1000


def main() -> None:
    parser = options(__doc__, rows=1, takes_data=False)
    parser.add_argument("files", type=Path, nargs="+", help="of Python; --rows is the number of slips for each")
    bench = Bench(arguments := parser.parse_args())
    texts = {str(path): opening_of(path.read_text(encoding="utf-8")) for path in arguments.files}
    planted = [
        bench.result(_attempt, f"{name} {seed}", with_slip(text, Random(f"{Path(name).name} {seed}")), text)
        for seed in range(arguments.rows)
        for name, text in texts.items()
    ]
    correct = [bench.result(_attempt, name, text, text) for name, text in texts.items()]
    for field in ("first_is_right", "one_of_five_is_right", "is_likely"):
        print(f"planted: {field.replace('_', ' '):22}{share(planted, field)}")
    print(f"correct: {'is likely':22}{share(correct, 'is_likely')}")
    print(f"median {median(result['seconds'] for result in planted + correct):.1f} s")


def opening_of(code: str) -> str:
    """Its whole statements, as far as a thousand lines."""
    ends = (end for _, end in Outline(code, PYTHON).spans("function") if code.count("\n", 0, end) < _LINES)
    return code if code.count("\n") <= _LINES else code[: max(ends)] + "\n"


def with_slip(code: str, random: Random) -> str:
    """Another operator, or another variable of the same function."""
    outline = Outline(code, PYTHON)
    inside = [it for it in outline.lexemes() if (scope := outline.scope_at(it.start)) and not scope.is_type]
    inside = [it for it in inside if (scope := outline.scope_at(it.start)) and scope.header_end < it.start]
    if random.random() < 0.5:
        slip = random.choice([it for it in inside if it.text in _SLIPS])
        return code[: slip.start] + _SLIPS[slip.text] + code[slip.end :]
    given = outline.spans("parameter", "assigned")
    while True:
        slip = random.choice(list(variables_in(inside)))
        start = outline.function_around(slip[:2])[0]
        names = {code[a:b] for a, b in given if start < a < code.rfind("\n", 0, slip.start)} - {"self", "cls"}
        others = sorted(name for name in names - {slip.text} if name.isidentifier())
        if slip.text in names and others and slip[:2] not in given and code[slip.end] != "=":
            return code[: slip.start] + random.choice(others) + code[slip.end :]


def _attempt(bench: Bench, code: str, right: str) -> Row:
    _ = bench.denoiser, bench.guide  # loaded before the clock starts
    started = time.perf_counter()
    reply = bench.reply("fix", code, language="python")
    versions = [code[: found.start] + found.text + code[found.end :] for found in reply.suggestions or ()]
    return {
        "first_is_right": right in versions[:1],
        "one_of_five_is_right": right in versions,
        "is_likely": bool(reply.finding and reply.finding.level == "likely"),
        "seconds": time.perf_counter() - started,
    }


if __name__ == "__main__":
    main()
