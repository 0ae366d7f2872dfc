import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tests.scripted_jobs import parisian


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim 0.11 or later is not installed")
def test_neovim_fills_a_gap_applies_a_fix_and_undoes_it(share, tiny, tmp_path):
    share(parisian(tiny.vocabulary))
    first, broken = "# Café 🦊: the capital of France is [[gap:word]].", ["", "", "def add(a, b)", "    return a + b"]
    (file := tmp_path / "a.py").write_bytes("\r\n".join([first, *broken, ""]).encode())
    server = [sys.executable, ROOT / "app.py", "lsp", "--model", "first"]
    command = ["nvim", "--clean", "--headless", file, "-l", Path(__file__).with_name("neovim.lua"), *server]
    filled, fixed, undone = map(json.loads, subprocess.check_output(command).splitlines())
    assert filled == undone == [first.replace("[[gap:word]]", "Paris"), *broken]
    assert fixed == [*filled[:3], "def add(a, b):", filled[4]]
