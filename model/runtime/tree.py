"""What a causal network predicts after one prefix and the many continuations that branch from it.

Every draft advances in one pass, and no token is read twice. Predictions stay on the device, which hands over
only the few numbers that are asked for.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from lacuna.model.faults import is_out_of_memory, require_numbers
from lacuna.model.privacy import OWNER
from lacuna.model.runtime.causal import NO_SLOT, CausalPasses, Row, StockPasses
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.types import Interrupt, Tokens

_MOST_IDLE_BRANCHES = 384
_ROWS_AT_ONCE = 64


class Branches:
    """Runs each continuation whole, which any causal network can do."""

    def __init__(self, network: Any) -> None:
        self._network, self._owner = network, OWNER.get()
        self._prefix: Tokens = ()
        self._known: dict[Tokens, Tensor] = {}  # the next token's log-probabilities after each path, [vocabulary]

    def forget_branches(self) -> None:
        self._known = {}

    def forget(self) -> None:
        self.forget_branches()

    def warming(self) -> Iterator[None]:
        return iter(())

    def has(self, prefix: Tokens, path: Tokens) -> bool:
        return self._owner == OWNER.get() and prefix == self._prefix and path in self._known

    @torch.inference_mode()
    def read(self, prefix: Tokens, paths: Sequence[Tokens], interrupt: Interrupt) -> None:
        """Until the next call, these paths and every start of one may be asked about."""
        if self._owner != OWNER.get():
            self._owner = OWNER.get()
            self.forget()
        is_crowded = len(self._known) > _MOST_IDLE_BRANCHES
        if prefix != self._prefix or (is_crowded and len(self._known) > len(_starts(paths)) + _MOST_IDLE_BRANCHES):
            self._prefix = prefix
            self.forget_branches()
        if missing := [path for path in paths if path not in self._known]:
            self._run(missing, interrupt)

    def best(self, paths: Sequence[Tokens], count: int, barred: Tensor) -> list[dict[int, float]]:
        """The likeliest tokens after each path, with their log-probabilities. What is `barred` is on the device."""
        found = []
        for rows in self._rows(paths):
            values, tokens = rows.float().masked_fill_(barred, -torch.inf).topk(count)
            # Joined, so that the device is waited for once. A float32 holds any token's number exactly.
            for row in torch.column_stack([tokens.float(), values]).tolist():
                require_numbers(row)
                found.append({int(token): log for token, log in zip(row, row[count:], strict=False) if log > -1e4})
        return found

    def peaks(self, paths: Sequence[Tokens]) -> list[float]:
        """The log-probability of the likeliest token after each path."""
        return _numbers([rows.amax(dim=-1) for rows in self._rows(paths)])

    def log_probabilities(self, choices: Iterable[tuple[Tokens, int]]) -> list[float]:
        """Of each token after its path."""
        return _numbers([self._known[path][token : token + 1] for path, token in choices])

    def _rows(self, paths: Sequence[Tokens]) -> Iterator[Tensor]:
        for start in range(0, len(paths), _ROWS_AT_ONCE):
            yield torch.stack([self._known[path] for path in paths[start : start + _ROWS_AT_ONCE]])

    def _run(self, paths: Sequence[Tokens], interrupt: Interrupt) -> None:
        for path in sorted(paths, key=len, reverse=True):
            if path not in self._known:
                interrupt()
                tokens = torch.tensor([self._prefix + path], device=self._network.device)
                logits = self._network(tokens, use_cache=False).logits[0, -len(path) - 1 :]
                self._keep([path[:length] for length in range(len(path) + 1)], logits.float().log_softmax(-1).half())

    def _keep(self, paths: Sequence[Tokens], log_probabilities: Tensor) -> None:
        self._known.update(zip(paths, log_probabilities, strict=True))


class Tree(Branches):
    """Keeps the prefix, and then each token of each branch, in a slot of one store."""

    def __init__(self, passes: CausalPasses) -> None:
        super().__init__(None)
        self.passes = passes
        self._trunk: Tokens = ()  # what the store starts with
        self._slots: dict[Tokens, int] = {}  # of each path's last token; the empty path has the prefix's

    def forget_branches(self) -> None:
        super().forget_branches()
        self._slots = {}

    def forget(self) -> None:
        super().forget()
        self._trunk = ()

    def warming(self) -> Iterator[None]:
        return self.passes.warming()

    def _run(self, paths: Sequence[Tokens], interrupt: Interrupt) -> None:
        try:
            self._read(self._prefix[:-1], interrupt)
            waiting: set[Tokens] = set()
            for path in sorted(paths):
                new = _starts([path], self._slots) - waiting
                if len(self._trunk) + len(self._slots) + len(waiting) + len(new) > self.passes.slots:
                    self._grow(waiting, interrupt)
                    self._slots, waiting, new = {}, set(), _starts([path])
                waiting |= new
            self._grow(waiting, interrupt)
        except BaseException:
            self.forget_branches()
            raise

    def _read(self, trunk: Tokens, interrupt: Interrupt) -> None:
        """In whole chunks, so that its numbers do not depend on how much of it was cached."""
        size = self.passes.most_rows
        for start in range(0, len(trunk), size) if trunk != self._trunk else ():
            if trunk[: start + size] != self._trunk[: start + size]:
                self._trunk, chunk = trunk[:start], trunk[start : start + size]
                rows = [Row(token, at, start - 1, len(chunk) - 1) for at, token in enumerate(chunk, start)]
                self._pass(rows, start, interrupt, predicts=False)
                self._trunk += chunk
        self._trunk = trunk

    def _grow(self, paths: Iterable[Tokens], interrupt: Interrupt) -> None:
        ordered, trunk = sorted(paths), len(self._trunk)
        for start in range(0, len(ordered), self.passes.most_rows):
            batch, first = ordered[start : start + self.passes.most_rows], trunk + len(self._slots)
            anchors: dict[Tokens, int] = {}
            for path in batch:
                stored = self._slots.get(path[:-1], trunk - 1 if trunk else NO_SLOT)
                anchors[path] = anchors.get(path[:-1], stored)
            lasts = {path: number for number, path in enumerate(batch)}
            for path in reversed(batch):
                if path[:-1] in lasts:
                    lasts[path[:-1]] = max(lasts[path[:-1]], lasts[path])
            rows = [Row((path or self._prefix)[-1], trunk + len(path), anchors[path], lasts[path]) for path in batch]
            self._keep(batch, self._pass(rows, first, interrupt, predicts=True))
            self._slots.update((path, slot) for slot, path in enumerate(batch, first))

    def _pass(self, rows: Sequence[Row], first_slot: int, interrupt: Interrupt, *, predicts: bool) -> Tensor:
        try:
            return self.passes.run(rows, first_slot, interrupt, predicts=predicts)
        except RuntimeError as error:
            if not (is_out_of_memory(error) and self.passes.make_room()):
                raise
        return self._pass(rows, first_slot, interrupt, predicts=predicts)


def stock_branches(network: Any, hardware: Hardware, slots: int, sample: Tokens) -> Branches:
    """A recurrent layer or a bias by distance ignores the tree, so it is tried against whole passes first."""
    prefix, paths = sample[:3], [sample[3:7], sample[7:9]]
    whole, tree = Branches(network), Tree(StockPasses(network, hardware, slots))
    whole.read(prefix, paths, lambda: None)
    try:
        tree.read(prefix, paths[:1], lambda: None)
        tree.read(prefix, paths, lambda: None)
    except Exception as error:
        if is_out_of_memory(error):
            raise
        return whole
    wanted, found = (each._known[paths[-1]].float() for each in (whole, tree))
    divergence = float((wanted.exp() * (wanted - found)).nansum())
    return tree if divergence < (0.05 if hardware.dtype == torch.float32 else 0.1) else whole


def _numbers(parts: list[Tensor]) -> list[float]:
    require_numbers(values := torch.cat(parts).tolist() if parts else [])
    return values


def _starts(paths: Iterable[Tokens], without: Container[Tokens] = ()) -> set[Tokens]:
    """The paths and all their starts, back to the first that is among those left out."""
    starts: set[Tokens] = set()
    for path in paths:
        while path not in starts and path not in without:
            starts.add(path)
            path = path[:-1]
    return starts
