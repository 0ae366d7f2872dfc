"""How much work the two models do. A request's steps choose it, so that one setting trades time for quality."""

from dataclasses import dataclass, replace

from lacuna.jobs.options import USUAL_STEPS
from lacuna.model.types import SamplingParams

FAST_STEPS, THOROUGH_STEPS = 4, 32


@dataclass(frozen=True)
class Effort:
    window: int  # tokens that the guide reads before a gap
    denoiser_window: int  # and that the denoiser reads around it
    drafts: int
    finalists: int  # that the guide scores far into the text after them
    slack: float  # nats by which a hypothesis in code may seem unable to win, and still go on
    patience: int  # steps after which the others are given up, once one line parses
    doubt: float  # the chance of being right under which a line goes on to the larger guide
    is_hurried: bool = False  # then all of Fill and Add docstrings is the smaller guide's


_FAST = Effort(128, 80, drafts=2, finalists=2, slack=0.0, patience=7, doubt=0.0, is_hurried=True)
_BALANCED = Effort(384, 128, drafts=4, finalists=4, slack=1.5, patience=16, doubt=0.45)
_THOROUGH = Effort(1024, 320, drafts=6, finalists=6, slack=3.0, patience=28, doubt=0.85)


def effort_for(params: SamplingParams) -> Effort:
    return _FAST if params.steps <= FAST_STEPS else _BALANCED if params.steps <= USUAL_STEPS else _THOROUGH


def effort_for_line(params: SamplingParams) -> Effort:
    """For a line of code a narrower search loses much and a wider one gains nothing, so qualities differ in doubt."""
    own = effort_for(params)
    return replace(_BALANCED, window=max(own.window, _BALANCED.window), doubt=own.doubt)


def beside_guide(params: SamplingParams) -> SamplingParams:
    """For a denoiser whose fills the guide will rank: as many finalists, in fewer steps."""
    return replace(params, steps=max(2, params.steps // 4), finalists=effort_for(params).finalists)
