from hypothesis import example, given
from hypothesis import strategies as st

from lacuna.text.changes import changed_lines, changed_words
from lacuna.text.document import apply_edits

WORDS = st.lists(st.sampled_from(["a", "bb", "c,", "d.", "🦊"]), min_size=1, max_size=8).map(" ".join)
LINES = st.lists(st.sampled_from(["a", "  b = 1", "b = 2", "c()"]), min_size=1, max_size=6).map("\n".join)


@given(WORDS, WORDS, st.integers(0, 3))
@example("c,", "a a", 0)
def test_the_changed_words_give_the_new_text(old, new, least_apart):
    result = apply_edits(old, changed_words(old, new, least_apart=least_apart))
    assert result.replace(" ", "") == new.replace(" ", "")
    assert "  " not in result


@given(LINES, LINES)
def test_the_changed_lines_give_the_new_text(old, new):
    assert apply_edits(old, list(changed_lines(old, new))) == new
