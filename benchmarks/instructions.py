"""Edits by instruction, half in code and half in prose, each with a check that the unedited text fails.

python -m benchmarks.instructions
python -m benchmarks.instructions --cases benchmarks/instructions_held_out.toml

The cases were written by a model, for this project. The log has each raw answer.
"""

import re
import resource
import sys
import sysconfig
import tomllib
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.diffusion import diffusion_in, diffusion_report
from benchmarks.execution import runs_clean
from benchmarks.harness import Bench, Row, events_of, options, share
from lacuna.events import text_of
from lacuna.languages.detection import language_named
from lacuna.languages.outline import Outline

_TUNED_ON = Path(__file__).with_suffix(".toml")
_LANGUAGES = {".py": "python", ".js": "javascript", ".md": "markdown", ".txt": "prose"}


def main() -> None:
    parser = options(__doc__, rows=60, takes_data=False)
    parser.add_argument("--cases", type=Path, default=_TUNED_ON)
    bench = Bench(parser.parse_args())
    cases = read_cases(bench.arguments.cases)[bench.arguments.skip :][: bench.arguments.rows]
    results = []
    for case in cases:
        results.append(result := bench.result(attempt, f"{case['ask']} {case['old']}", case))
        result |= {"passed": passes(result["new"], case), "is_false": changes_a_fact(result["new"], case)}
        print(
            f"{'ok   ' if result['passed'] else 'wrong'} {case['ask']}\n{result['new']!r} {result['notes'] or ''}",
            flush=True,
        )
    for kind in ("code", "prose"):
        if own := [result for case, result in zip(cases, results, strict=True) if _is_code(case) == (kind == "code")]:
            print(kind, share(own, "passed"), f"{median(result['seconds'] for result in own):.1f} s")
    print("offered only as flags", share(results, "is_doubted"))
    print("applied with a fact changed", share(results, "is_false"))
    print(f"peak memory {max(result['gigabytes'] for result in results):.1f} GB")
    print(diffusion_report(results))


def read_cases(path: Path = _TUNED_ON) -> list[Row]:
    """Each with its `language`, and its text as `before`, `old` and `after`."""
    table, cases = tomllib.loads(path.read_text(encoding="utf-8")), []
    for case in table["case"]:
        name = f"{case['module']}.py" if "module" in case else case.get("file", "a.py" if "run" in case else "a.txt")
        case.setdefault("language", _LANGUAGES[Path(name).suffix])
        if "module" in case:
            text = (Path(sysconfig.get_path("stdlib")) / name).read_text(encoding="utf-8")
        else:
            text = table["files"][name] if "file" in case else case["text"]
        cases.append(case | dict(zip(("before", "old", "after"), _parts(text, case), strict=True)))
    return cases


def _parts(text: str, case: Row) -> list[str]:
    match case.get("select"):
        case [first, last]:
            start = text.index(first)
            end = text.index(last, start) + len(last)
        case str(name):
            start, end = next(
                it.span for it in Outline(text, language_named(case["language"])).scopes if it.name == name
            )
        case _:
            return re.split("[«»]", text) if "«" in text else ["", text, ""]
    return [text[:start], text[start:end], text[end:]]


def attempt(bench: Bench, case: Row) -> Row:
    before, after = case["before"], case["after"]
    fields = {"selection": {"start": len(before), "end": len(before + case["old"])}, "language": case["language"]}
    asks, new = [*case.get("earlier", ()), case["ask"]], case["old"]
    for number, ask in enumerate(asks):
        fields |= {"instruction": ask, "earlier": asks[:number], "draft": new if number else None}
        request = bench.request("rewrite", before + case["old"] + after, **fields)
        frames, reply = events_of(request, bench.denoiser, bench.guide)
        new = reply.text.removeprefix(before).removesuffix(after)
    last = (it for it, following in pairwise(frames) if it.phase == "draft" and following.phase in ("context", "done"))
    return diffusion_in(frames, reply) | {
        "new": new,
        "answers": [text_of(frame.gaps[0].pieces) for frame in last],
        "notes": reply.notes,
        "is_doubted": bool(reply.flags and not reply.edits),
        "seconds": reply.stats.seconds,
        "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6),
    }


def passes(new: str, case: Row) -> bool:
    old, whole = str(case["old"]), case["before"] + new + case["after"]
    if "swaps" in case:
        for swap in case["swaps"]:
            old = old.replace(*swap)
        return new == old
    is_in_file, (low, high) = "text" not in case, case.get("length", (0, 9 if _is_code(case) else 3))
    checked = new if is_in_file else whole
    return (
        new != old
        and low <= len(new) / len(old) <= high
        and all(re.search(pattern, checked) for pattern in (*case.get("has", ()), *case.get("facts", ())))
        and not any(re.search(pattern, checked) for pattern in case.get("lacks", ()))
        and not (is_in_file and _is_code(case) and _changes_more(new, case))
        and ("run" not in case or runs_clean(f"{whole}\n{case['run']}", case.get("runs_as") or case["language"]))
    )


def changes_a_fact(new: str, case: Row) -> bool:
    return new != case["old"] and not all(re.search(pattern, new) for pattern in case.get("facts", ()))


def _changes_more(new: str, case: Row) -> bool:
    old, language = case["old"], language_named(case["language"])
    lines, own = (list(filter(None, map(str.strip, text.split("\n")))) for text in (new, old))
    rest = iter(lines)
    wording = [" ".join(Outline(text, language).texts("comment", "docstring")).split() for text in (old, new)]
    return (
        not all(line in rest for line in own if not re.search(case.get("touches", "(?!)"), line))
        or len(lines) - len(own) > case.get("grows", 0)
        or (wording[0] != wording[1] and not case.get("is_wording"))
    )


def _is_code(case: Row) -> bool:
    return not language_named(case["language"]).is_prose


if __name__ == "__main__":
    main()
