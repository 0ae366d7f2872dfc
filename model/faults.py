"""A device's failures, told apart from the program's own."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from lacuna.model.errors import DeviceError

# Only CUDA's allocator has an exception of its own.
_NO_MEMORY = re.compile(r"out of memory|can't allocate memory|not enough memory|Invalid buffer size|ALLOC_FAILED")
_OF_A_GPU = re.compile(r"\b(CUDA|CUBLAS|cuBLAS|cuDNN|HIP|MPS)")


def is_out_of_memory(error: BaseException) -> bool:
    is_worded = isinstance(error, RuntimeError) and bool(_NO_MEMORY.search(str(error)))
    return is_worded or isinstance(error, MemoryError | torch.OutOfMemoryError)


@contextmanager
def device_faults(kind: type[DeviceError] = DeviceError) -> Iterator[None]:
    try:
        yield
    except DeviceError as error:
        raise kind(error.cause) from error
    except (MemoryError, RuntimeError, TypeError) as error:
        if is_out_of_memory(error):
            raise kind("ran out of memory") from error
        if isinstance(error, torch.AcceleratorError) or _OF_A_GPU.search(str(error)):
            raise kind(f"failed ({first_line(error)})") from error
        raise


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


def require_numbers(log_probabilities: Iterable[float]) -> None:
    """Once they are on the host, so that no pass is waited for. One bad logit spoils every one of its row."""
    if any(map(math.isnan, log_probabilities)):
        raise DeviceError("gave numbers that are not finite, as float16 can")
