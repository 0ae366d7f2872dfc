"""A stand-in for a GPU: the `meta` device, held to a GPU's rules.

Each of its storages has a twin on the CPU that holds the numbers, so whole jobs run and can be compared with the CPU's.
A graph records operations on those storages and replays them, as CUDA's does, so a stale value shows too.
"""

from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves, tree_map_only
from transformers import PreTrainedModel

META = torch.device("meta")
aten = torch.ops.aten
_COPIES = (aten._to_copy, aten.copy_)
_TAKE_HOST_INDICES = (aten.index, aten.index_put, aten.index_put_)
# Their results, or their results' shapes, are numbers that the host must read.
_WAITS = (aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.equal, aten._unique2)


class BrokenRuleError(AssertionError):
    pass


def _twin(tensor):
    if not tensor.is_meta:
        return tensor
    twin = torch.empty(0, dtype=tensor.dtype)
    return twin.set_(tensor.untyped_storage().twin, tensor.storage_offset(), tensor.shape, tensor.stride())


def _on_meta(real):
    tensor = torch.empty_strided(real.shape, real.stride(), dtype=real.dtype, device=META)
    tensor.untyped_storage().twin = torch.UntypedStorage(tensor.untyped_storage().nbytes())
    _twin(tensor).copy_(real)
    return tensor


class _Literals(TorchFunctionMode):
    """On `meta`, torch drops the values of a list before any operation sees them."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if func in (torch.tensor, torch.as_tensor) and str(kwargs.get("device")) == "meta":
            return func(*args, **kwargs | {"device": "cpu"}).to(META)
        if func is torch.Tensor.new_tensor and args[0].is_meta:
            return torch.tensor(args[1], dtype=args[0].dtype).to(META)
        if func is torch.Tensor.__getitem__ and args[0].is_meta:
            parts = args[1] if isinstance(args[1], tuple) else (args[1],)
            return func(args[0], tuple(torch.tensor(part) if isinstance(part, list) else part for part in parts))
        return func(*args, **kwargs)


class Gpu(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.sabotage = lambda func, result: result  # sees each operation's result, and may raise
        self.recording = None
        self.streams, self.captures, self.replays, self.emptied = [], [], 0, 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        places = [leaf.type for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.device)]
        if "meta" not in places and not any(tensor.is_meta for tensor in tensors):
            return func(*args, **kwargs)
        with self:
            if (whole := func.decompose(*args, **kwargs)) is not NotImplemented:
                return whole
        self._check(func, args, kwargs, tensors, places)
        if func.is_view or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        result = self._on_twins(func, args, kwargs)
        if func._schema.is_mutable:
            result = kwargs.get("out", args[0])
        elif places != ["cpu"]:
            result = tree_map_only(torch.Tensor, _on_meta, result)
        if self.recording is not None:
            self.recording.append((func, args, kwargs, result))
        return result

    def _on_twins(self, func, args, kwargs):
        args, kwargs = tree_map_only(torch.Tensor, _twin, (args, kwargs))
        args, kwargs = tree_map_only(torch.device, lambda _: torch.device("cpu"), (args, kwargs))
        if func is aten.histc.default:  # on a GPU it counts integers too
            return func(args[0].float(), *args[1:]).to(args[0].dtype)
        return self.sabotage(func, func(*args, **kwargs))

    def _check(self, func, args, kwargs, tensors, places):
        name = func.overloadpacket
        has_host_data = any(not tensor.is_meta and (tensor.dim() or name in _COPIES) for tensor in tensors)
        if has_host_data and name not in _COPIES and not (name in _TAKE_HOST_INDICES and args[0].is_meta):
            raise BrokenRuleError(f"{func} mixes devices")
        if has_host_data and name in _COPIES and (kwargs.get("non_blocking") or args[2:] == (True,)):
            raise BrokenRuleError("a copy that does not block may outlive its source, as on MPS")
        is_masked = name in _TAKE_HOST_INDICES and any(tensor.dtype == torch.bool for tensor in tensors[1:])
        if self.recording is not None and (has_host_data or "cpu" in places or name in _WAITS or is_masked):
            raise BrokenRuleError(f"{func} involves the host in a captured region")

    @contextmanager
    def standing_in(self, monkeypatch):
        """Also for the part of `torch.cuda` that records graphs."""
        gpu = self

        class Graph:
            def replay(self):
                gpu.replays += 1
                for func, args, kwargs, result in self.operations:
                    fresh = func(*args, **kwargs)
                    for kept, new in zip(tree_leaves(result), tree_leaves(fresh), strict=True):
                        if isinstance(kept, torch.Tensor) and kept is not new:
                            kept.copy_(new)

        @contextmanager
        def capture(graph, pool, stream, capture_error_mode):
            self.captures.append((pool, stream))
            graph.operations = self.recording = []
            try:
                yield
            finally:
                self.recording = None

        def new_stream(*_):
            self.streams.append(SimpleNamespace(wait_stream=lambda _: None, number=len(self.streams)))
            return self.streams[-1]

        def empty_cache():
            self.emptied += 1

        parts = {
            "CUDAGraph": Graph,
            "graph": capture,
            "Stream": new_stream,
            "current_stream": lambda: SimpleNamespace(wait_stream=lambda _: None),
            "graph_pool_handle": object,
            "empty_cache": empty_cache,
            "device": nullcontext,
            "stream": nullcontext,
        }
        for name, part in parts.items():
            monkeypatch.setattr(torch.cuda, name, part)
        # transformers has its own use for `meta`, in which it builds a network before it reads the weights.
        load = PreTrainedModel.from_pretrained.__func__
        monkeypatch.setattr(PreTrainedModel, "from_pretrained", classmethod(_disable_current_modes()(load)))
        with _Literals(), self:
            yield self
