"""Story Cloze: the third of five sentences by ROUGE-L, and paragraphs in place of the middle three.

python -m benchmarks.stories stories.jsonl.gz
"""

import re
from statistics import fmean

from rapidfuzz import fuzz

from benchmarks.diffusion import diffusion_report
from benchmarks.harness import Bench, Row, options, share
from benchmarks.scores import rouge_l, runs_of, words_in

_COPY_LIKENESS = 90


def main() -> None:
    parser = options(__doc__, rows=100)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--paragraphs", type=int, default=20)
    parser.add_argument("--hint", action="store_true", help="gives each sentence's two longest words as a hint")
    bench = Bench(parser.parse_args())
    stories = [row["sentences"] for row in bench.rows]
    sentences = [
        bench.result(_sentence, f"sentence {bench.arguments.hint} {story[0]}", story)
        for story in stories[: bench.arguments.sentences]
    ]
    if sentences:
        print(f"ROUGE-L                         {fmean(result['rouge'] for result in sentences):.1f}")
        print(f"has one of the longest words    {share(sentences, 'has_keyword')}")
        print(f"copies of a neighbour           {share(sentences, 'is_copy')}")
        print(diffusion_report(sentences), flush=True)
    paragraphs = [
        bench.result(_paragraph, f"paragraph {story[0]}", story) for story in stories[: bench.arguments.paragraphs]
    ]
    if paragraphs:
        print(f"paragraphs of three sentences   {share(paragraphs, 'is_long_enough')}")
        print(f"paragraphs that repeat 4 words  {share(paragraphs, 'repeats')}")
        print(diffusion_report(paragraphs), *(result["story"] for result in paragraphs), sep="\n")


def _filled(bench: Bench, text: str, hint: str | None = None) -> str:
    return bench.reply("fill", text, instruction=hint).edits[0].text


def _sentence(bench: Bench, story: list[str]) -> Row:
    keywords = sorted(words_in(story[2]), key=len)[-2:]
    text = " ".join([*story[:2], "[[gap:sentence]]", *story[3:]])
    fill = _filled(bench, text, ", ".join(keywords) if bench.arguments.hint else None)
    likeness = max(fuzz.ratio(words_in(fill), words_in(other)) for other in story[:2] + story[3:])
    return {
        "fill": fill,
        "rouge": rouge_l(fill, story[2]),
        "is_copy": likeness >= _COPY_LIKENESS,
        "has_keyword": bool(set(keywords) & set(words_in(fill))),
    }


def _paragraph(bench: Bench, story: list[str]) -> Row:
    fill = _filled(bench, f"{story[0]} [[gap:paragraph]] {story[4]}")
    return {
        "story": f"{story[0]} [{fill}] {story[4]}",
        "is_long_enough": len(re.findall(r"[.!?](?:\s|\Z)", fill)) >= 3,
        "repeats": max(runs_of(words_in(fill), 4).values(), default=0) > 1,
    }


if __name__ == "__main__":
    main()
