"""Faults that other infilling tools have had, on real weights. Those of the page are in test_page.py."""

import ast
import re

import pytest

from tests.helpers import Watched, fill_of, gap_over, run

CONTROL_TOKEN = re.compile(r"\[(MASK|PAD|SEP|CLS|UNK|unused\d+)\]|<\|\w+\|>|\|\|\|")


def shown(frames):
    return ["".join(piece.text for piece in gap.pieces) for frame in frames for gap in frame.gaps]


def test_only_the_gap_changes(base):
    _, reply = run(base, "The [[gap]] sat down.")
    (edit,) = reply.edits
    assert (edit.start, edit.end) == (4, 11)
    assert edit.text == edit.text.strip() != ""
    assert reply.text == f"The {edit.text} sat down."


def test_a_gap_gets_three_distinct_scored_candidates(base):
    (edit,) = run(base, "We had [[gap]] for lunch.")[1].edits
    candidates = [edit, *edit.alternatives]
    scores = [candidate.score for candidate in candidates]
    assert len({candidate.text for candidate in candidates}) == len(candidates) >= 3
    assert len({len(candidate.text.split()) for candidate in candidates}) > 1
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score <= 1 for score in scores)


def test_near_gaps_agree(base):
    parameter, use = run(base, "def f([[gap]]): return [[gap]] * 2")[1].edits
    assert parameter.text.isidentifier()
    assert use.text == parameter.text


def test_padding_does_not_flood_a_long_gap(base):
    frames, reply = run(base, "def area(r):\n    return [[gap:48]]\n")
    assert reply.stats.tokens == 48
    assert not any(CONTROL_TOKEN.search(text) or "\xa0" in text for text in shown(frames))
    assert len(re.sub(r"\s", "", reply.edits[0].text)) >= 32


def test_line_breaks_do_not_flood_a_paragraph(base):
    paragraph = fill_of(base, "She opened the door. [[gap:paragraph]] Then she ran.")
    assert "\n" not in paragraph
    assert len(re.findall(r"[A-Z][^.!?]+[.!?]", paragraph)) >= 3


def test_few_steps_do_not_stutter(base):
    _, reply = run(base, "The harbour was [[gap:16]] that night.", steps=4)
    assert reply.stats.tokens == 16
    assert not re.search(r"\b(\w+)\W+\1\W+\1\b", reply.text.lower())


def test_a_gap_inside_a_token_gains_no_space(base):
    assert run(base, "ret[[gap]]n 1")[1].text == "return 1"
    assert run(base, "ret[[gap]]n 1", language="python")[1].text == "return 1"


def test_leading_spaces_stay(base):
    assert re.fullmatch(r"   y = (?!\[\[gap)\S.*", run(base, "   y = [[gap]]")[1].text)


def test_crlf_gives_the_same_fill_and_is_kept(base):
    expected = fill_of(base, "a = 1\nb = [[gap]]\n")
    assert "\n" not in expected
    assert run(base, "a = 1\r\nb = [[gap]]\r\n")[1].text == f"a = 1\r\nb = {expected}\r\n"


def test_a_line_among_tabs_starts_with_a_tab(base):
    assert re.fullmatch(r"\t\S.*", fill_of(base, "if ok:\n[[gap:line]]\n\tdone()"))


def test_offsets_are_code_points(base):
    watched = Watched(base)
    frames, reply = run(watched, "# 🦊𝔸\nn = 1", gaps=[{"start": 9, "end": 10}])
    ((frozen, live),) = watched.reads
    seen = b"".join(base.vocabulary.pieces[token] for token in frozen[0] + live[0] + frozen[1]).decode()
    assert seen == "# 🦊𝔸\nn ="
    assert {(gap.start, gap.end) for frame in frames for gap in frame.gaps} == {(9, 10)}
    assert reply.text.startswith("# 🦊𝔸\nn = ")


def test_no_frame_cuts_a_character(base):
    frames, reply = run(base, '名前 = "東京[[gap]]"')
    assert reply.edits[0].text
    for text in [*shown(frames), reply.text]:
        assert "\ufffd" not in text
        assert text.encode().decode() == text


def test_the_suffix_is_not_repeated(base):
    text = f"print(max({fill_of(base, 'print(max([[gap]]))')}))"
    assert text.count("(") == text.count(")")
    assert ast.parse(text).body


def test_a_literal_special_token_stays_text(base):
    watched = Watched(base)
    _, reply = run(watched, 's = "<|endoftext|>"; n = [[gap]]')
    ((frozen, _),) = watched.reads
    assert all(base.vocabulary.pieces[token] for token in frozen[0][1:])
    assert reply.text == f's = "<|endoftext|>"; n = {reply.edits[0].text}'


def test_a_mask_refilled_with_its_old_text_is_no_edit(base):
    text = "The capital of France is Paris."
    _, reply = run(base, text, gaps=[gap_over(text, "Paris")])
    assert (reply.edits, reply.stats.tokens) == ((), 1)
    assert reply.text == text


@pytest.mark.parametrize("code", ["export interface Source<out T> {\n  next(): T;\n}\n", 'export type * from "./a";\n'])
def test_fix_leaves_newer_syntax_alone(base, code):
    assert run(base, code, "fix", language="typescript")[1].text == code


def test_fix_only_suggests_for_syntax_that_it_has_never_met(base):
    reply = run(base, code := "interface Source<fresh T> {\n  next(): T;\n}\n", "fix", language="typescript")[1]
    assert (reply.text, "may be newer syntax" in reply.notes[0]) == (code, True)
    assert not any("//" in suggestion.text for suggestion in reply.suggestions)


@pytest.mark.parametrize("with_guide", [False, True])
def test_a_fill_takes_the_file_s_own_indentation(base, guide, with_guide):
    code = "def count(items):\n   n = 0\n   for item in items:\n[[gap:line]]\n   return n\n"
    (edit,) = run(base, code, guide=guide if with_guide else None)[1].edits
    assert all(re.match(r" {6}\S", each.text) for each in (edit, *edit.alternatives))


@pytest.mark.parametrize("with_guide", [False, True])
def test_a_no_break_space_is_a_space(base, guide, with_guide):
    text = run(base, "We had\xa0[[gap]]\xa0for lunch.", guide=guide if with_guide else None)[1].text
    assert re.fullmatch(r"We had\xa0\S(.*\S)?\xa0for lunch\.", text)


def test_a_docstring_after_a_form_feed_is_valid(tiny):
    (function,) = ast.parse(run(tiny, "def f():\n\f    return 1\n", "docstrings", language="python")[1].text).body
    assert ast.get_docstring(function)
