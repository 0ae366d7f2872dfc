"""First starts, against a stand-in for the Hub on loopback."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from lacuna.model.loading.choice import choose
from lacuna.model.runtime.hardware import Hardware
from tests.helpers import ROOT, quietly


@pytest.fixture
def hub(tiny_folder, family_folder):
    folders = {"tiny": tiny_folder, "dream": family_folder("dream")}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            _, _, model, *_, name = self.path.split("/")
            found = model in folders and (file := folders[model] / name).is_file()
            content = file.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}

    def call(model):
        command = [sys.executable, ROOT / "app.py", "fill", "-", "--model", model]
        return subprocess.run(command, input="A [[gap]].", env=environment, capture_output=True, text=True, check=False)

    return call


def test_weights_download_once_with_size_and_progress(hub, start):
    first = start("tests/tiny")
    assert first.returncode == 0
    assert "Downloading tests/tiny (3 MB, once): 100%" in first.stderr
    hub.paths.clear()
    second = start("tests/tiny")
    assert (second.stdout, hub.paths) == (first.stdout, [])


def test_shards_download_after_a_warning_that_they_will_not_fit(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    template = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(Hardware, "gigabytes", 0.5)
    reports = []
    denoiser = choose("tests/dream", device="cpu").load(lambda *report: reports.append(report))
    assert re.match(r"Warning: tests/dream will not fit: it needs about 1.0 GB .* there are 0.5", reports[0][0])
    fractions = [fraction for _, fraction in reports if fraction is not None]
    assert (fractions, fractions[-1]) == (sorted(fractions), 1.0)
    assert denoiser.chat
    hub.paths.clear()
    choose("tests/dream", device="cpu").load(quietly)
    assert hub.paths == []


def test_an_unknown_model_is_explained(start):
    result = start("tests/unknown")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "'tests/unknown' is neither a folder nor a public model" in result.stderr


def test_no_network_on_first_start_is_explained(hub, start):
    hub.shutdown()
    hub.server_close()
    result = start("tests/tiny")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "connect to the network" in result.stderr


def test_a_damaged_download_is_reported_and_fetched_again(start, tmp_path):
    first = start("tests/tiny")
    (weights,) = tmp_path.rglob("snapshots/*/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:1000])
    broken = start("tests/tiny")
    assert broken.returncode == 1
    assert "try again" in broken.stderr
    assert start("tests/tiny").stdout == first.stdout
