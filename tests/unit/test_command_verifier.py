import errno
import gc
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from unittest.mock import Mock

import pytest

from lacuna.errors import InputError
from lacuna.text.files import read_file
from lacuna.verify import inventory, kernel, project_copy
from lacuna.verify.command import CommandVerifier
from tests.helpers import HANG_SECONDS

BUGGY = "def one():\n    return 2\n"
RIGHT = BUGGY.replace("2", "1")
TEST = f'{sys.executable} -c "from m import one; assert one() == 1"'
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "my project").mkdir()
    monkeypatch.chdir(folder)
    Path("m.py").write_text(BUGGY)
    return folder


def verifier(command, name="m.py", seconds=HANG_SECONDS, say=print):
    return CommandVerifier(read_file(name), command, seconds, say)


def outcomes(command, *texts, **more):
    return [verdict.passes for verdict in map(verifier(command, **more).check, texts)]


def everything(folder):
    return (folder / "m.py").stat().st_mtime_ns, {
        path: path.is_file() and path.read_bytes() for path in folder.rglob("*")
    }


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *words], text=True)


def test_no_other_program_ever_sees_a_trial(project, tmp_path, monkeypatch):
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(*words)
    before = everything(project)
    # As in a hook. The user's own file is read by a path that Lacuna cannot recognise.
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    (tmp_path / "seen").touch()
    look = f"cat '{tmp_path}'/my*/m.py >> '{tmp_path}/seen'"
    commit = "git -c user.name=a -c user.email=a@example.com commit --allow-empty -qam mutant"
    assert outcomes(f"{look}; {commit} && {TEST} && mv m.py moved.py", BUGGY, RIGHT, RIGHT) == [False, True, True]
    assert everything(project) == before
    assert set((tmp_path / "seen").read_text().splitlines()) == set(BUGGY.splitlines())


def test_the_copy_has_the_user_s_branches():
    for words in (["init"], ["add", "."], ["commit", "-m", "First"], ["branch", "other"], ["checkout", "--detach"]):
        git(*words)
    assert outcomes(f"git rev-parse other HEAD && git ls-files --error-unmatch m.py && {TEST}", RIGHT) == [True]


def test_each_trial_starts_from_the_user_s_files(project):
    Path("data").mkdir()
    Path("data/kept").write_text("old")
    Path("link").symlink_to(project / "data")
    untouched = "test ! -e t.db && grep -qx old data/kept"
    assert outcomes(
        f"{untouched} && touch t.db && echo new > link/kept && {TEST} && rm -r data", BUGGY, RIGHT, RIGHT
    ) == [False, True, True]
    assert Path("data/kept").read_text() == "old"


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("cc")), reason="it needs make and a C compiler")
def test_a_build_tool_rebuilds_each_trial_and_keeps_none():
    Path("add.c").write_text(buggy := "int main(void) { return 2 - 1 != 3; }\n")
    Path("Makefile").write_text("check: add\n\t./add\n")
    assert subprocess.run(["make", "-s", "check"], check=False).returncode
    for _ in range(2):
        assert outcomes("make -s check", buggy, buggy.replace("-", "+"), buggy, name="add.c") == [False, True, False]
    assert subprocess.run(["make", "-s", "check"], check=False).returncode


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-command", "no-such-command.*not found"),
        (f"{sys.executable} tset_m.py", "can't open file '.*my project/tset_m.py'"),
        (f"{PYTEST} tset_m.py", "not found: tset_m.py"),
        (f'{sys.executable} -c "import absent, m"', "No module named 'absent'"),
    ],
)
def test_a_test_that_cannot_start_is_reported_at_once_in_its_own_words(command, words):
    with pytest.raises(InputError, match=words):
        verifier(command).check(BUGGY)


def test_a_test_that_hides_its_reasons_is_still_used():
    assert outcomes(f"{TEST} 2>/dev/null || (echo FAIL; false)", BUGGY, RIGHT) == [False, True]


def test_a_test_that_hangs_fails():
    said = []
    assert verifier("sleep 9000", seconds=0.2, say=said.append).check(BUGGY).ran_out
    assert "more than 0.2 s" in said[-1]


def test_a_test_that_passes_a_broken_copy_proves_nothing():
    said = []
    (blind := verifier("true", say=said.append)).check(BUGGY)
    assert "broken on purpose" in said[0]
    with pytest.raises(InputError, match="broken on purpose"):
        blind.check(RIGHT)


