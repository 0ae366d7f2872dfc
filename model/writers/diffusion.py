"""The denoiser as a writer: it fills the gaps that share a canvas together, and a long gap canvas by canvas."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Final

from lacuna.model.denoiser import ModelRunner
from lacuna.model.errors import InputError
from lacuna.model.types import Draft, Likelihood, Pieces, SamplingParams, Snapshot, Task, Writing, fixed, text_of
from lacuna.model.writers.canvas import Canvas, Cell, Cells, Run
from lacuna.model.writers.denoising import Denoising, Hypothesis, log_probabilities
from lacuna.model.writers.lengths import mean_nats
from lacuna.model.writers.runs import Plan, plan_for

# For each effort.
_WINDOW = (320, 608, 608)  # frozen tokens that a trained denoiser reads
_WIDTH = (3, 4, 6)  # hypotheses in a step
_MOST_DRAFTS = 6
_LONG_PIECES = 24  # past which a second hypothesis costs more than it gains
_ANSWER_BLOCK, _LONGEST_ANSWER, _TOKENS_FROM_NOTHING = 32, 1024, 128


@dataclass
class _Growing:
    """A gap while it is being written."""

    task: Task
    plan: Plan
    run: Run | None  # on the next canvas
    pieces: Pieces = ()
    nats: list[float] = field(default_factory=list)  # of each canvas so far
    drafts: list[Draft] = field(default_factory=list)


class Diffusion:
    author: Final = "denoiser"

    def __init__(self, runner: ModelRunner) -> None:
        self._runner, self._denoiser = runner, runner.denoiser
        self._first: tuple[object, Canvas] | None = None  # whose passes a reading of the same gap can use again

    def write(self, tasks: Sequence[Task], params: SamplingParams) -> Writing:
        if tasks[0].kind == "again":
            return [[(yield from self._answer(tasks[0], params))]]
        gaps = self._begun(tasks)
        while due := [gap for gap in gaps if gap.run]:
            canvas = self._canvas(gaps, params)
            is_long = any(gap.task.kind == "paragraph" or len(gap.task.pieces) > _LONG_PIECES for gap in due)
            width = (
                _WIDTH[params.effort] + 1 if not self._denoiser.gap_tokens else 1 if is_long else _WIDTH[params.effort]
            )
            loop = Denoising(canvas, params, width, wants_variety=tasks[0].is_passage)

            def whole(hypothesis: Hypothesis, canvas: Canvas = canvas) -> tuple[Pieces, ...]:
                own = ((fixed(run.lead) + canvas.pieces(n, hypothesis[n])) for n, run in enumerate(canvas.runs))
                return tuple(gap.pieces + (next(own) if gap.run else ()) for gap in gaps)

            finished = yield from loop.steps(whole)
            versions = [(each, whole(each)) for each in finished[:_MOST_DRAFTS]]
            for number, gap in enumerate(due):
                at = next(at for at, other in enumerate(gaps) if other is gap)
                self._grow(gap, loop, number, [(each[number], pieces[at]) for each, pieces in versions], len(gaps) == 1)
        return [gap.drafts for gap in gaps]

    def read(self, task: Task, texts: Sequence[str], params: SamplingParams) -> list[Likelihood] | None:
        """As far as the first canvas goes."""
        if not self._denoiser.gap_tokens:
            return None
        canvas = self._canvas(self._begun([replace(task, words=())]), params)
        (run,), words = canvas.runs, self._denoiser.vocabulary
        totals = log_probabilities(canvas, [words.encode(run.head + text + run.tail) for text in texts])
        return [Likelihood((len(text),), (nats,)) for text, nats in zip(texts, totals, strict=True)]

    def read_ahead(self, tasks: Sequence[Task], params: SamplingParams) -> None:
        self._canvas(self._begun(tasks), params).read()

    def _begun(self, tasks: Sequence[Task]) -> list[_Growing]:
        return [_Growing(task, plan, next(plan)) for task in tasks for plan in [plan_for(self._denoiser, task)]]

    def _canvas(self, gaps: Sequence[_Growing], params: SamplingParams) -> Canvas:
        first, texts = gaps[0].task, [gaps[0].task.before]
        for gap in gaps:
            texts[-1] += (gap.task.follows or "") * (gap is not gaps[0]) + text_of(gap.pieces)
            texts += [""] * bool(gap.run)
        texts[-1] += gaps[-1].task.after
        runs = [gap.run for gap in gaps if gap.run]
        if self._first and self._first[0] == (texts, runs):
            return self._first[1]
        window = _WINDOW[params.effort] if self._denoiser.gap_tokens else self._denoiser.window
        canvas = Canvas.among(self._runner, texts, runs, first.references, window)
        if not any(gap.pieces for gap in gaps):
            self._first = ((texts, runs), canvas)
        return canvas

    def _grow(
        self, gap: _Growing, loop: Denoising, number: int, versions: Sequence[tuple[Cells, Pieces]], is_alone: bool
    ) -> None:
        """The best version goes on to the next canvas, if there is one."""
        if is_alone and gap.task.is_passage:
            told = gap.task.before + text_of(gap.pieces)
            versions = sorted(versions, key=lambda it: text_of(it[1][len(gap.pieces) :]).strip() in told)
        run, (best, pieces) = gap.run, versions[0]
        assert run
        drafts, total = [], sum if self._denoiser.gap_tokens else fmean
        # Without an end, the winner has its mean log-probability, and the others less by as much as they trail it.
        offset = 0.0 if self._denoiser.gap_tokens else mean_nats(best) - loop.merit_of(number, best)
        for cells, own in versions:
            is_whole = not run.ends or len(run.written(cells)) < len(cells)
            drafts.append(Draft(own, total([*gap.nats, min(0.0, loop.merit_of(number, cells) + offset)]), is_whole))
        gap.pieces = pieces
        gap.nats.append(min(0.0, loop.merit_of(number, best) + offset))
        try:
            gap.run = gap.plan.send((replace(gap.task, before=gap.task.before + text_of(pieces)), drafts[0].is_whole))
        except StopIteration:
            gap.run = None
        if not gap.run:
            ended = [it for it in drafts if it.is_whole or it is drafts[0] or not is_alone]
            gap.drafts = [*ended, *gap.drafts]
        elif is_alone and not (gap.task.is_passage or gap.task.pieces):
            gap.drafts += [draft for draft in drafts if draft.is_whole]

    def _answer(self, task: Task, params: SamplingParams) -> Generator[Snapshot, None, Draft]:
        """A model that was tuned for chat answers block by block, until it stops."""
        chat, words = self._denoiser.chat, self._denoiser.vocabulary
        assert chat
        prompt, expected = chat.before + words.encode(task.request) + chat.after, len(words.encode(task.old))
        room = min(chat.longest - len(prompt), _LONGEST_ANSWER)
        if room < (expected := expected or _TOKENS_FROM_NOTHING):
            raise InputError("That is more text than this model can write again at once; select less.")
        written: Cells = ()
        while len(written) < room:
            size = min(_ANSWER_BLOCK, room - len(written))
            # These models fit an answer to the masks that they see, so there are always some to spare.
            ahead = min(max(expected * 5 // 4 - len(written), _ANSWER_BLOCK), room - len(written) - size)
            cells = tuple(Cell(words.mask, controls=chat.stops if written or at else frozenset()) for at in range(size))
            run, tokens = Run([cells], words.mask, chat.stops), tuple(cell.token for cell in written)
            canvas = Canvas(self._runner, [prompt + tokens, (words.mask,) * ahead], [run])

            def whole(block: Hypothesis, canvas: Canvas = canvas, earlier: Cells = written) -> tuple[Pieces, ...]:
                return (canvas.pieces(0, earlier + block[0]),)

            ((cells,), *_) = yield from Denoising(canvas, params, 1).steps(whole)
            written += run.written(cells)
            if len(run.written(cells)) < size:
                break
        return Draft(canvas.pieces(0, written), sum(cell.nats for cell in written), len(run.written(cells)) < size)
