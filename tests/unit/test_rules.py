"""Instructions that need no model are carried out rightly, or declined."""

import pytest

from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.jobs.rewrite.rules import by_rule
from lacuna.languages.detection import language_named


def ruled(instruction, text, language="prose", **around):
    return by_rule(Instructed(instruction, text, language_named(language), **around))


# What goes stands between < and >.
@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("last sentence", "The report is late. I will send it on Friday.< Call me if that is a problem>"),
        ("last sentence", "It is late. Sorry.<\n\nCall me if that is a problem>"),
        ("last sentence", "Hi Al,\n\nIt is late.< Ask Dr. Lee.>\n\nThanks,\nJo"),
        ("last sentence", "It is late.< Run `a. B` or see [the list](a.md).>\n\n```\nIt is. Code.\n\nMore.\n```"),
        ("last sentence", "**It is late.**< *Call me.*>"),
        ("first sentence", "# Is it late?\n\n<It is. >Call me."),
        ("first sentence", "# Report\n<It is late. >Call me."),
        ("second sentence", "It is late.< We sent it.>\n\nCall me."),
        ("second sentence", "It is late.\n\n<We sent it. >Call me."),
        ("last sentence", "报告迟了。<请给我打电话。>"),
        ("last paragraph", "It is late.\n\nWe need these.<\n\n- eggs\n- milk>"),
        ("last paragraph", "It is late.\n\nWe need:<\n\n1. Eggs.\n\n   Six of them.\n\n2. Milk.>"),
        ("last paragraph", "It is late.\n\nWe sent it.<\n\nCall me if that is a problem>"),
        ("last paragraph", "It is late.\n\nWe sent it.<\n\nWe need:\n- eggs\n- milk>"),
        ("last paragraph", "It is late.\n\nRun these.<\n\n- `a`\n- `b`>"),
        ("second paragraph", "We need:\n\n<- eggs\n- milk\n\n>Call me.\n\nSorry."),
        ("first paragraph", "# Why?\n\n<It is late.\n\n>Call me."),
    ],
)
def test_the_part_that_is_named_goes(part, text):
    head, rest = text.split("<")
    gone, tail = rest.split(">")
    assert ruled(f"Remove the {part}", head + gone + tail) == head + tail


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("last sentence", "It is late. Come at 5 p.m. Call me."),
        ("last sentence", "It is late. Ask Gen. Lee."),
        ("last sentence", "It is late. It came on Sept. 3 at noon."),
        ("last sentence", "It is late. We sent it\nCall me"),
        ("last sentence", 'It is late. He said, "Go. Do it now."'),
        ("last sentence", "It is late. (We sent it. Call me.)"),
        ("last sentence", "It is late. *We sent it. Call me.*"),
        ("last sentence", "It is late. We sent it.\n\n- eggs\n- milk"),
        ("last sentence", "It is late. We need:\n- eggs\n- milk"),
        ("last paragraph", "It is late.\n\nWe sent it.\n\n| a | b |\n|---|---|\n| c | d |"),
        ("last paragraph", "It is late.\n\nWe sent it.\n\nMany thanks"),
        ("first sentence", "The report\n\nIt is late. Call me."),
        ("first sentence", "> It is late.\n> Call me.\n\nSorry. Again."),
        ("last sentence", "It is late. We sent it.[2] Call me."),
        ("last sentence", "It is late. Call me. 🙂"),
        ("third sentence", "It is late. Call me."),
    ],
)
def test_a_part_that_is_in_doubt_is_left_to_the_model(part, text):
    assert ruled(f"Remove the {part}", text) is None


