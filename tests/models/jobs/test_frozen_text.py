import pytest
from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st

from tests.helpers import run

AWKWARD = ["\n", "\r\n", "\r", "\t", "    ", " ", "\ufeff", "\ufffd", "\x00", "\u2028", "e\u0301", "🦊", "東京", "\xa0"]
LITERALS = ["[MASK]", "[[gap]]", "[[gap:", "<script>", "def f(x):", "It rained.", "return", "(", '"""', "{"]
FRAGMENTS = ["\ndef g(a):\n\treturn a + 1\n", "class A:", "function f(é) {", "}", "# teh end\n", " The the cat i saw."]
TEXTS = st.lists(st.text(max_size=6) | st.sampled_from(AWKWARD + LITERALS), max_size=16).map("".join)
SHAPES = st.sampled_from([None, None, None, "word", "sentence", "paragraph", "line", "block", 1, 3, 20])


@st.composite
def requests(draw):
    text = draw(TEXTS) + "x" + draw(TEXTS)
    offsets = sorted(draw(st.lists(st.integers(0, len(text)), min_size=2, max_size=6)))
    ranges = sorted(set(zip(offsets[::2], offsets[1::2], strict=False)))
    return {
        "text": text,
        "gaps": [{"start": start, "end": end, "shape": draw(SHAPES)} for start, end in ranges],
        "language": draw(st.sampled_from([None, "prose", "python", "javascript", "c"])),
        "seed": draw(st.integers(0, 3)),
        "steps": draw(st.sampled_from([1, 2, 3, 9])),
    }


@pytest.mark.slow
@seed(2)
@settings(max_examples=100, deadline=None, database=None)
@given(request=requests())
def test_text_outside_gaps_is_identical(tiny, request):
    frames, reply = run(tiny, **request)

    # What the last frame showed for each gap, between the user's own text, is the whole result.
    last_shown = {(gap.start, gap.end): gap.pieces for frame in frames for gap in frame.gaps}
    edits = {(edit.start, edit.end): edit.text for edit in reply.edits}
    guarded = edits.values() if any("broken the code" in note for note in reply.notes or ()) else ()
    text, expected, position = request["text"], "", 0
    for gap in request["gaps"]:
        place = (gap["start"], gap["end"])
        assert all(piece.state == "settled" for piece in last_shown[place])
        # In code, the last guard may have put an alternative in its place.
        if place in edits and edits[place] not in guarded:
            assert edits[place] == "".join(piece.text for piece in last_shown[place])
        expected += text[position : gap["start"]] + edits.pop(place, text[gap["start"] : gap["end"]])
        position = gap["end"]
    assert not edits
    assert reply.text.encode() == (expected + text[position:]).encode()


@pytest.mark.slow
@seed(3)
@settings(max_examples=60, deadline=None, database=None)
@given(
    parts=st.lists(st.sampled_from(AWKWARD + LITERALS + FRAGMENTS), min_size=1, max_size=10),
    job=st.sampled_from(["fix", "docstrings", "proofread", "rewrite"]),
    language=st.sampled_from(["python", "javascript", "prose"]),
)
def test_every_job_ends_in_edits_that_lie_apart_in_the_text(tiny, parts, job, language):
    assume(language != "prose" or job in ("proofread", "rewrite"))
    text = "".join(parts) + "x"
    _, reply = run(tiny, text, job, language=language, steps=1)
    assert reply.edits or reply.notes, "a job that changes nothing says why"
    edges = [0, *(edge for edit in reply.edits for edge in (edit.start, edit.end)), len(text)]
    assert edges == sorted(edges)
    kept = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    assert reply.text == "".join(part + edit.text for part, edit in zip(kept, reply.edits, strict=False)) + kept[-1]
