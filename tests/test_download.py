"""First starts, against a stand-in for the Hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


@pytest.fixture
def hub(tiny_folder):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            file = tiny_folder / self.path.rpartition("/")[2]
            found = self.path.startswith("/tests/tiny/") and file.is_file()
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
        command = [sys.executable, Path(__file__).parents[1] / "app.py", "fill", "-", "--model", model]
        return subprocess.run(command, input="A [[gap]].", env=environment, capture_output=True, text=True, check=False)

    return call


def test_weights_download_once_with_size_and_progress(hub, start):
    first = start("tests/tiny")
    assert first.returncode == 0
    assert "Downloading tests/tiny (3 MB, once): 100%" in first.stderr
    hub.paths.clear()
    second = start("tests/tiny")
    assert (second.stdout, hub.paths) == (first.stdout, [])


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
