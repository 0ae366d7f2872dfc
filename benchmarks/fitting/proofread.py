"""The chance that a change of Proofread's is right.

python -m benchmarks.calibrate proofread proofreading.jsonl.gz --edited guide.md story.txt --log slips.jsonl

It learns from learners' sentences with their corrections, and from sentences of edited files with slips planted in
them. Half of those have a rare word of their own, which must stay. So must a word that a file doubles.
"""

import re
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from rapidfuzz.distance import Levenshtein

from benchmarks.harness import Bench, Row, events_of
from benchmarks.planting import planted
from benchmarks.regression import Fitted, Sample, logistic
from lacuna.events import Edit, Events
from lacuna.jobs.context import JobContext
from lacuna.jobs.proofread import slips_in
from lacuna.jobs.proofread.corrections import Corrections
from lacuna.jobs.proofread.lexicon import Lexicon
from lacuna.jobs.proofread.slips import Habit, features_of
from lacuna.jobs.prose import Prose, Sentence
from lacuna.jobs.scoring import Proposal
from lacuna.languages import PROSE
from lacuna.languages.detection import detect_language
from lacuna.text.document import apply_edits
from lacuna.text.english import is_word, reads_as_english
from lacuna.text.whitespace import normalized

_RIDGE = 0.3
_THRESHOLD = 0.5
_DOCUMENT_SIZES = (1, 1, 1, 2, 5, 15, 60)  # sentences
_THINNING = 4
_DOUBLED = re.compile(r"\b([a-z]+) \1(?![\w'-])")
_CONTRACTION = re.compile(r"(?<=\w)'(?=(?:t|ve|ll|re|m)\b)")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("--edited", type=Path, nargs="*", default=[])
    parser.add_argument("--sentences", type=int, default=300, help="to take from the edited files")


def fitted(bench: Bench) -> Fitted:
    arguments, random = bench.arguments, Random(bench.arguments.seed)
    # A sentence that is correct should stay, though another corrector may have worded it otherwise.
    pairs = [(row["source"], row["references"]) for row in bench.rows]
    pairs += [(rights[0], rights[:1]) for _, rights in pairs]
    documents = [[bench.result(_found, text, text, "", "", rights)] for text, rights in pairs]
    edited = [bench.result(_found, each[0], *each) for each in _edited(arguments.edited, arguments.sentences, random)]
    source = f"rows {arguments.skip + 1} to {arguments.skip + len(bench.rows)}, and {len(edited)} edited sentences"
    # Slips are planted far more thickly than a careful writer makes them, so one document has only a few.
    documents.append([each for at, each in enumerate(edited) if at % _THINNING == 0 or not _errs_in_grammar(each)])
    while edited:
        documents.append(edited[: (size := random.choice(_DOCUMENT_SIZES))])
        edited = edited[size:]
    samples = [sample for document in documents for sample in _samples(document)]
    print(f"{sum(is_right for _, is_right in samples)} of {len(samples)} proposals are right")
    # A few rows may not show every kind of slip.
    weights = logistic(samples, _RIDGE, bench.calibration.proofread.keys() - {"threshold"})
    return {"proofread": weights | {"threshold": _THRESHOLD}}, {"proofreading": source}


def _errs_in_grammar(result: Row) -> bool:
    return any(it["right"] and it["kind"] != "spelling" for each in result["sentences"] for it in each)


def _samples(document: Sequence[Row]) -> list[Sample]:
    """Some features depend on the other slips of the sentence and of the document."""
    sentences = [
        {Proposal((Edit(*it["edit"]),), it["kind"], it["features"], it["origin"]): it["right"] for it in each}
        for result in document
        for each in result["sentences"]
    ]
    habit = Habit.of(list(map(list, sentences)), sum(result["words"] for result in document))
    return [(features_of(slip, list(each), habit), is_right) for each in sentences for slip, is_right in each.items()]


def _edited(paths: Sequence[Path], count: int, random: Random) -> Iterator[tuple[str, str, str, list[str]]]:
    """A sentence as it is typed, what stands before and after it, and its right form."""
    texts = ((normalized(path.read_text(encoding="utf-8")), path.name) for path in paths)
    found = [each for text, name in texts for each in Prose(text, detect_language(text, name)).all_sentences]
    random.shuffle(found := [each for each in found if reads_as_english(each.text, 0)])
    # A word that is doubled on purpose is too rare to turn up by chance.
    for each in [each for each in found if _DOUBLED.search(each.text)][: count // 8]:
        yield each.text, each.before, each.after, [each.text]
    found = [each for each in found if 2 < len(each.words) < 30 and not _DOUBLED.search(each.text)]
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
            sentence = replace(sentence, wants_capital=sentence.wants_capital and not rights[0].lstrip()[0].islower())
            slips = yield from slips_in(job, Corrections(job.model, sentence, Lexicon(prose)), is_careless=True)
            sentences.append([_labelled(slip, sentence.text, rights) for slip in slips])
        yield job.reply([])

    events_of(replace(bench.request("proofread", text), run=search), bench.denoiser, bench.guide)
    return {"text": text, "sentences": sentences, "words": sum(len(each.words) for each in prose.all_sentences)}


def _labelled(slip: Proposal, sentence: str, rights: Sequence[str]) -> Row:
    """It is right if it brings the sentence nearer to a right form by all that it changes."""
    old, new = _words(sentence), _words(slip.applied_to(sentence))
    gain = max(Levenshtein.distance(old, it) - Levenshtein.distance(new, it) for it in map(_words, rights))
    found = {"edit": (*slip.span, slip.text, 0.0), "kind": slip.kind, "features": slip.features, "origin": slip.origin}
    return found | {"right": gain >= Levenshtein.distance(old, new)}


def _words(text: str) -> list[str]:
    """JFLEG writes "do n't"."""
    return re.findall(r"[\w']+|\S", re.sub(r" (?=n't|'[a-z])", "", text))
