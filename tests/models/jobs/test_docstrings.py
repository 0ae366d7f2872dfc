import ast
import re
from itertools import cycle
from string import ascii_lowercase

import pytest

from lacuna.jobs.docstrings.claims import Facts
from lacuna.jobs.docstrings.request import shown_code
from lacuna.languages.definitions import undocumented
from lacuna.languages.detection import language_named
from lacuna.languages.outline import Outline
from lacuna.verify.syntax import first_error, meaning_of
from tests.helpers import gap_over, run
from tests.reciting import Reciting
from tests.standin import standing_in

PYTHON = '''import functools


class Store:
    @functools.cache
    async def get(self, key: str, *rest, default=None, **options) -> "Item":  # cached
        # A comment is not a docstring.
        def inner(): return key; pass
        if not key:
            raise errors.Missing(key)
        return inner()

    def keys(
        self,
    ):
        yield "é"

    def done(self):
        """Already here."""
'''
SIMPLE = "def scale(x: float, by=2):\n    if by < 0:\n        raise ValueError(by)\n    return x * by\n"
WORDS = r"[A-Za-z][\w ,'-]*"


def reply_to(denoiser, text, **fields):
    """By a guide whose every description is new, and true of any code."""
    letters = cycle(ascii_lowercase)
    guide = Reciting(lambda _: [f"Nothing but an error of type {next(letters) * 3}"])
    return run(denoiser, text, "docstrings", guide=guide, **fields)[1]


def documented(denoiser, text, **fields):
    return reply_to(denoiser, text, **fields).text


def take_docstrings(code):
    tree = ast.parse(code)
    docstrings = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) and ast.get_docstring(node):
            docstrings[node.name] = ast.get_docstring(node)
            del node.body[0]
    return docstrings, ast.dump(tree)


def matches(pattern, text):
    return re.search(re.escape(pattern).replace("…", WORDS), text)


@pytest.mark.parametrize(
    "text", [PYTHON, PYTHON.replace("    ", "\t").replace("\n", "\r\n"), PYTHON.replace("    ", "  ")]
)
def test_every_definition_is_documented_and_nothing_else_changes(tiny, text):
    result = documented(tiny, text)
    docstrings, tree = take_docstrings(result)
    assert tree == take_docstrings(text)[1]
    assert (set(docstrings), docstrings["done"]) == ({"Store", "get", "inner", "keys", "done"}, "Already here.")
    assert re.findall(r"(\S+):", docstrings["get"]) == [
        *("Args", "key", "*rest", "default", "**options", "Returns", "Raises", "errors.Missing")
    ]
    assert "Yields:" in docstrings["keys"]
    assert result.count("\n") == result.count("\r\n") or "\r" not in text
    assert documented(tiny, result) == result


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("", "Args:\n    x: ….\n    by: ….\n\nReturns:\n    ….\n\nRaises:\n    ValueError: …."),
        (
            "Parameters\n----------",
            "Parameters\n----------\nx : float\n    ….\nby\n    ….\n\nReturns\n-------\n…\n",
        ),
        (":param a: It.", ":param x: ….\n:param by: ….\n:return: ….\n:raises ValueError: …."),
    ],
)
def test_the_files_own_style_is_followed(tiny, example, expected):
    docstrings, _ = take_docstrings(documented(tiny, f'def f(a):\n    """One.\n\n{example}\n    """\n\n\n{SIMPLE}'))
    assert matches(f"….\n\n{expected}", docstrings["scale"])


def test_each_docstring_lines_up_with_its_own_body(tiny):
    text = "def a():\n\tpass\ndef b():\n\n    pass\nclass C:\n\tdef d(self):\n\t    pass\n"
    docstrings, tree = take_docstrings(documented(tiny, text))
    assert (set(docstrings), tree) == ({"a", "b", "C", "d"}, take_docstrings(text)[1])


