"""Fits the chance that a change of Proofread's is right, for a guide and for the denoiser alone.

python -m benchmarks.calibrate_proofread proofreading.jsonl.gz --edited guide.md story.txt --log slips.jsonl

It learns from learners' sentences with their corrections, and from sentences of edited files with slips planted in
them. Half of those have a rare word of their own, which must stay.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from random import Random

from rapidfuzz.distance import Levenshtein

from benchmarks.harness import Bench, Row, events_of, options
from benchmarks.planting import planted
from benchmarks.regression import Constants, Sample, logistic
from lacuna.events import Edit, Events, Origin
from lacuna.jobs.context import JobContext
from lacuna.jobs.proofread import slips_in
from lacuna.jobs.proofread.lexicon import Lexicon
from lacuna.jobs.proofread.slips import Habit, Slip, features_of, scored
from lacuna.jobs.prose import Prose, Sentence
from lacuna.languages import PROSE
from lacuna.languages.detection import detect_language
from lacuna.model.calibration import (
    Calibration,
    GuideCalibration,
    calibration_for,
    calibration_path,
    guide_calibration_for,
)
from lacuna.model.loading.catalog import NO_GUIDE
from lacuna.text.document import apply_edits
from lacuna.text.english import is_word, reads_as_english
from lacuna.text.whitespace import normalized

Labelled = list[tuple[Slip, bool]]  # a sentence's slips, and whether each is right
Document = tuple[list[Labelled], int]  # with its number of words

_RIDGE = 0.3
_THRESHOLD = {"threshold": 0.5}
_DOCUMENT_SIZES = (1, 1, 1, 2, 5, 15, 60)  # sentences
_CONTRACTION = re.compile(r"(?<=\w)'(?=(?:t|ve|ll|re|m)\b)")
_BANDS = (0.0, 0.15, 0.5, 0.9, 1.01)


def main() -> None:
    parser = options(__doc__, rows=80)
    parser.add_argument("--edited", type=Path, nargs="*", default=[])
    parser.add_argument("--sentences", type=int, default=300, help="to take from the edited files")
    parser.set_defaults(skip=150)
    bench = Bench(arguments := parser.parse_args())
    # A sentence that is correct should stay, though another corrector may have worded it otherwise.
    pairs = [(row["source"], row["references"]) for row in bench.rows]
    pairs += [(rights[0], rights[:1]) for _, rights in pairs]
    groups = [[bench.result(_found, text, text, "", "", rights)] for text, rights in pairs]
    random = Random(arguments.seed)
    edited = [bench.result(_found, each[0], *each) for each in _edited(arguments.edited, arguments.sentences, random)]
    while edited:
        groups.append(edited[: (size := random.choice(_DOCUMENT_SIZES))])
        edited = edited[size:]
    models: dict[str, Calibration | GuideCalibration] = {arguments.model: calibration_for(arguments.model)}
    models |= {} if arguments.guide == NO_GUIDE else {arguments.guide: guide_calibration_for(arguments.guide)}
    for name, calibration in models.items():
        documents = [_document(group, with_guide=name == arguments.guide) for group in groups]
        print(name)
        _print_bands(documents)
        fitted: Row = asdict(calibration) | {"proofread": fitted_weights(documents)}
        rows = f"rows {arguments.skip + 1} to {arguments.skip + len(bench.rows)}"
        fitted["fitted_on"]["proofreading"] = f"{rows}, and {sum(map(len, groups)) - len(pairs)} edited sentences"
        calibration_path(name).write_text(json.dumps(fitted, indent=2) + "\n")


def fitted_weights(documents: Sequence[Document]) -> Constants:
    samples: list[Sample] = []
    for sentences, words in documents:
        habit = Habit.of([[slip for slip, _ in each] for each in sentences], words)
        for each in sentences:
            samples += [(features_of(slip, [other for other, _ in each], habit), right) for slip, right in each]
    names = sorted({name for features, _ in samples for name in features})
    return logistic([({n: own.get(n, 0.0) for n in names}, right) for own, right in samples], _RIDGE) | _THRESHOLD


def _print_bands(documents: Sequence[Document], folds: int = 5) -> None:
    """Each document is scored with weights from the other folds."""
    outcomes = []
    for fold in range(folds if len(documents) >= 2 * folds else 0):
        weights = fitted_weights([each for number, each in enumerate(documents) if number % folds != fold])
        for sentences, words in documents[fold::folds]:
            habit = Habit.of([[slip for slip, _ in each] for each in sentences], words)
            for rights in map(dict, sentences):
                outcomes += [(s.rule == "spelling", p, rights[s]) for s, p in scored(list(rights), habit, weights)]
    for name, wanted in (("spelling", True), ("grammar", False)):
        for low, high in pairwise(_BANDS):
            band = [right for is_spelling, score, right in outcomes if is_spelling == wanted and low <= score < high]
            print(f"  {name:9}from {low:.2f}: {sum(band)} of {len(band)} right")


def _edited(paths: Sequence[Path], count: int, random: Random) -> Iterator[tuple[str, str, str, list[str]]]:
    """A sentence as it is typed, what stands before and after it, and its right form."""
    texts = ((normalized(path.read_text(encoding="utf-8")), path.name) for path in paths)
    found = [each for text, name in texts for each in Prose(text, detect_language(text, name)).all_sentences]
    found = [each for each in found if 4 < len(each.words) < 30 and reads_as_english(each.text, 0)]
    random.shuffle(found)
    rare = {word: each for each in found for word in _rare_words(each)}
    chosen = [*{each.text: each for each in rare.values()}.values()][: count // 2]
    chosen += [each for each in found if not _rare_words(each)][: count - len(chosen)]
    for each in random.sample(chosen, len(chosen)):
        words = [word for word in each.words if not each.is_name(word) and is_word(each.text[slice(*word)])]
        slips = planted(each.text, words, random.choice((0, 1, 1, 2)), random)
        yield apply_edits(each.text, [edit for edit, _ in slips]), each.before, each.after, [each.text]
    # Too few of those have a contraction.
    for each in [each for each in found if _CONTRACTION.search(each.text) and len(each.words) < 12][: count // 15]:
        yield _CONTRACTION.sub("", each.text, count=1), each.before, each.after, [each.text]


def _rare_words(sentence: Sentence) -> list[str]:
    words = (sentence.text[slice(*word)] for word in sentence.words if not sentence.is_name(word))
    return [word for word in words if word.isalpha() and word.isascii() and not is_word(word)]


def _found(bench: Bench, text: str, before: str, after: str, rights: Sequence[str]) -> Row:
    """The document's own words are left out, so that its rare ones are judged."""
    prose, sentences = Prose(text, PROSE), []

    def search(job: JobContext, _: object) -> Events:
        for sentence in prose.all_sentences:
            sentence = replace(sentence, before=before + sentence.before, after=sentence.after + after)
            sentence = replace(sentence, is_opened=sentence.is_opened and not rights[0].lstrip()[0].islower())
            slips = yield from slips_in(job, sentence, Lexicon(prose), vetoed_nats=-math.inf)
            sentences.append([asdict(slip) | {"right": _is_right(slip, sentence.text, rights)} for slip in slips])
        yield job.reply([])

    events_of(replace(bench.request("proofread", text), run=search), bench.denoiser, bench.guide)
    return {"text": text, "sentences": sentences, "words": sum(len(each.words) for each in prose.all_sentences)}


