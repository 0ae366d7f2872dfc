import pytest

from editor.document import Gap
from editor.markers import find_markers
from editor.request import MOST_CHARACTERS, parse_fill_request
from model.errors import InputError


def test_markers_give_their_place_and_shape():
    assert find_markers("🦊[[gap]] [[gap:line]][[[gap:12]]]") == [Gap(1, 8), Gap(9, 21, "line"), Gap(22, 32, 12)]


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
    request = parse_fill_request({"text": "a [[gap:wrod]] b", "gaps": [{"start": 15, "end": 16, "shape": "3"}]})
    assert request.gaps == (Gap(15, 16, 3),)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([], "JSON object"),
        ({}, "'text' is missing"),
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
        ({"text": "a [[gap]]", "steps": 0}, "'steps'"),
    ],
)
def test_a_bad_request_names_its_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        parse_fill_request(body)
