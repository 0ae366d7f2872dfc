"""The small changes that the denoiser proposes for one sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from lacuna.events import Edit
from lacuna.jobs.proofread import likeness
from lacuna.jobs.proofread.lexicon import Lexicon, is_name
from lacuna.jobs.proofread.slips import clash
from lacuna.jobs.prose import Sentence
from lacuna.jobs.scoring import Proposal
from lacuna.model.types import TokenSpan
from lacuna.text.document import Span
from lacuna.text.english import is_word, near_words

if TYPE_CHECKING:
    from lacuna.model.passage import Passage

_PER_EXTRA_TOKEN, _PER_KEYSTROKE = 2.0, 3.5  # nats, in the choice among near words
_STRIDE = 5
_CHECK_STRIDE = 3
_RIVALS = 30
_ODD_NATS = 3.0
_LEAST_NATS = {"form": 1.0, "confusion": 3.0, "choice": 4.0}  # for a rival to be worth weighing
_LONGEST_WORD = 30
_MOST_ADDED_OR_DROPPED = 2
_MOST_COMPARED = 3
_SMALL_WORDS = {*likeness.ARTICLES, *likeness.PREPOSITIONS, "is", "are", "that", "it", "be"}
_MAY_BE_DOUBLED = ("had", "that", "very", "no", "so", "ha", "bye")


class Corrections:
    def __init__(self, passage: "Passage", sentence: Sentence, lexicon: Lexicon) -> None:
        self._passage, self._sentence, self._text = passage, sentence, sentence.text
        self._tokens: dict[Span, TokenSpan] = {}
        self.unknown: list[Span] = []
        self.free: list[Span] = []  # the words that a change of grammar may touch
        for word in sentence.words:
            typed = self._text[slice(*word)]
            stem = typed.removesuffix("'s")
            is_known = "'" in stem or is_word(stem) or bool(likeness.contraction_for(typed))
            if is_name(sentence, word) or not typed.isascii() or len(typed) > _LONGEST_WORD:
                continue
            # Dialect drops letters, as in "goin'" and "'em".
            is_clipped = self._text.endswith("in'", 0, word[1] + 1) or self._text.endswith("'", 0, word[0])
            if lexicon.accepts(stem) or (not is_known and (lexicon.is_own(stem) or is_clipped)):
                continue
            word = word if is_known else (word[0], word[0] + len(stem))
            (self.free if is_known else self.unknown).append(word)
            if tokens := passage.tokens_of(*word):
                self._tokens[word] = tokens
        self._clozes = dict(zip(self._tokens, passage.clozes(list(self._tokens.values()), _STRIDE), strict=True))

    def proposed(self) -> list[Proposal]:
        slips = [
            slip for word in self._tokens for slip in (self._spellings if word in self.unknown else self._swaps)(word)
        ]
        # A missing or spare word makes its neighbours look odd.
        oddness = {word: self._clozes[word].regret() for word, (start, end) in self._tokens.items() if end == start + 1}
        odd = sorted((word for word in oddness if oddness[word] > _ODD_NATS), key=lambda word: -oddness[word])
        spare = [(a - 1, b) for a, b in odd if a and self._text[a - 1] == " " and self._text[a:b] in _SMALL_WORDS]
        doubled = [(first[1], second[1]) for first, second in pairwise(self.free) if self._is_doubled(first, second)]
        slips += [_slip(span, "", "doubled") for span in doubled]
        slips += [] if doubled else [_slip(span, "", "delete") for span in spare[:_MOST_ADDED_OR_DROPPED]]
        return [*slips, *self._insertions([self._tokens[word] for word in odd[:4]])]

    def weigh(self, slips: Sequence[Proposal]) -> None:
        """The whole sentence is compared with and without each."""
        new = [slip for slip in slips if "denoiser" not in slip.features]
        for slip, nats in zip(new, self._nats_for(new), strict=True):
            slip.features["denoiser"] = nats

    def agreeing(self, slips: Sequence[Proposal]) -> list[Proposal]:
        """Either change mends "the chapters has", and both break it again. The guide's own changes agree already."""
        forms = (slip for slip in slips if slip.kind in ("form", "grammar") and slip.features["denoiser"] > 0)
        best = sorted(forms, key=lambda slip: (slip.origin == "denoiser", -sum(slip.features.values())))
        pairs = [it for it in combinations(best[:_MOST_COMPARED], 2) if it[1].origin == "denoiser" and not clash(*it)]
        together = zip(pairs, self._nats_for([one.joined(other) for one, other in pairs]), strict=True)
        spare = [pair[1] for pair, nats in together if nats < min(each.features["denoiser"] for each in pair)]
        return [slip for slip in slips if slip not in spare]

    def respelled(self, word: Span, other: str) -> Proposal:
        typed, tokens = self._text[slice(*word)], self._tokens.get(word)
        evidence = likeness.spelling_evidence(typed, other) | {
            "fit": max(self._fit(word, other) if tokens else -12.0, -12.0) / 3,
            # A word with a token of its own is jargon.
            "is_one_token": bool(tokens and tokens[1] == tokens[0] + 1),
            "is_joined": "-" in self._text[max(0, word[0] - 1) : word[1] + 1],
        }
        return _slip(word, other, "spelling", **evidence)

    def may_stand(self, slip: Proposal) -> bool:
        """Neither model can judge the small words around a word that it does not know."""
        start, end = slip.span
        if slip.kind == "capital" and not any(map(str.isalnum, self._text[:start])):
            return slip.text[0].isupper() and (self._wants_capital(start) or self._text[start:end][:2] in ("i", "i'"))
        is_beside = any(first - 1 <= end and start <= last + 1 for first, last in self.unknown)
        return not is_beside or slip.kind in ("spelling", "contraction", "apostrophe", "capital", "doubled", "form")

    def _nats_for(self, slips: Sequence[Proposal]) -> list[float]:
        return self._passage.log_likelihood_ratios([slip.applied_to(self._text) for slip in slips], _CHECK_STRIDE)

    def _wants_capital(self, start: int) -> bool:
        return self._sentence.wants_capital and not self._text[:start].strip(' “"')

    def _fit(self, word: Span, other: str) -> float:
        """The first token of a longer word stands for many words."""
        spaced = " " * self._passage.text_of(self._tokens[word]).startswith(" ") + other
        return self._clozes[word].log_probability(spaced) - _PER_EXTRA_TOKEN * (self._passage.count_tokens(spaced) - 1)

    def _spellings(self, word: Span) -> Iterator[Proposal]:
        typed = self._text[slice(*word)]
        others = [*(likeness.in_case_of(typed, other) for other in near_words(typed.lower())), *likeness.splits(typed)]
        if not others:
            return
        best = max(others, key=lambda other: self._fit(word, other) - _PER_KEYSTROKE * OSA.distance(typed, other))
        # The denoiser underrates a word of several tokens, so the nearest is weighed too.
        easy = likeness.easy_slips_from(typed.lower())
        nearest = next((other for other in others if other.lower() in easy), others[0])
        nearest = nearest if OSA.distance(typed, nearest) == 1 else best
        for other in dict.fromkeys([best, nearest, *likeness.splits(typed)]):
            yield self.respelled(word, other)

    def _swaps(self, word: Span) -> Iterator[Proposal]:
        typed, (start, end) = self._text[slice(*word)], word
        opens = typed.islower() and self._wants_capital(start)
        if meant := likeness.contraction_for(typed):
            is_quoted = re.search(r"(?<!\w)['‘`]", self._sentence.before + self._text[:start])
            is_misplaced = self._text.startswith("'", end) and not (is_quoted or self._text.startswith("''", end))
            yield _slip((start, end + is_misplaced), meant.capitalize() if opens else meant, "contraction")
            return
        if opens or (typed.partition("'")[0] == "i" and self._text[start:].partition(" ")[2][:1].isalnum()):
            nats = self._fit(word, typed.capitalize()) - self._fit(word, typed)
            yield _slip(word, typed.capitalize(), "capital", denoiser=nats)
        own = self._fit(word, typed.partition("'")[0])
        for other in sorted(likeness.soundalikes(typed)):
            if self._fit(word, other.partition("'")[0]) > own:
                yield _slip(word, other, "apostrophe")
        if "'" not in typed:
            yield from self._rival(word)

    def _rival(self, word: Span) -> Iterator[Proposal]:
        typed, cloze, (first, last) = self._text[slice(*word)], self._clozes[word], self._tokens[word]
        space = " " * self._passage.text_of((first, last)).startswith(" ")
        own = cloze.log_probability(space + typed)
        rivals = [
            (guess.log_probability - own - _LEAST_NATS[rule], other, rule)
            for guess in cloze.best(_RIVALS)
            if guess.is_whole and guess.text.startswith(space) and (other := guess.text.removeprefix(space)).isalpha()
            if other == likeness.in_case_of(typed, other.lower()) != typed and is_word(other)
            if (rule := likeness.relation(typed.lower(), other.lower()))
        ]
        if rivals and (best := max(rivals))[0] > 0:
            # A word of several tokens cannot be weighed by its first.
            nats = {"denoiser": best[0] + _LEAST_NATS[best[2]]} if last == first + 1 else {}
            yield _slip(word, best[1], best[2], **nats)

    def _is_doubled(self, first: Span, second: Span) -> bool:
        word = self._text[slice(*first)].lower()
        return self._text[first[1] : second[1]] == f" {word}" and word not in _MAY_BE_DOUBLED

    def _insertions(self, odd: Sequence[TokenSpan]) -> list[Proposal]:
        texts, offsets = self._passage.texts, self._passage.offsets
        edges = sorted({edge for span in odd for edge in span if 0 < edge < len(texts) and texts[edge][:1] == " "})
        guesses = (cloze.best(1)[0] for cloze in self._passage.clozes([(edge, edge) for edge in edges], 2))
        likely = [
            (guess.log_probability, offsets[edge], guess.text)
            for edge, guess in zip(edges, guesses, strict=True)
            if guess.log_probability > -0.9 and guess.text in {",", *(f" {word}" for word in _SMALL_WORDS)}
        ]
        likeliest = sorted(likely)[-_MOST_ADDED_OR_DROPPED:]
        return [_slip((at, at), text, "comma" if text == "," else "insert") for _, at, text in likeliest]


def _slip(span: Span, text: str, kind: str, **features: float) -> Proposal:
    return Proposal((Edit(*span, text, 0.0),), kind, features, "denoiser")
