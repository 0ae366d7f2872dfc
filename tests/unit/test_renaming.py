"""A rename changes every use and nothing else. What may be a use is left, and listed.

Each § is a use of `n`, each ¤ one in a shorthand, and each ¿ an `n` that is left for the user to check.
"""

from pathlib import Path

import pytest

from lacuna.errors import InputError
from lacuna.languages.detection import detect_language, language_named
from lacuna.languages.renaming import Request, renaming, request_in
from lacuna.languages.symbols.project import Project
from lacuna.text.document import apply_edits

ROOT = Path("/project")


def plain(code, name="n"):
    return code.translate(dict.fromkeys(map(ord, "§¤¿"), name))


def alone(code, language, request=Request("n", "count"), selection=None):  # noqa: B008
    project = Project(ROOT, code, language_named(language))
    change = renaming(project, selection or (0, len(code)), request, is_alone=True)
    return change and apply_edits(code, change.edits[ROOT])


@pytest.mark.parametrize(
    ("language", "code", "shorthand"),
    [
        ("js", "function f(§) { return { ¤ }; }", "n: count"),
        ("js", "function f(a) { const { ¤ = 1, b: [c] } = a; return § + c + '\\n'; }", "n: count"),
        ("js", "const § = 1;\nexport { ¤ };", "count as n"),
        ("js", "function §(a) { return §(a); }", ""),
        ("js", "area(§) { for (const a of §) { b(a, §); } }", ""),
        ("js", "function f(§) { return §; }\nconst g = § => [...§];", ""),
        ("ts", "function f({ ¤ }: A, b = 1): B { return { ¤ }; }", "n: count"),
        ("tsx", "const f = (§: number) => <a b={§} />;", ""),
        ("rust", 'fn f(§: u8) -> S { let a = |b| b + §; println!("{}", §); S { ¤ } }', "n: count"),
        ("rust", "fn f(s: S) -> u8 { let S { ¤, .. } = s; § }", "n: count"),
        ("csharp", "class A { object F(int §) { return new { ¤, b = § }; } }", "n = count"),
        ("csharp", "public int F(int §) { return G(§); }", ""),
        ("python", "def f(a):\n    b, § = a\n    return {§: [§ + c for c in a]}", ""),
        ("python", "    for § in a:\n        print(§)", ""),
        ("python", "a = [§ for § in b if §]", ""),
        ("python", "def §(a):\n    return §(a)", ""),
        ("python", "def f(a, §: int = 1):\n    § += 1\n    return §", ""),
        ("go", "func f(a []int) T {\n    § := len(a)\n    return T{size: §}\n}", ""),
        ("go", "func f(a []int) {\n    for _, § := range a {\n        g(§)\n    }\n}", ""),
        ("java", "int f(int[] a) { for (int § : a) { g(§); } return 0; }", ""),
        ("java", "static int §(int a) { return §(a); }", ""),
        ("kotlin", "fun f(§: Int): Int {\n    return g(a = §)\n}", ""),
        ("c", "int f(int *§) { return §[0]; }", ""),
        ("c", "int §(int a) { return §(a); }", ""),
        ("cpp", "int f(A &a) { for (auto &§ : a) { g(§); } }", ""),
        ("ruby", "def f(§)\n  a.each { |b| b + § }\nend", ""),
        ("php", "function f($§) { return $§ + 1; }", ""),
        ("bash", "§=1\necho $§ $((§ + 1))", ""),
        ("python", "def f(§=n):\n    return g(a.n, n=§, b={'n': f'{§!r:>{§}}'})", ""),
        ("python", "def f(§):\n    return §\ndef g():\n    return f(§=n) + h(n=1)", ""),
        ("python", "class A:\n    def __init__(self, §):\n        self.n = §\nA(§=1).n", ""),
        ("python", "from a import ¤\n§ = § + 1", "n as count"),
        ("python", "import ¤\nprint(§.n)", "n as count"),
        ("python", "§ = 0\ndef f():\n    global §\n    § = 1\ndef g():\n    n = 2\n    return n", ""),
        ("python", "def f():\n    § = 0\n    def g():\n        nonlocal §\n        § += 1", ""),
        ("python", "§ = 1\nclass A:\n    n = 2\n    b = n\n    def f(self):\n        return §", ""),
        ("python", "def f(a):\n    return [(§ := b) for b in a], §", ""),
        ("python", "a = [§ for § in n]", ""),
        ("python", "def f(§):\n    match §:\n        case A(n=1):\n            pass", ""),
        ("python", "__all__ = ['§']\nclass §: ...\ndef f(a: '§') -> list[§]: ...", ""),
        ("python", "class §(Generic[T]): ...\na: Literal['n'] = §[int]()", ""),
        ("python", 'def §(a):\n    """The n of it.\n\n    >>> §(1)\n    """\n# See `§`, for any n.', ""),
        ("python", 'def f(§):\n    """Of n things.\n\n    Args:\n        §: How many.\n    """\n# `n`', ""),
        ("python", "\ufeffdef §(é):\r\n\treturn §('é')\r\n", ""),
        ("js", "import { ¤ } from 'a';\nf(§);", "n as count"),
        ("js", "function f(§) { return [a?.n, { n() {}, [§]: 1 }, <n n={§}>n</n>, $n + n$, `n ${§}`]; }", ""),
        ("js", "function f() { { let § = 1; } return n; }", ""),
        ("js", "function f() { { var § = 1; } return §; }", ""),
        ("js", "/** @param {number} § - The n. */\nfunction f(§) {}", ""),
        ("js", "class A { §() { this.§(); function g() { n(); } } }\n() => { const { ¤ } = new A(); };", "count: n"),
        ("ts", "class A { constructor(private §: number) { g(§); } f() { return this.§; } }", ""),
        ("go", "func f() {\n\t§ := n + 1\n\tg(§)\n}", ""),
        ("go", "func f() (§ error) {\n\ta, § := g()\n\treturn\n}", ""),
        ("go", "func f(§ int) { g(map[int]int{§: 1}) }", ""),
        ("go", "// § is the n of it.\nfunc (a *A) §() { a.§() }", ""),
        ("rust", "fn f(§: u8) { let § = § + 1; a::n(§, a.n); }", ""),
        ("rust", "fn f(§: u8) { n::g(§); }", ""),
        ("rust", "fn §() {}\nimpl A { fn f(&self) { §(); } }", ""),
        ("java", "int f(int §) { return n(§) + this.n; }", ""),
        ("java", "class A { int §; int f(int n) { return n + this.§; } int g() { return §; } }", ""),
        ("kotlin", "fun f(§: A) = g(n = §?.n)\nval a = f(§ = b)", ""),
        ("csharp", "class A {\n  int Go(int §) { return Go(§: §) + Other(n: 1); }\n}", ""),
        ("c", "int §(void);\nint f(struct a *b) { return §() + b->n; }\nint §(void) { return 1; }", ""),
        ("ruby", "§ = 0\na.each { |b| § = § + b }", ""),
        ("php", "function f($§) { return function () use ($§) { $§ = 2; }; }", ""),
    ],
)
def test_every_use_is_renamed_and_a_shorthand_keeps_its_key(language, code, shorthand):
    assert alone(plain(code), language) == code.replace("§", "count").replace("¤", shorthand)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "print(n)"),
        ("python", "def f(n):\n    return n +"),
        ("python", "def f(n):\n    return '{n}'.format(**locals())"),
        ("python", "import n.a\nn.a.f()"),
        ("go", "func f(n int) T { return T{n: n} }"),
        ("rust", 'fn f(n: u8) { println!("{n}"); }'),
        ("rust", "fn f(n: u8) { vec![S { n }]; }"),
        ("rust", "fn f(s: S) { let S { ref n } = s; }"),
        ("java", "record A(int n) {}"),
        ("kotlin", "class A(val n: Int)"),
        ("kotlin", 'fun f(n: Int) = "$n"'),
        ("csharp", "class A { B F(int n) { return new B { n = n }; } }"),
        ("csharp", "class A { string F(int n) { return nameof(n); } }"),
        ("c", "#define A (n + 1)\nint f(int n) { return A; }"),
        ("ruby", "def f(n)\n  g(n:)\nend"),
        ("php", "function f($n) { return compact('n'); }"),
        ("bash", "n=1 run"),
        ("sql", "SELECT n FROM a;"),
        ("lua", "function f(n) return a:n() end"),
    ],
)
def test_a_variable_that_may_be_used_unseen_is_left_to_the_model(language, code):
    assert alone(code, language) is None


