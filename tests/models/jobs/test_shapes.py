"""Every shape in every kind of place, on real weights."""

import ast
import re

import pytest

from lacuna.jobs.writing.faults import penalty_of
from lacuna.languages.python import PYTHON
from lacuna.model.types import Task
from tests.helpers import fill_of, gap_over, run

SENTENCE = r"[A-Z][^.!?\n]+[.!?]"
TOTAL = "def total(numbers):\n    result = 0\n    for number in numbers:\n        result += number\n    return result\n"


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("The old man walked to the [[gap:word]] and bought bread.", r"[a-z]+"),
        ("[[gap:word]] is the capital of France.", r"[A-Z]\w+"),
        ("The capital of France is [[gap:word]]", r"\w+"),
        ("It was a beau[[gap]] day, warm and sunny.", "tiful"),
        ("It was a beau[[gap:word]]ul day.", "tif"),
        ("Tom was hungry. [[gap:sentence]] He ate it all.", SENTENCE),
        ("Tom was hungry.[[gap:sentence]]He ate it all.", f" {SENTENCE} "),
        ("Tom was hungry. [[gap:sentence]]. He ate it all.", r"[A-Z][^.!?]+"),
        ("Tom was hungry. [[gap]] He ate it all.", SENTENCE),
        ("[[gap]] He ate it all.", SENTENCE),
        ("Tom was hungry. [[gap]]", SENTENCE),
        ("Tom was hungry.\n\n[[gap]]\n\nHe slept well.", f"{SENTENCE}( {SENTENCE}){{2,}}"),
        ("Roses are red,\n[[gap:line]]\nSugar is sweet.", r"\S.*"),
        ("x = [[gap:line]]\nprint(x)\n", r"\S.*"),
        ("def add(a, b):\n    [[gap:line]]\n", r"return .*"),
        ("function add(a, b) {\n[[gap:line]]\n}\n", r"  (  )?\S.*;"),
        ("package main\n\nfunc add(a, b int) int {\n[[gap:line]]\n}\n", r"\treturn .*"),
    ],
)
def test_a_fill_has_its_shape(base, text, pattern):
    assert re.fullmatch(pattern, fill_of(base, text))


def test_a_line_finds_its_own_indentation_and_length(base):
    line = fill_of(base, TOTAL.replace("        result += number", "[[gap:line]]"))
    assert re.fullmatch(r" {8}result \+= \S.*", line)


@pytest.mark.parametrize("tokens", [1, 5, 17, 40])
def test_a_counted_gap_has_that_many_tokens(base, tokens):
    frames, reply = run(base, f"The harbour was [[gap:{tokens}]] that night.", steps=3)
    assert len(frames[-1].gaps[0].pieces) == reply.stats.tokens == tokens
    assert max(sum(piece.state == "noise" for piece in frame.gaps[0].pieces) for frame in frames) <= 16


def test_a_block_parses_and_keeps_crlf(base):
    text = TOTAL.replace("\n", "\r\n")
    loop = "    for number in numbers:\r\n        result += number\r\n"
    frames, reply = run(base, text, gaps=[gap_over(text, loop)])
    assert re.fullmatch(r"(    .*\r\n)+", "".join(piece.text for piece in frames[-1].gaps[0].pieces))
    assert "\n" not in reply.text.replace("\r\n", "")
    assert ast.parse(reply.text).body


def test_a_block_marker_gives_lines_that_parse(base):
    _, reply = run(base, "def mean(xs):\n[[gap:block]]\n    return total / len(xs)\n")
    assert re.match(r"    total = ", reply.edits[0].text)
    assert ast.parse(reply.text).body


def test_a_selection_keeps_the_spaces_at_its_edges(base):
    text = "The xyzzy sat on the mat."
    assert re.fullmatch(r" \S(.*\S)? ", fill_of(base, text, gaps=[gap_over(text, " xyzzy ")]))


def test_sound_code_wins_among_many_undefined_names(base):
    text = "log(alpha, beta, gamma, delta, epsilon)\nprint(max([[gap]]))\n"
    (edit,) = run(base, text)[1].edits
    assert all(ast.parse(text.replace("[[gap]]", candidate.text)).body for candidate in (edit, *edit.alternatives))


@pytest.mark.parametrize(
    ("line", "is_pointless"),
    [("x = x", True), ("if a == a:", True), ("return f(a, b)", True), ("x = x + 1", False), ("return f(b, a)", False)],
)
def test_code_that_does_nothing_is_penalised(line, is_pointless):
    after = "\n            print(a, b, x)\n" if line.endswith(":") else "\n    print(a, b, x)\n"
    task = Task("def f(a: list[int], b=2, x=0):\n    if a:\n        ", after, "line", "python")
    assert (penalty_of(task, PYTHON, line.replace("b)", "b, x)")) > 0) == is_pointless


@pytest.mark.parametrize(
    ("before", "masked", "after", "shape", "pattern"),
    [
        ("He bought ", "granite ", "and milk.", "word", r"\w+ "),
        ("He bought", " granite", " and milk.", "word", r" \w+"),
        ("He bought ", "granite ", "and milk.", 1, r"\S+ "),
        ("Tom was hungry. ", "Xq zzv. ", "He ate it all.", "sentence", f"{SENTENCE} "),
        ("def add(a, b):\n", "    total = 0 - 0\n", "    return total\n", "line", r"    \S.*\n"),
        ("Roses are red,\r\n", "Xq zzv\r\n", "Sugar is sweet.", "line", r"\S[^\r\n]*\r\n"),
    ],
)
def test_a_mask_with_a_shape_keeps_the_white_space_at_its_edges(base, before, masked, after, shape, pattern):
    gap = {"start": len(before), "end": len(before + masked), "shape": shape}
    (edit,) = run(base, before + masked + after, gaps=[gap])[1].edits
    assert re.fullmatch(pattern, edit.text)


@pytest.mark.parametrize("pieces", [["bought", None, None], ["bought", " tea", None]])
def test_a_part_written_fill_gets_the_words_that_it_lacks(base, pieces):
    reply = run(base, "He _ at the shop.", gaps=[{"start": 3, "end": 4, "pieces": pieces}], words=["tea"])[1]
    assert reply.text.startswith("He bought")
    assert re.findall(r"\btea\b", reply.text) == ["tea"]
