import sys

import pytest

from lacuna.languages.detection import language_named
from lacuna.verify.names import ProjectFile, missing_names, names_at

URLS = ProjectFile(
    "src/shop/urls.py",
    """\
from dataclasses import dataclass
from typing import NamedTuple
import outside

@dataclass
class Url:
    host: str
    route: str = "/"

    def joined(self, part, *, keep_query=False) -> "Url": ...

class Pair(NamedTuple):
    left: int

class Derived(outside.Base): ...

class Proxy:
    def __getattr__(self, name): ...

def parse(text, strict=False):
    return Url(text)

def loose(**options): ...
""",
)
HEAD = """\
import os, re, outside
from . import urls
from .urls import Derived, Pair, Proxy, Url, loose, parse

def other():
    hidden = 1
    return hidden

def show(url: Url, pair: Pair, derived: Derived, proxy: Proxy, untyped, nothing=None):
    """


def missing(new, before=HEAD, after="\n", language="python", files=(URLS,), filename="views.py"):
    found = missing_names(before, new, after, language_named(language), files, filename)
    assert all(new[each.start :].startswith(each.name) for each in found)
    return [each.clause for each in found]


@pytest.mark.parametrize(
    ("new", "clause"),
    [
        ("return url.path", "'path', which Url does not have"),
        ("return 'é' + url.joined('a').path", "'path', which Url does not have"),
        ("found = parse(untyped)\n    return found.port", "'port', which Url does not have"),
        ("return urls.split(url)", "'split', which urls does not have"),
        ("return pair.right", "'right', which Pair does not have"),
        ("return url.host.contains('a')", "'contains', which str does not have"),
        ("return os.path.joined(url.host)", "'joined', which path does not have"),
        ("return re.compile('a').matches(url.host)", "'matches', which Pattern does not have"),
        ("return parse(untyped, lax=True)", "'lax', which parse does not take"),
        ("return Url(host='a', path='b')", "'path', which Url does not take"),
        ("return render(url)", "'render', which is not defined"),
        ("return hidden", "'hidden', which is not defined"),
    ],
)
def test_a_name_that_does_not_exist_is_found(new, clause):
    assert missing(new) == [clause]


@pytest.mark.parametrize(
    "new",
    [
        "return url.joined('a', keep_query=True).route.upper(), pair._replace(left=1).left, urls.parse(other())",
        "return derived.anything, proxy.anything, untyped.anything, nothing.anything, outside.anything(a=1)",
        "return loose(anything=1), Derived(anything=1), [len(part) for part in os.listdir()]",
        "url.cached = 1\n    return url.cached",
        "return url.path(",
        "from __future__ import annotations",
    ],
)
def test_what_exists_or_cannot_be_known_is_let_be(new):
    assert missing(new) == []


def test_an_excerpt_may_use_what_it_uses_elsewhere_but_not_what_the_gap_should_define():
    assert missing("return np.ones(3)", "def a():\n    return np.zeros(3)\n\ndef b():\n    ") == []
    assert missing("total += 1", "def b():\n    ", "\n    return total\n") == ["'total', which is not defined"]


def test_a_type_that_the_code_around_contradicts_is_not_trusted():
    assert missing("return url.path", HEAD + "print(url.query)\n    ") == []


def test_a_file_is_found_by_its_bare_name():
    before = "from shop.urls import Url\n\ndef f(url: Url):\n    return "
    assert missing("url.path", before, files=[URLS._replace(name="urls.py")], filename=None)


