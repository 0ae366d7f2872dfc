"""The first stage: gradient steps for the LoRA factors and the slip head."""

from dataclasses import asdict
from random import Random
from typing import Any

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]

from lacuna.model.training.lora import LoraModel
from lacuna.model.training.noising import noised
from lacuna.model.training.progress import Learned, Pace, Progress, Say
from lacuna.model.training.recipe import Data, Losses, Recipe
from lacuna.model.vocabulary import Vocabulary

_HELD_OUT_EXAMPLES = 40
_WARM_UP = 0.04
_HEAD_SPEED_UP = 2.5
_USUAL_ANSWERS = 20  # in an example


class Tuning:
    def __init__(
        self, accelerator: Accelerator, student: LoraModel, vocabulary: Vocabulary, recipe: Recipe, data: Data
    ) -> None:
        self._accelerator, self._student, self._vocabulary = accelerator, student, vocabulary
        self._recipe, self._data = recipe, data
        factors = [weight for weight in student.network.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [{"params": factors}, {"params": student.slips.parameters()}]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0)
        self._wrapped, self._optimizer = accelerator.prepare(student, optimizer)

    def run(self, learned: Learned, progress: Progress, say: Say) -> None:
        if learned.optimizer:
            self._optimizer.load_state_dict(learned.optimizer)
        else:
            say(f"Held out, at the start: {self._measure(learned)}")
        pace = Pace("Step", learned.steps, self._recipe.steps)
        totals = torch.zeros(2, 2)
        while learned.steps < self._recipe.steps:
            totals += self._learn(learned.steps, len(progress.base.stretches))
            learned.steps += 1
            losses = self._measure(learned) if pace.crosses_a_quarter(learned.steps - 1, learned.steps) else None
            if losses or progress.is_save_due:
                learned.tensors |= self._student.learned()
                learned.optimizer = self._optimizer.state_dict()
                if self._accelerator.is_main_process:
                    progress.save(learned)
            if losses or pace.is_report_due:
                say(f"{pace.report(learned.steps)}: {_means(totals)}")
                totals = torch.zeros(2, 2)
            if losses:
                say(f"Held out, at step {learned.steps}: {losses}")

    def _learn(self, step: int, stretch: int) -> torch.Tensor:
        recipe, accelerator = self._recipe, self._accelerator
        warmed, left = (step + 1) / (_WARM_UP * recipe.steps), 1 - step / recipe.steps
        rate = recipe.learning_rate * min(warmed, 1.0, 0.05 + 1.5 * left)
        for group, speed in zip(self._optimizer.param_groups, (1.0, _HEAD_SPEED_UP), strict=True):
            group["lr"] = rate * speed
        share = -(-recipe.batch // accelerator.num_processes)
        totals = torch.zeros(2, 2)
        for index in range(share):
            # An example depends on its number alone, so a resumed run sees what an unbroken one would.
            random = Random(f"{recipe.seed} {stretch} {step} {accelerator.process_index * share + index}")
            lesson = noised(self._data.draw(random), self._vocabulary, random)
            with accelerator.no_sync(self._wrapped) if index + 1 < share else torch.enable_grad():
                result = self._wrapped(lesson)
                accelerator.backward(result[0].sum() / (share * _USUAL_ANSWERS))
            totals += result.detach().cpu()
        accelerator.clip_grad_norm_(self._wrapped.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return totals

    @torch.no_grad()
    def _measure(self, learned: Learned) -> Losses:
        accelerator = self._accelerator
        totals = torch.zeros(2, 2, device=accelerator.device)
        for number in range(accelerator.process_index, _HELD_OUT_EXAMPLES, accelerator.num_processes):
            random = Random(number)
            totals += self._student(noised(self._data.draw_held_out(random), self._vocabulary, random))
        losses = _means(accelerator.reduce(totals, "sum"))
        learned.held_out[learned.steps] = asdict(losses)
        return losses


def _means(totals: torch.Tensor) -> Losses:
    return Losses(*(round(mean, 4) for mean in (totals[0] / totals[1].clamp_min(1)).tolist()))