# Each § is the variable, and each ¤ the variable in a shorthand.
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
    ],
)
def test_every_use_is_renamed_and_a_shorthand_keeps_its_key(language, code, shorthand):
    old = code.replace("§", "n").replace("¤", "n")
    assert ruled("Rename n to count", old, language) == code.replace("§", "count").replace("¤", shorthand)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def f(n):\n    return g(\n        a, n = 1)"),
        ("python", "def f(n=n):\n    return n"),
        ("python", "def f(n):\n    return lambda n: n"),
        ("python", "def f(n):\n    return n\ndef g():\n    return n"),
        ("python", "from a import n\nn = n + 1"),
        ("python", "import n\nprint(n)"),
        ("python", "class A:\n    n = 1"),
        ("python", "class A:\n    def n(self):\n        pass"),
        ("python", "def f():\n    global n\n    n = 1"),
        ("python", "def f(n):\n    match n:\n        case A(n=1):\n            pass"),
        ("python", "a = [n for n in n]"),
        ("python", "for n in n:\n    pass"),
        ("python", "print(n)"),
        ("python", "def f(n):\n    return n +"),
        ("js", "import { n } from 'a';\nf(n);"),
        ("js", "function f(n) { return a?.n; }"),
        ("js", "function f(n) { return { n() {} }; }"),
        ("js", "function f() { { let n = 1; } return n; }"),
        ("js", "function f(n) { return <n />; }"),
        ("js", "function f(n) { return { count }; }"),
        ("js", "function f(n) { return $n + n$; }"),
        ("ts", "class A { constructor(private n: number) {} }"),
        ("go", "func f(n int) T { return T{n: n} }"),
        ("go", "func f() { n := n + 1 }"),
        ("rust", 'fn f(n: u8) { println!("{n}"); }'),
        ("rust", "fn f(n: u8) { vec![S { n }]; }"),
        ("rust", "fn f(n: u8) { assert!(a.n > n); }"),
        ("rust", "fn f(n: u8) { let n = n + 1; }"),
        ("rust", "fn f(s: S) { let S { ref n } = s; }"),
        ("rust", "fn f(n: u8) { a::n(n); }"),
        ("java", "int f(int n) { return n(n); }"),
        ("java", "int f(int n) { return this.n; }"),
        ("java", "class A { int n; int f() { return n; } }"),
        ("java", "record A(int n) {}"),
        ("kotlin", "fun f(n: Int) = g(n = n)"),
        ("kotlin", "fun f(n: A) = n?.n"),
        ("kotlin", "class A(val n: Int)"),
        ("csharp", "class A { B F(int n) { return new B { n = n }; } }"),
        ("csharp", "class A { string F(int n) { return nameof(n); } }"),
        ("c", "int f(int n) { return a->n; }"),
        ("c", "#define A (n + 1)\nint f(int n) { return A; }"),
        ("cpp", "int f(int n) { return a::n; }"),
        ("ruby", "def f(n)\n  g(n:)\nend"),
        ("ruby", "def f(n)\n  a&.n + @n\nend"),
        ("php", "function f($n) { return A::$n; }"),
        ("php", "function f($n) { return compact('n'); }"),
        ("bash", "n=1 run"),
        ("bash", "n=1\nread n"),
        ("sql", "SELECT n FROM a;"),
        ("lua", "function f(n) return a:n() end"),
    ],
)
def test_a_name_that_may_mean_something_else_is_left_to_the_model(language, code):
    assert ruled("Rename n to count", code, language) is None


@pytest.mark.parametrize(
    ("language", "code", "new"),
    [("python", "n = 1", "None"), ("python", "n = 1", "in"), ("js", "let n = 1;", "class"), ("ruby", "n = 1", "Size")],
)
def test_a_word_that_is_no_variable_s_name_is_declined(language, code, new):
    assert ruled(f"Rename n to {new}", code, language) is None


def test_a_name_is_not_renamed_in_a_part_of_its_function():
    assert ruled("Rename n to count", "n = 1", "python", before="def f():\n    ", after="\n    return n") is None


def test_removing_comments_leaves_data_and_strings():
    dump = "COPY a FROM stdin;\n1\tHe said -- go\n\\.\n"
    assert ruled("Remove the comments", f"-- Rows.\n{dump}", "sql") == dump
    assert (
        ruled("Remove the comments", '#define A "b /* c */ d"\nint e; // f', "c") == '#define A "b /* c */ d"\nint e;'
    )
