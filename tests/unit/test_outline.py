import pytest

from lacuna import Edit
from lacuna.jobs.docstrings.templates import template_of
from lacuna.languages import LANGUAGES
from lacuna.languages.definitions import undocumented
from lacuna.languages.detection import detect_language, language_named
from lacuna.languages.lexing import comment_start
from lacuna.languages.outline import Outline
from lacuna.text.document import apply_edits
from lacuna.text.whitespace import line_at, lines_in
from lacuna.verify.syntax import first_error


def outline(code, name):
    return Outline(code, language_named(name))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("python", "class A:\n    async def f(self):\n        return 'é' + here\n\nx = 1\n"),
        ("js", "class A {\n  f() {\n    return 'é' + here;\n  }\n}\n"),
        ("js", "const A = 1;\nexport const f = async (a) => {\n  return here;\n};\n"),
        ("ts", "class A {\n  private f = (): void => {\n    here();\n  };\n}\n"),
        ("rust", "impl A {\n    pub(crate) fn f() {\n        here();\n    }\n}\n"),
        ("java", "class A {\n    static <T> int f() {\n        return here;\n    }\n}\n"),
        ("go", "package a\n\nfunc (a A) f() {\n    here()\n}\n"),
        ("lua", "function f(a)\n  return here\nend\n"),
    ],
)
def test_a_line_knows_its_function(name, code):
    own, line = outline(code, name), line_at(code, code.index("here"))
    start, end = own.function_around(line)
    assert (own.scope_at(line[0]).name, start < line[0], line[1] <= end < len(code)) == ("f", True, True)
    assert (own.is_header(line_at(code, start)), own.is_header(line)) == (True, False)


def test_what_only_looks_like_a_definition_is_none():
    code = 'TEXT = """\ndef f():\n    pass\n"""\n'
    assert (outline(code, "python").scopes, outline(code, "python").function_around((11, 19))) == ([], (11, 19))


@pytest.mark.parametrize(("name", "comment"), [("python", "#"), ("js", "//"), ("rust", "//"), ("lua", "--")])
def test_a_string_is_one_lexeme_and_a_comment_none(name, comment):
    lexemes = outline(f'f(a >= 2, "b {comment} c") {comment} d\n', name).lexemes()
    assert [lexeme.text for lexeme in lexemes] == ["f", "(", "a", ">=", "2", ",", f'"b {comment} c"', ")"]
    assert [lexeme.text for lexeme in lexemes if lexeme.is_word or lexeme.is_number] == ["f", "a", "2"]


def test_a_statement_has_all_its_lines():
    code = "if a:\n    b(\n1)\nelse:\n    c()\nd()\n"
    own, lines = outline(code, "python"), list(lines_in(code))
    texts = [code[slice(*own.statement_on(lines[number]))] for number in (0, 1, 3)]
    assert texts == [code.removesuffix("\nd()\n"), "    b(\n1)", "else:\n    c()"]


@pytest.mark.parametrize(("line", "start"), [("a = 1  # b", 7), ("a = '# b", None), ("a = b // 2", None)])
def test_a_comment_is_found_in_a_line_that_is_only_begun(line, start):
    assert comment_start(line, language_named("python")) == start


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each.grammar], ids=lambda each: each.name)
def test_every_query_fits_its_grammar(language):
    assert Outline(f"{language.comment} A note.\n", language).texts("comment") == [f"{language.comment} A note."]


@pytest.mark.parametrize(
    ("name", "code", "comment"),
    [
        (
            "c",
            "static void *f(int a, char **b) { return b; }\n",
            "* @param a X.\n * @param b X.\n * @return X.\n */\nst",
        ),
        ("cpp", "template <class T>\nT &A::f(T a, int &b = 2) { throw E(); }\n", "X.\n * @throws E X.\n */\ntemplate"),
        ("csharp", "[Pure]\nclass A {}\n", "/// <summary>X.</summary>\n[Pure]"),
        ("csharp", "/// B.\nclass B\n{\n    void Fire(int @event) {}\n}\n", 'name="event"'),
        ("rust", "fn f(r#type: u8) {}\n", "* `type` - X."),
        ("kotlin", "fun f(`in`: Int) {}\n", "@param in X."),
        ("ruby", "#!/usr/bin/env ruby\ndef f\nend\n", "ruby\n# X.\ndef f"),
        ("ruby", "# encoding: utf-8\n# frozen_string_literal: true\ndef f\nend\n", "true\n# X.\ndef f"),
        ("bash", "#!/bin/sh\n# shellcheck disable=SC2120\nf() {\n  echo a\n}\n", "SC2120\n# X.\nf()"),
        ("ruby", "# A.\nclass A\n  def f(a, b: 1)\n  end\nend\n", "  # @param a X.\n  # @param b X.\n  def f"),
        (
            "php",
            "<?php\nfunction f(int $a): int { return $a; }\n",
            "@param int $a X.\n * @return int X.\n */\nfunction",
        ),
        ("php", "function f($a) { echo $a; }\n", "@param mixed $a X.\n */\nfunction"),
        ("kotlin", "fun f(a: Int) = a\n", " * @param a X.\n * @return X.\n */\nfun f"),
        ("sql", "CREATE VIEW v AS SELECT a FROM t;\n", "-- X.\nCREATE VIEW"),
        ("bash", "x=1\nf() {\n  echo a\n}\n", "x=1\n# X.\nf()"),
    ],
)
def test_a_doc_comment_has_its_language_s_form_and_is_then_seen(name, code, comment):
    form = language_named(name).docstring
    (definition,) = undocumented(outline(code, name), form)
    text = "".join(part if isinstance(part, str) else "X" for part in template_of(definition, form, ""))
    documented = apply_edits(code, [Edit(*definition.place, text, 1.0)])
    assert (comment in documented, undocumented(outline(documented, name), form)) == (True, [])
    assert first_error(documented, language_named(name)) is None


def test_a_macro_is_no_definition_and_any_dialect_is_sql():
    assert undocumented(outline("TEST(a, b) {\n  f();\n}\n", "cpp"), language_named("cpp").docstring) == []
    assert detect_language("SELECT [a] FROM [t]\nGO\n", "report.sql").comment == "--"
