"""Fills blanks with the denoiser alone. It can write only a short run at once, so a long blank takes several blocks."""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from statistics import fmean

from lacuna.model.denoiser import ModelRunner
from lacuna.model.sampling.gap_canvas import canvas_for
from lacuna.model.sampling.infill import infill
from lacuna.model.sampling.masks import (
    FULL_STOP,
    LONGEST_RUN,
    MaskedPart,
    MaskSpec,
    counted_spec,
    near_former,
    run_spec,
    sentence_spec,
    surroundings_in,
)
from lacuna.model.surroundings import Surroundings, indent_width
from lacuna.model.types import Blank, Judge, Outcome, Part, Pieces, SamplingParams, Snapshot, Unwritten, fixed, text_of
from lacuna.model.vocabulary import Vocabulary

_MOST_LINES = 12
_REMEMBERED_BLOCKS = 4
_CONVINCING_SCORE = 0.9  # from which a further line stays, though it mends nothing
_NEIGHBOUR_CHARACTERS = 400


@dataclass(frozen=True)
class _Block:
    spec: MaskSpec
    lead: str = ""  # written before and after the model's text
    trail: str = ""
    upcoming: tuple[MaskedPart, ...] = ()  # stands for the blank's later blocks
    is_optional: bool = False  # dropped, which ends the blank, unless it is convincing
    may_open_body: bool = False  # the blank can go on, so `if x:` is no error yet


@dataclass(eq=False)
class _Growing:
    """A blank while it is being written."""

    blank: Blank
    blocks: list[Pieces] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    versions: list[tuple[Pieces, float]] = field(default_factory=list)  # best first; they differ in the last block
    around: Surroundings = Surroundings("", "")  # noqa: RUF009  # of its next block
    is_done: bool = False

    def with_block(self, block: _Block | None = None, pieces: Pieces = ()) -> Pieces:
        return sum(self.blocks, ()) + (fixed(block.lead) + pieces + fixed(block.trail) if block else ())

    def add(self, block: _Block, ranked: Sequence[tuple[Pieces, float]]) -> None:
        self.versions = [(self.with_block(block, pieces), fmean([*self.scores, score])) for pieces, score in ranked]
        self.blocks.append(fixed(block.lead) + ranked[0][0] + fixed(block.trail))
        self.scores.append(ranked[0][1])


def fill_blanks(
    runner: ModelRunner, parts: Sequence[Part], params: SamplingParams, judge: Judge
) -> Generator[Snapshot, None, list[Outcome]]:
    """Gives the outcomes, best first. The blanks share a canvas, so that they agree."""
    growing = {at: _Growing(part) for at, part in enumerate(parts) if isinstance(part, Blank)}
    while blocks := _next_blocks(parts, growing, runner.denoiser.vocabulary):

        def whole(pieces: Sequence[Pieces], blocks: Mapping[_Growing, _Block] = blocks) -> tuple[Pieces, ...]:
            own = dict(zip(blocks, pieces, strict=True))
            return tuple(each.with_block(blocks.get(each), own.get(each, ())) for each in growing.values())

        penalty = partial(_penalty, judge, list(growing.values()))
        snapshots = infill(runner, _masked(parts, growing, blocks), params, partial(penalty, blocks))
        try:
            while True:
                yield replace(snapshot := next(snapshots), gaps=whole(snapshot.gaps))
        except StopIteration as end:
            outcomes: list[Outcome] = end.value
        for gap, (each, block) in enumerate(blocks.items()):
            ranked = [(outcome.gaps[gap], outcome.scores[gap]) for outcome in outcomes]
            line, score = text_of(ranked[0][0]), ranked[0][1]
            if block.is_optional and not _earns_its_place(
                line, score, each, penalty({}, ()) - penalty({each: block}, (line,))
            ):
                each.is_done = True
            else:
                each.add(block, ranked)
    most = max(len(each.versions) for each in growing.values())
    chosen = ([each.versions[min(rank, len(each.versions) - 1)] for each in growing.values()] for rank in range(most))
    return [Outcome(tuple(pieces for pieces, _ in own), tuple(score for _, score in own)) for own in chosen]


def read_ahead(runner: ModelRunner, parts: Sequence[Part]) -> None:
    """Leaves in the denoiser's cache what `fill_blanks` would read first."""
    growing = {at: _Growing(part) for at, part in enumerate(parts) if isinstance(part, Blank)}
    denoiser = runner.denoiser
    masked = _masked(parts, growing, _next_blocks(parts, growing, denoiser.vocabulary))
    canvas = canvas_for(denoiser, masked, denoiser.window, denoiser.margin)
    runner.prefill(canvas.frozen, canvas.masked_spans())


