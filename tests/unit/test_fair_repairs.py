import pytest

from lacuna.languages.detection import language_named
from lacuna.languages.outline import Outline
from lacuna.verify.checks import check_spans, deletes_unchecked_code
from lacuna.verify.swallowing import swallows_more
from lacuna.verify.verifier import Check, FunctionVerifier, Verdict

CODE = "def f(x):\n    x = 0\n    x.save()\n    if x is None:\n        log(x)\n    return x\nshow(f)\n"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def f(x):\n    return x\n«@mark.parametrize('n', [1])\ndef testIt(n):\n    y = f(n)»\n"),
        ("python", "def f(x):\n    return K\nK = 1\n«a = 2»\n«b = f(a)»\n«for n in (1, 2):\n    assert b»\n"),
        ("python", "«class Cases(unittest.TestCase):\n    def setUp(self):\n        self.n = 1»\nx = 1\n"),
        ("typescript", "const f = (x: number) => x;\n«describe('f', () => {\n  it('is', () => f(1));\n});»\n"),
        ("rust", "fn f() {}\n«#[test]\nfn works() {\n    f();\n}»\n"),
        ("c", "int f(void) {\n    return 1;\n}\n«int main(void) {\n    int n = f();\n    assert(n);\n}»\n"),
    ],
)
def test_checks_are_known_with_all_that_serves_only_them(language, code):
    plain = code.replace("«", "").replace("»", "")
    covered = {at for start, end in check_spans(Outline(plain, language_named(language))) for at in range(start, end)}
    marked = "".join(part.partition("»")[0] for part in code.split("«")[1:])
    assert "".join(plain[at] for at in sorted(covered)).replace("\n", "") == marked.replace("\n", "")


@pytest.mark.parametrize(
    ("old", "new", "is_unfair"),
    [
        ("    x = 0\n", "", False),
        ("x.save()", "save(x)", False),
        ("    x = 0\n    x.save()\n", "    x.save()\n    x = 0\n", False),
        ("    x.save()\n", "", True),
        ("x.save()", "pass", True),
        ("    if x is None:\n        log(x)\n", "", True),
        ("show(f)", "# show(f)", True),
    ],
)
def test_a_line_that_no_check_ran_or_that_raised_may_not_be_deleted(old, new, is_unfair):
    before = Verdict((Check("f(1)", "failed", lines=(2, 3, 4, 6), raised_at=(3,)),), knows_lines=True)
    assert deletes_unchecked_code(CODE, CODE.replace(old, new), before) == is_unfair


def guarded(heading, handler="return 0", body="n = f(x)", after="g(n)"):
    return f"def h(x):\n    try:\n        {body}\n    {heading}:\n        {handler}\n    {after}\n"


NARROW = guarded("except KeyError")


@pytest.mark.parametrize(
    ("language", "old", "new", "swallows"),
    [
        ("python", NARROW, guarded("except (KeyError, OSError)"), True),
        ("python", NARROW, guarded("except OSError"), True),
        ("python", NARROW, guarded("except"), True),
        ("python", NARROW, guarded("except KeyError", body="n = f(x)\n        g(n)", after="pass"), True),
        ("python", guarded("except KeyError", "raise"), NARROW, True),
        ("python", "def h(x):\n    g(f(x))\n", NARROW, True),
        ("python", "with suppress(KeyError):\n    f()\n", "with suppress(KeyError, OSError):\n    f()\n", True),
        ("javascript", "f(x);\n", "try { f(x); } catch {}\n", True),
        ("java", *(f"class A {{ void h() {{ try {{ f(); }} catch ({it} e) {{}} }} }}" for it in ("B", "B | C")), True),
        ("python", guarded("except Exception"), NARROW, False),
        ("python", NARROW, guarded("except KeyError as error"), False),
        ("python", NARROW, guarded("except KeyError", body="n = f(x + 1)"), False),
        ("python", NARROW, guarded("except KeyError", "return 1"), False),
        ("python", NARROW, guarded("except OSError", "raise ValueError(x)"), False),
        ("python", guarded("exept KeyError"), NARROW, False),
    ],
)
def test_a_repair_swallows_if_more_errors_end_in_a_handler(language, old, new, swallows):
    assert swallows_more(*(Outline(code, language_named(language)) for code in (old, new))) == swallows


@pytest.mark.parametrize(
    ("results", "is_cause"), [("-+-+-+", True), ("+", False), ("--", False), ("-+-++", False), ("-+-+--", False)]
)
def test_a_repair_is_the_cause_only_if_the_old_code_keeps_failing_and_the_new_keeps_passing(results, is_cause):
    passes = (sign == "+" for sign in f"-{results}")
    verifier = FunctionVerifier(lambda _: next(passes))
    assert verifier.confirms("old", verifier.check("old"), "new") == is_cause
