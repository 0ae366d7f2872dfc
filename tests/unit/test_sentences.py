import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacuna.text.sentences import sentence_ends, sentences_in


@pytest.mark.parametrize(
    "marked",
    [
        "It rained.| We left!| Why?| Nobody knew",
        "He wrote to me.| I was 14.| She didn't.| So did I.| It was the 60's.| Then it ended.",
        "“Mr. J. Smith met Dr. Hu, e.g. at 3.5 p.m. today.”| 'Dr. No' was on.",
        "“Stop!” she said.| “It is late.| Go home.”| He went.",
        "Well... maybe.| Well…| Maybe.",
        "Pens, ink, etc. are sold.| So are nibs, etc.| They are cheap.",
        "it broke.| then we left.|\n\nSee a.py (or b.py).| Done.",
        "東京です。|「晴れ！」|はい",
    ],
)
def test_a_text_is_cut_at_each_bar(marked):
    assert sentences_in(marked.replace("|", "")) == marked.split("|")


def test_a_draft_s_last_stop_counts_only_once_something_follows():
    assert [sentence_ends(draft) for draft in ("It is 3.", "It is 3.5", "It is 3. It", "Is it?\n")] == [
        [],
        [],
        [8],
        [6],
    ]


@settings(max_examples=200)
@given(st.text('aI Mr.!…”"\n。3'), st.text('aI .”"\n'))
def test_nothing_is_lost_and_an_end_stays_once_the_next_word_has_begun(text, more):
    assert "".join(sentences_in(text)).rstrip() == text.rstrip()
    assert {end for end in sentence_ends(text) if text[end:].strip()} <= set(sentence_ends(text + more))
