import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import HANG_SECONDS, ROOT
from tests.scripted_jobs import parisian


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim 0.12 or later is not installed")
def test_the_documented_setup_fills_a_gap_applies_a_fix_and_undoes_it(share, tiny, tmp_path):
    share(parisian(tiny.vocabulary))
    first, broken = "# Café 🦊: the capital of France is [[gap:word]].", ["", "", "def add(a, b)", "    return a + b"]
    (file := tmp_path / "a.py").write_bytes("\r\n".join([first, *broken, ""]).encode())
    server = json.dumps([sys.executable, str(ROOT / "app.py"), "lsp", "--model", "first"])[1:-1]
    documented = re.search(r"(?s)```lua\n(.*?)```", (ROOT / "docs/language-server.md").read_text("utf-8"))[1]
    (setup := tmp_path / "init.lua").write_text(documented.replace('"/path/to/lacuna", "lsp"', server))
    command = ["nvim", "--clean", "--headless", file, "-l", Path(__file__).with_name("neovim.lua"), setup]
    filled, fixed, undone = map(json.loads, subprocess.check_output(command, timeout=HANG_SECONDS).splitlines())
    assert filled == undone == [first.replace("[[gap:word]]", "Paris"), *broken]
    assert fixed == [*filled[:3], "def add(a, b):", filled[4]]
