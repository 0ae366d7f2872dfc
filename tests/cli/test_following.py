"""A change to a definition reaches its project as one change: all the files, or none."""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from lacuna.errors import LacunaError
from lacuna.events import Edit, Reply, Stats
from lacuna.session import BorrowingLacuna
from lacuna.text import files
from lacuna.text.document import apply_edits

FILES = {
    "src/shop/prices.py": b"def total(items):\n    return sum(items)\n\n\nEMPTY = total([])\n",
    "src/shop/cart.py": b"\xef\xbb\xbffrom .prices import total\r\n\r\nprint('\xc3\xa9', total([1]))\r\n",
    "check.py": b"import sys\nsys.path.insert(0, 'src')\nfrom shop import cart, prices\nassert prices.total([2])\n",
    "src/shop/__init__.py": b"",
    "other.py": b"count = 1\ndef f(total):\n    return total\n",
    "built/copy.py": b"from shop.prices import total\n",
    ".gitignore": b"built/\n",
}
CHANGED = list(FILES)[:3]
RENAMED = FILES | {name: FILES[name].replace(b"total", b"cost") for name in CHANGED}
RENAME = "rewrite src/shop/prices.py --lines 1-2 --instruction 'Rename total to cost'"


@pytest.fixture
def run(lacuna, tmp_path, monkeypatch):
    """With a model that cannot be loaded, and is not needed."""
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    for name, content in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    return lambda line: lacuna(*shlex.split(line), "--model", tmp_path.as_posix())


def contents():
    return {name: Path(name).read_bytes() for name in FILES}


@pytest.mark.parametrize("line", [RENAME, "rewrite . --instruction 'Rename total to cost'"])
def test_a_rename_is_written_to_every_file_that_uses_the_name(run, line):
    status, _, err = run(f"{line} --write")
    assert (status, contents()) == (0, RENAMED)
    assert "in 5 places of 3 files" in err


def test_one_diff_holds_all_the_files_from_any_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir("src/shop")
    status, out, _ = run(f"{RENAME.replace('src/shop/', '')} --diff")
    monkeypatch.chdir(tmp_path)
    assert (status, contents()) == (0, FILES)
    subprocess.run(["git", "apply"], input=out.encode(), check=True)
    assert contents() == RENAMED


def test_other_files_are_named_where_only_one_is_printed(run):
    assert "2 more of the project's files" in run(RENAME)[2]
    assert [it["file"] for it in json.loads(run(f"{RENAME} --json")[1])["others"]] == ["check.py", "src/shop/cart.py"]
    assert (run(f"{RENAME} --check")[0], contents()) == (1, FILES)


def test_a_use_that_is_left_is_named_with_its_line(run):
    Path("late.py").write_text("import shop.prices\nf = getattr(shop.prices, 'total')\n")
    status, _, err = run(f"{RENAME} --write")
    assert (status, contents(), "late.py:2: total was left" in err) == (1, RENAMED, True)


@pytest.mark.parametrize(("answer", "wanted"), [("y", RENAMED), ("n", FILES)])
def test_it_is_reviewed_with_one_question(run, monkeypatch, answer, wanted):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{answer}\n"))
    assert ("+ assert prices.cost([2])" in run(f"{RENAME} --interactive")[2], contents()) == (True, wanted)


@pytest.mark.parametrize(("more", "status", "wanted"), [("", 0, RENAMED), ("&& grep -q total check.py", 1, FILES)])
def test_the_test_runs_with_all_the_files_changed(run, more, status, wanted):
    assert (run(f"{RENAME} --write --test '{sys.executable} check.py {more}'")[0], contents()) == (status, wanted)


def test_too_many_files_are_not_written_unseen(run):
    for number in range(19):
        Path(f"use{number}.py").write_text("from shop.prices import total\n")
    status, _, err = run(f"{RENAME} --write")
    assert (status, contents(), "21 other files" in err) == (1, FILES, True)
    assert run(f"{RENAME} --write --exclude use0.py")[0] == 0
    assert ["total" in Path(f"use{number}.py").read_text() for number in (0, 1)] == [True, False]


def test_a_name_that_is_taken_in_another_file_changes_nothing(run):
    Path("late.py").write_text("from shop.prices import total\ncost = total([])\n")
    status, _, err = run(f"{RENAME} --write")
    assert (status, contents(), "line 2 of late.py" in err) == (2, FILES, True)


@pytest.mark.parametrize("failure", [OSError(5, "Input/output error"), KeyboardInterrupt()])
def test_a_failure_at_the_last_file_puts_the_others_back(run, monkeypatch, failure):
    def replace(draft, path, real=Path.replace):
        if path.name == "check.py":
            raise failure
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises((LacunaError, KeyboardInterrupt)):
        files.replace_files([(files.read_file(name), b"new") for name in CHANGED])
    assert (contents(), list(Path().rglob(".lacuna-*"))) == (FILES, [])


@pytest.mark.parametrize(
    ("header", "status", "wanted", "said"),
    [
        ("cost(items)", 0, RENAMED, "Changed 'check.py'"),
        ("total(items, tax)", 1, FILES, "cart.py:3: the call does not"),
    ],
)
def test_what_a_model_changes_is_followed_too(run, monkeypatch, header, status, wanted, said):
    def stream(self, job, text, **options):
        edits = (Edit(4, len("def total(items)"), header, 0.9),)
        return iter([Reply(apply_edits(text, edits), edits, Stats(0, 0, 0))])

    monkeypatch.setattr(BorrowingLacuna, "stream", stream)
    monkeypatch.setattr(BorrowingLacuna, "load", lambda self: None)
    result = run("rewrite src/shop/prices.py --instruction 'Improve it' --write")
    assert (result[0], said in result[2]) == (status, True)
    assert [contents()[name] for name in CHANGED[1:]] == [wanted[name] for name in CHANGED[1:]]
