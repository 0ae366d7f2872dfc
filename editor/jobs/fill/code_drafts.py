"""The loop's drafts for a gap in code: a line at a time, each cut where it could join what follows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from rapidfuzz.distance import Prefix

from lacuna.events import Pieces, fixed, pieces_until, text_of
from lacuna.jobs.effort import Effort
from lacuna.jobs.fill.ranking import Ranking
from lacuna.jobs.fill.shapes import Place
from lacuna.jobs.scoring import Proposal
from lacuna.languages.lexing import comment_start
from lacuna.model.types import BROKEN, REFUSED, Draft, Part, Search, Snapshot, Start, Work
from lacuna.text.document import words_of
from lacuna.text.whitespace import indent_width
from lacuna.verify.syntax import unmatched_brackets

_MOST_LINES = {"word": 1, "line": 1, "span": 6, "block": 16}
_LONGEST_LINE = 96  # tokens
_TOLERANCE, _TRUST = 1.0, 0.3
_QUOTED_CHARACTERS = 1000
_STEPS_BETWEEN_RANKINGS = 3
_LEAST_LATER_LINE_NATS = -8.0
_GUESSED_IN_BLOCK = 2
_USUAL_JOIN_NATS = -0.5
_OWN_FILLS = 3
_MOST_OPENINGS = 2
_JOINS_PER_LINE = 2
_SMOOTH_JOIN_NATS = -2.0
_OPEN_BLOCKS = 3
_BEHIND_NATS = 5.0  # at which an open block is given up
_NEXT_LINE_NATS = 1.0  # the least that a further line is taken to cost


class CodeDrafts:
    def __init__(self, ranking: Ranking, parts: Sequence[Part], place: Place, kind: str, search: Search) -> None:
        self._ranking, self._place, self._kind = ranking, place, kind
        sources = (place.after[:_QUOTED_CHARACTERS], ranking.prompt.text[-_QUOTED_CHARACTERS:])
        prompt = ranking.prompt if place.language.is_prose else replace(ranking.prompt, after=sources[0])
        self._work = Work(parts, prompt, partial(_line_end, place, kind))
        guessed = _GUESSED_IN_BLOCK if kind == "block" else 1
        search = replace(search, most_tokens=_LONGEST_LINE, tolerance=_TOLERANCE, trust=_TRUST)
        self._search = replace(search, sources=sources, guessed=guessed, looks_whole=_looks_whole)

    def write(self, effort: Effort, opening: Callable[[str], str]) -> Iterator[Snapshot]:
        """Adds them to the ranking. `opening` tells from the best first line so far how another should open."""
        ranking, width, steps = self._ranking, effort.drafts, 1
        writing = ranking.guide.writing(self._work, self._search)
        blocks: list[Pieces] = [()]
        longer = self._offer(blocks, (yield from writing.drafts(width, steps=1)))
        ranking.add_guesses(writing.own_fills(), _OWN_FILLS)
        while best := next(iter(ranking.ranked()), None):
            text = opening(best.text) if len(blocks) <= _MOST_OPENINGS and self._kind != "word" else ""
            if text and fixed(text) not in blocks:
                blocks.append(fixed(text))
                writing.add(Start(text, written=blocks[-1]))
                steps = 1  # or it could be given up before its first
            join = min(0.0, best.features["join"] - _USUAL_JOIN_NATS)
            writing.give_up_under(_least_to_win(ranking, best, join) - effort.slack)
            if writing.is_done or (steps >= effort.patience and best.features["penalty"] < BROKEN):
                break
            steps += _STEPS_BETWEEN_RANKINGS
            longer = self._offer(blocks, (yield from writing.drafts(width, steps=_STEPS_BETWEEN_RANKINGS)))
        else:
            longer = self._offer(blocks, (yield from writing.drafts(width)))
        for _ in range(_MOST_LINES[self._kind] - 1):
            if not (blocks := _worth_continuing(ranking, longer)):
                return
            work = replace(self._work, starts=[Start(text_of(block), written=block) for block in blocks])
            writing = ranking.guide.writing(work, replace(self._search, least_nats=_LEAST_LATER_LINE_NATS))
            longer = self._offer(blocks, (yield from writing.drafts(min(2, width))))

    def _offer(self, blocks: Sequence[Pieces], drafted: Sequence[Sequence[Draft]]) -> list[Pieces]:
        """Gives those that could go on with another line."""
        place, longer = self._place, []
        for earlier, drafts in zip(blocks, drafted, strict=True):
            is_later_line = text_of(earlier).endswith("\n") and not place.line_after.strip()
            for pieces in (earlier + draft.pieces for draft in drafts if draft.is_whole):
                has_arrived = _has_arrived(text_of(pieces), place)
                longer += [] if has_arrived else [pieces]
                for fill in [] if has_arrived and is_later_line else _cuts(pieces, place):
                    self._ranking.add(fill)
        return longer


def _least_to_win(ranking: Ranking, best: Proposal, join: float, rest: float = 0.0) -> float:
    """The log-probability that a fill needs to beat this one, were it free of faults and so much better after it."""
    behind = {"join": join, "rest": rest, "penalty": min(best.features["penalty"], 5.0)}
    return best.features["fill"] + ranking.scorer.merit(behind) / ranking.scorer.weights["fill"]


def _worth_continuing(ranking: Ranking, blocks: Sequence[Pieces]) -> list[Pieces]:
    """Those that could still beat the best fill, were they to join the text after them perfectly."""
    if not blocks or not (best := next(iter(ranking.ranked()), None)):
        return []
    if (join := best.features["join"]) > _SMOOTH_JOIN_NATS and best.features["penalty"] <= 0:
        return []
    by_text = {text_of(pieces): pieces for pieces in blocks}
    likelihoods = ranking.guide.score(ranking.prompt, list(by_text))
    nats = {text: likelihood.between() for text, likelihood in zip(by_text, likelihoods, strict=True)}
    floor = max(_least_to_win(ranking, best, join, join) + _NEXT_LINE_NATS, max(nats.values()) - _BEHIND_NATS)
    kept = sorted((text for text in nats if nats[text] > floor), key=lambda text: -nats[text])[:_OPEN_BLOCKS]
    return [by_text[text] + fixed("\n") for text in kept]


def _looks_whole(text: str) -> bool:
    return text.endswith((")", "]", "}", ":", ";")) and not unmatched_brackets(text)


def _line_end(place: Place, kind: str, start: str, text: str) -> int | None:
    if kind == "word":
        return next((at or REFUSED for at, letter in enumerate(text) if not (letter.isalnum() or letter == "_")), None)
    own, has_ended, _ = text.partition("\n")
    before = (place.line_before + start).rpartition("\n")[2]
    if (comment := comment_start(before + own, place.language)) is not None and comment >= len(before):
        own, has_ended = own[: comment - len(before)], "\n"
    if own.startswith("```") and not (before or place.language.is_prose):
        return REFUSED  # a chat model closes the fence that it believes it is in
    if start.endswith("\n") and own[:1].isidentifier() and (place.line_before + start).startswith(" "):
        return REFUSED  # it has left the definition
    if not before and "(" in own and _is_defined(own.partition("(")[0] + "(", place):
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
    starts = (scope.span[0] for scope in place.outline.scopes if not scope.outer)
    return any(place.before.startswith(header, start) for start in starts)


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
        for end in list(accumulate(map(len, words_of(text[line_start:])), initial=line_start))[1:]:
            if (last := text[end - 1]).isalnum() or last in "_)]-+*/=,([":
                yield pieces_until(pieces, end + (last in "-+*/=,([" and text.startswith(" ", end)))
    for at in sorted(overlaps, key=lambda at: -overlaps[at])[:_JOINS_PER_LINE]:
        if text[:at].strip() and overlaps[at] > tail[0].isalnum():
            yield pieces_until(pieces, at)
    # The text after the gap may be a statement of its own, which has lost some of its indentation.
    if text.strip() and tail.lstrip(" ")[:1].isidentifier():
        depth = indent_width((place.line_before + text).rpartition("\n")[2])
        levels = {indent_width(line) for line in (place.before + place.after).split("\n")}
        deeper = [min((level for level in levels if level > depth), default=depth + 4)]
        for level in deeper if text.endswith((":", "{")) else sorted(level for level in levels if level <= depth)[-3:]:
            if level >= indent_width(tail):
                yield pieces + fixed("\n" + " " * (level - indent_width(tail)))
