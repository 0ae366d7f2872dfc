"""The one denoising loop. Each step guesses every mask, settles what is sure, and branches where it is not."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import count
from random import Random

from lacuna.model.types import Pieces, SamplingParams, Snapshot
from lacuna.model.writers.canvas import Canvas, Cell, Cells, Guesses, Run
from lacuna.model.writers.lengths import Lengths, resized

Hypothesis = tuple[Cells, ...]  # one way to fill each run
Slot = tuple[int, int]  # a run, and a place in it

_SURE_NATS = math.log(0.9)  # a token this probable does not wait for its neighbours
_SURER_NATS = math.log(0.97)
_BEHIND_NATS = 3.0  # a finished hypothesis, at which another is given up
_LEAST_FORK_NATS = -4.0
_SPARE_SLOTS = 3
_SLOTS_PER_BUDGET = 24  # a longer canvas gets the steps twice
_STEPS_TO_READ, _LEAST_NATS = 5, -8.0


class Denoising:
    def __init__(self, canvas: Canvas, params: SamplingParams, width: int, *, wants_variety: bool = False) -> None:
        """With `wants_variety` the hypotheses part early and all go on, where otherwise the likeliest do."""
        self._canvas, self._params, self._width = canvas, params, width
        self._random, self._wants_variety = Random(params.seed), wants_variety or params.temperature > 0
        self._lengths = Lengths(canvas) if any(run.prior for run in canvas.runs) else None

    def steps(self, shown: Callable[[Hypothesis], tuple[Pieces, ...]]) -> Generator[Snapshot, None, list[Hypothesis]]:
        """Yields the leader after each pass, and gives the finished hypotheses, the best first."""
        canvas, is_in_order = self._canvas, self._params.reveal == "left-to-right"
        yield Snapshot("context", shown(tuple(run.starts[len(run.starts) // 2] for run in canvas.runs)))
        live = self._pinned(self._lengths.probes() if self._lengths else [tuple(run.starts[0] for run in canvas.runs)])
        budget = (
            self._params.steps * math.ceil(max(map(len, live[0])) / _SLOTS_PER_BUDGET)
            if not self._lengths
            else self._params.steps
        )
        if self._is_done(live[0]):
            return live
        done: list[Hypothesis] = []
        for step in count():
            steps_left = math.inf if is_in_order else budget - step
            answers = canvas.ask(live)
            live = [self._guessed(each, guesses, steps_left) for each, (guesses, _) in zip(live, answers, strict=True)]
            if self._lengths and not step:
                live = self._lengths.fittest(live, [states for _, states in answers], self._width)
                yield from [Snapshot("lengths", shown(live[0]))] * any(len(run.starts) > 1 for run in canvas.runs)
            families = [list(self._children(each, steps_left)) for each in live]
            families = [list(map(self._fitted, each)) for each in families] if steps_left > 1 else families
            firsts, forks = [it[0] for it in families], [fork for it in families for fork in it[1:]]
            if self._wants_variety or self._lengths:
                forks = sorted(forks, key=self.merit, reverse=True)[: max(0, self._width - len(firsts) - len(done))]
            ranked = sorted([*done, *firsts, *forks], key=self.merit, reverse=True)
            done, live = ([it for it in ranked if self._is_done(it) is wanted] for wanted in (True, False))
            if done and not (self._wants_variety or self._lengths):
                live = [each for each in live if self.merit(each) > self.merit(done[0]) - _BEHIND_NATS]
            # A fork has settled less, and would take the lead for that alone.
            leader = next(it for it in ranked if it in firsts or it in done) if live else done[0]
            yield Snapshot("denoise", shown(leader))
            if steps_left <= 1 or not (live := live[: self._width]):
                break
        return done

    def merit(self, hypothesis: Hypothesis) -> float:
        return sum(self.merit_of(gap, cells) for gap, cells in enumerate(hypothesis))

    def merit_of(self, gap: int, cells: Cells) -> float:
        """The log-probability of what has settled or, where lengths are tried, their fitness."""
        return self._lengths.fitness(gap, cells) if self._lengths else sum(it.nats for it in cells if it.is_settled)

    def _fitted(self, hypothesis: Hypothesis) -> Hypothesis:
        """Most slots are spare, and would take most of a step's time. Only a few past the guessed end stay."""
        if not self._canvas.runner.denoiser.gap_tokens:
            return hypothesis
        gaps = []
        for run, cells in zip(self._canvas.runs, hypothesis, strict=True):
            size = len(run.written(cells)) + 1 + _SPARE_SLOTS
            is_ended = any(cell.is_settled and cell.token in run.ends for cell in cells)
            gaps.append((cells if is_ended else cells + run.starts[0][len(cells) :])[:size])
        return tuple(gaps)

    def _is_done(self, hypothesis: Hypothesis) -> bool:
        return all(cell.is_settled for cells in hypothesis for cell in cells)

    def _guessed(self, hypothesis: Hypothesis, answer: Sequence[Guesses], steps_left: float) -> Hypothesis:
        answers, step, gaps = iter(answer), self._canvas.runner.passes, []
        for run, cells in zip(self._canvas.runs, hypothesis, strict=True):
            # An end may not cut off what has settled.
            last = max((at for at, it in enumerate(cells) if it.is_settled and it.token not in run.ends), default=-1)
            own = list(cells)
            for at, cell in enumerate(cells):
                if not cell.is_settled:
                    barred = run.ends if at < last else cell.controls - run.ends if steps_left <= 3 else ()
                    guesses = self._drawn(next(answers), barred)
                    own[at] = cell._replace(token=next(iter(guesses.nats)), guesses=guesses, step=step)
            gaps.append(tuple(own))
        return tuple(gaps)

    def _drawn(self, guesses: Guesses, barred: frozenset[int] | tuple[()]) -> Guesses:
        """In the order of a draw at the temperature (the Gumbel-max trick)."""
        nats = {token: value for token, value in guesses.nats.items() if token not in barred}
        if temperature := self._params.temperature:
            noise = {token: temperature * math.log(self._random.expovariate(1) or 1e-300) for token in nats}
            nats = dict(sorted(nats.items(), key=lambda item: noise[item[0]] - item[1]))
        return guesses._replace(nats=nats)

    def _children(self, hypothesis: Hypothesis, steps_left: float) -> Iterator[Hypothesis]:
        """The first takes the best guess at the pivot, which is the slot to decide in this step. Others take others."""
        runs = self._canvas.runs
        if (changed := resized(hypothesis, self._canvas)) != hypothesis:
            yield changed
            return
        waiting = [[(gap, at) for at in _open(run, hypothesis[gap])] for gap, run in enumerate(runs)]
        cells = {slot: hypothesis[slot[0]][slot[1]] for slots in waiting for slot in slots}
        # An untrained model spends much of its belief on white space, which may not stand there.
        nats = {
            slot: math.log(it.chance(it.token) or 1e-300) if self._lengths else it.nats for slot, it in cells.items()
        }
        if self._params.reveal == "left-to-right":
            yield self._settled(hypothesis, [min(nats)])
            return
        surest = sorted(nats, key=nats.__getitem__, reverse=True)
        sure = [slot for slot in surest if nats[slot] >= _SURE_NATS or steps_left <= 1]
        # Where the length is open, a slot means little until those before it are known.
        unsure = [[slot for slot in slots if slot not in sure] for slots in waiting]
        pivots = [slot for run, own in zip(runs, unsure, strict=True) for slot in own[: 1 if run.ends else None]]
        pivot = max(pivots, key=nats.__getitem__, default=surest[-1])
        quota = int(len(nats) // steps_left)
        gap, at = pivot
        # What stands after the pivot may shift with it, so it has to be surer still.
        is_open = runs[gap].ends and steps_left > 1
        held = [it for it in sure if is_open and it[0] == gap and it[1] > at and nats[it] < _SURER_NATS]
        yield self._settled(hypothesis, [*(it for it in sure if it not in held), pivot, *surest[:quota]])
        cell, others = hypothesis[gap][at], [it for it in sure if it[0] != gap or it[1] < at or steps_left <= 1]
        # Between two unsure slots and a sure one, the model may have counted wrong.
        if is_open and any(it[0] == gap and it > min(unsure[gap][1:], default=it) for it in sure if it not in held):
            yield self._settled(hypothesis, [*others, pivot])
        # Another length is a better rival than another token, unless there is only one.
        if cell.guesses and (not self._lengths or len(nats) == len(hypothesis[0]) == 1):
            for token, value in list(cell.guesses.nats.items())[1 : self._width + 1]:
                if value > _LEAST_FORK_NATS + cell.nats and token not in cell.controls - runs[gap].ends:
                    fork = _with(hypothesis, gap, (*hypothesis[gap][:at], cell._replace(token=token)))
                    yield self._settled(fork, [*others, pivot])

    def _settled(self, hypothesis: Hypothesis, slots: Sequence[Slot]) -> Hypothesis:
        gaps = list(map(list, hypothesis))
        for gap, at in dict.fromkeys(slots):
            cell = gaps[gap][at]
            if cell.token not in cell.controls:
                gaps[gap][at] = cell._replace(token=self._without_stutter(gap, gaps[gap], at), is_settled=True)
        for gap, (run, cells) in enumerate(zip(self._canvas.runs, gaps, strict=True)):
            end = len(run.written(tuple(cells)))
            if (gap, end) in slots and all(cell.is_settled for cell in cells[:end]):
                spare = [Cell(cells[end].token, is_settled=True)] * (len(cells) - end - 1)
                cells[end:] = [cells[end]._replace(is_settled=True), *spare]
        return tuple(map(tuple, gaps))

    def _without_stutter(self, gap: int, cells: Sequence[Cell], at: int) -> int:
        """Neighbours that settle in one step have not seen each other, and often guess the same word."""
        cell, texts = cells[at], self._canvas.words.texts
        sides = (reversed(cells[:at]), cells[at + 1 :])
        # A full stop between the two is no excuse.
        nearest = (next((it for it in side if set(texts[it.token]) != {"."}), cell) for side in sides)
        near = {it.token for it in nearest if it.is_settled and texts[it.token][1:].isalpha()}
        # In prose, an untrained model says any word again.
        if self._canvas.runs[gap].prior in ("sentence", "summary"):
            near |= {it.token for it in cells if it.is_settled and len(texts[it.token]) > 4}
        if cell.token not in near or not texts[cell.token].startswith(" ") or not cell.guesses:
            return cell.token
        return next((token for token in cell.guesses.nats if token not in near | cell.controls), cell.token)

    def _pinned(self, starts: list[Hypothesis]) -> list[Hypothesis]:
        """Settles the words to include where the model most wants them, in order. That takes a pass."""
        canvas = self._canvas
        if not any(run.pins for run in canvas.runs):
            return starts
        pinned = []
        for start, prediction in zip(starts, canvas.read()(list(map(canvas.query, starts))), strict=True):
            rows, gaps = iter(prediction.logits.log_softmax(dim=-1).cpu()), []
            for run, cells in zip(canvas.runs, start, strict=True):
                own, nats = list(cells), {at: next(rows) for at, cell in enumerate(cells) if not cell.is_settled}
                # The first and last slots stay free.
                earliest, room = min(nats) + 1, sum(map(len, run.pins))
                for word in run.pins:
                    at = max((float(nats[at][word[0].token]), at) for at in range(earliest, len(cells) - room))[1]
                    own[at : at + len(word)] = word
                    earliest, room = at + len(word), room - len(word)
                gaps.append(tuple(own))
            pinned.append(tuple(gaps))
        return pinned


def log_probabilities(canvas: Canvas, answers: Sequence[Sequence[int]]) -> list[float]:
    """Of given tokens on a canvas of one run that ends by itself, revealed as the loop would have settled them."""
    (run,), totals = canvas.runs, [0.0] * len(answers)
    states = dict.fromkeys(range(len(answers)), run.starts[0])
    for steps_left in range(_STEPS_TO_READ, 0, -1):
        for (number, cells), (guesses, _) in zip(
            list(states.items()), canvas.ask([(cells,) for cells in states.values()]), strict=True
        ):
            wanted, masked = [*answers[number], *run.ends], (at for at, it in enumerate(cells) if not it.is_settled)
            own = ((at, it.nats) for at, it in zip(masked, guesses, strict=True) if at < len(wanted))
            # A token that is not among the guesses is at most as likely as the last of them.
            nats = {at: options.get(wanted[at], min(options.values())) for at, options in own}
            unsure = [at for at, value in nats.items() if value < _SURE_NATS]
            later = set(unsure[1:] if steps_left > 1 else ())
            later |= {len(wanted) - 1} if later else set()
            totals[number] += sum(value for at, value in nats.items() if at not in later)
            shown = {at: Cell(wanted[at], is_settled=True) for at in nats.keys() - later}
            states[number] = tuple(shown.get(at, cell) for at, cell in enumerate(cells[: len(wanted) + _SPARE_SLOTS]))
            if not later & nats.keys() or totals[number] < _LEAST_NATS:
                del states[number]
    return [max(total, _LEAST_NATS) for total in totals]


def _open(run: Run, cells: Cells) -> list[int]:
    """The masks up to the end, as far as that is guessed. The end waits for all before it."""
    return [at for at, cell in enumerate(cells[: len(run.written(cells)) + 1]) if not cell.is_settled]


def _with(hypothesis: Hypothesis, gap: int, first: Cells) -> Hypothesis:
    """With other cells at the start of one run."""
    return (*hypothesis[:gap], first + hypothesis[gap][len(first) :], *hypothesis[gap + 1 :])
