"""A beam search from several starts at once. At a width of one it is greedy decoding, or sampling."""

import math
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import torch
from torch import Tensor

from lacuna.model.guides.lookahead import Lookahead
from lacuna.model.sampling.gap_canvas import printable_tokens
from lacuna.model.types import REFUSED, Draft, Ending, Option, Piece, Pieces, Search, Snapshot, Tokens
from lacuna.model.vocabulary import Vocabulary

_MARGIN = 4.0  # nats behind the leader at which a beam is dropped
_SAMPLED_MARGIN = 2.5  # nats behind the likeliest token within which one may be drawn
_OPTIONS = 16
_RUNNERS_UP = 4
_GUESSED_ROWS = 12


@dataclass(frozen=True)
class Root:
    start: str
    path: Tokens
    held: str  # the start's last characters, which the first tokens must spell again


@dataclass(frozen=True)
class _Beam:
    tokens: Tokens = ()  # after its root's path
    options: tuple[Mapping[int, float], ...] = ()  # for each, the log-probabilities that it was chosen from
    log_probability: float = 0.0
    noise: float = 0.0


@dataclass
class _Group:
    root: Root
    width: int
    live: list[_Beam] = field(default_factory=lambda: [_Beam()])
    finished: dict[str, tuple[float, Draft]] = field(default_factory=dict)  # by text, with its merit


class BeamSearch:
    def __init__(
        self,
        words: Vocabulary,
        stops: frozenset[int],
        predict: Callable[[Sequence[Tokens]], Mapping[Tokens, Tensor]],
        is_known: Callable[[Tokens], bool],
        ending: Ending,
        search: Search,
    ) -> None:
        self._words, self._stops, self._predict, self._is_known = words, stops, predict, is_known
        self._ending, self._search, self._random = ending, search, Random(search.seed)
        self._lookahead = Lookahead(words.split(source)[0] for source in search.sources)
        self._allowed = printable_tokens(words).clone()
        self._allowed[list(stops)] = True

    def run(self, roots: Sequence[Root], room: int) -> Generator[Snapshot, None, list[list[Draft]]]:
        groups = [_Group(root, self._search.other_width if n else self._search.width) for n, root in enumerate(roots)]
        while paths := [group.root.path + beam.tokens for group in groups for beam in group.live]:
            unknown = [path for path in paths if not self._is_known(path)]
            guessed = [path + self._lookahead.after(path)[: _GUESSED_ROWS // len(unknown) ** 2] for path in unknown]
            known = self._predict([*paths, *(path[:room] for path in guessed)])
            for group in groups:
                self._advance(group, known, min(self._search.most_tokens, room - len(group.root.path)))
            if unknown:
                yield Snapshot("draft", tuple(map(self._leader, groups)))
        return [self._drafts(group)[: group.width] for group in groups]

    def _advance(self, group: _Group, known: Mapping[Tokens, Tensor], most_tokens: int) -> None:
        root, width = group.root, group.width
        longer = [new for beam in group.live for new in self._extended(beam, root, known[root.path + beam.tokens])]
        group.live = []
        for beam in sorted(longer, key=_merit, reverse=True):
            ahead = [*map(_merit, group.live), *(merit for merit, _ in group.finished.values())]
            if sum(merit >= _merit(beam) for merit in ahead) >= width or _merit(beam) < max(ahead or [-1e9]) - _MARGIN:
                break
            text = self._words.decode(beam.tokens)[len(root.held) :]
            has_stopped = beam.tokens[-1] in self._stops
            kept = self._ending(root.start, text + "\n" * has_stopped) if text or has_stopped else None
            if kept == REFUSED or beam.log_probability < self._search.least_nats:
                continue
            if kept is None and not has_stopped and len(beam.tokens) < most_tokens:
                group.live.append(beam)
                continue
            pieces = self._pieces(beam, root, kept)
            draft = Draft(root.start, pieces, beam.log_probability, "stop" if has_stopped else "limit")
            draft = draft if kept is None else replace(draft, end="cut")
            if _merit(beam) > group.finished.get(draft.text, (-math.inf,))[0]:
                group.finished[draft.text] = (_merit(beam), draft)

    def _extended(self, beam: _Beam, root: Root, log_probabilities: Tensor) -> Iterator[_Beam]:
        allowed, temperature = self._allowed, self._search.temperature
        if rest := root.held[len(self._words.decode(beam.tokens)) :]:
            beginnings = (re.escape(rest[:length]) for length in range(1, len(rest)))
            allowed = allowed & self._words.matching("|".join([re.escape(rest) + ".*", *beginnings]))
        values, tokens = log_probabilities.float().masked_fill(~allowed, -torch.inf).topk(_OPTIONS)
        options = {token: value for token, value in zip(tokens.tolist(), values.tolist(), strict=True) if value > -1e4}
        for token, value in options.items():
            is_drawn = temperature and not rest and value > max(options.values()) - _SAMPLED_MARGIN
            # The Gumbel-max trick. A token outside the margin serves only if all inside are refused.
            noise = temperature * (2 - math.log(self._random.expovariate(1) or 1e-300)) if is_drawn else 0.0
            yield _Beam((*beam.tokens, token), (*beam.options, options), beam.log_probability + value, noise)

    def _leader(self, group: _Group) -> Pieces:
        if group.live:
            return self._pieces(group.live[0], group.root, None)
        return next((draft.pieces for draft in self._drafts(group)), ())

    def _drafts(self, group: _Group) -> list[Draft]:
        return [draft for _, draft in sorted(group.finished.values(), key=lambda entry: -entry[0])]

    def _pieces(self, beam: _Beam, root: Root, kept: int | None) -> Pieces:
        pieces: list[Piece] = []
        start, first = 0, len(root.held)
        for share, token, options in zip(self._words.shares(beam.tokens), beam.tokens, beam.options, strict=True):
            text = share[max(0, first - start) : None if kept is None else max(0, first + kept - start)]
            start += len(share)
            others = ((self._words.text_of(other), value) for other, value in options.items() if other != token)
            runners_up = [Option(other, round(math.exp(value), 4)) for other, value in others if other.strip()]
            shown = tuple(runners_up[:_RUNNERS_UP]) if text == share and text.strip() else None
            # An indentation is one piece, so that it can be given back in the document's own tabs.
            if pieces and text.startswith(" ") and re.search(r"(\A|\n) *\Z", pieces[-1].text):
                pieces[-1] = replace(pieces[-1], text=pieces[-1].text + text[: len(text) - len(text.lstrip(" "))])
                text, shown = text.lstrip(" "), shown and tuple(Option(o.text.lstrip(" "), o.p) for o in shown)
            if text:
                pieces.append(Piece(text, "settled", round(math.exp(options[token]), 4), None, shown, "guide"))
        return tuple(pieces)


def _merit(beam: _Beam) -> float:
    return beam.log_probability + beam.noise
