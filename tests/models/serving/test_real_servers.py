"""Every job against a real Ollama and a real llama-server, on loopback. Each is skipped where it is not installed.

Ollama converts SmolLM2-135M for both. That model writes little of worth, so these test the route and not the text.
"""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from huggingface_hub import snapshot_download

from lacuna.model.serving.address import Address
from lacuna.model.serving.connection import begun
from lacuna.model.serving.failures import ContextError
from lacuna.model.serving.protocols import Ask
from lacuna.model.serving.server import server_at
from tests.helpers import BASE, GUIDE, HANG_SECONDS, editor_with, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("ollama"), reason="needs Ollama")]
TOTAL = "def total(prices):\n    result = 0\n    for price in prices:\n{}\n    return result\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, url, **more):
    def is_up():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/v1/models").status_code == 200

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **more) as process:
        try:
            wait_until(is_up)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """Its address, and the file that it converted."""
    home, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    env = os.environ | {"HOME": str(home), "OLLAMA_MODELS": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    shutil.copytree(snapshot_download(GUIDE, allow_patterns=["*.json", "model.safetensors"]), home / "smol")
    (home / "Modelfile").write_text("FROM ./smol\nPARAMETER num_thread 1\nPARAMETER num_ctx 2048\n")
    with running(["ollama", "serve"], f"http://{host}", env=env):
        subprocess.run(["ollama", "create", "smol"], cwd=home, env=env, check=True, capture_output=True)
        shown = httpx.post(f"http://{host}/api/show", json={"model": "smol"}, timeout=HANG_SECONDS).json()
        yield f"http://{host}", Path(re.search(r"(?m)^FROM (.+)", shown["modelfile"])[1])


@pytest.fixture(scope="module", params=["Ollama", "llama.cpp"])
def served(request, ollama):
    if request.param == "Ollama":
        yield request.param, f"smol@{ollama[0]}"
        return
    if not shutil.which("llama-server"):
        pytest.skip("needs llama.cpp")
    # Ollama's conversion leaves out how this model splits its text.
    options = f"--port {(port := free_port())} -t 1 -c 2048 -np 1 -a smol --override-kv tokenizer.ggml.pre=str:smollm"
    with running(["llama-server", "-m", ollama[1], *options.split()], url := f"http://127.0.0.1:{port}"):
        yield request.param, url


@pytest.mark.parametrize(
    ("job", "text", "options"),
    [
        ("fill", TOTAL.format("[[gap:line]]"), {}),
        ("fix", TOTAL.format("        result += prise") + "\nassert total([1, 2]) == 3\n", {"traceback": None}),
        ("docstrings", TOTAL.format("        result += price"), {}),
        ("proofread", "She recieved the letter on Monday.", {}),
        ("rewrite", "def double(x):\n    return x * 2\n", {"instruction": "Add type hints"}),
    ],
)
def test_each_job_gets_the_servers_answer(served, base, job, text, options):
    if job == "fix":
        text, options = TOTAL.format("        result += price"), {"test": lambda code: False}
    events, frames = editor_with(base, writer=served[1]).stream(job, text, **options), []
    for event in events:
        frames.append(event)
        # Fix would go on through all of its search.
        if job == "fix" and [it.phase for it in frames[-3:]] == ["served"] * 3:
            return
    *frames, reply = frames
    assert reply.stats.guides == ("smol",)
    assert not any("model server" in note for note in reply.notes or ())
    assert sum(frame.phase == "served" for frame in frames) > 1


def test_the_check_says_what_it_can_do(served, lacuna):
    status, out, _ = lacuna("models", "--check", BASE, "--writer", served[1])
    assert status == 0
    assert re.search(rf"smol on {served[0]} answered .* It follows instructions and says how sure it is\.", out)


def test_a_request_past_its_context_is_refused_and_never_cut_short(served):
    ask = Ask("", ("word " * 5000,), "", 1)
    with pytest.raises(ContextError):
        begun(server_at(Address.named(served[1])).answer(ask, print)).result()
