"""The first stage: gradient steps for the LoRA factors."""

from random import Random

import torch
from accelerate import Accelerator  # type: ignore[import-untyped]

from lacuna.model.training.lora import LoraModel
from lacuna.model.training.noising import noised
from lacuna.model.training.progress import Learned, Pace, Progress
from lacuna.model.training.recipe import Data, Recipe, Say
from lacuna.model.vocabulary import Vocabulary

_HELD_OUT_EXAMPLES = 40
_WARM_UP = 0.04
_USUAL_ANSWERS = 20  # in an example


class Tuning:
    def __init__(
        self, accelerator: Accelerator, model: LoraModel, vocabulary: Vocabulary, recipe: Recipe, data: Data
    ) -> None:
        self._accelerator, self._model, self._vocabulary = accelerator, model, vocabulary
        self._recipe, self._data = recipe, data
        factors = [weight for weight in model.network.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(factors, betas=(0.9, 0.98), weight_decay=0.0)
        self._wrapped, self._optimizer = accelerator.prepare(model, optimizer)

    def run(self, learned: Learned, progress: Progress, say: Say) -> None:
        if learned.optimizer:
            self._optimizer.load_state_dict(learned.optimizer)
        else:
            say(f"Held out, at the start: tokens {self._measure(learned):.3f}")
        pace = Pace("Step", learned.steps, self._recipe.steps)
        totals = torch.zeros(2)
        while learned.steps < self._recipe.steps:
            totals += self._learn(learned.steps, len(progress.base.stretches))
            learned.steps += 1
            is_measured = pace.crosses_a_quarter(learned.steps - 1, learned.steps)
            held_out = self._measure(learned) if is_measured else None
            if is_measured or progress.is_save_due:
                learned.tensors |= self._model.factors()
                learned.optimizer = self._optimizer.state_dict()
                if self._accelerator.is_main_process:
                    progress.save(learned)
            if is_measured or pace.is_report_due:
                say(f"{pace.report(learned.steps)}: tokens {_mean(totals):.3f}")
                totals = torch.zeros(2)
            if is_measured:
                say(f"Held out, at step {learned.steps}: tokens {held_out:.3f}")

    def _learn(self, step: int, run: int) -> torch.Tensor:
        recipe, accelerator = self._recipe, self._accelerator
        warmed, left = (step + 1) / (_WARM_UP * recipe.steps), 1 - step / recipe.steps
        self._optimizer.param_groups[0]["lr"] = recipe.learning_rate * min(warmed, 1.0, 0.05 + 1.5 * left)
        share = -(-recipe.batch // accelerator.num_processes)
        totals = torch.zeros(2)
        for index in range(share):
            # An example depends on its number alone, so a resumed run sees what an unbroken one would.
            random = Random(f"{recipe.seed} {run} {step} {accelerator.process_index * share + index}")
            sample = noised(self._data.examples.trained(random), self._vocabulary, random)
            with accelerator.no_sync(self._wrapped) if index + 1 < share else torch.enable_grad():
                result = self._wrapped(sample)
                accelerator.backward(result[0] / (share * _USUAL_ANSWERS))
            totals += result.detach().cpu()
        accelerator.clip_grad_norm_(self._wrapped.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return totals

    @torch.no_grad()
    def _measure(self, learned: Learned) -> float:
        accelerator = self._accelerator
        totals = torch.zeros(2, device=accelerator.device)
        for number in range(accelerator.process_index, _HELD_OUT_EXAMPLES, accelerator.num_processes):
            random = Random(number)
            totals += self._model(noised(self._data.examples.held_out(random), self._vocabulary, random))
        loss = _mean(accelerator.reduce(totals, "sum"))
        learned.held_out[learned.steps] = {"tokens": loss}
        return loss


def _mean(totals: torch.Tensor) -> float:
    """In nats for each masked token."""
    return round(float(totals[0] / totals[1].clamp_min(1)), 4)
