"""What differs on Windows, with its part played here."""

import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import PureWindowsPath

import psutil
import pytest

from lacuna import InputError, LacunaError
from lacuna.cli import output
from lacuna.verify import command
from lacuna.verify.project_copy import ProjectCopy
from tests.helpers import wait_until


def test_a_test_that_runs_out_of_time_is_ended_with_all_that_it_started(monkeypatch, tmp_path):
    monkeypatch.delattr(os, "killpg")
    (script := tmp_path / "hang.py").write_text("import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(9999)")
    (record := tmp_path / "pid").touch()

    def out_of_time_once_started(process, timeout=None):
        if timeout is None:
            return wait(process)
        wait_until(lambda: record.exists() and record.read_text())
        raise subprocess.TimeoutExpired(process.args, timeout)

    (folder := tmp_path / "project").mkdir()
    wait, copy = subprocess.Popen.wait, ProjectCopy([folder])
    monkeypatch.setattr(subprocess.Popen, "wait", out_of_time_once_started)
    assert command.run_test(f"{sys.executable} {script} > {record}; true", 1, copy, folder).status is None
    wait_until(
        lambda: (
            not any(each.pid == int(record.read_text()) and each.status() != "zombie" for each in psutil.process_iter())
        )
    )


@pytest.mark.parametrize(
    ("line", "complaint", "is_missing"),
    [
        ("pytset -x", "'pytset' is not recognized as an internal or external command,", True),
        ("cd . && pytset -x", 'Der Befehl "pytset" ist entweder falsch geschrieben oder', True),
        ("cd . && sh -c false", "assert 'pytset' == 'sh'", False),
    ],
)
def test_a_missing_command_is_told_from_a_failing_test(monkeypatch, line, complaint, is_missing):
    monkeypatch.setattr(command, "_IS_WINDOWS", True)
    with pytest.raises(InputError, match="could not be run") if is_missing else nullcontext():
        command.require_started(line, command.Outcome(1, complaint))


def test_a_diff_of_another_drive_starts_there(monkeypatch):
    class OnWindows(PureWindowsPath):
        @classmethod
        def cwd(cls):
            return cls("C:/work")

        def resolve(self):
            return self.cwd() / self

    monkeypatch.setattr(output, "Path", OnWindows)
    assert output.diff_root(["D:/notes/a.txt"]) == PureWindowsPath("D:/notes")
    with pytest.raises(LacunaError, match="several drives"):
        output.diff_root(["D:/notes/a.txt", "b.txt"])