def test_the_copy_is_read_in_place_of_an_editable_install_or_a_whole_path(project, tmp_path):
    Path("src/shop").mkdir(parents=True)
    Path("src/shop/__init__.py").write_text(BUGGY)
    (tmp_path / "shop.pth").write_text(str(project / "src"))
    installed = f"import site; site.addsitedir('{tmp_path}'); from shop import one; assert one() == 1"
    assert outcomes(f'{sys.executable} -c "{installed}"', BUGGY, RIGHT, name="src/shop/__init__.py") == [False, True]
    with pytest.raises(InputError, match="fails without reading"):
        outcomes(f'{sys.executable} -I -B -c "{installed}"', BUGGY, name="src/shop/__init__.py")
    assert outcomes(f"cd '{project}' && {TEST}", BUGGY, RIGHT) == [False, True]


def test_a_failure_gives_each_test_s_lines_the_values_and_the_traceback():
    Path("m.py").write_text(code := "def f(x):\n    if x:\n        return 1 / (x - 1)\n    return 2\n")
    Path("test_m.py").write_text(
        "from m import f\ndef test_a():\n    assert f(0) == 2\ndef test_b():\n    assert f(1) == 3\n"
    )
    verdict = verifier(PYTEST).check(code)
    assert [(it.label, it.state, set(it.lines), it.raised_at) for it in verdict.checks] == [
        ("test_b", "failed", {2, 3}, (3,)),
        ("test_a", "passed", {2, 4}, ()),
    ]
    assert "assert f(1) == 3" in verdict.failure
    assert "ZeroDivisionError" in verdict.failure


def test_a_test_that_installs_packages_changes_only_the_copy_s(project):
    venv.create(".venv", symlinks=True)
    (packages,) = Path(".venv").glob("lib/*/site-packages")
    (packages / "own.pth").write_text(f"{project}\n")
    # As pip does, it names its Python by a whole path, and installs where that one lives.
    install = "import shutil, site; shutil.copy('m.py', site.getsitepackages()[0] + '/installed.py')"
    Path(".venv/bin/pip").write_text(f'#!/bin/sh\nexec "{project}/.venv/bin/python" -c "{install}"\n')
    Path(".venv/bin/pip").chmod(0o555)
    Path("node_modules/.cache").mkdir(parents=True)
    Path("node_modules/.cache/results").write_text("old")
    Path("node_modules/a.js").touch()
    before = everything(project)
    writes = "echo new > node_modules/.cache/results && rm -f node_modules/a.js && .venv/bin/pip"
    test = '.venv/bin/python -I -c "import installed, m; assert installed.one() == m.one() == 1"'
    assert outcomes(f"{writes} && {test}", BUGGY, RIGHT, BUGGY) == [False, True, False]
    assert everything(project) == before


@pytest.mark.skipif(not kernel.can_refuse_writes(), reason="nothing is linked where a write could follow the link")
def test_only_a_large_library_is_linked_and_the_copy_is_deleted(project, monkeypatch):
    monkeypatch.setattr(project_copy, "_LINKED_BYTES", 4)
    files = {"node_modules/a.js": "large", "node_modules/a.so": "", "node_modules/b.so.1": "large", "c.so": "large"}
    Path("node_modules").mkdir()
    for name, content in files.items():
        Path(name).write_text(content)
    folder = (copy := project_copy.ProjectCopy([project])).of(project)
    assert {name: (folder / name).read_text() for name in files} == files
    assert [path.name for path in folder.rglob("*") if path.is_symlink()] == ["b.so.1"]
    del copy
    gc.collect()
    assert (folder.exists(), Path("node_modules/b.so.1").read_text()) == (False, "large")


def test_a_full_disk_is_reported(monkeypatch):
    monkeypatch.setattr(shutil, "copy2", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(InputError, match="has no room"):
        verifier(TEST).check(BUGGY)


def test_bytecode_is_kept_between_trials_but_never_for_the_file_on_trial():
    Path("aside.py").touch()
    command = f'{sys.executable} -c "import aside, m; assert m.one() == 1"'
    verdicts = list(map(verifier(f"ls __pycache__ && echo kept; {command}").check, (BUGGY, RIGHT, BUGGY, RIGHT)))
    assert [verdict.passes for verdict in verdicts] == [False, True, False, True]
    assert ("kept" in verdicts[2].checks[0].output, sorted(os.listdir())) == (True, ["aside.py", "m.py"])


def test_a_folder_that_is_too_large_to_copy_is_refused(monkeypatch):
    monkeypatch.setattr(inventory, "_MOST_FILES", 0)
    with pytest.raises(InputError, match="holds less"):
        verifier(TEST).check(BUGGY)


def test_a_subtest_that_fails_under_pytest_is_listed():
    Path("test_parts.py").write_text(
        "import unittest\nclass T(unittest.TestCase):\n    def test_parts(self):\n"
        "        with self.subTest('a [b] c::d', n=1):\n            self.fail(open('m.py').read())\n"
    )
    command = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest test_parts.py"
    verdict = CommandVerifier(read_file("m.py"), command, HANG_SECONDS, print).check(BUGGY)
    assert [check.label for check in verdict.having("failed")] == ["test_parts"]
