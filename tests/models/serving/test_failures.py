"""A server that fails gets a sentence that names the cause, and the local draft stands."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lacuna import LacunaError
from lacuna.events import Reply
from tests.helpers import HANG_SECONDS, Ending, editor_with, serving
from tests.standin import KINDS, Cut, Held, Refusal, standing_in

TEXT, LOCAL = "def area(width, height):\n[[gap:line]]\n", "    return width * height"
LOADING = {"error": {"message": "Loading model", "type": "unavailable_error", "code": 503}}
TOO_LONG = [
    {"error": "the input length exceeds the context length"},
    {"error": {"message": "request (9001 tokens) exceeds the available context size (2048 tokens), try increasing it"}},
    {"object": "error", "message": "This model's maximum context length is 2048 tokens."},
]


@pytest.fixture
def denoiser(tiny):
    return Ending(tiny.vocabulary, {LOCAL: 1.0})


def note_of(reply):
    assert reply.edits[0].text == LOCAL
    (note,) = reply.notes
    return note


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Refusal(503, LOADING), "is still loading"),
        (Refusal(429, {"error": "slow down"}, {"Retry-After": "20"}), "limiting requests (slow down); try again in 20"),
        *((Refusal(400, body), "is out of context") for body in TOO_LONG),
        (Refusal(500, {"error": "the runner \x1b[2Jdied"}), "failed (the runner [2Jdied)"),
        (Refusal(401), "wants a key; put it in the environment variable LACUNA_KEY_HTTP_127_0_0_1_"),
        (Cut("    return wid"), "broke off in the middle"),
        (["    return", {"error": {"message": "out of memory"}}], "failed (out of memory)"),
        ([{"choices": 7, "message": 7}], "does not answer as"),
    ],
)
def test_each_failure_is_named(denoiser, kind, answer, cause):
    with standing_in(kind, answer) as server:
        assert cause in note_of(server.editor(denoiser).fill(TEXT))
    assert len(server.asked) == 1


def test_a_server_that_is_down_or_silent_is_named(denoiser, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        editor = editor_with(denoiser, writer=f"big@http://127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot be reached; start it" in note_of(editor.fill(TEXT))
        with pytest.raises(LacunaError, match="cannot be reached"):
            editor.rewrite("Send it.", instruction="Make it polite")
    monkeypatch.setenv("LACUNA_WRITER_TIMEOUT", "0.5")
    with standing_in("openai", Held()) as server:
        assert "was silent for 0.5 s" in note_of(server.editor(denoiser).fill(TEXT))


def test_a_model_that_is_missing_or_not_named_is_said(denoiser):
    with standing_in("ollama", models=["a:1", "b:2"]) as server:
        assert "(model 'c' not found)" in note_of(editor_with(denoiser, writer=f"c@{server.url}").fill(TEXT))
        assert f"(a:1, b:2); name one, as in a:1@{server.url}" in note_of(
            editor_with(denoiser, writer=server.url).fill(TEXT)
        )


def test_a_server_that_was_loading_is_used_once_it_is_ready(denoiser):
    with standing_in("llama.cpp", f"\n{LOCAL}\n") as server:
        editor, server.refusal = server.editor(denoiser), Refusal(503, LOADING)
        assert "(Loading model)" in note_of(editor.fill(TEXT))
        server.refusal = None
        assert editor.fill(TEXT).stats.guides == ("big",)


def test_options_that_a_host_refuses_are_left_out_from_then_on(denoiser):
    def picky(body):
        return Refusal(400, {"error": "Unsupported parameter"}) if {"logprobs", "temperature"} & body.keys() else LOCAL

    with standing_in("openai", picky) as server:
        assert [server.editor(denoiser).fill(TEXT).notes for _ in range(2)] == [None, None]
    assert len(server.asked) == 4


def test_lacuna_is_not_its_own_writer(denoiser):
    with serving(lambda report: denoiser) as url:
        assert "is Lacuna itself" in note_of(editor_with(denoiser, writer=url).fill(TEXT))


def test_leaving_a_stream_closes_the_connection(denoiser):
    with standing_in("llama.cpp", Held("\n    return")) as server:
        events = server.editor(denoiser).stream("fill", TEXT)
        next(it for it in events if it.phase == "served" and it.gaps[0].pieces[-1].by)
        events.close()
        assert server.was_hung_up.wait(HANG_SECONDS)


def test_a_wait_holds_no_other_thread_back(denoiser):
    with standing_in("openai", Held()) as server, ThreadPoolExecutor() as pool:
        editor = server.editor(denoiser)
        waiting = pool.submit(editor.fill, TEXT)
        assert server.is_held.wait(HANG_SECONDS)
        assert editor.fill(TEXT, steps=4).edits[0].text == LOCAL
        assert not waiting.done()
        server.go_on.set()
        assert isinstance(waiting.result(), Reply)


def test_a_wait_holds_no_other_request_back_and_stop_closes_the_connection(denoiser):
    with standing_in("openai", Held(), LOCAL) as server, serving(lambda _: denoiser, writer=server.writer) as url:
        with httpx.stream("POST", f"{url}/api/v1/fill", json={"text": TEXT, "stream": True}, timeout=HANG_SECONDS):
            assert server.is_held.wait(HANG_SECONDS)
            other = httpx.post(f"{url}/api/v1/fill", json={"text": TEXT}, timeout=HANG_SECONDS).json()
            assert (other["stats"]["guides"], server.was_hung_up.is_set()) == (["big"], False)
        assert server.was_hung_up.wait(HANG_SECONDS)
    assert sum(thread.name == "model server" for thread in threading.enumerate()) == 1
