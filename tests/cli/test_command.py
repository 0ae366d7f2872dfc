import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from starlette.testclient import TestClient

from lacuna.cli.terminal import Terminal
from lacuna.events import Frame, GapState
from lacuna.model.types import Piece
from tests.helpers import BASE, ROOT

TEXT = "\ufeffIt is a fact.\r\nThe capital of France is [[gap:word]]."
FILLED = TEXT.replace("[[gap:word]]", "Paris")


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft.txt").write_bytes(TEXT.encode())
    return Path("draft.txt")


def in_subprocess(*words, **environment):
    return subprocess.run(
        [sys.executable, *map(str, words)], env=os.environ | environment, capture_output=True, text=True, check=False
    )


def test_the_result_alone_goes_to_stdout(lacuna, draft):
    status, out, err = lacuna("fill", draft, "--model", BASE, "--adapter", "none", "--family", "modernbert")
    assert (status, out) == (0, FILLED)
    assert "steps" in err
    assert draft.read_bytes() == TEXT.encode()


def test_standard_input_and_json(lacuna, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    reply = json.loads(lacuna("fill", "-", "--json", "--model", BASE)[1])
    assert (reply["text"], reply["edits"][0]["start"]) == (FILLED[1:], TEXT.index("[[") - 1)


def test_a_diff_applies(lacuna, draft):
    diff = lacuna("fill", draft, "--diff", "--model", BASE)[1]
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=diff.encode(), check=True)
    assert draft.read_bytes() == FILLED.encode()


def test_write_keeps_permissions_and_links(lacuna, draft):
    draft.chmod(0o640)
    Path("link.txt").symlink_to(draft)
    assert lacuna("fill", "link.txt", "--write", "--model", BASE)[:2] == (0, "")
    assert draft.read_bytes() == FILLED.encode()
    assert (draft.stat().st_mode & 0o777, Path("link.txt").is_symlink()) == (0o640, True)


def test_frames_are_drawn_on_a_terminal_without_the_documents_escapes(monkeypatch, capsys):
    for name, value in {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    with Terminal().frames("\x1b]0;title [[gap]] [bold]sat") as draw:
        for step, piece in enumerate([Piece("dog", "noise", 0.2), Piece("cat", "settled", 0.9)]):
            draw(Frame(step, "denoise", (GapState(10, 17, (piece,)),)))
    drawn = capsys.readouterr().err
    assert re.search(r"step 0.*dog.*step 1.*cat.*\[bold\]sat", drawn, re.DOTALL)
    assert "\x1b]" not in drawn


def assert_one_sentence(result, status, cause):
    assert result[:2] == (status, "")
    assert re.fullmatch(rf"lacuna: [^\n]*{cause}[^\n]*\.\n", re.sub(r"(?m)^(Starting|Loading) .*\n", "", result[2]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"No marker.", "no gap"), (b"A [[gap:wrod]].", "malformed"), (b"", "empty"), (b"\0[[gap]]", "binary")],
)
def test_a_bad_document_is_explained_and_kept(lacuna, draft, content, cause):
    draft.write_bytes(content)
    assert_one_sentence(lacuna("fill", draft, "--write"), 2, cause)
    assert draft.read_bytes() == content


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fill missing.py", "does not exist"),
        ("doc .", "No file there"),
        ("fix draft.txt", "reads as prose"),
        ("doc draft.txt", "Docstrings need"),
        ("proofread draft.txt --lines 9", "has 2"),
        ("fill draft.txt --encoding rot13", "not a text encoding"),
        ("fill - --write", "needs a file"),
        ("fill draft.txt --model ./no/such/folder", "neither a folder nor"),
        ("fill draft.txt --model .", "no config.json"),
        ("fill draft.txt --family gpt", "no model family"),
        ("fill draft.txt --device gpu", "no device called"),
        ("fill draft.txt --device cuda", "no CUDA device"),
        ("--port 0 --device cuda", "no CUDA device"),
        ("fill draft.txt --temperature 9", "temperature"),
        ("fill", "Missing argument"),
        ("--port 99999", "65535"),
    ],
)
def test_a_bad_argument_is_explained(lacuna, draft, monkeypatch, words, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert_one_sentence(lacuna(*words.split()), 2, cause)


def test_another_kind_of_model_is_named(lacuna, draft):
    Path("config.json").write_text('{"model_type": "gpt2"}')
    assert_one_sentence(lacuna("fill", draft, "--model", "."), 2, "is a gpt2 model")


def test_damaged_weights_are_explained(lacuna, draft, tiny_folder):
    for file in tiny_folder.iterdir():
        Path(file.name).write_bytes(file.read_bytes()[: 100 if file.suffix == ".safetensors" else None])
    assert_one_sentence(lacuna("fill", draft, "--model", "."), 1, "Could not load")


def test_neither_pickled_weights_nor_a_checkpoints_code_is_loaded(lacuna, draft, tiny_folder):
    shutil.copy(tiny_folder / "tokenizer.json", ".")
    torch.save(load_file(tiny_folder / "model.safetensors"), "pytorch_model.bin")
    config = json.loads((tiny_folder / "config.json").read_text())
    Path("config.json").write_text(json.dumps(config | {"auto_map": {"AutoModelForMaskedLM": "own.Model"}}))
    Path("own.py").write_text("open('ran', 'w')")
    assert_one_sentence(lacuna("fill", draft, "--model", "."), 1, "safetensors")
    shutil.copy(tiny_folder / "model.safetensors", ".")
    assert lacuna("fill", draft, "--model", ".")[0] == 0
    assert not Path("ran").exists()


def test_an_address_that_others_can_reach_gets_a_token(lacuna, monkeypatch):
    guards = []
    monkeypatch.setattr("lacuna.cli.serve.is_loopback", lambda host: False)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, sockets: guards.append(server.config.app))
    token = re.search(r"/\?token=(\S{24,})", lacuna("--port", 0, "--no-browser", "--model", BASE)[2])[1]
    client = TestClient(guards[0], "http://127.0.0.1")
    assert client.get("/v1/models").status_code == 401
    assert client.get("/v1/models", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_a_port_in_use_is_explained(lacuna):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_sentence(lacuna("--port", taken.getsockname()[1]), 2, "in use")


def test_help_does_not_import_torch():
    result = in_subprocess("-X", "importtime", ROOT / "app.py", "--help")
    assert "lacuna fill" in result.stdout
    assert not re.search(r"\| +(torch|gradio)$", result.stderr, re.MULTILINE)


@pytest.mark.parametrize("command", ["serve", "fill", "fix", "doc", "proofread", "rewrite", "train", "models"])
def test_every_option_is_documented(lacuna, command):
    options = set(re.findall(r"--[a-z-]+", lacuna(command, "--help")[1])) - {"--help"}
    assert "--model" in options
    assert options <= set(re.findall(r"--[a-z-]+", (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")))


def test_the_check_alone_gives_what_a_bug_report_needs(lacuna):
    status, out, _ = lacuna("models", "--check", "--model", BASE, "--device", "cpu", "--precision", "auto")
    facts = dict(re.findall(r"^([a-z-]+): +(.*)", out, re.MULTILINE))
    assert (status, " ".join(facts)) == (0, "versions system device self-test loading model memory timing")
    assert re.fullmatch(r"cpu, (int8|float32): passed, 0\.00\d+ nats from the CPU in float32", facts["self-test"])
    assert re.fullmatch(r"ModernBERT-base on cpu, (int8|float32)\.", facts["model"])