def _next_blocks(parts: Sequence[Part], growing: Mapping[int, _Growing], words: Vocabulary) -> dict[_Growing, _Block]:
    so_far = [
        text_of(it.with_block()) if (it := growing.get(at)) and it.blocks else part for at, part in enumerate(parts)
    ]
    blocks = {}
    for at, each in growing.items():
        blank, written = each.blank, list(map(text_of, each.blocks))
        each.around = surroundings_in(so_far, at).after_writing("".join(written))
        if each.is_done or not (block := _block_after(written, blank, each.around, words)):
            each.is_done = True
            continue
        # Each block takes its share of the words, in order.
        start, end = (ceil(len(blank.words) * index / (blank.count or 1)) for index in (len(written), len(written) + 1))
        spec = replace(block.spec, earlier="".join(written[-_REMEMBERED_BLOCKS:]), pins=blank.words[start:end])
        blocks[each] = replace(block, spec=spec)
    return blocks


def _masked(
    parts: Sequence[Part], growing: Mapping[int, _Growing], blocks: Mapping[_Growing, _Block]
) -> list[MaskedPart]:
    masked: list[MaskedPart] = []
    for at, part in enumerate(parts):
        masked.append(text_of(growing[at].with_block()) if isinstance(part, Blank) else part)
        if at in growing and (block := blocks.get(growing[at])):
            masked += [block.lead, block.spec, block.trail, *block.upcoming]
    return masked


def _penalty(
    judge: Judge, growing: Sequence[_Growing], blocks: Mapping[_Growing, _Block], texts: tuple[str, ...]
) -> float:
    new = {}
    for (each, block), text in zip(blocks.items(), texts, strict=True):
        # Lets a line that opens a body parse before the body is written.
        stub = (" ..." if text.endswith(":") else "}") * (block.may_open_body and _opens_body(text, each.around))
        new[each] = block.lead + text + stub + block.trail
    return judge(tuple(text_of(each.with_block()) + new.get(each, "") for each in growing))


def _earns_its_place(line: str, score: float, each: _Growing, gain: float) -> bool:
    """Whether a block should go on with this line, which lowers the judge's penalty by `gain`."""
    nearby = (each.around.before[-_NEIGHBOUR_CHARACTERS:] + each.around.after[:_NEIGHBOUR_CHARACTERS]).split("\n")
    return gain > 0 or (gain == 0 and line.strip() not in map(str.strip, nearby) and score >= _CONVINCING_SCORE)


def _block_after(written: Sequence[str], blank: Blank, around: Surroundings, words: Vocabulary) -> _Block | None:
    number, count = len(written), blank.count or 1
    match blank.kind:
        case "tokens":
            return _counted(blank, around, number)
        case "block":
            return _line_of_block(written, blank, around, words)
        case "paragraph" if number < count:
            # With little around it, a long sentence is likeliest when it says an earlier one again.
            block = _sentence(around, is_last=number + 1 == count)
            return replace(block, spec=replace(block.spec, kind="line"))
    if written:
        return None
    block = _sentence(around, is_last=True) if blank.kind == "sentence" else _Block(run_spec(blank, around, words))
    return replace(block, spec=near_former(block.spec, blank, words))


def _line_of_block(written: Sequence[str], blank: Blank, around: Surroundings, words: Vocabulary) -> _Block | None:
    number, must_go_on = len(written), bool(written) and _opens_body(written[-1], around)
    if number >= (blank.count or _MOST_LINES) + must_go_on:
        return None
    lead = "\n" if written else ""
    spec = run_spec(blank, around.after_writing(lead), words)
    if blank.count is None:
        return _Block(spec, lead, is_optional=bool(written) and not must_go_on, may_open_body=number + 1 < _MOST_LINES)
    if number + 1 < blank.count:
        return _Block(spec, lead, upcoming=("\n", Unwritten(8)), may_open_body=True)
    return _Block(near_former(spec, blank, words), lead)


def _opens_body(line: str, around: Surroundings) -> bool:
    """Whether a line starts a body that the text after the gap does not supply."""
    following = next((text for text in around.after.split("\n")[1:] if text.strip()), "")
    return line.endswith((":", "{")) and indent_width(following) <= indent_width(line.lstrip("\n"))


def _sentence(around: Surroundings, *, is_last: bool) -> _Block:
    lead = " " if re.search(r"[^\s\"“(]\Z", around.line_before) else ""
    has_stop, space = bool(re.match(FULL_STOP, around.after)), " " if re.match(r"\w", around.after) else ""
    spec = sentence_spec(around, is_closed=is_last and has_stop)
    if is_last:
        return _Block(spec, lead, trail=space)
    return _Block(spec, lead, upcoming=(Unwritten(8), "" if has_stop else f".{space}"))


def _counted(blank: Blank, around: Surroundings, number: int) -> _Block | None:
    tokens = blank.count or 1
    if number == (blocks := ceil(tokens / LONGEST_RUN)):
        return None
    start, end = (tokens * index // blocks for index in (number, number + 1))
    spec = counted_spec(end - start, blank, around)
    # Merging with a space that an earlier block wrote would lose a token.
    spec = replace(spec, merges_before="") if number else spec
    return _Block(spec, upcoming=(Unwritten(min(tokens - end, 6)),) if end < tokens else ())
