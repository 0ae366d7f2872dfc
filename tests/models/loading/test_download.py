"""First starts, against a stand-in for the Hub on loopback."""

import hashlib
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from lacuna import LacunaError
from lacuna.model.loading import hub as downloads
from lacuna.model.loading.checkpoints import checkpoint_folder
from lacuna.model.loading.choice import choose
from lacuna.model.runtime.hardware import Hardware
from tests.helpers import ROOT, quietly, wait_until


@pytest.fixture
def hub(tiny_folder, family_folder):
    folders = {"tiny": tiny_folder, "dream": family_folder("dream")}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            _, _, model, *_, name = self.path.split("/")
            found = model in folders and (file := folders[model] / name).is_file()
            content = file.read_bytes() if found else b""
            status, headers = server.refusal(self.command, name) or (200 if found else 404, {})
            content = content if status == 200 else b""
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            if self.path.endswith(".safetensors"):
                server.may_send.wait()
            with suppress(ConnectionError):
                self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.refusal, server.may_send = [], lambda method, name: None, threading.Event()
        server.may_send.set()
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.may_send.set()
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}

    def call(model):
        command = [sys.executable, ROOT / "app.py", "fill", "-", "--model", model]
        return subprocess.run(command, input="A [[gap]].", env=environment, capture_output=True, text=True, check=False)

    call.environment = environment
    return call


@pytest.fixture
def in_process(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    template = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


def test_weights_download_once_with_size_and_progress(hub, start):
    first = start("tests/tiny")
    assert first.returncode == 0
    assert "Downloading tests/tiny (3 MB, once): 100%" in first.stderr
    hub.paths.clear()
    second = start("tests/tiny")
    assert (second.stdout, hub.paths) == (first.stdout, [])


def test_shards_download_after_a_warning_that_they_will_not_fit(hub, in_process, monkeypatch):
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


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json", "model.safetensors"])
@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [
        (401, {"X-Error-Code": "GatedRepo"}, "is gated; accept its terms"),
        (403, {"X-Error-Code": "GatedRepo"}, "is gated; accept its terms"),
        (401, {"X-Error-Message": "Invalid credentials in Authorization header"}, "refused your token"),
        (403, {}, "check your token's rights"),
        (429, {}, "too many requests"),
        (503, {}, r"\(status 503\); try again later"),
    ],
)
def test_a_refusal_is_named_whichever_file_meets_it(hub, in_process, file, status, headers, cause):
    hub.refusal = lambda method, name: name == file and (status, headers)
    with pytest.raises(LacunaError, match=cause):
        checkpoint_folder("tests/tiny", quietly)


def test_a_refusal_of_the_bytes_alone_is_named(hub, in_process, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.refusal = lambda method, name: (method, name) == ("GET", "model.safetensors") and (503, {})
    with pytest.raises(LacunaError, match="status 503"):
        checkpoint_folder("tests/tiny", quietly)


def test_the_two_bars_of_xet_make_one_that_never_goes_back(in_process, monkeypatch):
    fetch, fractions = downloads.hf_hub_download, []

    def with_xet(name, file, tqdm_class):
        size = downloads.size_of(name, file)
        with XetDownloadProgressReporter(
            reconstruction_desc="", total=size, log_level=0, tqdm_class=tqdm_class
        ) as bars:
            for received, written in [(0.3, 0), (0.5, 0.1), (0.8, 0.2), (0.8, 0.9), (1.1, 1)]:
                counts = {"total_transfer_bytes_completed": received * size, "total_bytes_completed": written * size}
                rates = {"total_transfer_bytes_completion_rate": 1, "total_bytes_completion_rate": 1}
                bars.update_progress(SimpleNamespace(total_bytes=size, **counts, **rates))
        return fetch(name, file)

    monkeypatch.setattr(downloads, "hf_hub_download", with_xet)
    checkpoint_folder("tests/tiny", lambda _, fraction: fractions.append(round(fraction, 2)))
    assert (fractions, set(fractions)) == (sorted(fractions), {0, 0.3, 0.5, 0.8, 0.9, 1})


@pytest.mark.parametrize("words", [["fill", "gap.txt"], ["serve", "--port", "0", "--no-browser"]], ids=lambda it: it[0])
def test_ctrl_c_leaves_no_partial_file(hub, start, tmp_path, words):
    hub.may_send.clear()
    (tmp_path / "gap.txt").write_text("A [[gap]].")
    command = [sys.executable, ROOT / "app.py", *words, "--model", "tests/tiny"]
    # A shell that starts the tests in the background has them ignore Ctrl-C, which a child would inherit.
    options = {
        "stderr": subprocess.PIPE,
        "text": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(command, env=start.environment, cwd=tmp_path, **options) as process:
        assert any("Downloading" in line for line in process.stderr)
        wait_until(lambda: list(tmp_path.rglob("*.incomplete")))
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_what_a_kill_left_goes_at_the_next_download_but_not_another_one_in_progress(in_process, tmp_path):
    (blobs := tmp_path / "models--tests--tiny" / "blobs").mkdir(parents=True)
    for name in ("old", "live"):
        (blobs / f"{name}.incomplete").touch()
    os.utime(blobs / "old.incomplete", (0, 0))
    checkpoint_folder("tests/tiny", quietly)
    assert [path.stem for path in blobs.glob("*.incomplete")] == ["live"]
