"""Writes text again: as an instruction asks, or freely."""

from typing import cast

from pydantic import Field

from lacuna.errors import InputError
from lacuna.events import Events, Reply
from lacuna.jobs.checking import checked_edits
from lacuna.jobs.context import JobContext, Request
from lacuna.jobs.following import followed, renamed, renamed_at_once
from lacuna.jobs.options import Instruction, SelectionOptions
from lacuna.jobs.rewrite.instruct import follow_instructions
from lacuna.jobs.rewrite.renoise import renoise
from lacuna.jobs.spec import job_spec
from lacuna.jobs.writing import writers_for
from lacuna.languages import Language
from lacuna.model.loading.catalog import SMALLEST_INSTRUCTED
from lacuna.model.types import Task
from lacuna.text.document import checked_text

USUAL_STRENGTH, LONGEST_DRAFT = 0.35, 20_000
_SAME_MEANING = "Say exactly the same in other words."


class RewriteOptions(SelectionOptions):
    strength: float | None = Field(default=None, gt=0, le=1, description=f"Share of words to mask ({USUAL_STRENGTH}).")
    instruction: Instruction | None = Field(default=None, description="How to change it. Without a guide, only a hint.")
    earlier: list[Instruction] | None = Field(default=None, max_length=20, description="Instructions that still hold.")
    draft: str | None = Field(default=None, max_length=LONGEST_DRAFT, description="What the earlier ones made of it.")

    @property
    def wants_variety(self) -> bool:
        return not (self.instruction or "").strip()

    def check(self, text: str, language: Language) -> None:
        """With an instruction, a model may write from nothing."""
        if self.draft is not None and (self.wants_variety or not checked_text(self.draft).strip()):
            raise InputError("A draft needs some text, and an instruction that says how to change it; give both.")
        if self.earlier and self.wants_variety:
            raise InputError("Earlier instructions need a latest one; give that as the instruction.")
        if self.wants_variety:
            super().check(text, language)


def _unaided(request: Request) -> Reply | None:
    options = cast(RewriteOptions, request.options)
    return None if options.draft or options.earlier else renamed_at_once(request, (options.instruction or "").strip())


@job_spec(
    "Rewrite",
    "Write text again, freely or by instruction",
    shortcut="Alt+Shift+W",
    checked=checked_edits,
    unaided=_unaided,
)
def rewrite(job: JobContext, options: RewriteOptions) -> Events:
    told = [it.strip() for it in (*(options.earlier or ()), options.instruction or "") if it.strip()]
    if told and (options.draft or len(told) == 1) and (events := renamed(job, told[-1], options.draft)):
        return events
    # Words drawn at random say something else. A strength asks for just that.
    if (told or (options.strength is None and job.language.is_prose)) and writers_for(
        job, Task("", "", "again", request="?")
    ):
        return followed(job, follow_instructions(job, told or [_SAME_MEANING], options.draft))
    others = f"use a --guide that can, or a model such as --model {SMALLEST_INSTRUCTED}."
    if options.draft or not job.source.text.strip():
        raise InputError(f"This model cannot write from an instruction alone, or refine a draft; {others}")
    job.notes += [f"This model cannot follow instructions, so yours was only a hint; {others}"] * bool(told)
    return renoise(job, options.strength or USUAL_STRENGTH, " ".join(told))
