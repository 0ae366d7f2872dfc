"""The small changes that the denoiser proposes for one sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, combinations, pairwise
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from lacuna.events import Edit
from lacuna.jobs.proofread import likeness
from lacuna.jobs.proofread.doubts import ODD, Doubts
from lacuna.jobs.proofread.lexicon import Lexicon
from lacuna.jobs.proofread.slips import BY_RULE, clash
from lacuna.jobs.prose import Sentence
from lacuna.jobs.scoring import Proposal
from lacuna.text.document import Span
from lacuna.text.english import is_common, near_words

if TYPE_CHECKING:
    from lacuna.model.inference import Inference
    from lacuna.model.passage import Passage

_PER_KEYSTROKE = 3.5  # nats, in the choice among near words
_CHECK_STRIDE = 3
_ODD_IF_MISSING, _ODD_IF_JOINED = -4.5, -6.0  # the oddness from which a word is tried with one before it, or as two
_SPARE_NATS = 3.0
_LEAST_NATS = {"form": 1.0, "confusion": 3.0, "choice": 4.0, "apostrophe": -5.5}  # for a rival to be worth weighing
_LEAST_ARTICLE_FIT = -5.0
_RARE_WORD_FIT = -8.0  # what a word of several tokens is credited with, where it stands
_MOST_ADDED_OR_DROPPED = 2
_MOST_COMPARED = 3
_SMALL_WORDS = {*likeness.ARTICLES, *likeness.PREPOSITIONS, "is", "are", "that", "it", "be"}
_INSERTED = {",", *(f" {word}" for word in _SMALL_WORDS)}
_NEXT_WORD = re.compile(r" (\w+)")


class Corrections:
    def __init__(
        self, model: "Inference", sentence: Sentence, lexicon: Lexicon, beside: "Corrections | None" = None
    ) -> None:
        self._passage: Passage = model.passage(None, sentence.text, "", beside._passage if beside else None)
        self.sentence, self._text = sentence, sentence.text
        self.free, self.unknown = lexicon.known_and_unknown(sentence)
        by_rule = [
            it
            for it in self.free
            if likeness.contraction_for(self._text[slice(*it)]) or self._lacks_capital(it) or self._other_article(it)
        ]
        self._doubled = [pair for pair in pairwise(self.free) if self._is_doubled(*pair)]
        suspects = [*self.unknown, *by_rule, *chain(*self._doubled)]
        self._doubts = Doubts(self._passage, self.free + self.unknown, suspects)
        self._tokens = self._doubts.tokens

    @property
    def inputs(self) -> object:
        """All that the proposals depend on."""
        return self._text, self.free, self.unknown, self.sentence.wants_capital, self._is_quoted(0)

    @staticmethod
    def read_together(group: Sequence["Corrections"]) -> None:
        """Of sentences that were made beside one another."""
        for each in group:
            each._passage.expect_glance()
        for each, doubted in [(each, each._doubts.doubted) for each in group]:
            each._passage.expect_clozes(list(doubted.values()))

    def proposed(self) -> list[Proposal]:
        slips = [
            slip
            for word in self._doubts.clozes
            for slip in (self._swaps if word in self.free else self._spellings)(word)
        ]
        odd = [
            word
            for word, cloze in self._doubts.clozes.items()
            if self._text[slice(*word)] in _SMALL_WORDS and self._text[: word[0]].endswith(" ")
            if self._doubts.oddness(word) > ODD and cloze.regret() > _SPARE_NATS
        ]
        spare = sorted(odd, key=lambda word: -self._doubts.clozes[word].regret())[:_MOST_ADDED_OR_DROPPED]
        # In "log in in the morning" the denoiser expects each "in", though the sentence may be likelier with one.
        for pair in (pair for pair in self._doubled if set(pair) <= self._tokens.keys()):
            surprise = -sum(self._doubts.fit(word, self._text[slice(*word)]) for word in pair)
            slips.append(_slip((pair[0][1], pair[1][1]), "", "doubled", denoiser=surprise))
        slips += [] if self._doubled else [_slip((start - 1, end), "", "delete") for start, end in spare]
        return [*slips, *self._respaced(), *self._insertions()]

    def weigh(self, slips: Sequence[Proposal]) -> None:
        """With and without each, and with the spelling mended, or the denoiser would expect bad grammar too."""
        new = [slip for slip in slips if "denoiser" not in slip.features and slip.kind not in BY_RULE]
        grammar = [slip for slip in new if slip.kind != "spelling"]
        mends: list[Proposal] = []
        for mend in (slip for slip in slips if grammar and slip.kind == "spelling"):
            mends += [] if any(map(mend.collides_with, grammar + mends)) else [mend]
        versions = [reduce(Proposal.joined, mends * (slip in grammar), slip) for slip in new]
        ratios = self._nats_for(versions + ([reduce(Proposal.joined, mends)] if mends else []))
        for slip, nats in zip(new, ratios, strict=False):
            slip.features["denoiser"] = nats - (ratios[-1] if mends and slip in grammar else 0.0)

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
            "fit": max(self._doubts.fit(word, other) if tokens else -12.0, -12.0) / 3,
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
        return self.sentence.wants_capital and not self._text[:start].strip(' “"')

    def _lacks_capital(self, word: Span) -> bool:
        typed, following = self._text[slice(*word)], self._text[word[0] :].partition(" ")[2]
        is_i = typed.partition("'")[0] == "i" and following[:1].isalnum()
        return is_i or (typed.islower() and self._wants_capital(word[0]))

    def _other_article(self, word: Span) -> str | None:
        following = _NEXT_WORD.match(self._text, word[1])
        return likeness.other_article(self._text[slice(*word)], following[1]) if following else None

    def _is_quoted(self, start: int) -> bool:
        return bool(re.search(r"(?<!\w)['‘`]", self.sentence.before + self._text[:start]))

    def _spellings(self, word: Span) -> Iterator[Proposal]:
        typed = self._text[slice(*word)]
        others = [*(likeness.in_case_of(typed, other) for other in near_words(typed.lower())), *likeness.splits(typed)]
        if not others:
            return
        best = max(
            others, key=lambda other: self._doubts.fit(word, other) - _PER_KEYSTROKE * OSA.distance(typed, other)
        )
        # The denoiser underrates a word of several tokens, so the nearest is weighed too.
        easy = likeness.easy_slips_from(typed.lower())
        nearest = next((other for other in others if other.lower() in easy), others[0])
        nearest = nearest if OSA.distance(typed, nearest) == 1 else best
        for other in dict.fromkeys([best, nearest, *likeness.splits(typed)]):
            yield self.respelled(word, other)

    def _swaps(self, word: Span) -> Iterator[Proposal]:
        typed, (start, end), (first, last) = self._text[slice(*word)], word, self._tokens[word]
        if meant := likeness.contraction_for(typed):
            is_misplaced = (
                self._text[end : end + 2] != "''" and self._text[end:][:1] == "'" and not self._is_quoted(start)
            )
            opens = typed.islower() and self._wants_capital(start)
            yield _slip((start, end + is_misplaced), meant.capitalize() if opens else meant, "contraction")
            return
        # The "a" of "let a equal b" is no article, and "an mpeg" is said letter by letter.
        article = self._other_article(word)
        if article and self._doubts.fit(word, article) > max(self._doubts.fit(word, typed), _LEAST_ARTICLE_FIT):
            yield _slip(word, article, "article")
            return
        if self._lacks_capital(word):
            nats = self._doubts.fit(word, typed.capitalize()) - self._doubts.fit(word, typed)
            yield _slip(word, typed.capitalize(), "capital", denoiser=nats)
        own = self._doubts.fit(word, typed.partition("'")[0])
        for other in sorted(likeness.soundalikes(typed)):
            if self._doubts.fit(word, other.partition("'")[0]) - own > _LEAST_NATS["apostrophe"]:
                yield _slip(word, other, "apostrophe")
        rivals = self._doubts.rivals(word) if "'" not in typed else []
        nats, other, rule = max(rivals, key=lambda it: it[0] - _LEAST_NATS[it[2]], default=(0.0, "", "form"))
        if nats > _LEAST_NATS[rule]:
            # A word of several tokens cannot be weighed by its first, nor against a shorter one by all of them.
            nats = nats if last == first + 1 else min(nats, self._doubts.fit(word, other) - _RARE_WORD_FIT)
            yield _slip(word, other, rule, **({"denoiser": nats} if last == first + 1 or rule == "confusion" else {}))

    def _is_doubled(self, first: Span, second: Span) -> bool:
        return self._text[first[1] : second[1]] == f" {self._text[slice(*first)].lower()}"

    def _respaced(self) -> Iterator[Proposal]:
        """As "maybe" for "may be", and "with out" or "to gether" for one word."""
        for word in (it for it in self.free if it in self._tokens and self._doubts.oddness(it) > _ODD_IF_JOINED):
            parts = (each for each in likeness.splits(self._text[slice(*word)]) if each.index(" ") > 2)
            yield from (_slip(word, each, "confusion") for each in parts)
        for first, second in pairwise(self._tokens):
            typed = self._text[first[0] : second[1]]
            if typed.count(" ") == 1 and is_common(joined := typed.replace(" ", "")) and joined != "cannot":
                if first in self.unknown or second in self.unknown:
                    yield _slip((first[0], second[1]), joined, "spelling", **likeness.spelling_evidence(typed, joined))
                elif max(map(self._doubts.oddness, (first, second))) > ODD:
                    yield _slip((first[0], second[1]), joined, "confusion")

    def _insertions(self) -> list[Proposal]:
        """Where a word is missing, the denoiser would rather see it than the next."""
        texts, offsets = self._passage.texts, self._passage.offsets
        edges = [
            edge
            for word, (edge, _) in self._tokens.items()
            if edge and texts[edge][:1] == " " and self._doubts.oddness(word) > _ODD_IF_MISSING
            if self._doubts.would_rather(word, _INSERTED)
        ]
        guesses = (cloze.best(1)[0] for cloze in self._passage.clozes([(edge, edge) for edge in edges]))
        likely = [
            (guess.log_probability, offsets[edge], guess.text)
            for edge, guess in zip(edges, guesses, strict=True)
            if guess.log_probability > -0.9 and guess.text in _INSERTED
        ]
        likeliest = sorted(likely)[-_MOST_ADDED_OR_DROPPED:]
        return [_slip((at, at), text, "comma" if text == "," else "insert") for _, at, text in likeliest]


def _slip(span: Span, text: str, kind: str, **features: float) -> Proposal:
    return Proposal((Edit(*span, text, 0.0),), kind, features, "denoiser")
