"""Where the prose is, and which words are a document's own. No model is needed."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacuna import Edit, InputError
from lacuna.jobs.proofread.lexicon import Lexicon, is_name
from lacuna.jobs.proofread.likeness import contraction_for, relation
from lacuna.jobs.prose import Prose
from lacuna.languages.detection import detect_language, language_of
from lacuna.project.words import holds_prose

# Every "yes" is prose, and no "no" is.
DOCUMENTS = {
    "a.md": [
        "---\nno: no\n---\n# Yes\n\nyes [yes](no.md 'no') `no` *yes* __yes__ <no@no.no> ![no](no) $no$ no_no\n",
        "yes\n\n    no\n\n- yes\n\n      no\n  ```no\n  no\n  ```\n> yes\n> yes <code>no</code> <b>yes</b>\n",
        "| yes | `no` |\n|---|---|\n| yes | yes |\n\n[no] [yes][no] [no][]\n\n[no]: no\n\n$$\nno\n$$\n",
        "<p title='no'>yes</p>\n<pre>\nno\n</pre>\n\n<!-- no -->\nyes $40 yes $55\n",
    ],
    "a.txt": ["Yes,\n\n    yes yes.\n\n    Yes $40 yes$.\n", "yes `no` --no no.no no/no {no} https://no\n\n$ no no\n"],
    "a.rst": [
        "Yes\n===\n\nyes::\n\n   no no\n\n.. code-block:: no\n\n   no\n\n.. note:: yes\n\n.. no\n\n>>> no\nno\n",
        "yes ``no no`` :no:`no no` `no <no>`_ no_ *yes* |no|\n\n.. no:: no\n   :no: no\n\n- yes\n  yes\n",
        "No\n==\n\nyes `No`_\n",
    ],
    "a.tex": [
        "yes\n\\begin{minted}{no}\nno % $ no\n\\end{minted}\nyes \\verb|no no| $no no$ \\[ no \\] % no\n",
        "\\usepackage[no]{no}\n\\begin{document}\\section{Yes}\\label{no} \\emph{yes}"
        " \\cite[no]{no} \\no[no]{no no}{no}"
        ' no\\"no \\texttt{no no}\n\\begin{figure}[no]\n\\caption{Yes}\\end{figure}\\begin{align}no\\end{align}'
        "\\begin{itemize}\\item yes\\end{itemize}\\end{document}",
    ],
    "a.html": ["<title>Yes</title><style>no {}</style><p class='no'>yes <i>yes</i> <code>no</code> no&rsquo;no<br>yes"],
    "a.py": [
        '#!/no no\n# -*- coding: no -*-\n"""Yes."""\nno = no(\n    """no no"""\n)  # yes\n'
        "no = 1  # noqa: no\n# no = no(no)\n",
        'def no():\n    """Yes.\n\n    Args:\n        no: Yes\n            yes.\n\n    Yes::\n\n      no no\n\n'
        "    >>> no\n    no\n\n"
        '    :param no: yes\n    :type no: no\n    """\n',
    ],
    "a.go": [
        '//go:build no && no\n\n// Yes yes:\n//\n//\tno no\n//\n// yes\npackage no\n\n// no no\nimport "C"\n',
        "package no\n\nfunc no() {\n\t// Output:\n\t// no no\n}\n".replace("\t", "    "),
    ],
    "a.ts": [
        "// @ts-ignore no\n// eslint-disable no\n"
        "/**\n * Yes {@link no}.\n * @param no - yes\n * @example\n * no no\n */\n"
    ],
    "a.rs": ["//! Yes [no].\n//! ```\n//! no no\n//! ```\n/// # Yes\nfn no() {}\n"],
    "A.java": ["/** Yes {@code no no}.\n * <pre>\n * no no\n * </pre>\n */\nclass No {}\n"],
    "a.sh": ["# shellcheck no\nno no # yes yes\n"],
}


def prose_of(text, name="a.txt"):
    return Prose(text, detect_language(text, name))


def words_in(prose):
    return [prose.text[slice(*each.span_of(word))] for each in prose.all_sentences for word in each.words]


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in DOCUMENTS.items() for text in texts])
def test_the_prose_is_found_and_nothing_else(name, text):
    assert words_in(prose_of(text, name)) == re.findall("(?i)yes", text)


@settings(max_examples=200, deadline=None)
@given(st.data(), st.sampled_from(list(DOCUMENTS)))
def test_broken_markup_still_gives_whole_words_in_order(data, name):
    parts = re.findall(r"\w+|\W", "".join(DOCUMENTS[name]) + "é𝔸\0\f\u2028")
    prose = prose_of(text := "".join(data.draw(st.lists(st.sampled_from(parts), max_size=60))), name)
    spans = [each.span_of(word) for each in prose.all_sentences for word in each.words]
    assert spans == sorted(set(spans))
    assert all(text[slice(*span)].replace("'", "").isalpha() for span in spans)


