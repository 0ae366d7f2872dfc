"""The Python API."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lacuna
from lacuna import Frame, InputError, Lacuna, Reply
from tests.helpers import Watched, editor_with

TEXTS = [f"Client {number} has [[gap]] today." for number in range(4)]


def test_the_public_names():
    assert lacuna.__all__ == ["Edit", "Frame", "InputError", "Lacuna", "LacunaError", "Reply", "Status"]
    methods = ["close", "docstrings", "fill", "fix", "load", "proofread", "rewrite", "run", "stream"]
    assert [name for name in dir(Lacuna) if not name.startswith("_")] == methods


def test_a_mistake_is_refused_before_torch_is_imported():
    program = "import sys, lacuna\ntry: lacuna.Lacuna().fill('No marker.')\n"
    program += "except lacuna.InputError as error: print(error, 'torch' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("There is no gap")
    assert printed.endswith("False\n")


@pytest.mark.parametrize(
    ("arguments", "job", "cause"),
    [
        ({"device": "gpu"}, "fill", "no device called"),
        ({"precision": "int3"}, "fill", "no precision called"),
        ({"adapter": "missing"}, "fill", "does not exist"),
        ({"seed": -1}, "fill", "'seed'"),
        ({}, "paint", "no job called 'paint'; use fill"),
    ],
)
def test_a_wrong_argument_names_its_cause(tiny_folder, arguments, job, cause):
    with pytest.raises(InputError, match=cause):
        Lacuna(tiny_folder, **arguments).run(job, TEXTS[0])


def test_the_model_loads_once_and_again_after_closing(tiny_folder):
    statuses = []
    with Lacuna(tiny_folder, seed=3, on_status=lambda status: statuses.append(status.status)) as editor:
        assert statuses == []
        varied = editor.fill(TEXTS[0]).edits
        assert editor.fill(TEXTS[0], seed=3).edits == varied != editor.fill(TEXTS[0], seed=0).edits
        assert (editor.load().status, statuses) == ("ready", ["loading", "ready"])
    assert (editor.fill(TEXTS[0]).edits, statuses.count("ready")) == (varied, 2)


def test_a_stream_works_only_as_it_is_read(tiny):
    watched = Watched(tiny)
    events = editor_with(watched).stream("fill", TEXTS[0])
    assert (next(events).phase, watched.reads) == ("context", [])
    *frames, reply = events
    assert ({type(frame) for frame in frames}, type(reply)) == ({Frame}, Reply)


def test_streams_may_take_turns_and_threads_may_share_an_editor(tiny):
    editor = editor_with(tiny)
    alone = [editor.fill(text).edits for text in TEXTS]
    streams = [editor.stream("fill", text) for text in TEXTS]
    for stream in streams * 2:
        next(stream)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda stream: list(stream)[-1].edits, streams)) == alone


def test_a_file_name_tells_the_language(tiny):
    with pytest.raises(InputError, match="reads as lua"):
        editor_with(tiny).stream("docstrings", "x = 1", filename="a.lua")
