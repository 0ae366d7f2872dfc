"""A guide as a writer: it drafts from the left, and reads how likely a text makes what follows it.

A step checks a guess at each draft's next tokens too, which costs little and changes no result. The guess is the old
text, or what followed the same tokens nearby.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby, islice
from random import Random
from typing import Final, NamedTuple

from lacuna.model.calibration import Calibration
from lacuna.model.guide import Checker, Guide
from lacuna.model.types import (
    Draft,
    Interrupt,
    Likelihood,
    Option,
    Piece,
    Pieces,
    Prompt,
    SamplingParams,
    Snapshot,
    Task,
    Tokens,
    Writing,
)
from lacuna.model.writers.echoes import Echoes, OldText

# For each effort.
_WINDOW = (128, 384, 1024)  # tokens that it reads before a gap
_WIDTH = (2, 3, 5)  # drafts
_BEHIND_NATS = 4.0  # a finished draft, at which another is given up
_SAMPLED_NATS = 2.5  # behind the likeliest token, within which one may be drawn
_PASSAGE_TEMPERATURE = 0.7
_QUOTED_CHARACTERS = 1000
_FORKS, _RUNNERS_UP = 3, 4


class _Token(NamedTuple):
    token: int
    options: Mapping[int, float]  # log-probabilities, of this token among others
    step: int | None  # None where it is the old text's


@dataclass(frozen=True, eq=False)
class _Branch:
    old: OldText | None = None
    written: tuple[_Token, ...] = ()
    nats: float = 0.0
    priority: float = 0.0  # its nats when it parted from a likelier one, so that length is no handicap

    @property
    def tokens(self) -> Tokens:
        return tuple(each.token for each in self.written)

    def extended(self, token: int, options: Mapping[int, float], step: int) -> "_Branch":
        old = self.old and self.old.after((*self.tokens, token))
        is_kept = self.old and self.old.is_next(token)
        return _Branch(
            old,
            (*self.written, _Token(token, options, None if is_kept else step)),
            self.nats + options[token],
            self.priority,
        )


class Causal:
    """One job's use of a guide."""

    author: Final = "guide"

    def __init__(self, guide: Guide, calibration: Calibration, interrupt: Interrupt, clock: Callable[[], int]) -> None:
        guide.begin_job()
        self._guide, self._first_pass, self._interrupt, self._clock = guide, guide.passes, interrupt, clock
        self.score = partial(guide.score, interrupt=interrupt)
        self.partings = partial(guide.partings, interrupt=interrupt)
        self.follows_instructions, self.calibration = guide.follows_instructions, calibration
        self.name, self.count_tokens = guide.name, cache(guide.count_tokens)

    @property
    def passes(self) -> int:
        return self._guide.passes - self._first_pass

    def write(self, tasks: Sequence[Task], params: SamplingParams, most_steps: float = math.inf) -> Writing:
        """Tasks with the same prompt take their steps together. After `most_steps`, only what is finished counts."""
        random, searches = Random(params.seed), list[_Search]()
        for prompt, group in groupby(tasks, key=partial(self._prompt_to_write, params=params)):
            checker, steps = self._guide.checker(prompt, self._interrupt), 0
            own = [_Search(self._guide, checker, task, params, random) for task in group]
            searches += own
            later = ((),) * (len(tasks) - len(searches))
            yield Snapshot("context", (*(each.pieces() for each in searches), *later))
            while (due := [(each, branch) for each in own for branch in each.due()]) and steps < most_steps:
                guessed = [each.guessed_paths(branch) for each, branch in due]
                checker.read(read := list(dict.fromkeys(path for paths in guessed for path in paths)))
                # All at once, so that a step waits for its device once.
                best = dict(zip(read, checker.best(read), strict=True))
                for (each, branch), paths in zip(due, guessed, strict=True):
                    each.advance(branch, {path: best[path] for path in paths}, self._clock())
                steps += 1
                yield Snapshot("draft", (*(each.pieces() for each in searches), *later))
        return [each.drafts for each in searches]

    def read(self, task: Task, texts: Sequence[str], params: SamplingParams) -> list[Likelihood]:
        found = self.score(self._prompt(task, params), [task.opening + text for text in texts])
        return [each.after(len(task.opening)) if task.opening else each for each in found]

    def read_ahead(self, tasks: Sequence[Task], params: SamplingParams) -> None:
        self._guide.checker(self._prompt_to_write(tasks[0], params), self._interrupt).read([()])

    def _prompt(self, task: Task, params: SamplingParams) -> Prompt:
        if task.prompt:
            return task.prompt
        text = self._recent(task.before, _WINDOW[params.effort])
        # Comments alone do not tell it which language to write.
        is_bare = task.language and not task.references and not re.search(r"(?m)^ *\w", task.before)
        return Prompt(
            task.references + f"```{task.language}\n" * bool(is_bare) + text, after="" if task.language else None
        )

    def _prompt_to_write(self, task: Task, params: SamplingParams) -> Prompt:
        prompt = self._prompt(task, params)
        if task.request and self.follows_instructions and not task.prompt:
            # The text before the gap opens the answer, so that the draft goes on in its voice.
            return Prompt(prompt.text, (task.request,))
        return prompt if prompt.after is None else replace(prompt, after=task.after[:_QUOTED_CHARACTERS])

    def _recent(self, text: str, tokens: int) -> str:
        """The end of a text, from where a paragraph starts if it can, so that the cache outlives small edits."""
        if (count := self.count_tokens(text)) <= tokens:
            return text
        text = text[-(len(text) * tokens // count) :]
        starts = (re.search(it, text[: len(text) // 2]) for it in (r"\n\n+(?=\S)", r"\n\n+", r"\n", r"[.!?] "))
        return text[next((start.end() for start in starts if start), 0) :]


class _Search:
    """The drafts for one task. The likeliest goes first, and others part from it where another token was likely."""

    def __init__(self, guide: Guide, checker: Checker, task: Task, params: SamplingParams, random: Random) -> None:
        self._words, self._stops, self._checker, self._task = guide.vocabulary, guide.stops, checker, task
        self._root, self._random, self._echoes = checker.root(task.opening), random, Echoes()
        self._temperature = max(params.temperature, _PASSAGE_TEMPERATURE * task.is_passage)
        self._width = 1 if task.kind == "again" else _WIDTH[params.effort] + task.is_passage
        self._width -= bool(task.opening and not task.prompt)  # it is one of several for the same gap
        old = None
        if task.kind == "again" and task.old:
            old = OldText(self._words.split(self._root.held + task.old)[0])
        elif task.language:
            for text in (task.after[:_QUOTED_CHARACTERS], task.before[-_QUOTED_CHARACTERS:]):
                self._echoes.hear(self._words.split(text)[0])
        # Passages are drawn apart from each other, so that they differ.
        firsts = self._width if task.is_passage else 1
        self._open = [_Branch(old) for _ in range(firsts * (checker.room > len(self._root.path)))]
        self._finished: dict[str, Draft] = {}
        self._ended = 0

    @property
    def drafts(self) -> list[Draft]:
        return sorted(self._finished.values(), key=lambda draft: -(draft.log_probability or 0.0))

    def due(self) -> list[_Branch]:
        if self._finished and not self._temperature:
            floor = (self.drafts[0].log_probability or 0.0) - _BEHIND_NATS
            self._open = [each for each in self._open if each.nats > floor]
        return sorted(self._open, key=lambda each: -each.priority)[: max(0, self._width - self._ended)]

    def guessed_paths(self, branch: _Branch) -> list[Tokens]:
        """To its last token, and to each token of the guesses after that."""
        self._echoes.hear(tokens := branch.tokens)
        path, guesses = self._root.path + tokens, branch.old.guesses() if branch.old else [self._echoes.after(tokens)]
        paths = (path + guess[:length] for guess in guesses for length in range(len(guess) + 1))
        return [each for each in dict.fromkeys(paths) if len(each) <= self._checker.room]

    def advance(self, branch: _Branch, read: Mapping[Tokens, Mapping[int, float]], step: int) -> None:
        """By one token, and further for as long as the guess was right."""
        self._open.remove(branch)
        while (path := self._root.path + branch.tokens) in read:
            unspelt = self._root.held[len(self._words.decode(branch.tokens)) :]
            options = self._checker.best([path], unspelt)[0] if unspelt else read[path]
            choices = (branch.extended(token, options, step) for token in self._ranked(options))
            allowed = (each for each in choices if not re.match(self._task.refuses, self._text(each), re.DOTALL))
            if not (chosen := next(allowed, None)):
                return
            forks = islice(allowed, 0 if self._task.is_passage or self._width == 1 else _FORKS)
            likely = [replace(it, priority=it.nats) for it in forks if it.nats > chosen.nats - _BEHIND_NATS]
            self._open += [fork for fork in likely if not self._finishes(fork)]
            if self._finishes(branch := chosen):
                self._ended += 1
                return
        self._open.append(branch)

    def pieces(self) -> Pieces:
        """Of the leader. What is left of the old text is still a guess."""
        if not (due := self.due()):
            return next((draft.pieces for draft in self.drafts), ())
        pieces, old = self._pieces(due[0]), due[0].old
        rest = self._words.decode(old.rest)[len(self._root.held) * (not due[0].written) :] if old else ""
        return (*pieces, Piece(rest, "noise", 0.0))

    def _ranked(self, options: Mapping[int, float]) -> list[int]:
        def merit(token: int) -> float:
            is_drawn = self._temperature and options[token] > max(options.values()) - _SAMPLED_NATS
            # The Gumbel-max trick. A token outside the margin serves only if all inside are refused.
            noise = self._temperature * (2 - math.log(self._random.expovariate(1) or 1e-300)) if is_drawn else 0.0
            return options[token] + noise

        return sorted(options, key=merit, reverse=True)

    def _text(self, branch: _Branch) -> str:
        """Where the guide stops, it is taken to have ended its line."""
        return self._words.decode(branch.tokens)[len(self._root.held) :] + "\n" * (branch.tokens[-1] in self._stops)

    def _finishes(self, branch: _Branch) -> bool:
        text, has_stopped = self._text(branch), branch.tokens[-1] in self._stops
        end = re.match(self._task.ends, text, re.DOTALL)
        is_full = len(text) > self._task.longest or len(self._root.path) + len(branch.written) >= self._checker.room
        if end or has_stopped or is_full:
            pieces = self._pieces(branch, end.end() if end else len(text))
            draft = Draft(pieces, branch.nats, bool(end or has_stopped), sees_after=False)
            self._finished.setdefault(draft.text, draft)
        return bool(end or has_stopped or is_full)

    def _pieces(self, branch: _Branch, length: float = math.inf) -> Pieces:
        pieces: list[Piece] = []
        start = -len(self._root.held)
        for share, token in zip(self._words.shares(branch.tokens), branch.written, strict=True):
            text = share[max(0, -start) : int(max(0, min(length - start, len(share))))]
            start += len(share)
            # An indentation is one piece, so that it can be given back in the document's own tabs.
            if pieces and text.startswith(" ") and re.search(r"(\A|\n) *\Z", pieces[-1].text):
                pieces[-1] = replace(pieces[-1], text=pieces[-1].text + text.removesuffix(text := text.lstrip(" ")))
            pieces += [self._piece(token, text, share)] if text else []
        return tuple(pieces)

    def _piece(self, token: _Token, text: str, share: str) -> Piece:
        if token.step is None:
            return Piece(text, "settled", 1.0)
        space = share.removesuffix(text)
        others = ((self._words.text_of(it), nats) for it, nats in token.options.items() if it != token.token)
        runners_up = (Option(it.removeprefix(space), round(math.exp(nats), 4)) for it, nats in others if it.strip())
        shown = tuple(islice(runners_up, _RUNNERS_UP)) if text.strip() and not space.strip() else None
        return Piece(text, "settled", round(math.exp(token.options[token.token]), 4), token.step, shown, "guide")
