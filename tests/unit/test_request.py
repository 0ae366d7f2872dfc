import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacuna import Lacuna
from lacuna.errors import InputError
from lacuna.jobs.fill.options import FillOptions
from lacuna.text.document import MOST_CHARACTERS, Gap
from lacuna.text.markers import MARKER, find_markers

BETWEEN = st.lists(st.text(max_size=3) | st.sampled_from(["[", "]]", "[gap", "\r\n", ":"])).map(" ".join)
SHAPES = st.sampled_from([None, "word", "block", 1, 1024])


def test_markers_give_their_place_and_shape():
    gaps = find_markers("🦊[[gap]] [[gap:line]][[[gap:12]]]")
    assert [(gap.start, gap.end, gap.shape) for gap in gaps] == [(1, 8, None), (9, 21, "line"), (22, 32, 12)]


@settings(max_examples=300)
@given(st.lists(st.tuples(BETWEEN, SHAPES), max_size=6), BETWEEN, st.sampled_from(["[[gap]]", "<FILL>", "{{x}}"]))
def test_every_marker_and_nothing_else_is_found(parts, ending, marker):
    text, expected = "", []
    stem = marker.rstrip("]>}")
    for between, shape in parts:
        written = marker if shape is None else f"{stem}:{shape}{marker.removeprefix(stem)}"
        expected.append((len(text + between), len(text + between + written), shape))
        text += between + written
    assert [(gap.start, gap.end, gap.shape) for gap in find_markers(text + ending, marker)] == expected


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["[[gap", "[", "]", "]]", ":", "line", "3", " ", "\n", "🦊"])).map("".join))
def test_any_text_gives_whole_markers_or_a_refusal(text):
    try:
        found = [(gap.start, gap.end) for gap in find_markers(text)]
    except InputError as error:
        assert "malformed" in str(error)  # noqa: PT017
    else:
        assert found == [marker.span() for marker in MARKER.finditer(text)]


def test_another_marker_leaves_the_usual_one_as_text():
    gaps = FillOptions(marker="???").gaps_in("Write [[gap:wrod]] or ??? here.")
    assert [(gap.start, gap.end) for gap in gaps] == [(22, 25)]


@pytest.mark.parametrize("text", ["[[gap, 1]]", "[[gap], [1]]", "[[gap_size]]", "[[gap year]]", "[[gap] for gap in g]"])
def test_nested_lists_and_wiki_links_are_not_markers(text):
    assert find_markers(text) == []


@pytest.mark.parametrize(
    "marker", ["[[gap:wrod]]", "[[gap:]]", "[[gap:0]]", "[[gap:-1]]", "[[gap:1025]]", "[[gap]", "[[gap", "[[gap:line]"]
)
def test_a_malformed_marker_is_refused_with_its_line(marker):
    with pytest.raises(InputError, match="marker on line 2 is malformed"):
        find_markers(f"A [[gap]].\r\nThe {marker} sat down.")


def test_markers_are_plain_text_when_gaps_are_given():
    options = FillOptions(gaps=[{"start": 15, "end": 16, "shape": "3"}])
    assert options.gaps_in("a [[gap:wrod]] b") == (Gap(15, 16, 3),)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": 3}, "'text' is not valid"),
        ({"text": " \n"}, "empty"),
        ({"text": "No marker."}, "no gap"),
        ({"text": "a [[gap]]", "gaps": []}, "no gap"),
        ({"text": "a\ud800 [[gap]]"}, "surrogate"),
        ({"text": "a" * MOST_CHARACTERS + "[[gap]]"}, "at most"),
        ({"text": "[[gap]] " * 257}, "257 gaps"),
        ({"text": "abc", "gaps": [{"start": 2, "end": 4}]}, "out of range"),
        ({"text": "abc", "gaps": [{"start": 2, "end": 1}]}, "out of range"),
        ({"text": "abc", "gaps": [{"start": 0, "end": 2}, {"start": 1, "end": 3}]}, "overlap"),
        ({"text": "abc", "gaps": [{"start": 1, "end": 1}, {"start": 1, "end": 1}]}, "overlap"),
        ({"text": "abc", "gaps": [{"start": 1}]}, "'gaps.0.end' is missing"),
        ({"text": "abc", "gaps": [{"start": 0, "end": 1, "shape": "poem"}]}, "'poem' is not a gap shape"),
        ({"text": "a [[gap]]", "language": "klingon"}, "'klingon' is not a known language"),
        ({"text": "a [[gap]]", "seed": "1"}, "'seed'"),
        ({"text": "a [[gap]]", "temperature": float("nan")}, "'temperature'"),
        ({"text": "a [[gap]]", "step": 2}, "no option 'step'"),
        ({"text": "a [[gap]]", "test": "true"}, "is a function"),
        ({"text": "abc", "gaps": [3]}, "should be an object"),
        ({"text": "a [[gap]]", "steps": 0}, "'steps'"),
        ({"text": "a [[gap]]", "marker": " "}, "marker is empty"),
        ({"text": "a [[gap]] [[gap]]", "words": ["owl"]}, "need one gap"),
        ({"text": "a [[gap:3]]", "words": ["owl"]}, "free length"),
        ({"text": "a [[gap]]", "words": ["a\nb"]}, "a word or a short phrase"),
        ({"text": "ab", "gaps": [{"start": 0, "end": 1, "pieces": [None] * 1025}]}, "at most 1024"),
        ({"text": "ab", "gaps": [{"start": 0, "end": 1, "pieces": ["\ud800"]}]}, "surrogate"),
    ],
)
def test_a_bad_request_names_its_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        Lacuna("never-loaded").stream("fill", **body)
