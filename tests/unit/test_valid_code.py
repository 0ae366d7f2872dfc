"""What keeps code valid, short of a model."""

import pytest

from lacuna import Edit, Reply
from lacuna.events import Alternative, Stats
from lacuna.jobs.guard import guarded
from lacuna.languages.definitions import undocumented
from lacuna.languages.detection import language_named
from lacuna.languages.outline import Outline
from lacuna.text.document import apply_edits
from lacuna.verify.syntax import first_error


def definitions(code, name="python"):
    language = language_named(name)
    return undocumented(Outline(code, language), language.docstring)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("ts", "export interface Source<out T> {\n  next(): T;\n}\n"),
        ("ts", "interface A<\n  /** Why. */\n  in out T extends B = B,\n> {}\n"),
        ("ts", 'export type * from "./shapes";\n'),
        ("js", 'import defer * as a from "a";\nexport { b } from "b" with { type: "json" };\n'),
        ("python", "def first[T = list[int]](a: T): ...\n"),
        ("python", "%matplotlib inline\nx = 1\n"),
        ("rust", 'unsafe extern "C" {\n    pub safe fn abs(a: i32) -> i32;\n}\n'),
        ("java", "import module java.base;\nclass A {}\n"),
    ],
)
def test_newer_syntax_is_no_error(name, code):
    assert first_error(code, language_named(name)) is None
    assert first_error(code + "f((\n", language_named(name)) is not None


@pytest.mark.parametrize(
    ("body", "raises"),
    [
        ("try:\n  raise KeyError(a)\n except KeyError:\n  return 80", ()),
        ("try:\n  raise KeyError(a)\n except LookupError:\n  raise ValueError(a)", ("ValueError",)),
        ("try:\n  raise KeyError(a)\n except ValueError:\n  pass", ("KeyError",)),
        ("try:\n  g()\n except OSError:\n  raise", ("OSError",)),
        ("with suppress(KeyError):\n  raise KeyError", ()),
        ("err = ValueError('negative')\n raise err", ("ValueError",)),
        ("def g():\n  raise KeyError\n return g", ()),
    ],
)
def test_raises_lists_what_can_leave(body, raises):
    assert definitions(f"def f(a):\n {body}\n")[0].raises == raises


def test_a_comment_among_java_s_exceptions_is_not_one():
    assert definitions("class A { void f() throws /* x */ E {} }", "java")[1].raises == ("E",)


def test_overload_stubs_are_left_alone():
    code = "@overload\ndef half(x: int) -> int: ...\n@typing.overload\ndef half(x: str): ...\ndef half(x):\n    pass\n"
    assert [found.span[0] for found in definitions(code)] == [code.index("def half(x)")]


@pytest.mark.parametrize(
    ("name", "code"),
    [("ts", "// @ts-expect-error\nexport function ping(): Missing {}\n"), ("go", "//go:noinline\nfunc F() {}\n")],
)
def test_a_directive_stays_next_to_its_line(name, code):
    assert definitions(code, name)[0].place == (0, 0)


def guard(code, keeps, *changes, name="python", alternatives=()):
    edits = tuple(Edit(code.index(old), code.index(old) + len(old), new, 1.0, alternatives) for old, new in changes)
    return guarded(
        Reply(apply_edits(code, edits), edits, Stats(0, 0, 0)), code, language_named(name), keeps, lambda: None
    )


def test_only_the_edit_that_breaks_the_syntax_is_dropped():
    reply = guard("a = 1\nb = 2\nc = 3\n", "syntax", ("1", "7"), ("2", "(8"), ("3", "9"))
    assert (reply.text, reply.notes) == (
        "a = 7\nb = 2\nc = 9\n",
        ("Dropped 1 edit that would have broken the code.",),
    )
    assert guard("a = 1\n", "syntax", ("1", "(8"), alternatives=(Alternative("8", 0.5),)).text == "a = 8\n"
    assert guard("a = (1\n", "syntax", ("1", "2")).text == "a = (2\n"


def test_only_comments_and_docstrings_may_differ_where_the_tree_is_kept():
    code = "def f():\n    'It dont.'\n    return 'teh'  # wierd\n"
    reply = guard(code, "tree", ("dont", "don't"), ("teh", "the"), ("wierd", "weird"))
    assert reply.text == code.replace("wierd", "weird")
    assert guard("def f(): return 1\n", "tree", (" return", '\n    """A."""\n    return')).edits
    assert not guard("/* a */ int b;\n", "tree", ("a", "*/ a /*"), name="c").edits
