"""Passes of a few fixed shapes, for both models. On CUDA each is recorded once, and then replayed with one launch."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import torch
from torch import Tensor

from lacuna.model.faults import is_out_of_memory
from lacuna.model.runtime.hardware import Hardware, sent_to

_Result = TypeVar("_Result")
_MOST_SHAPES = 64


def bucket(count: int, least: int) -> int:
    return max(least, 1 << (count - 1).bit_length())


class Steps(Generic[_Result]):
    def __init__(self, hardware: Hardware, new_step: Callable[..., Callable[[], _Result]]) -> None:
        """`new_step` takes the tensor that will hold a pass's inputs, and the rest of its shape."""
        self._device, self._new_step = hardware.device, new_step
        self._graphs = Graphs(hardware.device) if hardware.has_graphs else None
        self._steps: dict[Hashable, tuple[Tensor, Callable[[], _Result]]] = {}  # the latest last

    def run(self, inputs: Tensor, *shape: Hashable) -> _Result:
        key, inputs = (inputs.shape, *shape), sent_to(self._device, inputs)
        if not (step := self._steps.pop(key, None)):
            # With real inputs, since recording runs the pass, and that may write to a cache.
            run = self._new_step(held := inputs.clone(), *shape)
            step = (held, self._graphs.recorded(run) if self._graphs else run)
        self._steps[key] = step
        if len(self._steps) > _MOST_SHAPES:
            del self._steps[next(iter(self._steps))]
        step[0].copy_(inputs)
        return step[1]()

    def drop(self) -> None:
        self._steps.clear()
        if self._graphs:
            self._graphs.release()

    def stop_recording(self) -> bool:
        """Frees the graphs. Gives whether there were any to free."""
        if had_graphs := bool(self._graphs):
            self.drop()
            self._graphs = None
        return had_graphs


class Graphs:
    """They share their memory, so a result is good only until the next replay."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        # The allocator reuses a block only on the stream that freed it, so one pool needs one stream.
        self._stream = torch.cuda.Stream(device)
        self._pool = torch.cuda.graph_pool_handle()
        self.is_recording = True

    def recorded(self, run: Callable[[], _Result]) -> Callable[[], _Result]:
        """Gives `run` itself once a recording has failed, since eager passes are slower but right."""
        if not self.is_recording:
            return run
        with torch.cuda.device(self._device):
            own = torch.cuda.current_stream()
            self._stream.wait_stream(own)
            try:
                # Entered here too, because a capture that fails to end leaves its stream current.
                with torch.cuda.stream(self._stream):
                    run()  # libraries allocate at their first call, which a recording must not hold
                    return self._captured(run)
            finally:
                own.wait_stream(self._stream)

    def release(self) -> None:
        """For when the graphs have been dropped. A pool that has lost its last graph cannot be used again."""
        self._pool = torch.cuda.graph_pool_handle()
        torch.cuda.empty_cache()

    def _captured(self, run: Callable[[], _Result]) -> Callable[[], _Result]:
        graph = torch.cuda.CUDAGraph()
        try:
            # The guide may be loading in another thread.
            with torch.cuda.graph(graph, pool=self._pool, stream=self._stream, capture_error_mode="thread_local"):
                result = run()
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise
            self.is_recording = False
            return run

        def replay() -> _Result:
            graph.replay()
            return result

        return replay
