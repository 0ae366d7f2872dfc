"""A function written again from its noisy self, from its docstring or from what is said to be wrong with it."""

from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

from lacuna.events import Edit, Frame, GapState, Pieces
from lacuna.jobs.context import JobContext
from lacuna.jobs.scoring import Drafted, Proposal
from lacuna.model.types import Blank, Prompt, Search, Start, Work
from lacuna.text.changes import changed_lines
from lacuna.text.document import Span, shifted
from lacuna.text.whitespace import indent_width, lines_in

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

_CHARACTERS_BEFORE = 1400
_LONGEST_BODY = 300  # tokens
_SPARE_TOKENS = 48
_TOLERANCE = 0.5  # the denoiser sees the old code, and not the complaint
_DENOISER_WINDOW = 128


def rewrites(
    job: JobContext, guide: "Guidance", function: Span, body: Span, complaint: str = ""
) -> Generator[Frame, None, list[Proposal]]:
    """The whole new body, and then each of its changes alone. With no complaint, the guide never sees the old one."""
    code, old = job.source.text, job.source.text[slice(*body)]
    if (tokens := guide.count_tokens(old)) > _LONGEST_BODY:
        return []
    before = job.around(body, _CHARACTERS_BEFORE)[0]
    prompt = Prompt(before if len(before) == body[0] else before.partition("\n")[2])
    if complaint and guide.follows_instructions:
        name, head = job.language.name, code[function[0] : body[0]][-_CHARACTERS_BEFORE:]
        request = (
            f"```{name}\n{head}{old}\n```\n\nThis code has a bug: {complaint}\nFix the bug, and change nothing else."
        )
        # The docstring is not written twice.
        lines = lines_in(code, body[0] - len(head), body[0])
        head = "".join(code[a : b + 1] for a, b in lines if not job.outline.wording.cover(a + indent_width(code[a:b])))
        prompt = Prompt(f"Here is the fixed code:\n\n```{name}\n{head}", (request,))
    depth = min(indent_width(line) for line in old.split("\n") if line.strip())

    def end(_: str, text: str) -> int | None:
        """Where the draft leaves the body."""
        for start, stop in lines_in(text):
            line = text[start:stop]
            if line.startswith("```") or (line.strip() and indent_width(line) < depth):
                return max(0, start - 1)
        return text.find("\n\n\n") if not depth and "\n\n\n" in text else None

    def states(drafts: Sequence[Pieces]) -> list[GapState]:
        return [job.state(body, drafts[0])]

    work = Work([before, Blank("again", former=old), job.around(body)[1]], prompt, end, [Start(old=old)])
    search = Search(tokens * 3 // 2 + _SPARE_TOKENS, tolerance=_TOLERANCE, window=_DENOISER_WINDOW)
    (drafts,) = yield from job.shown(guide.writing(work, search).drafts(), states)
    if not (draft := next((each for each in drafts if each.is_whole and each.text.strip()), None)):
        return []
    job.tokens += len(draft.pieces)
    changes = _reduced(body[0], old, draft.text.rstrip(), job.language.comment)
    return [Proposal(edits, "rewrite", drafted=(Drafted(body, draft.pieces),)) for edits in changes]


def _reduced(start: int, old: str, new: str, comment: str) -> Iterator[tuple[Edit, ...]]:
    """The user's comments stay, and the guide's go."""
    own = {line.strip() for line in old.split("\n")}
    lines = (line for line in new.split("\n") if line.strip() in own or not line.lstrip().startswith(comment))
    changes = changed_lines(old, "\n".join(lines), lambda line: not line.strip() or line.lstrip().startswith(comment))
    edits = shifted(list(changes), start)
    yield from (some for some in [edits, *((edit,) for edit in edits)] if some)
