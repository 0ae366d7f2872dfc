"""How much work the guide does. A request's steps choose it, so that one setting trades time for quality."""

from dataclasses import dataclass, replace

from lacuna.jobs.options import USUAL_STEPS
from lacuna.model.types import SamplingParams

FAST_STEPS, THOROUGH_STEPS = 4, 32


@dataclass(frozen=True)
class Effort:
    window: int  # tokens that the guide reads before a gap
    drafts: int
    finalists: int  # that the guide scores far into the text after them; the denoiser revises half as many drafts
    stops_on_agreement: bool


def effort_for(params: SamplingParams) -> Effort:
    if params.steps <= FAST_STEPS:
        return Effort(window=96, drafts=3, finalists=2, stops_on_agreement=True)
    if params.steps <= USUAL_STEPS:
        return Effort(window=384, drafts=4, finalists=4, stops_on_agreement=True)
    return Effort(window=1024, drafts=8, finalists=8, stops_on_agreement=False)


def beside_guide(params: SamplingParams) -> SamplingParams:
    """For a denoiser whose fills the guide will rank: as many finalists, in fewer steps."""
    return replace(params, steps=max(2, params.steps // 4), finalists=effort_for(params).finalists)
