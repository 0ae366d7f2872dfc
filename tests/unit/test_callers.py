"""What a model's edit of a definition means for its callers, and a translation for its docs."""

from pathlib import Path

import pytest

from lacuna.languages.callers import following
from lacuna.languages.detection import language_named
from lacuna.languages.signatures import unready_parameters
from lacuna.languages.symbols.project import Project
from lacuna.languages.translating import with_docs, without_docs
from lacuna.text.changes import separate_lines
from lacuna.text.document import apply_edits
from lacuna.verify.syntax import first_error

PATH = Path("/project/a")


def followed(language, old, new, rest):
    """The rest of the text once it has followed, and the reasons of its flags."""
    text = f"{old}\n{rest}\n"
    change = following(Project(PATH, text, language_named(language)), separate_lines(old, new))
    return apply_edits(text, change.edits.get(PATH, ()))[len(old) + 1 : -1], [
        it.reason for it in change.left.get(PATH, ())
    ]


@pytest.mark.parametrize(
    ("language", "old", "new", "call", "fault"),
    [
        ("python", "def f(a): ...", "def f(a, b): ...", "f(1)", "the call does not give b"),
        ("python", "def f(a): ...", "def f(a, b=1): ...", "f(1), f(a=1), f(*c), g(f)", ""),
        ("python", "def f(a): ...", "def f(a, *b, **c): ...", "f(1)", ""),
        ("python", "def f(a): ...", "def f(a, b): ...", "x.f(1), h(1)", ""),
        ("python", "def f(a): ...", "def f(a, b): ...", "f(*c)", "the call may not give b"),
        ("python", "def f(a): ...", "def f(a, b): ...", "map(f, c)", "what it is handed to may not give b"),
        ("python", "def f(a, b): ...", "def f(a): ...", "f(1, 2)", "the call gives too many arguments"),
        ("python", "def f(a, b=1): ...", "def f(a): ...", "f(1), f(1, b=2)", "the call gives b, which is no parameter"),
        (
            "python",
            "def f(a, b): ...",
            "def f(a, *, b): ...",
            "f(1, b=2), f(1, 2)",
            "the call gives too many arguments",
        ),
        (
            "python",
            "def f(a, b): ...",
            "def f(b, a): ...",
            "f(a=1, b=2), f(1, 2)",
            "the call's argument for a now goes to b",
        ),
        ("python", "def f(a): ...", "async def f(a): ...", "f(1)", "the call is not awaited"),
        ("python", "def f(a): ...", "def f(a: int) -> int: ...", "f(1), f()", ""),
        ("python", "def f(a): ...\nb = 1", "b = 1", "f(1)", "f is gone"),
        (
            "python",
            "class A:\n  def __init__(self): ...",
            "class A:\n  def __init__(self, b): ...",
            "A()",
            "the call does not give b",
        ),
        (
            "python",
            "class A:\n  def f(self): ...",
            "class A:\n  def f(self, b): ...",
            "g().f()",
            "the call does not give b, if it is this f",
        ),
        ("ts", "function f(a: A) {}", "function f(a: A, b?: B, ...c: C[]) {}", "f(1);", ""),
        ("ts", "function f(a: A) {}", "function f(a: A, b: B) {}", "f<A>(1);", "the call does not give b"),
        ("js", "const f = (a) => a;", "const f = (a, b) => a + b;", "f(1);", "the call does not give b"),
        ("go", "func f(a int) {}", "func f(a, b int) {}", "func g() { f(1) }", "the call does not give b"),
        ("go", "func f(a int) {}", "func f(a int, b ...int) {}", "func g() { f(1) }", ""),
        ("rust", "fn f(a: u8) {}", "fn f(a: u8, b: u8) {}", "fn g() { f(1); }", "the call does not give b"),
        (
            "java",
            "class A { int f(int a) {}",
            "class A { int f() {}",
            "int g() { f(1); } }",
            "the call gives too many arguments",
        ),
        ("c", "int f(void) {}", "int f(int *a) {}", "int g() { f(); }", "the call does not give a"),
        ("kotlin", "fun f(a: Int) = a", "fun f(a: Int, b: Int) = a", "val c = f(1)", "the call does not give b"),
    ],
)
def test_a_call_that_no_longer_suits_is_flagged(language, old, new, call, fault):
    assert followed(language, old, new, call) == (call, [fault] * bool(fault))


def test_callers_follow_the_names_that_a_model_chose():
    old, new = "def f(w, h):\n    return round(w * h / 2)", "def area(width, h):\n    return round(width * h / 2)"
    assert followed("python", old, new, "f(w=1, h=2), g(w=1)") == ("area(width=1, h=2), g(w=1)", [])


def test_they_do_so_where_no_name_is_as_it_was():
    new = 'def calculate_area(length, width):\n    """Of a triangle."""\n    return length * width / 2'
    wanted = "calculate_area(length=3, width=4)"
    assert followed("python", "def f(w, h):\n    return w * h / 2", new, "f(w=3, h=4)") == (wanted, [])


