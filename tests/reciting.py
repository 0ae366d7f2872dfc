"""A guide that says what a test tells it to."""

import re
from itertools import accumulate

from lacuna.model.guide import Guide, Root
from lacuna.model.types import Likelihood, Parting

STOP = 0
NEVER = -50.0


class Words:
    """A vocabulary of words, marks and spaces that grows as it meets them."""

    splits_indentation = False

    def __init__(self):
        self.texts = [""]

    def split(self, text):
        parts = re.findall(r"\w+|(?s:.)", text)
        self.texts += [part for part in dict.fromkeys(parts) if part not in self.texts]
        return tuple(map(self.texts.index, parts)), list(accumulate(map(len, parts), initial=0))

    def shares(self, tokens):
        return [self.texts[token] for token in tokens]

    def decode(self, tokens):
        return "".join(self.shares(tokens))

    def text_of(self, token):
        return self.texts[token]


class Reciting(Guide):
    """It holds to the texts `recite(prompt and start)`, and finds likely only those."""

    follows_instructions = True
    stops = frozenset([STOP])
    log_probability = -1.0  # of each text

    def __init__(self, recite):
        self.vocabulary, self.recite, self.recited = Words(), recite, []
        self.prompts = []

    @classmethod
    def in_turn(cls, *answers):
        remaining = list(answers)
        return cls(lambda _: [remaining.pop(0) if len(remaining) > 1 else remaining[0]])

    def checker(self, prompt, interrupt):
        self.prompts.append(prompt)
        return _Checker(self, prompt)

    def score(self, prompt, texts, *, interrupt):
        def nats(text, own):
            return -1.0 if text.startswith(own) else -10.0 if text.strip()[:5] == own.strip()[:5] else NEVER

        values = (max((nats(text, own) for own in self.recited if own.strip()), default=NEVER) for text in texts)
        # A description is read after its opening.
        ends = (len(text) if prompt.turns else 1 for text in texts)
        return [Likelihood((end,), (value,), (0.0,)) for end, value in zip(ends, values, strict=True)]

    def partings(self, prompt, text, versions, *, interrupt):
        return [Parting(-1.0, -1.0) for _ in versions]


class _Checker:
    room = 10_000

    def __init__(self, guide, prompt):
        self._guide, self._prompt, self._options, self._starts = guide, prompt, {}, 0

    def root(self, start):
        """Each start's path begins with a number of its own."""
        guide, self._starts = self._guide, self._starts + 1
        for rank, text in enumerate(guide.recite(self._prompt.text + start)):
            guide.recited.append(start + text)
            path = (-self._starts,)
            for token in (*guide.vocabulary.split(text)[0], STOP):
                options = self._options.setdefault(path, {})
                options.setdefault(token, guide.log_probability * (len(path) == 1) - 0.01 * rank * bool(options))
                path += (token,)
        return Root((-self._starts,), "")

    def read(self, paths):
        self._guide.passes += 1

    def best(self, paths, spelling=""):
        return [dict(self._options.get(path, {})) for path in paths]

    def log_probabilities(self, choices):
        return [self._options.get(path, {}).get(token, -float("inf")) for path, token in choices]
