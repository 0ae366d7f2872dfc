"""Files and streams, when things go wrong around the command."""

import os
import pty
import signal
import struct
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacuna.cli.output import write_out
from lacuna.text.diff import unified_diff
from lacuna.text.files import read_file, replace_file
from tests.helpers import HANG_SECONDS, wait_until

ACL = "system.posix_acl_access"


def acl(named_user):
    """Linux's own form, in which the owner may write and another user has these rights."""
    entries = [(1, 6, -1), (2, named_user, 12345), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.mark.skipif(sys.platform != "linux", reason="extended attributes are Linux's")
def test_writing_keeps_an_acl_and_attributes_and_adds_none(tmp_path):
    for name in ("own", "none"):
        (tmp_path / name).write_text("old")
    try:
        os.setxattr(tmp_path / "own", ACL, acl(4))
        os.setxattr(tmp_path / "own", "user.tag", b"red")
        os.setxattr(tmp_path, "system.posix_acl_default", acl(6))
    except OSError:
        pytest.skip("this file system has no ACLs")
    for name in ("own", "none"):
        replace_file(read_file(str(tmp_path / name)), b"new")
    assert [os.getxattr(tmp_path / "own", name) for name in (ACL, "user.tag")] == [acl(4), b"red"]
    assert ACL not in os.listxattr(tmp_path / "none")


def test_a_kill_while_writing_leaves_nothing_behind(tmp_path):
    (tmp_path / "a").write_text("old")
    program = "import os; from lacuna.text.files import *\n"
    program += "os.fsync = lambda _: os.kill(os.getpid(), 9); replace_file(read_file('a'), b'new')"
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == -signal.SIGKILL
    wait_until(lambda: os.listdir(tmp_path) == ["a"])
    assert (tmp_path / "a").read_text() == "old"


def test_escape_codes_do_not_reach_a_terminal(monkeypatch):
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        write_out("a\x1b]0;b\x07\x9b".encode())
        assert os.read(screen, 100) == rb"a\u001b]0;b\u0007\u009b"
    os.close(screen)


def test_git_applies_the_diff_of_a_file_outside_the_working_folder(lacuna, tiny_folder, tmp_path, monkeypatch):
    (tmp_path / "out.txt").write_text("A [[gap:1]] day.\n")
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    _, diff, said = lacuna("fill", "../out.txt", "--diff", "--model", tiny_folder)
    assert f"start at '{tmp_path}'" in said
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert "[[gap" not in (tmp_path / "out.txt").read_text()


@settings(max_examples=40, deadline=None)
@given(*[st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"d"]), min_size=1, max_size=30).map(b"".join)] * 2)
def test_git_applies_any_diff(tmp_path_factory, old, new):
    (file := tmp_path_factory.mktemp("diff") / "a").write_bytes(old)
    if diff := unified_diff(old, new, "a"):
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=file.parent, check=True)
    assert file.read_bytes() == new


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fill - <&-", "Standard input is closed"),
        ("fill " + "a" * 5000, "too long"),
        ("fill a.txt --model {} >/dev/full", "No space left"),
        ("fill a.txt --model {} >&-", "Standard output is closed"),
    ],
    ids=["closed input", "long name", "full output", "closed output"],
)
def test_a_broken_stream_gets_one_sentence(tiny_folder, tmp_path, line, cause):
    (tmp_path / "a.txt").write_text("A [[gap:1]] day.\n")
    command = f"{Path(sys.executable).with_name('lacuna')} {line.format(tiny_folder)}"
    result = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode in (1, 2)
    assert cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_folder_that_cannot_be_entered_is_named(lacuna, tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir()
    # A mode would not stop root, who often runs tests.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "closed" and access(path, mode))
    status, _, said = lacuna("fill", tmp_path)
    assert (status, said.count("\n"), "closed' cannot be entered" in said) == (2, 1, True)


@pytest.mark.parametrize(
    ("number", "flag"), [(signal.SIGTERM, "--test"), (signal.SIGHUP, "--test"), (signal.SIGTERM, "--examples")]
)
def test_a_signal_ends_the_trial_and_deletes_its_folder(tmp_path, number, flag):
    for name in ("project", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "project/.env").write_text("KEY=1")
    daemon = "subprocess.Popen(['sleep', '9000'], start_new_session=True)"
    started = f"print(os.getpid(), {daemon}.pid, file=open('started', 'w'), flush=True)"
    (tmp_path / "project/m.py").write_text(f"import os, subprocess, time\n{started}\nassert time.sleep(9000)\n")
    checks = [flag, f"{sys.executable} m.py"][: 1 + (flag == "--test")]
    with subprocess.Popen(
        [Path(sys.executable).with_name("lacuna"), "fix", "m.py", *checks, "--timeout", "9000"],
        cwd=tmp_path / "project",
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as command:
        wait_until(lambda: any(path.read_text().endswith("\n") for path in tmp_path.rglob("started")))
        trial = set(map(int, next(tmp_path.rglob("started")).read_text().split()))
        command.send_signal(number)
        assert (command.communicate(timeout=HANG_SECONDS)[1], command.returncode) == (b"lacuna: Stopped.\n", 1)
    assert os.listdir(tmp_path / "temporary") == []
    wait_until(lambda: all(it.info["status"] == "zombie" for it in psutil.process_iter(["status"]) if it.pid in trial))
