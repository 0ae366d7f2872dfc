"""Lacuna works while its guide downloads, and when it has none."""

import httpx
import pytest
import torch

from lacuna import Lacuna, LacunaError
from lacuna.model.loading.catalog import DEFAULT_GUIDE, SMALL_GUIDE
from lacuna.model.loading.guides import usual_guide
from lacuna.model.runtime.hardware import Hardware
from lacuna.session import SharedLacuna
from tests.helpers import BASE, GUIDE, HANG_SECONDS, Source, editor_with, serving, wait_until
from tests.reciting import Reciting

BODY = {"text": "x = 1\n[[gap:line]]\nprint(y)\n", "language": "python"}


def test_jobs_run_without_the_guide_until_it_has_downloaded(tiny):
    source = Source(Reciting.in_turn("y = x"), is_on_disk=False)
    with (
        serving(lambda _: tiny, guide=source) as url,
        httpx.Client(base_url=f"{url}/api/v1", timeout=HANG_SECONDS) as client,
    ):
        wait_until(lambda: (client.get("/health").json()["guide"] or {}).get("progress") == 0.25)
        early = client.post("/fill", json=BODY).json()
        assert (client.get("/health").status_code, "still downloading" in early["notes"][0]) == (200, True)
        source.may_finish.set()
        wait_until(lambda: client.get("/health").json()["guide"]["status"] == "ready")
        late, alone = (client.post("/fill", json=BODY | more).json() for more in ({}, {"guide": "none"}))
        refused = client.post("/fill", json=BODY | {"guide": "someone/else"})
    assert (late["edits"][0]["text"], late["edits"][0]["origin"], alone["edits"]) == ("y = x", "guide", early["edits"])
    assert not any("guide" in note for reply in (late, alone) for note in reply.get("notes", ()))
    assert (refused.status_code, "guide or none" in refused.json()["error"]) == (400, True)


@pytest.mark.parametrize("error", [LacunaError("There is no network."), RuntimeError("no network")])
def test_a_guide_that_cannot_load_leaves_the_denoiser_s_result_and_a_note(tiny, error):
    editor = editor_with(tiny, error)
    reply = editor.fill(**BODY)
    assert reply.edits == editor_with(tiny).fill(**BODY).edits
    assert ("without the guide" in reply.notes[0], "no network" in reply.notes[0]) == (True, True)
    assert (editor.load().status, editor.load().guide.status) == ("ready", "failed")


def test_a_wrong_guide_is_named_as_one(tiny_folder, tmp_path):
    for wrong, cause in ((tiny_folder, "give --guide one that writes"), (tmp_path, "no config.json")):
        note = Lacuna(tiny_folder, guide=wrong).fill(**BODY).notes[0]
        assert (cause in note, "--model" in note) == (True, False)


def test_the_command_takes_a_guide(lacuna, tmp_path):
    (tmp_path / "a.py").write_text("def add(a, b):\n[[gap:line]]\n")
    status, out, err = lacuna("fill", tmp_path / "a.py", "--model", BASE, "--guide", GUIDE, "--steps", 32, "--json")
    assert (status, "return a + b" in out, '"origin"' in out, f"Loading {GUIDE}" in err) == (0, True, True, True)


@pytest.mark.parametrize(("gigabytes", "expected"), [(8, SMALL_GUIDE), (16, DEFAULT_GUIDE)])
def test_the_guide_is_on_by_default_and_smaller_with_little_memory(monkeypatch, tiny_folder, gigabytes, expected):
    monkeypatch.delenv("LACUNA_GUIDE")
    monkeypatch.setattr(Hardware, "gigabytes", gigabytes)
    assert usual_guide(Hardware("cpu", "int8")) == expected
    assert set(SharedLacuna(tiny_folder).guides) == {DEFAULT_GUIDE, SMALL_GUIDE}


def test_a_mac_counts_only_the_memory_that_its_gpu_may_use(monkeypatch):
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 5.7e9)
    assert usual_guide(Hardware(torch.device("mps"), "bfloat16")) == SMALL_GUIDE