def _is_right(slip: Slip, sentence: str, rights: Sequence[str]) -> bool:
    """Whether it brings the sentence nearer to a right form by all that it changes."""
    old, new = _words(sentence), _words(slip.applied_to(sentence))
    size = Levenshtein.distance(old, new)
    return any(Levenshtein.distance(old, it) - Levenshtein.distance(new, it) >= size for it in map(_words, rights))


def _words(text: str) -> list[str]:
    """JFLEG writes "do n't"."""
    return re.findall(r"[\w']+|\S", re.sub(r" (?=n't|'[a-z])", "", text))


def _document(group: Sequence[Row], *, with_guide: bool) -> Document:
    def slip(found: Row) -> Slip:
        edit = Edit(found["edit"]["start"], found["edit"]["end"], found["edit"]["text"], 0.0)
        nats = found["nats"] if with_guide else {"denoiser": found["nats"]["denoiser"]}
        origin: Origin = found["origin"] if with_guide else "denoiser"
        return Slip(edit, found["old"], found["rule"], origin, found["evidence"], nats)

    sentences = [
        [(slip(found), found["right"]) for found in each if with_guide or found["origin"] != "guide"]
        for result in group
        for each in result["sentences"]
    ]
    return sentences, sum(result["words"] for result in group)


if __name__ == "__main__":
    main()
