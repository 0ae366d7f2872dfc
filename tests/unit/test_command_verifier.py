import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lacuna.errors import InputError, LacunaError
from lacuna.text.files import read_file
from lacuna.verify.command import CommandVerifier
from tests.helpers import wait_until

BUGGY = "def one():\n    return 2\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.py").write_text(BUGGY)
    return Path("m.py")


def test_a_test_that_hangs_fails_and_one_that_is_missing_is_named(file):
    said = []
    assert not CommandVerifier(read_file("m.py"), "sleep 9000", 0.2, said.append).check("tried").passes
    assert "more than 0.2 s" in said[-1]
    with pytest.raises(InputError, match="could not be run"):
        CommandVerifier(read_file("m.py"), "no-such-command", 9000, said.append).check("tried")
    assert file.read_text() == BUGGY


def test_a_change_made_during_a_test_is_kept_beside_the_original(file):
    with pytest.raises(LacunaError, match="put back"):
        CommandVerifier(read_file("m.py"), "echo mine >> m.py", 9000, print).check("tried\n")
    assert sorted(path.read_text() for path in Path().iterdir()) == [BUGGY, "tried\nmine\n"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_file_comes_back_however_lacuna_ends(file, ending):
    program = "from lacuna.verify.command import *; from lacuna.text.files import *\n"
    program += "CommandVerifier(read_file('m.py'), 'touch started; sleep 9000', 9000, print).check('tried')"
    with subprocess.Popen(
        [sys.executable, "-c", program], stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        wait_until(Path("started").exists)
        assert file.read_text() == "tried"
        os.killpg(process.pid, ending)
    wait_until(lambda: sorted(os.listdir()) == ["m.py", "started"])
    assert file.read_text() == BUGGY


def test_the_file_comes_back_when_the_test_deletes_the_backup(file):
    command = "find . -type f ! -name m.py -delete; false"
    assert not CommandVerifier(read_file("m.py"), command, 9000, print).check("tried").passes
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("m.py", BUGGY)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_edit_saved_during_a_trial_outlives_lacuna(file, ending):
    program = "from lacuna.verify.command import *; from lacuna.text.files import *\n"
    program += "CommandVerifier(read_file('m.py'), 'touch started; sleep 9000', 9000, print).check('tried')"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as process:
        wait_until(Path("started").exists)
        file.write_text("mine")
        # As when a machine shuts down, which signals the watchdog too.
        for child in psutil.Process(process.pid).children() if ending == signal.SIGTERM else ():
            if "restore_watchdog.py" in " ".join(child.cmdline()):
                child.terminate()
        process.send_signal(ending)
    wait_until(lambda: sorted(os.listdir()) == ["m.py", "m.py.changed-1", "started"])
    assert (file.read_text(), Path("m.py.changed-1").read_text()) == (BUGGY, "mine")