def test_callers_do_not_follow_to_another_function():
    new = "def g(items):\n    print(sorted(items))"
    assert followed("python", "def f(a):\n    return a * 2", new, "f(1)") == ("f(1)", ["f is gone"])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return os.path.join(path, name)", "path is None in old calls, and reaches os.path.join(path, name)"),
        ("for it in path.split(':'):\n        g(it)", "path is None in old calls, and reaches path.split"),
        (
            "if os.path.exists(path):\n        return path",
            "path is None in old calls, and reaches os.path.exists(path)",
        ),
        (
            "if path is None:\n        print('none')\n    return g(path)",
            "path is None in old calls, and reaches g(path)",
        ),
        ("for path in g():\n        pass", "the new parameter path is never read"),
        ("return g(name)", "the new parameter path is never read"),
        ("if path is None:\n        path = g()\n    return h(path)", ""),
        ("if not path:\n        return g()\n    return h(path)", ""),
        ("return h(path or g())", ""),
        ("return h(path) if path else g()", ""),
        ("if path and h(path):\n        return k(path)", ""),
        ("return shutil.which(name, path=path)", ""),
    ],
)
def test_an_optional_parameter_must_be_ready_for_old_calls(body, reason):
    old, new = "def f(name):\n    return g(name)", f"def f(name, path=None):\n    {body}"
    assert unready_parameters(old, new, language_named("python")) == [reason] * bool(reason)


@pytest.mark.parametrize(("body", "is_ready"), [("g(b.c)", False), ("g(b?.c)", True), ("g(b ?? 1)", True)])
def test_so_must_one_in_typescript(body, is_ready):
    old, new = "function f() { g(); }", f"function f(b?: B) {{ {body}; }}"
    assert (not unready_parameters(old, new, language_named("ts"))) == is_ready


PYTHON = '''def add_up(all_items, start=0):
    """Add up the items.

    A */ ends nothing.

    Args:
        all_items (list): What to add,
            in any order.

    Returns:
        The sum.
    """
    return sum(all_items, start)'''
JAVASCRIPT = """/**
 * Add up the items.
 *
 * A *\\/ ends nothing.
 *
 * @param allItems - What to add, in any order.
 * @returns The sum.
 */
function addUp(allItems, start = 0) {
  return sum(allItems, start);
}"""


def translated(answer, target, original=PYTHON, language="python"):
    text = with_docs(answer, language_named(target), original, language_named(language))
    assert first_error(text, language_named(target)) is None
    return text


@pytest.mark.parametrize("opening", ["", "// Adds.\n", "/** Adds. */\n"])
def test_a_docstring_becomes_a_doc_comment_in_place_of_the_model_s(opening):
    assert translated(opening + JAVASCRIPT.partition(" */\n")[2], "js") == JAVASCRIPT


def test_a_doc_comment_becomes_a_docstring():
    wanted = PYTHON.replace(" (list)", "").replace(",\n            in", ", in").replace("*/", "*\\\\/")
    assert translated(without_docs(PYTHON, language_named("python")), "python", JAVASCRIPT, "js") == wanted


@pytest.mark.parametrize(
    ("target", "answer", "start", "entry"),
    [
        (
            "go",
            "func AddUp(allItems []int) int {\n    return 0\n}\n",
            "// Add up the items.\n//\n",
            "// Returns: The sum.\nfunc",
        ),
        (
            "rust",
            "fn add_up(all_items: &[u8]) -> u8 {\n    0\n}",
            "/// Add up the items.\n",
            "/// all_items: What to add",
        ),
        (
            "java",
            "class A {\n  int total(int[] a) { return 0; }\n}",
            "class A {\n  /**\n   * Add up",
            "@return The sum.\n   */",
        ),
        ("csharp", "int AddUp(int[] allItems) { return 0; }", "/// <summary>Add up", '"allItems">What to add'),
        ("ruby", "def add_up(all_items)\n  0\nend", "# Add up the items.\n", "# @param all_items What to add"),
        ("js", "console.log(1);", "// add_up: Add up the items.\n", "The sum.\nconsole"),
    ],
)
def test_each_language_has_the_doc_in_its_own_form(target, answer, start, entry):
    text = translated(answer, target)
    assert (text[: len(start)], entry in text) == (start, True)


def test_each_method_keeps_its_own_doc():
    old = 'class A:\n    """An A."""\n    def __init__(self):\n        """Make one."""\n        pass\n'
    old += '    @property\n    def is_on(self):\n        "Whether it is on."\n        return True'
    assert translated("class A {\n  constructor() {}\n  get isOn() { return true; }\n}", "js", old) == (
        "/**\n * An A.\n */\nclass A {\n  /**\n   * Make one.\n   */\n  constructor() {}\n"
        "  /**\n   * Whether it is on.\n   */\n  get isOn() { return true; }\n}"
    )
