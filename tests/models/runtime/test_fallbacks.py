"""Each way in which a GPU fails, injected into a stand-in."""

import math
from types import SimpleNamespace

import pytest
import torch

from lacuna import Lacuna, LacunaError
from lacuna.model.loading.selftest import self_test
from lacuna.model.runtime.hardware import Hardware, hardware_options
from lacuna.model.training import trainer
from lacuna.model.training.recipe import Recipe
from tests.gpu import META, aten

TEXT = "We had [[gap:3]] for lunch."
NO_KERNEL = torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device")
NO_MEMORY = {
    "cuda": torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB."),
    "mps": RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GB)."),
}
DENOISER_WORDS, GUIDE_WORDS = 50368, 49152


def raising(error, when=lambda func, result: True):
    def sabotage(func, result):
        if when(func, result):
            raise type(error)(*error.args)
        return result

    return sabotage


def has_size(size):
    """Tells the two models apart, and both from the self-test."""
    return lambda func, result: size in getattr(result, "shape", ())


@pytest.fixture
def on_cpu(tiny_folder):
    return Lacuna(tiny_folder, device="cpu").fill(TEXT).text


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        (raising(NO_KERNEL), "cannot run (CUDA error: no kernel image"),
        (lambda func, result: -result if func.overloadpacket is aten.sin else result, "disagrees with the CPU"),
        (lambda func, result: result * math.nan if func.overloadpacket is aten.mm else result, "disagrees"),
        *((raising(error, has_size(DENOISER_WORDS)), "ran out of memory") for error in NO_MEMORY.values()),
    ],
)
def test_a_device_that_fails_at_load_gives_way_to_the_cpu(gpu, tiny_folder, on_cpu, sabotage, cause):
    gpu.sabotage = sabotage
    with gpu.on():
        editor = Lacuna(tiny_folder)
        assert editor.fill(TEXT).text == on_cpu
    assert editor.load().hardware.startswith("cpu")
    assert cause in editor.load().note


def test_a_device_that_was_named_fails_with_its_cause(gpu, tiny_folder):
    gpu.sabotage = raising(NO_KERNEL)
    with gpu.on(), pytest.raises(LacunaError, match=r"no kernel image.*--device cpu"):
        Lacuna(tiny_folder, device="meta").fill(TEXT)


def test_a_guide_that_does_not_fit_beside_the_denoiser_goes_to_the_cpu(gpu, tiny_folder, tiny_guide, monkeypatch):
    free = iter([4.0, 0.5])
    monkeypatch.setattr(Hardware, "free_gigabytes", property(lambda it: next(free) if it.device == META else math.inf))
    with gpu.on():
        status = Lacuna(tiny_folder, guide=tiny_guide).load()
    assert (status.hardware, status.note, status.guide.hardware[:3]) == ("meta, bfloat16", None, "cpu")
    assert "has 0.5 GB of memory free, and 1.0 are needed" in status.guide.note


@pytest.mark.parametrize("error", [NO_KERNEL, *NO_MEMORY.values()])
@pytest.mark.parametrize("words", [DENOISER_WORDS, GUIDE_WORDS], ids=["denoiser", "guide"])
def test_a_model_whose_device_fails_in_a_job_moves_and_the_job_ends(gpu, tiny_folder, tiny_guide, words, error):
    with gpu.on():
        editor = Lacuna(tiny_folder, guide=tiny_guide, precision="float32")
        editor.load()
        gpu.sabotage = raising(error, has_size(words))
        reply = editor.fill("We had [[gap:word]].", steps=2)
    status = editor.load()
    moved, stayed = (status, status.guide)[:: 1 if words == DENOISER_WORDS else -1]
    assert (len(reply.edits), reply.notes, moved.hardware, stayed.hardware) == (
        1,
        None,
        "cpu, float32",
        "meta, float32",
    )
    assert moved.note


def test_numbers_that_overflow_get_wider_ones_or_else_a_clear_error(gpu, tiny_folder):
    def overflow(func, result):
        is_narrow = has_size(DENOISER_WORDS)(func, result) and result.dtype in (torch.bfloat16, torch.float16)
        return result * math.inf if is_narrow and func.overloadpacket is aten.addmm else result

    gpu.sabotage = overflow
    with gpu.on():
        editor = Lacuna(tiny_folder)
        assert editor.fill(TEXT).edits
        assert (editor.load().hardware, "not finite" in editor.load().note) == ("meta, float32", True)
        with pytest.raises(LacunaError, match=r"not finite.*--precision float32"):
            Lacuna(tiny_folder, device="meta", precision="float16").fill(TEXT)


@pytest.mark.parametrize("error", [RuntimeError("operation not permitted when stream is capturing"), NO_MEMORY["cuda"]])
def test_a_failed_capture_leaves_eager_passes_on_the_device(gpu, tiny_folder, error):
    expected = Lacuna(tiny_folder, device="cpu", precision="float32").fill(TEXT).text
    gpu.sabotage = raising(error, lambda *_: gpu.recording is not None)
    with gpu.on():
        assert Lacuna(tiny_folder, device="meta", precision="float32").fill(TEXT).text == expected
    assert (len(gpu.captures), gpu.replays) == (1, 0)


def test_running_out_of_memory_frees_the_graphs_before_it_tries_again(gpu, tiny_folder):
    with gpu.on():
        editor = Lacuna(tiny_folder, device="meta", precision="float32")
        expected, emptied, replays = editor.fill(TEXT).text, gpu.emptied, gpu.replays
        gpu.sabotage = raising(NO_MEMORY["cuda"], lambda *_: gpu.emptied == emptied)
        assert editor.fill(TEXT).text == expected
    assert gpu.replays == replays > 0


@pytest.mark.parametrize("precision", ["auto", "bfloat16", "float16"])
def test_the_self_test_allows_for_rounding(precision):
    assert self_test(hardware_options("cpu", precision)[0]).nats < 0.01


def test_each_gpu_gets_its_own_precisions_and_the_cpu_comes_last(monkeypatch):
    cuda = {
        "is_available": lambda: True,
        "device_count": lambda: 3,
        "get_device_capability": lambda gpu: (8 - gpu.index, 6),
    }
    for name, answer in cuda.items():
        monkeypatch.setattr(torch.cuda, name, answer)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    *gpus, last = map(str, hardware_options())
    assert gpus[:5] == ["cuda:0, bfloat16", "cuda:0, float32", "cuda:1, float16", "cuda:1, float32", "cuda:2, float32"]
    assert gpus[5:] == ["mps, bfloat16", "mps, float32"]
    assert last.startswith("cpu")
    assert [str(each) for each in hardware_options("cuda:1", "float32")] == ["cuda:1, float32"]


def test_training_takes_the_gpu_that_is_named(monkeypatch, tiny_folder):
    current = [torch.device("cuda", 0)]
    monkeypatch.setattr(torch.cuda, "set_device", current.append)
    monkeypatch.setattr(trainer, "Accelerator", lambda **_: SimpleNamespace(device=current[-1], num_processes=1))
    named = Hardware(torch.device("cuda", 1), "bfloat16")
    made = trainer.Trainer("tiny", tiny_folder, named, Recipe(), SimpleNamespace(slips={}), None)
    assert made._accelerator.device == named.device