def test_deep_nesting_is_read_or_refused_clearly():
    deep = "".join(f"{'  ' * depth}- yes\n" for depth in range(30))
    assert words_in(prose_of(f"{deep}\n{'[' * 2000} yes", "a.md")) == ["yes"] * 31
    indented = "".join(f"{' ' * depth}a\n\n" for depth in range(500))
    for name, text in {"a.md": ">" * 2000, "a.tex": "\\emph{" * 2000, "a.rst": indented}.items():
        with pytest.raises(InputError, match="nested too deeply"):
            prose_of(text, name)


def test_a_sentence_is_read_without_its_markup_and_line_breaks():
    (sentence,) = prose_of("> We read [the\n> _docs_](a.md) of `x`, e.g. today.\n", "a.md").all_sentences
    assert sentence.text == "We read the docs of `x`, e.g. today."


def test_an_edit_never_takes_in_markup_or_a_line_break():
    prose = prose_of("# Go to the\n# the *old* mill’s gate\n", "a.py")
    (sentence,) = prose.all_sentences

    def placed(old, new):
        start = sentence.text.rindex(old)
        edit = prose.placed(sentence, Edit(start, start + len(old), new, 0.0))
        return edit and (prose.text[edit.start : edit.end], edit.text)

    assert placed("old mill", "new") is placed("the the", "the") is None
    assert placed("mill's", "mills'") == ("mill’s", "mills’")
    assert placed(" the", "") == ("the ", "")


def test_a_title_may_not_outgrow_its_underline():
    prose = prose_of("Begining\n=========\n", "a.rst")
    assert [prose.fits(Edit(0, 8, text, 0.0)) for text in ("Beginning", "Beginnings")] == [True, False]


def test_markup_is_known_by_a_name_or_by_its_signs():
    latex = "Yes \\emph{yes}.\n\\begin{minted}{no}\nno\n\\end{minted}\n"
    assert words_in(Prose(latex, language_of(latex, "prose", None))) == ["Yes", "yes"]
    assert [language_of("a", *given).markup for given in [("prose", "a.md"), ("rst", "a.md"), ("prose", "a.py")]] == [
        "markdown",
        "restructuredtext",
        "",
    ]


def test_a_letter_that_lists_things_is_not_yaml():
    assert detect_language("Hi Sam,\n\nHere are the detials:\n\nwhen: Friday\nwhere: office\n\nThanks,\nAl").is_prose
    assert detect_language("when: Friday\nwhere: office\n").name == "yaml"


def test_words_that_are_defined_or_repeated_are_the_document_s_own():
    lexicon = Lexicon(
        prose_of("A morrin, a morrin, two morrins and `deDent_foo`. Ask Anika. Teh kelpling, teh end."), ["Skarn"]
    )
    assert [lexicon.is_own(word) for word in ("morrin", "dedent", "anika", "kelpling", "teh")] == [True] * 3 + [
        False
    ] * 2
    assert lexicon.accepts("skarns")


def test_a_name_one_letter_from_another_is_odd():
    text = "I met Katherine and Mark. Then Katherine, Mary and Katharine left Persia with a Persian."
    assert [(text[slice(*span)], usual) for span, usual in Lexicon(prose_of(text)).odd_names()] == [
        ("Katharine", "Katherine")
    ]


def test_a_misspelt_day_or_long_word_is_no_name_despite_its_capital():
    (sentence,) = prose_of(
        "Late on Wendesday or in Febuary, Mr. Smyth met Frida, Sundar and Michal at the Univeristy."
    ).all_sentences
    names = [sentence.text[slice(*word)] for word in sentence.words if is_name(sentence, word)]
    assert names == ["Mr", "Smyth", "Frida", "Sundar", "Michal"]


@pytest.mark.parametrize(
    ("kind", "pairs"),
    [
        ("form", "a an,has have,child children,sell sold,use used,try tried,think thinking,is are,then than"),
        ("confusion", "hop hope,plan plane,the they"),
        (None, "is was,me i,car carried,move movies"),
    ],
)
def test_how_one_word_may_stand_for_another(kind, pairs):
    assert {relation(*pair.split()) for pair in pairs.split(",")} == {kind}


def test_contractions():
    typed = ["dont", "Doesnt", "did'nt", "im", "ive", "don't", "well", "its", "we're"]
    assert list(map(contraction_for, typed)) == ["don't", "Doesn't", "didn't", "I'm", "I've", *[None] * 4]


def test_a_folder_s_files_must_be_known_to_hold_prose():
    sentence = "We went to the shop.\n"
    assert all(holds_prose(name, sentence) for name in ("a.md", "a.py", "notes.txt", "README", "license.py"))
    assert not any(holds_prose(name, sentence) for name in ("requirements-dev.txt", "a.csv", "a.lock", "LICENSE.md"))
    assert not holds_prose("deps.txt", "mdurl\nnumpy\n")
