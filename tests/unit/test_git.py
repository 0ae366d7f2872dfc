"""What is ignored and what has changed is what git says."""

import subprocess

import pytest

from lacuna.errors import InputError
from lacuna.project.revisions import Revision
from lacuna.project.settings import settings_for
from lacuna.text.files import read_file
from lacuna.text.folders import files_in, visibility_in

OLD = "".join(f"line {number}\n" for number in range(9))


def git(folder, *words):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *map(str, words)], cwd=folder, check=True, capture_output=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def seen(folder):
    names = [path.relative_to(folder).as_posix() for path in files_in(folder)]
    everything = (path for path in folder.rglob("*") if path.is_file())
    assert sorted(names) == sorted(str(it.relative_to(folder)) for it in everything if visibility_in(folder)(it))
    return names


@pytest.fixture
def repository(tmp_path):
    write(root := tmp_path / "main", {"docs/a.md": OLD})
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(root, *words)
    return root


def test_a_worktree_heeds_the_repository_s_and_the_user_s_own_excludes(repository, tmp_path):
    git(repository, "worktree", "add", linked := tmp_path / "linked")
    write(tmp_path, {"mine": "*.key\n", "main/.git/info/exclude": "local/\n"})
    git(repository, "config", "core.excludesFile", tmp_path / "mine")
    write(linked, dict.fromkeys(["docs/b.key", "local/c.md", "new/d.md", "new/e.key"], ""))
    assert (seen(linked), seen(linked / "docs")) == (["docs/a.md", "new/d.md"], ["a.md"])


def test_a_repository_inside_another_has_its_own_rules(repository):
    write(repository, {"inner/.gitignore": "out\n", "inner/out": "", "inner/kept": ""})
    git(repository / "inner", "init")
    assert seen(repository) == ["docs/a.md", "inner/kept"]


def test_odd_patterns_are_read_as_git_reads_them_even_outside_a_repository(tmp_path):
    write(tmp_path, {".gitignore": "[z-a]\n*.[a-Z]*\n*.log\n", "b.md": "", "c.log": ""})
    assert seen(tmp_path) == ["b.md"]


def changed(path):
    file = read_file(str(path))
    return [file.decoded.text[start:end].strip() for start, end in Revision("HEAD").changed_spans(file)]


def test_only_the_edited_line_of_a_moved_file_has_changed(repository):
    git(repository, "mv", "docs/a.md", "b.md")
    write(repository, {"b.md": OLD.replace("line 4", "edited")})
    assert changed(repository / "b.md") == ["edited"]


@pytest.mark.parametrize(
    ("attribute", "encoding"),
    [("working-tree-encoding=UTF-16", "utf-16"), ("working-tree-encoding=CP1252", "cp1252"), ("ident", "utf-8")],
)
def test_a_file_that_git_converts_is_compared_as_it_is_checked_out(repository, attribute, encoding):
    write(repository, {".gitattributes": f"/docs/b.md {attribute}\n"})
    (path := repository / "docs/b.md").write_text(f"$Id$\nThe café is naïve.\n{OLD}", encoding)
    for words in (["add", "."], ["commit", "-m", "Second"], ["rm", path], ["checkout", "HEAD", path]):
        git(repository, *words)
    assert changed(path) == []
    path.write_text(path.read_text(encoding).replace("line 4", "edited"), encoding)
    assert changed(path) == ["edited"]


def test_no_filter_of_the_repository_s_is_run(repository):
    write(repository, {".gitattributes": "*.md filter=own\n"})
    git(repository, "config", "filter.own.smudge", "touch ran")
    assert (changed(repository / "docs/a.md"), list(repository.rglob("ran"))) == ([], [])


def test_a_hook_in_a_linked_worktree_sees_the_changed_lines(repository, tmp_path, monkeypatch):
    git(repository, "worktree", "add", linked := tmp_path / "linked")
    write(linked, {"docs/a.md": OLD.replace("line 4", "edited")})
    monkeypatch.setenv("GIT_DIR", str(repository / ".git/worktrees/linked"))
    assert changed(linked / "docs/a.md") == ["edited"]


def test_an_exclusion_may_start_from_the_project_s_folder(tmp_path):
    write(tmp_path, {"lacuna.toml": 'exclude = ["./vendor/"]'})
    assert [settings_for(tmp_path).leaves_out(tmp_path / name) for name in ("vendor/a", "b/vendor/a")] == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('style = "numpy"\n[tool.lacuna]\nwords = []', "sets 'style' outside"), ('exclude = ["[z-a]"]', "not valid")],
)
def test_settings_that_cannot_be_honoured_are_refused(tmp_path, text, cause):
    write(tmp_path, {"lacuna.toml": text})
    with pytest.raises(InputError, match=cause):
        settings_for(tmp_path)
