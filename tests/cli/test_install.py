"""Installs Lacuna as a user would, away from the checkout. Its dependencies are borrowed, to save gigabytes."""

import json
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.helpers import BASE, HANG_SECONDS, ROOT
from tests.unit.test_notebooks import notebook

PIP = [sys.executable, "-m", "pip", "-q"]


def call(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("source") / "lacuna"
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "node_modules", "build", "*.egg-info")
    )
    call("git", "init", "-q", cwd=folder)
    call("git", "add", "-A", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    call("git", *identity, "commit", "-qm", "Test", cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_command_the_python_example_and_the_page(repository, tmp_path, base_folder, source):
    if source == "wheel":
        call(*PIP, "wheel", "--no-deps", "-w", tmp_path, repository)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    call(*PIP, "--python", python, "install", "--no-deps", requirement)
    packages = Path(call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert {path.name for path in packages.iterdir() if path.suffix not in (".dist-info", ".pth")} == {"lacuna"}
    installed = {path.relative_to(packages / "lacuna") for path in packages.glob("lacuna/**/*.*")}
    sources = {path.relative_to(ROOT / "editor") for path in ROOT.glob("editor/**/*.py")}
    others = [*ROOT.glob("model/**/*.py"), *ROOT.glob("assets/adapters/*"), *ROOT.glob("assets/calibrations/*")]
    assert {Path("py.typed"), *sources, *(path.relative_to(ROOT) for path in others)} <= installed

    cells = [("code", "import json\n!ls data"), ("markdown", "The capital of Italy is [[gap:word]].")]
    (tmp_path / "a.ipynb").write_text(text := notebook(cells, indent=1))
    # The default model, since a plain one would need no file of the package.
    reply = call(python.with_name("lacuna"), "fill", "a.ipynb", "--write", "--json", cwd=tmp_path)
    assert json.loads(reply)["stats"]["steps"] <= 4
    assert (tmp_path / "a.ipynb").read_text() == text.replace("[[gap:word]]", "Rome")
    if source == "git":
        return  # it has installed the same files as the wheel, on which the rest is tried
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    program = example.replace("Lacuna()", f"Lacuna({BASE!r})") + "import lacuna; print(lacuna.__file__)"
    first, *_, place = call(python, "-c", program, cwd=tmp_path).splitlines()
    assert (first, Path(place).is_relative_to(packages)) == ("The capital of France is Paris.", True)

    command = [python.with_name("lacuna"), "--port", "0", "--no-browser", "--model", BASE]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            with httpx.Client(base_url=url, timeout=HANG_SECONDS) as client:
                assert "/bundle/editor.js" in client.get("/").text
                assert client.get("/bundle/editor.js").content == (ROOT / "assets/bundle/editor.js").read_bytes()
                reply = client.post("/api/v1/fill", json={"text": "The capital of France is [[gap:word]]."}).json()
            assert reply["text"] == "The capital of France is Paris."
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=HANG_SECONDS)[1]
            assert server.returncode == 0
        finally:
            server.kill()