def test_a_selection_picks_its_definitions(tiny):
    for part, name in {"yield": "keys", "class Store": "Store"}.items():
        assert set(take_docstrings(documented(tiny, PYTHON, selection=gap_over(PYTHON, part)))[0]) == {name, "done"}


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "javascript",
            "/** Kept. */\nfunction a() {}\nexport const b = (x, { y }, ...z) => x;\n",
            "}\n/**\n * ….\n *\n * @param x - ….\n * @param param1 - ….\n * @param z - ….\n * @returns ….\n */",
        ),
        (
            "typescript",
            "/** Kept. */\nclass A {\n  @log\n  m(n?: number): void { throw new RangeError() }\n}\n",
            "  /**\n   * ….\n   *\n   * @param n - ….\n   * @throws {RangeError} ….\n   */\n  @log\n",
        ),
        (
            "go",
            "package p\n\n// Kept.\ntype T int\n\nfunc (t T) Add(a, b int) int {\n\treturn a\n}\n",
            "\n\n// Add ….\nfunc",
        ),
        (
            "rust",
            "/// Kept.\n#[derive(Debug)]\nstruct S;\nimpl S {\n    #[inline]\n    fn f(&self, mut n: u8) {}\n}\n",
            "    /// ….\n    ///\n    /// # Arguments\n    ///\n    /// * `n` - ….\n    #[inline]\n",
        ),
        (
            "java",
            "/** Kept. */\nclass A {\n    @Override\n    public int f(String... all) throws E { return 1; }\n}\n",
            "    /**\n     * ….\n     *\n     * @param all …\n     * @return …\n     * @throws E …\n     */\n    @O",
        ),
    ],
)
def test_other_languages_get_their_doc_comments(tiny, language, code, expected):
    reply = reply_to(tiny, code, language=language)
    assert len(reply.edits) == 1
    assert matches(expected, reply.text)
    record = language_named(language)
    assert (first_error(reply.text, record), meaning_of(reply.text, record)) == (None, meaning_of(code, record))
    assert documented(tiny, reply.text, language=language) == reply.text


def test_real_weights_describe_the_code(base):
    frames, reply = run(
        base, "def read_json(path):\n    with open(path) as file:\n        return json.load(file)\n", "docstrings"
    )
    assert "json" in take_docstrings(reply.text)[0]["read_json"].partition("\n")[0].lower()
    assert any(piece.state == "noise" and piece.text for frame in frames for gap in frame.gaps for piece in gap.pieces)


JAR = """class JamJar:
    "Holds jam."
    def __init__(self, size, label):
        self.size, self.label = size, label
    def get_user_name(self):
        return self.cache.owner
    def is_async_callable(self, obj):
        return iscoroutinefunction(obj)
    def clear(self):
        self.length = 0
"""


@pytest.mark.parametrize(
    ("name", "summary", "repeats"),
    [
        ("__init__", "Initializes a new instance of the JamJar class", True),
        ("__init__", "Create a JamJar", True),
        ("__init__", "Initialize a JamJar with a size and a label", False),
        ("get_user_name", "get_user_name", True),
        ("get_user_name", "Gets the name of the user", True),
        ("get_user_name", "Get the user name from the cache", False),
        ("is_async_callable", "Returns True if the given object is an asynchronous callable, False otherwise", True),
        ("is_async_callable", "Tell whether calling it gives a coroutine", False),
        ("clear", "Clear the jar", True),
        ("clear", "Clear the jar and reset its length", False),
    ],
)
def test_a_summary_must_say_more_than_the_name(name, summary, repeats):
    outline = Outline(JAR, language := language_named("python"))
    definition = next(it for it in undocumented(outline, language.docstring) if it.name == name)
    assert Facts(outline, definition, "").repeats_name(summary) == repeats


CLEAR = "def clear_cache():\n    entries.length = 0\n"


