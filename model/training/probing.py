"""The second stage: the frozen model probes lines as the sampler does, and a head learns to pick the true length."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]
from accelerate.utils import gather_object  # type: ignore[import-untyped]
from torch import Tensor
from torch.nn import functional

from lacuna.model.adapters.file import LENGTH, part_of
from lacuna.model.adapters.length_head import LengthHead, summary_of
from lacuna.model.denoiser import Denoiser
from lacuna.model.errors import InputError
from lacuna.model.sampling.gap_canvas import GapCanvas
from lacuna.model.sampling.masks import MaskedPart, line_spec
from lacuna.model.surroundings import Surroundings
from lacuna.model.training.progress import MEASUREMENTS, Learned, Pace, Progress
from lacuna.model.training.recipe import Line, Recipe, Say, Split

_ROUND = 8  # lines that a process probes before all share them
_HELD_OUT_EVERY = 12
_DRAWS = 200
_EPOCHS = 6
_BATCH = 16
_RATE = 1e-3
_WEIGHT_DECAY = 1.0
_DROPOUT = 0.3

Probe = dict[str, Tensor]  # "summaries" and "lengths" for each length that was tried, and the index of the "truth"


class Probing:
    def __init__(self, accelerator: Accelerator, denoiser: Denoiser, recipe: Recipe, lines: Split[Line]) -> None:
        self._accelerator, self._denoiser, self._recipe, self._lines = accelerator, denoiser, recipe, lines

    def run(self, learned: Learned, progress: Progress, start: Mapping[str, Tensor], say: Say) -> None:
        """`start` holds the head, if there is one, from which each fit begins."""
        accelerator, total = self._accelerator, self._recipe.lines
        pace = Pace("Line", len(learned.probes), total)
        while (done := len(learned.probes)) < total:
            count = min(_ROUND * accelerator.num_processes, -(-total // MEASUREMENTS), total - done)
            numbers = range(done, done + count)[accelerator.process_index :: accelerator.num_processes]
            made = gather_object([(number, self._probe(number, len(progress.base.stretches))) for number in numbers])
            learned.probes += [probe for _, probe in sorted(made, key=lambda pair: pair[0])]
            if not accelerator.is_main_process:
                continue
            is_fit_due = pace.crosses_a_quarter(done, done + count)
            if is_fit_due or pace.is_report_due:
                say(pace.report(done + count))
            if is_fit_due:
                self._fit(learned, start, say)
            if is_fit_due or progress.is_save_due:
                progress.save(learned)

    def _probe(self, number: int, run: int) -> Probe:
        random = Random(f"{self._recipe.seed} {run} {number}")
        draw = self._lines.held_out if _is_held_out(number) else self._lines.trained
        return probe_of(self._denoiser, lambda: draw(random))

    def _fit(self, learned: Learned, start: Mapping[str, Tensor], say: Say) -> None:
        trained = [probe for number, probe in enumerate(learned.probes) if not _is_held_out(number)]
        held_out = [probe for number, probe in enumerate(learned.probes) if _is_held_out(number)]
        head = fitted_head(trained, part_of(start, LENGTH), self._recipe.seed)
        learned.tensors |= head.state_dict(prefix=LENGTH)
        if held_out:
            with torch.no_grad():
                logits, truths = _answers(head, held_out, 0.0)
            loss, right = functional.cross_entropy(logits, truths), (logits.argmax(dim=1) == truths).float().mean()
            figures = {"loss": round(float(loss), 4), "right": round(float(right), 4)}
            learned.held_out_lengths[len(learned.probes)] = figures
            say(f"Held out, at line {len(learned.probes)}: lengths {loss:.3f}, {right:.0%} of {len(held_out)} right")


def probe_of(denoiser: Denoiser, draw: Callable[[], Line]) -> Probe:
    """Draws until a line has one of the lengths that its gap tries."""
    words = denoiser.vocabulary
    for _ in range(_DRAWS):
        line = draw()
        spec = line_spec(Surroundings(line.before, line.after), is_prose=False).for_length_head()
        parts: list[MaskedPart] = [line.before, replace(spec, former=line.text), line.after]
        canvas = GapCanvas(words, parts, denoiser.window, denoiser.margin)
        (truth,) = canvas.former_lengths
        if truth in spec.lengths:
            break
    else:
        raise InputError("Hardly any line of this code is short enough to learn its length; give --lines 0.")
    canvas = GapCanvas(words, [line.before, spec, line.after], denoiser.window, denoiser.margin)
    lengths = spec.lengths
    queries = [canvas.query([(words.mask,) * length], [(0, at) for at in range(length)]) for length in lengths]
    answers = denoiser.prefill(canvas.frozen, canvas.masked_spans(), lambda: None).predict(queries)
    summaries = torch.stack([summary_of(answer.states) for answer in answers if answer.states is not None])
    return {
        "summaries": summaries.to("cpu", torch.float16),
        "lengths": torch.tensor(lengths).float(),
        "truth": torch.tensor(lengths.index(truth)),
    }


def fitted_head(probes: Sequence[Probe], start: Mapping[str, Tensor], seed: int) -> LengthHead:
    """The passes are the cost, so each is learned from several times."""
    torch.manual_seed(seed)
    head = LengthHead(probes[0]["summaries"].shape[-1] // 2)
    if start:
        head.load_state_dict(start)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=_WEIGHT_DECAY)
    batches = [batch.tolist() for _ in range(_EPOCHS) for batch in torch.randperm(len(probes)).split(_BATCH)]
    for number, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = _RATE * min(1.0, 2 * (1 - number / len(batches)))
        optimizer.zero_grad()
        functional.cross_entropy(*_answers(head, [probes[index] for index in batch], _DROPOUT)).backward()
        optimizer.step()
    return head


def _answers(head: LengthHead, probes: Sequence[Probe], dropout: float) -> tuple[Tensor, Tensor]:
    summaries, lengths, truths = (torch.stack([probe[key] for probe in probes]) for key in probes[0])
    return head(functional.dropout(summaries.float(), dropout), lengths), truths


def _is_held_out(number: int) -> bool:
    return number % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
