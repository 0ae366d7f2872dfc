"""The hypotheses from one start: which token settles next in each, which part from them, and which are finished."""

import math
from collections.abc import Iterator, Mapping
from random import Random

from lacuna.model.sampling.hypothesis import Hypothesis, Proposal, Settled
from lacuna.model.types import REFUSED, Draft, Ending, Search, Start, Tokens

_MARGIN = 5.0  # nats of belief behind a finished hypothesis at which another is given up
_SAMPLED_MARGIN = 2.5  # nats behind the likeliest token within which one may be drawn
_FORKS = 4  # at one token
_TRIES_PER_DRAFT = 2


class Track:
    def __init__(
        self, start: Start, first: Hypothesis, ending: Ending, search: Search, stops: frozenset[int], room: int
    ) -> None:
        self.start, self._ending, self._search, self._stops = start, ending, search, stops
        self._most_tokens = min(search.most_tokens, room - len(first.root.path))
        self._open = [first] * (self._most_tokens > 0)
        self._finished: dict[str, tuple[float, Draft]] = {}  # by text, with its belief
        self._begun = 0
        self.width = 1
        self.least_belief = -math.inf

    @property
    def drafts(self) -> list[Draft]:
        return [draft for _, draft in sorted(self._finished.values(), key=lambda entry: -entry[0])]

    def due(self) -> list[Hypothesis]:
        """Those that take the next step, the likeliest first."""
        floor = max((belief for belief, _ in self._finished.values()), default=-math.inf) - _MARGIN
        floor = max(floor, self.least_belief)
        due: list[Hypothesis] = []
        tries = _TRIES_PER_DRAFT * self.width - self._begun
        for each in sorted(self._open, key=lambda each: -each.priority):
            if len(due) + len(self._finished) >= self.width:
                break
            if each.belief < floor or not (each.steps or tries > 0):
                continue
            if each.steps or not each.tokens or self._goes_on(each):
                due.append(each)
                tries -= not each.steps
            else:
                self._open.remove(each)
        return due

    def advance(
        self, hypothesis: Hypothesis, options: Mapping[Tokens, Mapping[int, float]], step: int, random: Random
    ) -> None:
        """Settles its guesses for as long as they hold, and the guide's token in place of the first that does not."""
        self._open.remove(hypothesis)
        self._begun += not hypothesis.steps
        hypothesis.steps += 1
        is_first = True
        while own := options.get(hypothesis.path):
            choices = self._choices(hypothesis, own, step, random)
            if not (chosen := next((each for each in choices if self._kept(each) != REFUSED), None)):
                return
            # With no guess left, only an end is worth taking before the denoiser has had its say.
            if not (is_first or hypothesis.guesses or self._kept(chosen) is not None):
                break
            if self.width > 1:
                self._fork(choices)
            if not self._goes_on(chosen):
                return
            hypothesis, is_first = chosen, False
        self._open += [hypothesis] * (not is_first)

    def _fork(self, others: Iterator[Hypothesis]) -> None:
        for other in sorted(others, key=lambda other: -other.belief)[:_FORKS]:
            other.priority, other.steps = other.belief, 0
            self._open.append(other)

    def _choices(
        self, hypothesis: Hypothesis, options: Mapping[int, float], step: int, random: Random
    ) -> Iterator[Hypothesis]:
        search, best = self._search, max(options.values())
        proposals = {token: Proposal(token, "guide", math.exp(value)) for token, value in options.items()}
        for guess in sorted(hypothesis.guesses, key=lambda guess: (guess[0].source == "old", guess[0].p)):
            if guess[0].token in options and guess[0].source != "guide":
                proposals[guess[0].token] = guess[0]

        def forgiven(token: int) -> float:
            return options[token] + search.tolerance * (proposals[token].source == "denoiser")

        def merit(token: int) -> float:
            is_drawn = search.temperature and not hypothesis.unspelled and options[token] > best - _SAMPLED_MARGIN
            # The Gumbel-max trick. A token outside the margin serves only if all inside are refused.
            noise = search.temperature * (2 - math.log(random.expovariate(1) or 1e-300)) if is_drawn else 0.0
            return forgiven(token) + noise

        for token in sorted(options, key=merit, reverse=True):
            proposal = proposals[token]
            belief = math.exp(options[token])
            if proposal.source == "denoiser":
                belief = max(belief, (1 - search.trust) * belief + search.trust * proposal.p)
            settled = Settled(proposal, step, options)
            yield hypothesis.extended(settled, min(forgiven(token), best), math.log(belief or 1e-300))

    def _kept(self, hypothesis: Hypothesis) -> int | None:
        text, has_stopped = hypothesis.text, hypothesis.tokens[-1] in self._stops
        if hypothesis.log_probability < self._search.least_nats:
            return REFUSED
        kept = self._ending(self.start.text, text + "\n" * has_stopped) if text or has_stopped else None
        return len(text) if kept is None and has_stopped else kept

    def _goes_on(self, hypothesis: Hypothesis) -> bool:
        """Otherwise it is refused, or joins the finished ones."""
        if (kept := self._kept(hypothesis)) == REFUSED:
            return False
        if kept is None and len(hypothesis.tokens) < self._most_tokens:
            return True
        draft = Draft(hypothesis.pieces(kept), hypothesis.log_probability, is_whole=kept is not None)
        if hypothesis.belief > self._finished.get(draft.text, (-math.inf,))[0]:
            self._finished[draft.text] = (hypothesis.belief, draft)
        return False
