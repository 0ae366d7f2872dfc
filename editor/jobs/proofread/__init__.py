"""Mends spelling and grammar with the smallest edits, and flags what it is unsure of."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints

from lacuna.events import Edit, Events, Flag, Frame, GapState, Kind, Piece, Suggestion
from lacuna.jobs.context import JobContext
from lacuna.jobs.options import SelectionOptions
from lacuna.jobs.proofread.corrections import Corrections
from lacuna.jobs.proofread.grammar import reviewed
from lacuna.jobs.proofread.lexicon import DAYS_AND_MONTHS, Lexicon
from lacuna.jobs.proofread.seconding import corrections_by_served
from lacuna.jobs.proofread.slips import (
    BY_RULE,
    LABELS,
    SURE,
    Habit,
    has_close_call,
    is_hopeless,
    is_likely,
    is_preference,
    scored,
)
from lacuna.jobs.prose import WORD, Prose, Sentence
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.jobs.spec import job_spec
from lacuna.text.document import apply_edits
from lacuna.text.english import is_word, may_be_name, reads_as_english

if TYPE_CHECKING:
    from lacuna.model.inference import Causal

MOST_WORDS = 100_000
_Word = Annotated[str, StringConstraints(max_length=200)]
_LEAST_FLAGGED, _LEAST_FLAGGED_SPELLING, _LEAST_FLAGGED_IF_MEANT = 0.4, 0.15, 0.5
_VETOED_NATS = -7.0  # below which the guide rules a change out, which saves the denoiser most of its passes
_CHARACTERS_AT_ONCE = 600
_FEW_WORDS = 100  # a longer text will show by itself whether its writer is careless
_UNWEIGHED_SCORE = 0.5  # no model weighs it


class ProofreadOptions(SelectionOptions):
    dictionary: list[_Word] | None = Field(default=None, max_length=MOST_WORDS, description="Words to accept.")
    ignore: list[Kind] | None = Field(default=None, description="Kinds of change to leave out.")


@job_spec(
    "Proofread", "Mend spelling and grammar", shortcut="Alt+Shift+P", is_random=False, suits="prose", keeps="tree"
)
def proofread(job: JobContext, options: ProofreadOptions) -> Events:
    job.require_scores("proofread")
    prose = Prose(job.source.text, job.language, job.model.interrupt)
    lexicon, selected = Lexicon(prose, options.dictionary or ()), prose.sentences(job.selection)
    sentences = [each for at, each in enumerate(selected) if _is_english(each, selected[max(0, at - 2) : at + 3])]
    review, so_far = _Review(job, prose, lexicon, options.ignore or ()), Habit(0, 0)
    found, words = [], sum(len(sentence.words) for sentence in sentences)
    yield job.frame("scan")
    each = job.each(sentences, end=0.5 if job.model.served else 1.0)
    for sentence, corrections in zip(each, corrections_for(job, sentences, lexicon), strict=True):
        is_careless = so_far.is_careless and (so_far.slips > 0 or words < _FEW_WORDS)
        found.append(slips := (yield from slips_in(job, corrections, is_careless=is_careless)))
        so_far = Habit(so_far.slips + sum(map(is_likely, slips)), so_far.words + len(sentence.words))
        # How often the writer errs is not known yet, so these are the edits that would be made in any case.
        if edits := review.of(sentence, slips, Habit(0, words))[0]:
            yield job.frame("done", _states(job, edits))
    served = yield from corrections_by_served(job, sentences)
    results = [review.of(it, slips, so_far, own) for it, slips, own in zip(sentences, found, served, strict=True)]
    edits, flags = [edit for own, _ in results for edit in own], [flag for _, own in results for flag in own]
    flags = sorted([*flags, *review.odd_names(edits)], key=lambda flag: flag.start)
    job.tokens = len(edits)
    yield job.frame("done", _states(job, edits))
    job.notes += _notes(job, prose, sentences, len(selected) - len(sentences), is_clean=not (edits or flags))
    yield replace(job.reply(map(job.source.original_edit, edits)), flags=tuple(map(review.original, flags)))


def corrections_for(job: JobContext, sentences: Sequence[Sentence], lexicon: Lexicon) -> Iterator[Corrections]:
    """The denoiser reads several sentences in a pass, each by itself."""
    group: list[Corrections] = []
    for number, sentence in enumerate(sentences, 1):
        group.append(Corrections(job.model, sentence, lexicon, *group[:1]))
        if sum(len(each.sentence.text) for each in group) > _CHARACTERS_AT_ONCE or number == len(sentences):
            Corrections.read_together([it for it in group if not job.model.memory.knows((it.inputs, not job.guide))])
            yield from group
            group = []


def slips_in(job: JobContext, corrections: Corrections, *, is_careless: bool) -> Generator[Frame, None, list[Proposal]]:
    """The guide reads only the close calls, unless the writer errs so often that it will find more."""
    yield job.frame("scan")
    sentence, scorer = corrections.sentence, Scorer(job.model.calibration.proofread)
    slips = yield from job.model.memory.recalled(
        (corrections.inputs, not job.guide), _denoised(job, sentence, corrections, scorer)
    )
    if (guide := job.guide) and (is_careless or has_close_call(slips, scorer)):
        guided = _guided(job, guide, sentence, corrections, slips)
        return (yield from job.model.memory.recalled((corrections.inputs, guide.name), guided))
    # What the guide was not asked about is either sure or too unlikely to mention.
    return [slip for slip in scored(slips, Habit(0, 0), scorer) if slip.score > SURE] if guide else slips


def _denoised(
    job: JobContext, sentence: Sentence, corrections: Corrections, scorer: Scorer
) -> Generator[Frame, None, list[Proposal]]:
    slips = [slip for slip in corrections.proposed() if corrections.may_stand(slip) and not is_hopeless(slip, scorer)]
    if by_span := {sentence.span_of(slip.span): slip.text for slip in slips}:
        yield job.frame("compare", (job.state(it, (Piece(by_span[it], "noise", 0.0),)) for it in sorted(by_span)))
    corrections.weigh(slips)
    slips = [it for it in slips if it.kind not in ("insert", "delete", "comma") or it.features["denoiser"] > 0]
    return slips if job.guide else corrections.agreeing(slips)


def _guided(
    job: JobContext, guide: "Causal", sentence: Sentence, corrections: Corrections, slips: list[Proposal]
) -> Generator[Frame, None, list[Proposal]]:
    states = partial(map, job.state, [sentence.span_of((0, len(sentence.text)))])
    slips = yield from job.shown(reviewed(guide, sentence.text, slips, corrections), states)
    slips = [it for it in slips if it.features["guide"] > _VETOED_NATS or it.kind in BY_RULE]
    corrections.weigh(slips := list(filter(corrections.may_stand, slips)))
    return corrections.agreeing(slips)


def _is_english(sentence: Sentence, neighbours: Sequence[Sentence]) -> bool:
    """A few words, as in a comment or a heading, cannot tell by themselves."""
    own = sentence.before + sentence.text + sentence.after
    return reads_as_english(own if len(own.split()) > 4 else " ".join(each.text for each in neighbours), 0)


class _Review:
    """Decides what is changed, and what is only flagged."""

    def __init__(self, job: JobContext, prose: Prose, lexicon: Lexicon, ignored: Sequence[Kind]) -> None:
        self._job, self._prose, self._lexicon, self._ignored = job, prose, lexicon, ignored

    def of(
        self, sentence: Sentence, slips: Sequence[Proposal], habit: Habit, served: Sequence[Edit] = ()
    ) -> tuple[list[Edit], list[Flag]]:
        """A change that would be flagged is made where the served model makes the same."""
        seconded = {apply_edits(sentence.text, [it]) for it in served}
        guide = self._job.guide if any("guide" in slip.features for slip in slips) else None
        edits, flags, scorer = [], [], Scorer((guide or self._job.model).calibration.proofread)
        for slip in scored(slips, habit, scorer):
            (kind, reason), score = LABELS[slip.kind], round(slip.score, 6)
            if kind in self._ignored or not (edit := self._prose.placed(sentence, slip.edits[0])):
                continue
            least, caveat = self._caveat(slip, edit, slips)
            is_seconded = score >= least and apply_edits(sentence.text, slip.edits[:1]) in seconded
            if (scorer.is_sure(score) or is_seconded) and caveat is None:
                origin = "both" if is_seconded else slip.origin if self._job.guide else None
                edits.append(replace(edit, score=score, origin=origin, kind=kind, reason=reason))
            elif score >= least:
                flags.append(Flag(edit.start, edit.end, edit.text, score, kind, reason + (caveat or "")))
        flags += self._served_flags(sentence, served, [*edits, *flags])
        return sorted(edits, key=lambda edit: edit.start), flags

    def _served_flags(self, sentence: Sentence, served: Sequence[Edit], known: Sequence[Suggestion]) -> Iterator[Flag]:
        for edit in filter(None, (self._prose.placed(sentence, it) for it in served)):
            old = self._prose.text[edit.start : edit.end]
            kind: Kind = "grammar" if WORD.search(old + edit.text) else "punctuation"
            # Whether a word is spelt rightly is for the dictionary to say, and the user's own.
            is_own = any(not is_word(word) for word in WORD.findall(old))
            if not (
                is_own or kind in self._ignored or any(it.start <= edit.end and edit.start <= it.end for it in known)
            ):
                yield Flag(edit.start, edit.end, edit.text, _UNWEIGHED_SCORE, kind, "your model would change it")

    def _caveat(self, slip: Proposal, edit: Edit, slips: Sequence[Proposal]) -> tuple[float, str | None]:
        """The score from which it is flagged, and any reason not to apply it however high that is."""
        least = _LEAST_FLAGGED_SPELLING if slip.kind == "spelling" else _LEAST_FLAGGED
        typed = self._prose.text[edit.start : edit.end]
        if slip.kind == "spelling" and self._lexicon.may_be_meant(typed, edit.text):
            return _LEAST_FLAGGED_IF_MEANT, ", but repeated"
        if slip.kind in ("spelling", "confusion") and may_be_name(slip.text) and slip.text not in DAYS_AND_MONTHS:
            return least, ", but it may be a name"
        if is_preference(slip, typed):
            return _LEAST_FLAGGED_IF_MEANT, ", but it may be right as it is"
        # A misspelt word misleads the denoiser about the form of the one before it.
        is_misled = any(other.kind == "spelling" and other.span[0] == slip.span[1] + 1 for other in slips)
        if is_misled and not self._job.guide and slip.kind in ("confusion", "apostrophe", "form", "choice"):
            return least, ", unless the next word is the cause"
        return least, self._prose.obstacle_to(edit)

    def odd_names(self, edits: Sequence[Edit]) -> Iterator[Flag]:
        (first, last), mended = self._job.selection, {edit.start for edit in edits}
        for (start, end), usual in () if "name" in self._ignored else self._lexicon.odd_names():
            if first <= start and end <= last and start not in mended:
                yield Flag(start, end, usual, _UNWEIGHED_SCORE, "name", f"one letter from {usual}")

    def original(self, flag: Flag) -> Flag:
        start, end = self._job.source.original_span((flag.start, flag.end))
        return replace(flag, start=start, end=end)


def _states(job: JobContext, edits: Iterable[Edit]) -> Iterator[GapState]:
    for edit in edits:
        piece = Piece(edit.text, "settled", round(edit.score, 4), by="guide" if edit.origin == "guide" else None)
        yield job.state((edit.start, edit.end), (piece,))


def _notes(job: JobContext, prose: Prose, read: Sequence[Sentence], foreign: int, *, is_clean: bool) -> list[str]:
    notes: list[str] = []
    for name, model in (("denoiser", job.model), ("guide", job.guide)):
        if model and not notes and "threshold" not in model.calibration.proofread:
            notes.append(f"Proofread is not tuned for this {name}, so it only flags what that would change.")
    if lines := prose.lines_passed_over(job.selection):
        what = "code or markup" if job.language.is_prose else "code, directives or examples"
        notes.append(f"Passed over {_counted(lines, 'line')} of {what}.")
    if foreign:
        notes.append(f"Passed over {_counted(foreign, 'sentence')} in another language; only English can be proofread.")
    if not read:
        return notes if foreign else [*notes, "There is no prose here to proofread."]
    words = _counted(sum(len(sentence.words) for sentence in read), "word")
    return (
        notes + [f"Nothing to change in the {words} that were read." if notes else "No mistake was found."] * is_clean
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
