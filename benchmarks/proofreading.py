"""JFLEG: GLEU after proofreading, and how often a correct sentence is left alone.

python -m benchmarks.proofreading proofreading.jsonl.gz
"""

from benchmarks.harness import Bench, Row, options, share
from benchmarks.scores import gleu


def main() -> None:
    bench = Bench(options(__doc__, rows=150).parse_args())
    sources, references = ([row[field] for row in bench.rows] for field in ("source", "references"))
    results = [bench.result(_proofread, source, source)["text"] for source in sources]
    print(f"GLEU, left alone      {gleu(sources, sources, references):.1f}")
    print(f"GLEU, proofread       {gleu(sources, results, references):.1f}", flush=True)
    # One reference a row, from each annotator in turn.
    correct = [choices[number % len(choices)] for number, choices in enumerate(references)]
    print(f"references unchanged  {share([bench.result(_proofread, text, text) for text in correct], 'unchanged')}")


def _proofread(bench: Bench, text: str) -> Row:
    reply = bench.reply("proofread", text)
    return {"text": reply.text, "unchanged": reply.text == text}


if __name__ == "__main__":
    main()