@pytest.mark.parametrize(
    ("language", "code", "new", "cause"),
    [
        ("python", "n = 1", "None", "reserved"),
        ("js", "let n = 1;", "class", "reserved"),
        ("ruby", "n = 1", "Size", "something else on line 1"),
        ("python", "def f(n):\n    return len(n)", "len", "in use already on line 2"),
        ("python", "n = 1\ndef f(a):\n    return n", "a", "something else on line 3"),
        (
            "python",
            "class A:\n    def n(self): ...\nclass B(A):\n    def m(self): ...",
            "m",
            "in use already on line 4",
        ),
        ("python", "class A:\n    def n(self): ...\nclass B:\n    def n(self): ...", "m", "Lines 2 and 4"),
        ("jsx", "const n = 1;\nconst a = { n, b };", "b", "in use already on line 2"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(language, code, new, cause):
    with pytest.raises(InputError, match=cause):
        alone(code, language, Request("n", new))


@pytest.mark.parametrize(
    ("instruction", "wanted"),
    [
        ("Rename n to count", ("n", "count", "")),
        ("rename the method `a_b()` to `c`.", ("a_b", "c", "method")),
        ("Rename the 'to' parameter to \"end\" everywhere", ("to", "end", "parameter")),
        ("Rename the function to fetch_user", ("", "fetch_user", "function")),
        ("Rename it to total", ("", "total", "")),
        ("Rename the function to camelCase", None),
        ("Rename a to b and add a docstring", None),
    ],
)
def test_an_instruction_spells_out_a_rename(instruction, wanted):
    assert request_in(instruction) == wanted


@pytest.mark.parametrize("request_", [Request("n", "count"), Request("", "count", "function"), Request("", "count")])
def test_the_selection_says_which_of_two_is_meant(request_):
    code = "class A:\n    def n(self): ...\ndef §(a):\n    return A().n()\nprint(§(1))\n"
    selection = code.index("def §"), code.index("print")
    assert alone(plain(code), "python", request_, selection) == code.replace("§", "count")


PROJECTS = {
    "imports in Python": {
        "src/p/a.py": "def §(): ...",
        "src/p/__init__.py": "from .a import §\n__all__ = ['§']",
        "src/p/b.py": "from . import a\nfrom .a import § as other\ndef n():\n    return a.§() + other()",
        "src/p/c.py": "from p import *\n§()",
        "src/p/n.py": "from os.path import n\nn()",
        "src/p/a.pyi": "def ¿(): ...",
        "tests/test_a.py": "import p.a, p.n as m\nfrom p import §\np.a.§(p.§, m.n, §)\npatch('p.a.¿', 'n of ¿()')",
        "tests/test_b.py": "try:\n    from p.a import §\nexcept ImportError:\n    § = None\nx.n()",
        "pyproject.toml": "[project.scripts]\nn = 'p.a:¿'",
    },
    "a use, from its importer": {"b.py": "from a import §\n§()", "a.py": "def §(): ...", "c.py": "def n(): ..."},
    "a method in Python": {
        "a.py": "class A:\n    def §(self): ...\n    def f(self) -> 'A':\n        return self.§()",
        "b.py": "import a\nclass B(a.A):\n    def §(self):\n        super().§()\nclass C:\n    def n(self): ...",
        "c.py": "from b import *\ndef f(b: B | None, c: C, d: dict, e, all: list[B], any: Any):\n"
        "    b.§(), c.n(), d.n(), e.¿(), any.¿(), B().f().§(), [it.§() for it in all], getattr(b, '¿')",
    },
    "a parameter in Python": {
        "a.py": "class A:\n    def f(self, §): ...",
        "b.py": "from a import A\nclass B(A):\n    def f(self, §):\n        g(n=§)\n"
        "A().f(§=1)\nx.f(¿=1)\npartial(A().f, ¿=1)",
    },
    "a field of a data class": {"a.py": "class A:\n    §: int", "b.py": "from a import A\nA(§=1).§\ndict(n=1)"},
    "a fixture": {"conftest.py": "@pytest.fixture\ndef §(): ...", "test_a.py": "def test_a(¿):\n    assert ¿"},
    "imports in TypeScript": {
        "src/a.ts": "export function §() {}",
        "src/index.ts": "export { § } from './a.js';\nexport { § as other } from './a';",
        "src/all/index.ts": "export * from '..';\nfunction n() {}",
        "src/b.tsx": "import { § } from './all';\nimport * as a from '@/a';\nconst o = { ¤ }; a.§(o.n);",
        "src/c.js": "const { § } = require('./a');\nconst { §: d } = await import('./a');\n§();",
        "src/d.ts": "import { n } from 'lodash';\nn();",
        "src/e.ts": "import { ¿ } from './built';",
        "src/f.vue": "<script>import { ¿ } from './a'</script>",
    },
    "an object's method": {
        "a.js": "export const api = { §() {}, f() { this.§(); } };\nclass A { f() { const b = { c: this.¿() }; } }",
        "b.js": "import { api } from './a';\napi.§();\nconst other = { n: 1 };\nother.n;",
    },
    "a spy": {"a.js": "export function §() {}", "b.js": "import * as a from './a';\nspyOn(a, '¿');\ng('n');"},
    "keywords that are passed on": {"a.py": "def f(§): ...", "b.py": "import a\ndef g(**b):\n    a.f(**b)\ng(¿=1)"},
    "a template": {"a.go": "package p\nfunc (a A) §() {}\nconst t = `n {{if .¿}}`"},
    "CommonJS": {"a.js": "function §() {}\nmodule.exports = { § };", "b.js": "require('./a').§();"},
    "a default export": {"a.js": "export default function §() {}", "b.js": "import n from './a';\nn();"},
    "a method in TypeScript": {
        "a.ts": "export default class A { §() {} }",
        "b.ts": "import Z from './a';\nclass B extends Z { §() { super.§(); } }\nclass C { n() {} }\n"
        "async function f(b: B[], c: C, d: any, e: Promise<B>) { b[0].§(); c.n(); d.¿(); (await e).§(); }",
    },
    "a package in Go": {
        "p/a.go": "package p\nfunc §() {}",
        "p/b.go": "package p\nfunc f() { §(); n := 1; g(n) }",
        "q/c.go": "package q\nfunc n() { n() }",
    },
    "a method in Go": {
        "a.go": "package p\ntype A struct{}\nfunc (a *A) §() {}",
        "b.go": "package p\ntype I interface{ §() }\ntype B struct{ *A; all []*A }\nfunc New() (*B, error)\n"
        "func f(i I) { b, _ := New(); b.§(); for _, a := range b.all { a.§() }; i.§(); g().§() }",
    },
    "a language whose imports are not followed": {
        "a.rb": "def §\nend",
        "b.rb": "¿()\ndef f(n)\n  n\nend",
    },
    "a module in Rust": {
        "src/a.rs": "pub fn §() { §() }",
        "src/b.rs": "use crate::a::{§};\nfn f(n: u8) -> u8 { a::§(); other::¿(); n }\nfn g() { §() }",
    },
    "a method in Rust": {
        "a.rs": "impl A { fn §(&self) {} }\nimpl A { fn f(&self, b: &A) { self.§(); b.§(); Self::§(b); g().¿() } }",
        "b.rs": "fn f() { let a = A::new(); a.§(); }",
    },
    "a method in Java": {
        "A.java": "class A { void §() {} }",
        "C.java": "class C extends A { @Override void §() { ((A) d).§(); new C().§(); } }\nclass D { void n() {} }",
        "B.java": "class B { A a; void f(List<A> c) { a.§(); var b = new A(); b.§(); A.§(); c.¿(); } }",
    },
    "a function in C": {"a.c": "int §(void) {}", "a.h": "int §(void);", "b.c": "int f(int a) { return §(); }"},
    "a static one": {"a.c": "static int §(void) {}", "b.c": "int f(int a) { return ¿(); }"},
    "a value that is narrowed, or entered": {
        "a.py": "class A:\n    def §(self): ...\n@contextmanager\ndef f() -> Iterator[A]: ...",
        "b.py": "from a import *\ndef g(e: str):\n    with f() as b:\n        b.§(isinstance(e, A) and e.¿())",
    },
}


def in_project(files, old="n", new="count"):
    texts = {ROOT / name: plain(code, old) for name, code in files.items()}
    first = next(iter(texts))
    project = Project(first, texts[first], detect_language("", first.name), lambda: texts)
    change = renaming(project, (0, len(texts[first])), Request(old, new))
    for path, flags in change.left.items():
        change.add(path, [type(it)(it.start, it.end, "¿", 0, "name", "") for it in flags])
    return {name: apply_edits(texts[ROOT / name], change.edits.get(ROOT / name, ())) for name in files}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_rename_follows_through_a_project(files):
    assert in_project(files) == {name: it.replace("§", "count").replace("¤", "n: count") for name, it in files.items()}


def test_another_package_in_go_follows_only_to_an_exported_name():
    files = {
        "p/a.go": "package shop\nfunc §() {}",
        "go.mod": "module example.com/m\n",
        "main.go": 'package main\nimport (\n"example.com/m/p"\nother "example.com/x/p"\n)\n'
        "var a, b = shop.§, other.Old\n",
    }
    assert in_project(files, "Old", "New") == {name: it.replace("§", "New") for name, it in files.items()}
    with pytest.raises(InputError, match=r"line 6 of main\.go"):
        in_project(files, "Old", "hidden")


@pytest.mark.parametrize(("name", "lines"), [("k.lower()", [3]), ("f'on_{k}'", [3]), ("'other'", [])])
def test_a_lookup_by_a_computed_name_is_listed(name, lines):
    code = f"class A:\n    def visit(self, kind):\n        getattr(self, {name})()\nclass B(A):\n    def n(self): ..."
    change = renaming(Project(ROOT, code, language_named("python")), (0, len(code)), Request("n", "count"))
    assert [code.count("\n", 0, it.start) + 1 for it in change.left.get(ROOT, ())] == lines


@pytest.mark.parametrize(("other", "use"), [("", "§"), ("class B:\n    def _old(self): ...\n", "¿")])
def test_a_private_member_with_no_namesake_is_the_one_that_is_meant(other, use):
    files = {"a.py": "class A:\n    def §(self): ...", "b.py": f"{other}def f(a):\n    a.{use}()"}
    assert in_project(files, "_old", "new") == {name: it.replace("§", "new") for name, it in files.items()}


@pytest.mark.parametrize(
    ("language", "code", "reason"),
    [
        (
            "python",
            "class A(ast.NodeVisitor):\n    def §(self): ...",
            "ast.NodeVisitor, which was not read, may call Old",
        ),
        ("python", "class A(Exception):\n    def §(self): ...\nA().§()", ""),
        ("go", 'import "io"\nfunc (a A) §(b io.B) { b.Old() }', "an interface from outside the project may need Old"),
        ("java", "class A extends B { @Override void §() {} }", "what Old overrides was not renamed"),
        ("rust", "impl B for A { fn §() {} }", "what Old overrides was not renamed"),
    ],
)
def test_a_method_that_code_outside_the_project_may_call_is_listed(language, code, reason):
    code = plain(code, "Old")
    change = renaming(Project(ROOT, code, language_named(language)), (0, len(code)), Request("Old", "New"))
    assert [it.reason for it in change.left.get(ROOT, ())] == [reason] * bool(reason)