@pytest.mark.parametrize("more", [" by dropping its entries", ", leaving no entries", ""])
def test_a_guide_that_only_repeats_the_name_goes_on_or_is_not_offered(tiny, more):
    guide = Reciting(lambda before: [more if before.endswith("cache") else "Clear the cache"])
    reply = run(tiny, CLEAR, "docstrings", guide=guide)[1]
    assert take_docstrings(reply.text)[0] == ({"clear_cache": f"Clear the cache{more}."} if more else {})
    assert ('"Clear the cache" only repeats the name' in str(reply.notes)) == (not more)


def served(denoiser, code, *answers):
    with standing_in("openai", *answers) as server:
        return server.editor(denoiser).run("docstrings", code), [str(body) for _, body in server.asked]


@pytest.mark.parametrize(
    "summary",
    [
        "Empty the entries, which frees their memory, so that the next lookup sorts and prints them afresh",
        "`entries` is emptied when size > 0 & the key is {odd}",
        "Forget everything within seconds (at random)",
    ],
)
def test_a_served_model_s_summary_stands_whole(tiny, summary):
    reply, asked = served(tiny, CLEAR, f'"""{summary}."""')
    assert (take_docstrings(reply.text)[0], reply.notes, len(asked)) == ({"clear_cache": f"{summary}."}, None, 1)
    assert reply.edits[0].origin == "served"


@pytest.mark.parametrize(
    ("second", "written", "note"),
    [
        ("Drop every entry", "Drop every entry.", "None"),
        ("Clears the cache", None, "only repeats the name"),
        ("Drop all 500 entries", "Drop all 500 entries.", "it mentions 500, which is not in the code"),
    ],
)
def test_a_served_model_is_asked_again_and_a_doubt_is_only_noted(tiny, second, written, note):
    reply, asked = served(tiny, CLEAR, '"""Clear the cache."""', f'"""{second}."""')
    assert (take_docstrings(reply.text)[0].get("clear_cache"), note in str(reply.notes)) == (written, True)
    assert ["only repeats the name" in it for it in asked] == [False, True]


def test_a_served_model_s_plain_entry_costs_none_of_the_others(tiny):
    code = "def wait(seconds):\n    sleep(seconds)\n"
    reply, _ = served(tiny, code, "Block the thread.", "The seconds.")
    assert take_docstrings(reply.text)[0] == {"wait": "Block the thread.\n\nArgs:\n    seconds: The seconds."}


@pytest.mark.parametrize(
    ("name", "code", "stub"),
    [
        ("python", "def seek(to):\n    raise ValueError(to)\n", "raising"),
        ("python", "def write(data):\n    pass\n", "empty"),
        ("python", "def write(data):\n    raise NotImplementedError\n", ""),
        ("python", "def write(data): ...\n", ""),
        ("c#", "class A {\n  void Log(string text) { }\n}\n", "empty"),
        ("c#", "class A {\n  A(int size) : base(size) { }\n}\n", ""),
        ("typescript", "class A {\n  constructor(private size: number) {}\n}\n", ""),
        ("javascript", "const one = (x) => 1;\n", ""),
        ("go", "package a\nfunc Log(text string) { panic(text) }\n", "raising"),
        ("kotlin", "fun log(text: String) {}\n", "empty"),
        ("ruby", "def log(text)\n  raise IOError\nend\n", "raising"),
        ("ruby", "def check(text)\n  raise IOError unless text\nend\n", ""),
    ],
)
def test_a_body_that_does_no_work_is_known(name, code, stub):
    language = language_named(name)
    assert undocumented(Outline(code, language), language.docstring)[-1].stub == stub


def test_the_guide_is_shown_a_method_s_class_and_not_the_function_around_an_inner_one():
    outline = Outline(PYTHON, language := language_named("python"))
    shown = {it.name: shown_code(outline, it, 1000) for it in undocumented(outline, language.docstring)}
    assert shown["keys"].startswith("class Store:")
    assert shown["inner"].startswith("def inner")
