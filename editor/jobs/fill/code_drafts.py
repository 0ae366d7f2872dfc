"""The guide's drafts for a gap in code: a line at a time, each cut where it could join what follows."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rapidfuzz.distance import Prefix

from lacuna.events import Pieces, fixed, pieces_until, text_of
from lacuna.jobs.fill.ranking import Ranking
from lacuna.jobs.fill.shapes import Place
from lacuna.languages.outline import is_definition
from lacuna.model.types import REFUSED, Draft, Search, Snapshot
from lacuna.text.whitespace import indent_width

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

_OPENING = re.compile(r".*?(?: [-+*]?=(?= )|\w\(| in\b)")
_MOST_LINES = {"word": 1, "line": 1, "span": 6, "block": 16}
_LONGEST_LINE = 96  # tokens
_JOINS_PER_LINE = 2
_SMOOTH_JOIN_NATS = -2.0
_OPEN_BLOCKS = 3
_BEHIND_NATS = 5.0  # at which an open block is given up
_NEXT_LINE_NATS = 1.0  # the least that a further line is taken to cost


def code_drafts(
    guide: "Guidance", ranking: Ranking, place: Place, kind: str, search: Search, first_lines: Sequence[Pieces]
) -> Generator[Snapshot, None, None]:
    """Adds them to the ranking. A block may also go on from one of the denoiser's `first_lines`."""
    search = replace(search, most_tokens=_LONGEST_LINE, other_width=min(2, search.width // 2))
    blocks: dict[str, Pieces] = {"": ()}
    # The denoiser has seen the names that the later lines need, and a line's opening is where they go.
    if kind != "word" and first_lines and (opening := _OPENING.match(text_of(first_lines[0]))):
        blocks[opening[0]] = pieces_until(first_lines[0], opening.end())
    for number in range(_MOST_LINES[kind]):
        snapshots = guide.draft(ranking.prompt, list(blocks), partial(_line_end, place, kind), search)
        drafted = yield from _after(next(iter(blocks.values())), snapshots)
        longer = []
        for earlier, drafts in zip(blocks.values(), drafted, strict=True):
            for pieces in (earlier + draft.pieces for draft in drafts if draft.end != "limit"):
                has_arrived = _has_arrived(text_of(pieces), place)
                longer += [] if has_arrived else [pieces]
                for fill in [] if has_arrived and number and not place.line_after.strip() else _cuts(pieces, place):
                    ranking.add(fill, "guide")
        if number + 1 == _MOST_LINES[kind]:
            return
        longer += first_lines if number == 0 and not place.line_after.strip() else []
        if not (blocks := _worth_continuing(guide, ranking, longer)):
            return
        search = replace(search, width=search.other_width, other_width=1)


def _after(
    earlier: Pieces, snapshots: Generator[Snapshot, None, list[list[Draft]]]
) -> Generator[Snapshot, None, list[list[Draft]]]:
    """Shows the leading block whole."""
    while True:
        try:
            snapshot = next(snapshots)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        yield replace(snapshot, gaps=(earlier + snapshot.gaps[0],))


def _worth_continuing(guide: "Guidance", ranking: Ranking, blocks: Sequence[Pieces]) -> dict[str, Pieces]:
    """Those that could still beat the best finalist, were they to join the text after them perfectly."""
    best, weights = ranking.ranked()[0], ranking.weights
    if not blocks or (best.join > _SMOOTH_JOIN_NATS and best.penalty <= 0):
        return {}
    by_text = {text_of(pieces): pieces for pieces in blocks}
    likelihoods = guide.score(ranking.prompt, list(by_text))
    nats = {text: likelihood.between() for text, likelihood in zip(by_text, likelihoods, strict=True)}
    shortfall = (weights["join"] + weights["rest"]) * best.join + weights["penalty"] * min(best.penalty, 5.0)
    floor = max((best.fill or 0.0) + shortfall / weights["fill"] + _NEXT_LINE_NATS, max(nats.values()) - _BEHIND_NATS)
    kept = sorted((text for text in nats if nats[text] > floor), key=lambda text: -nats[text])[:_OPEN_BLOCKS]
    return {f"{text}\n": by_text[text] + fixed("\n") for text in kept}


def _line_end(place: Place, kind: str, start: str, text: str) -> int | None:
    if kind == "word":
        other = re.search(r"\W", text)
        return other and (other.start() or REFUSED)
    own, has_ended, _ = text.partition("\n")
    before = (place.line_before + start).rpartition("\n")[2]
    if (comment := _comment_in(before + own, place.language.comment)) is not None and comment >= len(before):
        own, has_ended = own[: comment - len(before)], "\n"
    if start.endswith("\n") and re.match(r"\w", own) and (place.line_before + start).startswith(" "):
        return REFUSED  # it has left the definition
    if not before and (header := re.match(r"\w.*?\(", own)) and _is_defined(header[0], place):
        return REFUSED  # it starts the definition again
    if not before and own.strip() and _is_out_of_step(place, start, indent_width(own)):
        return REFUSED
    if not has_ended:
        return None
    may_be_empty = (start or kind == "span") and before.strip()
    return len(own.rstrip()) if own.strip() or may_be_empty else REFUSED


def _is_out_of_step(place: Place, start: str, width: int) -> bool:
    """Whether a body's first line is indented by another step than the file's own."""
    above = (place.before + start).rstrip().rpartition("\n")[2]
    if not (place.indent_unit and above.endswith((":", "{"))) or width <= indent_width(above):
        return False
    return width not in (indent_width(above) + place.indent_unit, indent_width(place.after.lstrip("\n")))


def _is_defined(header: str, place: Place) -> bool:
    return is_definition(header) and f"\n{header}" in f"\n{place.before}"


def _comment_in(line: str, mark: str) -> int | None:
    found = re.finditer(rf"(['\"`]).*?(?:\1|\Z)|(?<!\S){re.escape(mark)}", line)
    return next((each.start() for each in found if not each[1]), None)


def _has_arrived(text: str, place: Place) -> bool:
    """Whether the draft's last line is the first that follows the gap, or ends as the gap's own line does."""
    line = (place.line_before + text).rpartition("\n")[2].strip()
    following = next((other.strip() for other in place.after.split("\n") if other.strip()), None)
    if following and place.line_after.strip():
        return len(following) > 3 and line.endswith(following)
    return line == following


def _cuts(pieces: Pieces, place: Place) -> Iterator[Pieces]:
    """The fills that a draft of whole lines offers."""
    text, tail = text_of(pieces), place.line_after
    if text.strip():
        yield pieces
    if not tail.strip():
        return
    line_start = text.rfind("\n") + 1
    overlaps = {at: Prefix.similarity(text[at:], tail) for at in range(max(1, line_start), len(text))}
    # Where the draft and the text differ, the parser will tell which cuts could do.
    if not _has_arrived(text, place):
        ends = (found.end() for found in re.finditer(r"\w+|[)\]]|[-+*/=,(\[] ?", text[line_start:]))
        yield from (pieces_until(pieces, line_start + end) for end in ends)
    for at in sorted(overlaps, key=lambda at: -overlaps[at])[:_JOINS_PER_LINE]:
        if text[:at].strip() and overlaps[at] > tail[0].isalnum():
            yield pieces_until(pieces, at)
    # The text after the gap may be a statement of its own, which has lost some of its indentation.
    if text.strip() and re.match(r" *[^\W\d]", tail):
        depth = indent_width((place.line_before + text).rpartition("\n")[2])
        levels = {indent_width(line) for line in (place.before + place.after).split("\n")}
        deeper = [min((level for level in levels if level > depth), default=depth + 4)]
        for level in deeper if text.endswith((":", "{")) else sorted(level for level in levels if level <= depth)[-3:]:
            if level >= indent_width(tail):
                yield pieces + fixed("\n" + " " * (level - indent_width(tail)))
