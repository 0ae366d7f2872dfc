"""Comments and docstrings go from one version of some code to another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacuna.languages.detection import language_named
from lacuna.languages.layers import with_annotations, with_wording
from lacuna.languages.outline import Outline
from lacuna.verify.syntax import skeleton_of

PYTHON = language_named("python")
STATEMENTS = ["a = 1", "b = f(a,  # why\n      2)", "# Note.", "", 's = """x\n\n# y"""', "if a:\n        g(a)  # z"]
FUNCTIONS = st.builds(
    lambda header, docstring, body: "\n".join([header, *(it and f"    {it}" for it in [*docstring, *body, "return"])]),
    st.sampled_from(["def f(a):", "def f(a: int) -> None:  # noqa", "def f(\n    a: int,\n):"]),
    st.sampled_from([[], ['"""One."""'], ['"""One.\n\n    Two.\n    """']]),
    st.lists(st.sampled_from(STATEMENTS), max_size=5),
)


@given(FUNCTIONS, FUNCTIONS)
def test_the_code_is_one_s_and_the_wording_is_the_other_s(code, source):
    def wording(text):
        return sorted(" ".join(Outline(text, PYTHON).texts("comment")).split())

    merged = with_wording(code, [source], PYTHON)
    assert with_wording(source, [source], PYTHON) == source
    assert skeleton_of(merged, PYTHON, with_shape=True) == skeleton_of(code, PYTHON, with_shape=True)
    assert ("One." in merged, wording(merged)) == ("One." in source, wording(source))


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("c", "/* One.\n * Two. */\nint f(int a /* in */) {\n  /* x */ return a; /* y\n  z */\n}"),
        ("go", "// F.\nfunc F() string {\n    return `a\n\n// b` // c\n}"),
        ("lua", "-- One.\nlocal a = 1 -- two\n\nreturn a"),
        ("html", "<!-- a -->\n<p>b</p>"),
    ],
)
def test_code_with_its_own_wording_is_as_it_was(language, code):
    assert with_wording(code, [code], language_named(language)) == code


def test_a_comment_that_runs_on_from_a_line_of_code_stays_whole():
    old, new = "int a = 1; /* one\n  two */\nreturn a;", "int a = 2;\nlog(a);\nreturn a;"
    assert with_wording(new, [old], language_named("c")) == "int a = 2; /* one\n  two */\nlog(a);\nreturn a;"


def test_annotations_bring_their_imports():
    answer = "from typing import Any\n\ndef f(a: Any) -> str:\n    return f'{a}'"
    assert with_annotations("def f(a):\n    return str(a)", answer, PYTHON) == answer.replace("f'{a}'", "str(a)")
