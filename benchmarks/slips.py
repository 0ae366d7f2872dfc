"""Slips planted in edited text: how many Proofread mends, and how many right words it changes. Beside Harper.

python -m benchmarks.slips guide.md:5000 story.txt:5000 --slips 200 --harper FOLDER

Each file comes with the number of its first words to take. FOLDER is one in which `npm install harper.js` was run.
"""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.harness import Bench, Row, events_of, options
from benchmarks.planting import SHARES, planted
from benchmarks.stock import timed_stock_pass
from lacuna.events import Edit, as_json
from lacuna.jobs.proofread import ProofreadOptions, proofread
from lacuna.text.document import Span, apply_edits

# Found without Lacuna's parsers, so that prose which they miss counts against it.
_CODE = re.compile(r"(?ms)^ *```.*?^ *```|`[^`]+`|\]\([^)]*\)|<[^>]*>|^(?:    |\[[^\]]*\]:)[^\n]*")
_WORD = re.compile(r"(?<![^\s(“\"*—])[A-Za-z][a-z]*(?:['’][a-z]+)?(?=[.,;:!?)”\"*]*(?:\s|—|\Z))")
_HARPER = """
import { readFileSync } from "node:fs";
import { LocalLinter } from "harper.js";
import { binary } from "harper.js/binary";
const text = readFileSync(0, "utf8");
const lints = await new LocalLinter({ binary }).lint(text, { language: "markdown" });
const found = lints.map((lint) => {
  const [{ start, end }, [first]] = [lint.span(), lint.suggestions()];
  const inserts = first?.kind() === 2;
  return { start: inserts ? end : start, end, text: first?.get_replacement_text() ?? text.slice(start, end) };
});
console.log(JSON.stringify(found));
"""


def main() -> None:
    parser = options(__doc__, rows=0, takes_data=False)
    parser.add_argument("files", nargs="+", metavar="FILE:WORDS")
    parser.add_argument("--slips", type=int, default=200)
    parser.add_argument("--harper", type=Path, metavar="FOLDER")
    parser.add_argument("--stock", action="store_true", help="time one pass of stock transformers over each text too")
    bench = Bench(arguments := parser.parse_args())
    files = [(Path(path), int(count)) for path, _, count in (file.rpartition(":") for file in arguments.files)]
    random, tallies = Random(arguments.seed), {"Lacuna": Counter[str](), "Harper": Counter[str]()}
    for path, count in files:
        right, words = _excerpt(path.read_text(encoding="utf-8"), count)
        lower = [word for word in words if right[slice(*word)].islower() or re.search(r"[.\n] ?\Z", right[: word[0]])]
        slips = planted(right, lower, round(arguments.slips * count / sum(count for _, count in files)), random)
        typed = apply_edits(right, [edit for edit, _ in slips])
        reply = bench.result(_proofread, typed, typed, path.name)
        print(f"{path.name}: {len(words)} words, {len(slips)} slips, {reply['stats']['seconds']:.0f} s")
        if arguments.stock:
            print(f"  one stock pass: {timed_stock_pass(arguments.model, typed):.1f} s")
        tallies["Lacuna"] += _tally(right, slips, reply["edits"], reply["flags"], is_shown=True)
        if arguments.harper:
            command = ["node", "--input-type=module", "--eval", _HARPER]
            lints = json.loads(subprocess.check_output(command, input=typed.encode(), cwd=arguments.harper))
            tallies["Harper"] += _tally(right, slips, lints, [], is_shown=False)
    for name, tally in tallies.items():
        if tally:
            print(name, *(f"\n  {key:26}{tally[key]}" for key in sorted(tally) if not key.startswith(tuple(SHARES))))
            print(*(f"  {kind:26}{tally[f'{kind} mended']} of {tally[kind]}" for kind in SHARES), sep="\n")


def _excerpt(text: str, count: int) -> tuple[str, list[Span]]:
    """Up to the end of the paragraph that holds the last word."""
    words = [found.span() for found in _WORD.finditer(_CODE.sub(lambda code: "\0" * len(code[0]), text))]
    end = (text + "\n\n").index("\n\n", words[:count][-1][1])
    return text[:end] + "\n", [word for word in words if word[1] <= end]


def _proofread(bench: Bench, text: str, name: str) -> Row:
    request = proofread.request(text, ProofreadOptions(), filename=name)
    return as_json(events_of(request, bench.denoiser, bench.guide)[1])


def _tally(
    right: str, slips: Sequence[tuple[Edit, str]], edits: Sequence[Row], flags: Sequence[Row], *, is_shown: bool
) -> Counter[str]:
    typed, tally, growth = apply_edits(right, [edit for edit, _ in slips]), Counter[str](), 0
    for slip, kind in slips:
        start, end = slip.start + growth, slip.start + growth + len(slip.text)
        growth += len(slip.text) - (slip.end - slip.start)
        meant = typed[:start] + right[slip.start : slip.end] + typed[end:]
        near, flagged = ([it for it in each if it["start"] <= end and start <= it["end"]] for each in (edits, flags))
        edits, flags = [it for it in edits if it not in near], [it for it in flags if it not in flagged]
        results = (typed[: it["start"]] + it["text"] + typed[it["end"] :] for it in near)
        is_mended = meant.replace("’", "'") in (result.replace("’", "'") for result in results)
        outcome = "mended" if is_mended else "changed otherwise" if near else "flagged" if flagged else "missed"
        tally.update([f"slips {outcome}", kind, f"{kind} {outcome}"])
        if is_shown and not is_mended:
            print(f"  {outcome}: {_shown(typed, start, end)} {[it['text'] for it in near + flagged]}")
    tally.update({"right words changed": len(edits), "right words flagged": len(flags)})
    for edit in edits if is_shown else ():
        print(f"  right words changed: {_shown(typed, edit['start'], edit['end'])} {edit['text']!r}")
    return tally


def _shown(text: str, start: int, end: int) -> str:
    return " ".join(f"{text[max(0, start - 40) : start]}«{text[start:end]}»{text[end : end + 30]}".split())


if __name__ == "__main__":
    main()