def test_no_file_is_read_and_no_module_is_run(tmp_path, monkeypatch):
    for name in ("secret.py", "secret.pyi", "gi.py"):
        (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef known(): ...\nknown.a = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = (
        f"import sys\nsys.path.insert(0, {str(tmp_path)!r})\nimport gi, secret\nfrom {'.' * 40} import secret as far\n"
    )
    assert missing("secret.a(), far.a(), gi.a()", before, filename=str(tmp_path / "a.py")) == []
    assert not (tmp_path / "ran").exists()
    assert "gi" not in sys.modules


def test_calls_are_counted_against_their_parameters():
    names = names_at(HEAD, "\n", language_named("python"), (URLS,), "views.py")
    calls = ["parse()", "parse(1, 2, 3)", "url.joined(1, 2)", "parse(1)", "parse(*untyped)", "Url('a')", "range(1, 2)"]
    assert [names.check(call).misfits for call in calls] == [1, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "from __future__ import annotations\nfrom a.b import used, old as idle\n# idle\nused()\n"),
        ("typescript", "import { used, idle } from './other'\nused()\n"),
        ("go", 'package p\nimport (\n"used"\n"a/idle"\n)\nvar x = used.X\n'),
    ],
)
def test_idle_imports(language, code):
    assert names_at(code, "", language_named(language), (), None).idle_imports == ["idle"]


SCRIPT = """\
import { Url, Remote } from '../lib/url'
function other() { const hidden = 1; return hidden + fromPage }
function show(url: Url, remote: Remote, untyped) {
  """
SCRIPT_URL = (
    "import { Base } from 'x'\nexport class Url { host = ''; join() {} }\nexport class Remote extends Base {}\n"
)
GO = 'package p\n\nimport "fmt"\n\nfunc show(url *Url) {\n    '
GO_URL = "package p\n\ntype Url struct { Host string }\n\nfunc (u *Url) Join() {}\n\nfunc parse() {}\n"
PLACES = {
    "typescript": (SCRIPT, "\n}\n", [ProjectFile("src/lib/url.ts", SCRIPT_URL)], "src/app/view.ts"),
    "go": (GO, "\n}\n", [ProjectFile("p/url.go", GO_URL)], "p/view.go"),
    "java": ("class A {\n  int size;\n  int f(int a) {\n    ", "\n  }\n}\n", [], None),
    "rust": ("fn f(a: usize) -> usize {\n    ", "\n}\n", [], None),
}


@pytest.mark.parametrize(
    ("language", "new", "expected"),
    [
        ("typescript", "return url.path", ["'path', which Url does not have"]),
        ("typescript", "return render(hidden)", ["'render', which is not defined", "'hidden', which is not defined"]),
        ("typescript", "const a = url.join(); setTimeout((b) => fetch(a + b + url.host, { key: new Map() }))", []),
        ("typescript", "return remote.path + untyped.path + fromPage + other()", []),
        (
            "go",
            "fmt.Println(url.Path, render())",
            ["'Path', which Url does not have", "'render', which is not defined"],
        ),
        ("go", "for _, c := range url.Host { url.Join(); parse(); fmt.Println(c, len(url.Host), Url{Host: 1}) }", []),
        ("java", "int b = a + size; return Math.max(b, total);", ["'total', which is not defined"]),
        ("rust", "let b = std::cmp::max(a, 1); helper(Some(b))", ["'helper', which is not defined"]),
    ],
)
def test_other_languages_are_read_by_their_trees(language, new, expected):
    before, after, files, filename = PLACES[language]
    assert missing(new, before, after, language, files, filename) == expected


def test_a_subclass_may_have_the_member():
    derived = URLS._replace(text=URLS.text + "\nclass Full(Url):\n    def path(self): ...\n")
    assert missing("return url.path()", files=[derived]) == []


def test_a_constructor_is_to_set_what_its_class_reads_and_nothing_sets():
    before = "class A:\n    kind = 1\n    def __init__(self, size):\n        self.a, self.b = 1, 2\n"
    after = "\n    def f(self):\n        return self.size + self.a + self.b + self.kind + self.g() + self.f\n"
    assert names_at(before, after, language_named("python"), (), None).unassigned == ["self.size"]


@pytest.mark.parametrize("name", ["size", "_load"])
def test_a_method_may_use_only_what_its_own_class_has(name):
    before = (
        "import abc\n\ndef resize(other):\n    other.size = 1\n\n"
        "class A(abc.ABC):\n    def is_empty(self):\n        return type(self)\n\n    def f(self):\n        "
    )
    assert missing(f"return self.{name}", before) == [f"'{name}', which A does not have"]
