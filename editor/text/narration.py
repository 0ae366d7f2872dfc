"""How an English story is told: in which person and tense, and in sentences of what length."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lacuna.text.english import is_word, lemma_of
from lacuna.text.sentences import sentences_in

# The last quotation of a paragraph may be left open, and a text may start inside one.
SPEECH = re.compile(r"“[^”\n]*”?|(?<!\S)\"[^\"\n]*\"?|(?<!\S)‘.*?(?:’(?!\w)|$)|\A[^“”\n]*”", re.MULTILINE)
_PERSONS = {
    "first": re.compile(r"\b(?:I|[Mm](?:e|y|yself)|[Ww]e|[Uu]s|[Oo]ur(?:selves)?)\b"),
    "second": re.compile(r"\b[Yy]ou(?:r|rself)?\b"),
}
_SUBJECT_AND_VERB = re.compile(
    r"(?:\b(I|[Ww]e|[Tt]hey)|\b[Ss]?[Hh]e|\bIt|\b([A-Z][a-z]+)) (?:[a-z]+ly )?(?=([a-z]+)\b(?!['’]))"
)
_ENOUGH_VERBS, _USUAL_SHARE = 2, 0.8


@dataclass(frozen=True)
class Narration:
    """Of the narrator's own words, since a character speaks in any person and tense."""

    persons: frozenset[str]  # besides the third
    tenses: Counter[str]  # how many verbs are plainly past, and how many present
    sentence_words: float  # on average

    @classmethod
    def of(cls, text: str) -> "Narration":
        told = SPEECH.sub(" ; ", text)
        persons = frozenset(name for name, pronouns in _PERSONS.items() if pronouns.search(told))
        return cls(persons, Counter(_tenses(told)), len(text.split()) / max(1, len(sentences_in(text))))

    @property
    def tense(self) -> str | None:
        """If nearly all of it has one."""
        usual = (it for it, count in self.tenses.items() if count >= _USUAL_SHARE * self.tenses.total())
        return next(usual, None) if self.tenses.total() >= _ENOUGH_VERBS else None


def _tenses(text: str) -> Iterator[str]:
    """A word after a subject is mostly its verb, and the dictionary form shows how that was inflected."""
    for plural, name, verb in _SUBJECT_AND_VERB.findall(text):
        if (name and is_word(name) and not lemma_of(name).istitle()) or verb.endswith("ing") or not is_word(verb):
            continue
        if lemma_of(verb) != verb:
            yield "present" if verb in ("am", "are") or (verb.endswith("s") and verb != "was") else "past"
        # "Left", "put" and "read" are their own dictionary forms in the past too.
        elif plural and lemma_of(f"{verb}ing") == verb and not verb.endswith(("t", "d")):
            yield "present"
