"""CUDA graphs: a pass is recorded once, and then replayed with one launch."""

from collections.abc import Callable
from typing import TypeVar

import torch

from lacuna.model.faults import is_out_of_memory

_Result = TypeVar("_Result")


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
