"""The command, beside a running server."""

import json
import os
import socket
import stat
import threading

import psutil
import pytest

from lacuna import LacunaError
from lacuna.server.address import url_of
from lacuna.sharing import Server, announced
from lacuna.verify.command import CommandVerifier
from tests.helpers import Watched, run
from tests.scripted_jobs import parisian

TEXT = "The café had [[gap:3]].\r\n"


@pytest.fixture
def base(tiny):
    """What `--model BASE` loads in these tests."""
    return parisian(tiny.vocabulary)


def test_the_command_gets_from_the_server_what_it_would_get_alone(lacuna, share, tiny, tmp_path):
    share(watched := Watched(tiny), token="secret")
    (file := tmp_path / "a.txt").write_bytes(TEXT.encode())
    status, out, err = lacuna("fill", file, "--model", "first", "--seed", 7)
    assert (status, out, len(watched.reads)) == (0, run(tiny, TEXT, seed=7)[1].text, 1)
    assert "Using the models of the server" in err
    (record,) = tmp_path.rglob("servers/*.json")
    assert stat.S_IMODE(record.stat().st_mode) == 0o600


def test_a_test_runs_in_the_command_while_the_server_has_the_models(lacuna, share, base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    share(watched := Watched(base), token="secret")
    threads, check = set(), CommandVerifier.check
    monkeypatch.setattr(CommandVerifier, "check", lambda *given: threads.add(threading.get_ident()) or check(*given))
    (file := tmp_path / "a.txt").write_text("The capital of France is [[gap:word]].")
    result = lacuna("fill", file, "--model", "first", "--test", f"grep Paris {file}")
    assert result[:2] == (0, "The capital of France is Paris.")
    assert (threads, len(watched.reads)) == ({threading.get_ident()}, 1)


def test_fix_ends_beside_a_server_as_it_does_alone(lacuna, share, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    share(tiny)
    right, flags = "def area(w, h):\n    return w * h\n\n\nassert area(3, 5) == 15\n", ("--model", "first")
    (file := tmp_path / "m.py").write_text(right.replace("*", "-"))
    (tmp_path / "error.txt").write_text('File "other.py", line 1, in f\n    g()\nValueError')
    status, _, said = lacuna("fix", file, "--examples", "--traceback", "error.txt", *flags)
    assert (status, "names no line" in said) == (2, True)
    status, _, said = lacuna("fix", file, "--test", "false", "--lines", "1-1", *flags)
    assert (status, "nothing was changed" in said) == (1, True)
    assert (lacuna("fix", file, "--examples", "--write", *flags)[0], file.read_text()) == (0, right)


@pytest.mark.parametrize(
    ("flags", "is_used"),
    [
        ({"guide": "g"}, True),
        ({"guide": "none", "device": "cpu"}, True),
        ({"guide": "g", "adapter": "none"}, False),
        *(
            ({"guide": "g", name: "other"}, False)
            for name in ("model", "guide", "family", "adapter", "device", "precision")
        ),
    ],
)
def test_only_a_server_with_the_same_models_is_used(share, flags, is_used):
    with announced("http://127.0.0.1:1", None, {"guide": "g", "device": "cpu"}):
        assert bool(Server.serving(flags)) == is_used
    assert Server.serving(flags) is None


def test_the_record_of_a_server_that_was_killed_is_not_trusted(share, tmp_path):
    with announced("http://127.0.0.1:1", None, {}):
        (path,) = tmp_path.rglob(f"{os.getpid()}.json")
        path.write_text(json.dumps(json.loads(path.read_text()) | {"started": 1.0}))
        assert (Server.serving({}), path.exists()) == (None, False)


def test_a_server_whose_adapter_has_been_replaced_is_not_used(share, tmp_path):
    (adapter := tmp_path / "mine.safetensors").write_bytes(b"old")
    with announced("http://127.0.0.1:1", None, flags := {"adapter": str(adapter)}):
        assert Server.serving(flags)
        os.utime(adapter, (1, 1))
        assert Server.serving(flags) is None


def test_a_suspended_server_is_not_chosen_and_not_waited_for(share, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, announced(url_of(silent), None, {}):
        call = Server.serving({}).call("/api/v1/fill", {})
        monkeypatch.setattr(psutil.Process, "status", lambda process: psutil.STATUS_STOPPED)
        assert Server.serving({}) is None
        with pytest.raises(LacunaError, match="stopped answering"):
            list(call.events())
