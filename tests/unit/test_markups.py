import pytest

from lacuna.jobs.prose import Prose
from lacuna.languages.detection import detect_language

TYPST = """#set text(
  font: "No words",
)
= Method <no>

We *mesured* each $no + words$ sample @no-words twice #emph[no words].no(words: (1, ")")) here. // no words
- First `no words` item

```py
no words
```
"""
ASCIIDOC = """= Method
No Words <no@example.com>
:no: words

We *mesured* each {no} sample <<no,words>> twice link:no/words[no
words] here.

[source,py]
no words

[source,py]
----
no words

no words
----

 no words

* First `no words` item
// no words
image::no.png[no words]
"""


@pytest.mark.parametrize(("text", "filename"), [(TYPST, "paper.typ"), (TYPST, "PAPER.TYP"), (ASCIIDOC, "a.adoc")])
def test_only_the_prose_is_read_and_markup_cuts_no_sentence(text, filename):
    sentences = Prose(text, detect_language(text, filename)).all_sentences
    words = [" ".join(each.text[slice(*word)] for word in each.words) for each in sentences]
    assert words == ["Method", "We mesured each sample twice here", "First item"]


def test_the_descriptions_in_a_c_sharp_doc_comment_are_read():
    text = """/// <summary>Yes <c>no</c> yes <see cref="No"/>.</summary>
/// <param name="no">Yes.</param>
/// <example>
/// <code>no words</code>
/// <code lang="C#">
/// no words
///
/// no words
/// </code>
/// </example>
/// <returns>Yes <c>no</c>.</returns>
class No {}
"""
    sentences = Prose(text, detect_language(text, "A.CS")).all_sentences
    assert [each.text[slice(*word)].lower() for each in sentences for word in each.words] == ["yes"] * 4


def test_an_address_that_touches_a_placeholder_is_no_word():
    text = "# See [a](https://example.com/some/page) and {b}/other/path here.\n"
    (sentence,) = Prose(text, detect_language(text, "a.py")).all_sentences
    assert [sentence.text[slice(*word)] for word in sentence.words] == ["See", "a", "and", "here"]
