import pytest

from lacuna.languages.detection import detect_language, language_named
from lacuna.languages.excerpts import whole_statements
from lacuna.languages.python import PYTHON
from lacuna.verify.syntax import Problems, problems_in


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The [[gap]] sat down.", "prose"),
        ("Dear Sam,\n\nif you come, bring these:\nbread and [[gap]] (any kind).", "prose"),
        ("# Notes\n\nRun it like this.\n\n```\nx = 1\ny = 2\nz = 3\n```\n", "prose"),
        ("   y = [[gap]]", "python"),
        ('def f(x):\n    """It adds one.\n    It is pure.\n    It is quick.\n    """\n[[gap:line]]\n', "python"),
        ("const add = (a, b) => [[gap]];", "javascript"),
        ("function add(a: number, b: number) {\n  return a + b;\n}", "typescript"),
        ("package main\n\nfunc main() {\n\tx := 1\n}", "go"),
        ("fn main() {\n    let mut x = 1;\n}", "rust"),
        ("public class A {\n    private int x;\n}", "java"),
        ("#include <stdio.h>\nint main() {\n}", "c"),
        ("#include <vector>\nstd::vector<int> v;", "cpp"),
        ("#!/bin/bash\nls", "bash"),
        ("SELECT name\nFROM users\nWHERE [[gap]]", "sql"),
        ('{\n  "name": [[gap]]\n}', "json"),
    ],
)
def test_a_snippet_shows_its_language(text, language):
    assert detect_language(text).name == language


def test_a_file_name_outranks_the_content():
    assert detect_language("x = 1", "a.rb").name == "ruby"
    assert detect_language("x = 1", "a.md").name == "prose"
    assert detect_language("x = 1", "a.txt").name == "python"


def test_aliases_have_one_name():
    assert [language_named(alias).name for alias in ("js", "py", "md")] == ["javascript", "python", "prose"]


@pytest.mark.parametrize(
    ("language", "sound", "broken"),
    [
        ("python", "    if a:\n        b()", "    if a:\n    b()"),
        ("javascript", "let a = f(1);", "let a = f(1;"),
        ("typescript", "let a: number = 1;", "let a: = 1;"),
        ("go", "package a\nvar b = 1\n", "package a\nvar b = = 1\n"),
        ("rust", "fn a() { b(); }", "fn a() { b(; }"),
        ("java", "class A { int b = 1; }", "class A { int b = 1 }"),
        ("c", 'f(")"); /* ( */', "f(a));"),
    ],
)
def test_broken_code_has_more_syntax_problems(language, sound, broken):
    language = language_named(language)
    assert problems_in(sound, language).syntax == 0 < problems_in(broken, language).syntax


def test_an_excerpt_from_the_middle_of_a_class_parses():
    before = "ue, 2)\n        return y\n\n    def b(self):\n        x = "
    after = "\n        return x\n\n    @property\n    def c(self):\n        return max(1,"
    before, after = whole_statements(before, after, cut_before=True, cut_after=True)
    assert problems_in(f"{before}1{after}", PYTHON).syntax == 0
    assert problems_in(f"{before}(1{after}", PYTHON).syntax > 0


def test_a_stray_return_and_an_idle_parameter_count_without_breaking_the_code():
    assert problems_in("def f(a):\n    return a", PYTHON) == Problems(syntax=0, names=0, idle=0)
    assert problems_in("def f(a):\n    pass\nreturn 1", PYTHON) == Problems(syntax=0, names=3, idle=1)
