"""A heading that a link finds by its words is only flagged."""

import pytest

from lacuna import Edit
from lacuna.jobs.prose import Prose
from lacuna.languages.detection import detect_language


def is_held_back(name, text):
    """Whether mending the last "Instalation" is."""
    prose, start = Prose(text, detect_language(text, name)), text.rindex("Instalation")
    assert any(each.span_of(word)[0] == start for each in prose.all_sentences for word in each.words)
    return "link" in (prose.obstacle_to(Edit(start, start + len("Instalation"), "Installation", 1.0)) or "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "See [the setup steps](#instalation).\n\n## Instalation\n"),
        ("a.md", "[a]: a.md#2-instalation-whats-new-1\n\n2 Instalation: what's new?\n---\n"),
        ("a.md", '<a href="#user-content-instalation">Go</a>\n\n<h2>Instalation</h2>\n'),
        ("a.md", "[Go](#-instalation-of-pip)\n\n## :rocket: Instalation of `pip`\n"),
        ("a.md", "[Go](#instalation-caf%C3%A9)\n\n## Instalation café\n"),
        ("a.md", "See [[#Instalation steps]].\n\n## Instalation steps\n"),
        ("a.md", "## Instalation steps\n\nSee [Instalation steps].\n"),
        ("a.md", "[Go](#installation)\n\n## Instalation\n\n## Installation\n"),
        ("a.adoc", "See <<_instalation_steps,this>>.\n\n== Instalation steps\n"),
        ("a.adoc", "See <<Instalation steps>>.\n\n[#a]\n== Instalation steps\n"),
        ("a.adoc", "See xref:_instalation_of_lacuna[].\n\n== Instalation of {name}\n"),
        ("a.rst", "See :ref:`this <a:Instalation>`.\n\nInstalation\n============\n"),
        ("a.rst", "See `this <#instalation>`_.\n\nInstalation\n============\n"),
        ("a.org", "See [[*Instalation][this]].\n\n* Instalation\n"),
        ("a.rs", "//! See [this](#instalation).\n//!\n//! # Instalation\n"),
        ("a.py", "# %% [markdown]\n# [Go](#Instalation)\n\n# %% [markdown]\n# ## Instalation\n"),
    ],
)
def test_a_heading_that_is_linked_is_held_back(name, text):
    assert is_held_back(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "[Go](#usage)\n\n## Usage\n\n## Instalation\n"),
        ("a.md", "[Go](#installation)\n\n## Instalation\n"),
        ("a.md", "[Go](#instalation)\n\n## Instalation\n\nInstalation is quick.\n"),
        ("a.md", "[Go](#setup)\n\n## Instalation {#setup}\n"),
        ("a.adoc", "See <<setup>>.\n\n[[setup]]\n== Instalation\n"),
        ("a.html", '<a href="#instalation">Go</a><h2 id="instalation">Instalation</h2>'),
        ("a.typ", "See @instalation.\n\n= Instalation <instalation>\n"),
        ("a.tex", "See \\ref{instalation}.\n\\section{Instalation}\\label{instalation}\n"),
    ],
)
def test_any_other_is_mended(name, text):
    assert not is_held_back(name, text)
