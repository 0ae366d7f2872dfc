"""The command in a repository: settings, --check, --changed, --exclude, --interactive and the hooks."""

import io
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from lacuna.cli.main import main
from tests.helpers import BASE, ROOT
from tests.scripted_jobs import script_proofread

SLIPS = "We went to the libary.\n\nIt is near the museuum.\n"


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


@pytest.fixture
def run(lacuna, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script_proofread(monkeypatch)
    git("init")
    Path("a.md").write_text(SLIPS)
    return lambda line: lacuna(*shlex.split(line), "--model", BASE)


def test_check_fails_only_if_something_would_change(run):
    status, out, err = run("proofread a.md --check")
    assert (status, out, Path("a.md").read_text(), "would change 'a.md'" in err) == (1, "", SLIPS, True)
    assert [run(f"proofread a.md --check {more}")[0] for more in ("--write", "")] == [1, 0]
    assert run("doc . --check")[0] == 0


@pytest.mark.parametrize(("name", "head"), [("lacuna.toml", ""), ("pyproject.toml", "[tool.lacuna]\n")])
def test_a_projects_settings_reach_its_files_from_any_folder(run, monkeypatch, name, head):
    settings = f'{head}words = ["libary"]\nstyle = "numpy"\nexclude = ["vendor/"]\n'
    Path(name).write_bytes(settings.replace("\n", "\r\n").encode("utf-8-sig"))
    Path("vendor").mkdir()
    Path("vendor/b.md").write_text(SLIPS)
    Path("m.py").write_text("def half(n):\n    return n / 2\n")
    monkeypatch.chdir("vendor")
    assert run("proofread ../a.md")[1] == SLIPS.replace("museuum", "museum")
    assert run("proofread b.md")[:2] == (0, "")
    assert ["Parameters" in run(f"doc ../m.py --steps 2 {flag}")[1] for flag in ("", "--style google")] == [True, False]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('model = "evil/model"', "'model', which a project cannot"),
        ('test = "touch ran"', "'test', which a project cannot"),
        ('words = "one"', "'words' is not valid"),
        ("words = [", "not valid TOML"),
        ("format = 2\nnew = 1", "newer Lacuna"),
    ],
)
def test_wrong_settings_are_refused_by_name(run, settings, cause):
    Path("lacuna.toml").write_text(settings)
    status, _, err = run("proofread a.md")
    assert (status, cause in err, "lacuna.toml" in err) == (2, True, True)


@pytest.mark.parametrize(
    ("settings", "flag", "uses"),
    [
        ("", "", ["names"]),
        ("", "--context", ["reading", "names"]),
        ("context = true", "", ["reading", "names"]),
        ("context = true", "--no-context", []),
        ("context = false", "", []),
    ],
)
def test_imports_are_read_only_when_that_is_asked_for(run, monkeypatch, settings, flag, uses):
    read = []

    def imported_files(*given, is_deep=False):
        read.append("names" if is_deep else "reading")
        return []

    monkeypatch.setattr("lacuna.project.options.imported_files", imported_files)
    Path("lacuna.toml").write_text(settings)
    Path("b.py").write_text("x = [[gap:1]]\n")
    assert (run(f"fill b.py {flag}")[0], read) == (0, uses)


def test_another_tools_broken_settings_are_no_obstacle(run):
    Path("pyproject.toml").write_text("[tool.other")
    assert run("proofread a.md --exclude a.md")[0] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_changed_keeps_to_the_lines_that_differ(run, encoding):
    assert "library" in run("proofread a.md --changed")[1]
    Path("a.md").write_bytes(SLIPS.encode(encoding))
    git("add", ".")
    git("commit", "-m", "First")
    assert run("proofread --changed a.md --check")[0] == 0
    new = f"I recieved it.\n\n{SLIPS}\nIt was a beautifull day.\n".replace("\n", "\r\n")
    Path("a.md").write_bytes(new.encode(encoding))
    git("commit", "-am", "Second")
    assert run("proofread . --changed HEAD~1 --write")[0] == 0
    assert Path("a.md").read_bytes() == new.replace("recieved", "received").replace("beautifull", "beautiful").encode(
        encoding
    )


def test_changed_fills_only_new_markers_and_names_a_wrong_revision(run):
    Path("a.md").write_text(old := "Old [[gap]].\n")
    git("add", ".")
    git("commit", "-m", "First")
    Path("a.md").write_text(f"{old}The capital of France is [[gap:word]].\n")
    assert run("fill a.md --changed")[1] == f"{old}The capital of France is Paris.\n"
    for revision in ("nowhere", "--output=written"):
        status, _, err = run(f"fill a.md --changed={revision}")
        assert (status, "no revision" in err, Path("written").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("answers", "mended"),
    [("n\nwhat\nY\n", ["museum"]), ("a\n", ["library", "museum"]), ("y\n", ["library"]), ("q\n", [])],
)
def test_interactive_writes_the_edits_that_are_taken(run, monkeypatch, answers, mended):
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    status, _, err = run("proofread a.md --interactive")
    assert (status, re.findall(r"library|museum", Path("a.md").read_text())) == (0, mended)
    assert "- We went to the libary.\n+ We went to the library.\n" in err


def test_the_hooks_pass_over_what_is_not_for_them(run):
    files = {"requirements.txt": "mdurl\n", "__init__.py": "", "m.py": "def half(n):\n    return n / 2\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    for entry in re.findall(r"entry: lacuna (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text()):
        assert run(f"{entry} requirements.txt __init__.py")[:2] == (0, "")
        status, diff, _ = run(f"{entry} --steps 2 a.md {' '.join(files)}")
        named = re.findall(r"(?m)^\+\+\+ b/(.*)|^(.*):1: half has no docstring", diff)
        assert (status, named) == (1, [("a.md", "") if "proofread" in entry else ("", "m.py")])


@pytest.mark.everyday
def test_missing_docstrings_are_listed_with_no_model_and_never_written(capsysbinary, tmp_path):
    content = b'def a():\r\n    "Said."\r\n\r\nclass B:\r\n\tdef c(self): pass\r\n'
    (file := tmp_path / "m.py").write_bytes(content)
    words = ["doc", str(file), "--missing", "--model", str(tmp_path / "none")]
    assert main(words) == 1
    assert capsysbinary.readouterr().out.decode() == f"{file}:4: B has no docstring\n{file}:5: c has no docstring\n"
    assert (main([*words, "--lines", "1-2"]), main([*words, "--write"]), file.read_bytes()) == (0, 2, content)
