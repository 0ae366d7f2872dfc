"""What is done before the first job: compiling the layers, and recording the usual shapes."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import torch

from lacuna import Lacuna
from lacuna.model.runtime.fusing import Fusing
from lacuna.model.runtime.hardware import Hardware
from tests.gpu import META, aten
from tests.helpers import HANG_SECONDS, Watched, serving, wait_until

CODE = "def mean(values):\n" + "    values = list(values)\n" * 20 + "[[gap:line]]\n    return total / len(values)\n"


@pytest.fixture
def compiler(monkeypatch):
    """Traces as the real one does, with its guards, and runs the trace without building kernels."""
    compile_, calls = torch.compile, []

    def backend(trace, _):
        return lambda *arguments: calls.append(trace) or trace(*arguments)

    monkeypatch.setattr(torch, "compile", lambda function, options, **more: compile_(function, backend=backend, **more))
    torch.compiler.reset()
    yield calls
    torch.compiler.reset()


def test_the_first_fill_after_a_load_records_no_graph(gpu, tiny_folder, tiny_guide):
    expected = Lacuna(tiny_folder, guide=tiny_guide, device="cpu", precision="float32").fill("We had [[gap:3]].").text
    with gpu.on():
        editor = Lacuna(tiny_folder, guide=tiny_guide, device="meta", precision="float32")
        editor.load()
        captures = len(gpu.captures)
        assert editor.fill("We had [[gap:3]].").text == expected
    assert (len(gpu.captures), bool(gpu.replays)) == (captures, True)


def test_a_step_waits_for_its_device_once(gpu, tiny_folder):
    waits = []
    with gpu.on():
        editor = Lacuna(tiny_folder, device="meta", precision="float32")
        check = gpu._check

        def counting(func, args, kwargs, tensors, places):
            is_read = func.overloadpacket is aten._local_scalar_dense or places == ["cpu"]
            waits.extend([func] * (is_read and any(it.device == META for it in tensors)))
            check(func, args, kwargs, tensors, places)

        gpu._check = counting
        steps = editor.fill("We had [[gap:6]] for lunch.").stats.steps
    assert 0 < len(waits) < steps


def test_compiled_layers_serve_every_shape_and_write_the_same(tiny_folder, tiny_guide, compiler, monkeypatch):
    def fills():
        editor = Lacuna(tiny_folder, guide=tiny_guide, device="cpu", precision="float32")
        editor.load()
        compiler.clear()
        calls.clear()
        return [editor.fill(text, steps=2).text for text in ("We had [[gap:word]].", CODE)]

    calls, call = [], Fusing.__call__
    monkeypatch.setattr(Fusing, "__call__", lambda *arguments: calls.append(1) or call(*arguments))
    monkeypatch.setattr(Hardware, "wants_fixed_shapes", True)
    expected = fills()
    monkeypatch.setattr(Hardware, "fuses", True)
    assert fills() == expected
    assert len(compiler) == len(calls) > 0


def failing(*_):
    raise RuntimeError("Failed to find C compiler.")


@pytest.mark.parametrize("compiled", [failing, lambda rows: rows.cos()], ids=["no compiler", "a wrong result"])
def test_a_function_that_does_not_compile_stays_as_it_is(monkeypatch, compiled):
    monkeypatch.setattr(torch, "compile", lambda *_, **__: compiled)
    fused, rows, found = Fusing(), torch.arange(4.0), []
    list(fused.compiling([torch.sin], [lambda: found.append(fused(torch.sin, rows))]))
    assert [it.tolist() for it in (*found, fused(torch.sin, rows))] == [rows.sin().tolist()] * 2


def test_a_job_never_waits_for_the_compiler(compiler):
    def doubled(rows):
        return rows * 2

    fused = Fusing()
    list(fused.compiling([doubled], [lambda: fused(doubled, torch.ones(3))]))
    assert [fused(doubled, it).sum() for it in (torch.ones(5), torch.ones(2, 2))] == [10, 8]
    assert (len(compiler), len(set(compiler))) == (2, 1)


class Slow(Watched):
    def __init__(self, denoiser):
        super().__init__(denoiser)
        self.warmed = 0
        self.warming = self._without_end()

    def _without_end(self):
        while True:
            self.warmed += 1
            yield time.sleep(0.001)


@pytest.mark.everyday
def test_a_server_warms_its_models_while_no_job_wants_them(tiny):
    slow = Slow(tiny)
    with serving(lambda _: slow) as url, ThreadPoolExecutor(1) as pool:
        wait_until(lambda: slow.warmed)
        slow.hold_after = 1
        asked = pool.submit(httpx.post, f"{url}/api/v1/fill", json={"text": "We had [[gap:6]]."}, timeout=HANG_SECONDS)
        wait_until(lambda: slow.is_held)
        warmed = slow.warmed
        time.sleep(0.05)
        assert slow.warmed == warmed
        slow.hold_after = None
        slow.may_step.set()
        assert asked.result().json()["edits"]
        wait_until(lambda: slow.warmed > warmed)
