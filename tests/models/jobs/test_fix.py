import ast

import pytest

from lacuna.errors import InputError
from lacuna.languages.detection import language_named
from lacuna.verify.syntax import first_error
from tests.helpers import GAP_TOKENS, Watched, gap_over, run, with_constants

CORRECT = '''def largest(numbers):
    """Return the largest of the numbers."""
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
'''
BUGGY = CORRECT.replace("return best", "return numbers")
OTHER = "\n\ndef twice(x):\n    return x * 2\n"


def versions(text, reply):
    return [text[: found.start] + found.text + text[found.end :] for found in reply.suggestions]


def test_a_bug_is_found_shown_and_suggested(base):
    frames, reply = run(base, BUGGY, "fix")
    hottest = max(reply.heat, key=lambda spot: spot.value)
    assert (reply.text, versions(BUGGY, reply)[0]) == (BUGGY, CORRECT)
    assert hottest.start > BUGGY.rindex("return")
    assert any(frame.heat for frame in frames)
    scores = [found.score for found in reply.suggestions]
    assert scores == sorted(scores, reverse=True)
    assert len({ast.dump(ast.parse(version)) for version in [BUGGY, *versions(BUGGY, reply)]}) == 6


def test_correct_code_is_left_alone(base):
    _, reply = run(base, CORRECT, "fix")
    assert (reply.text, reply.edits, reply.suggestions) == (CORRECT, (), ())
    assert (reply.finding.level, reply.notes[0]) == ("none", "No bug was found.")


def test_a_fix_keeps_tabs_and_crlf(base):
    buggy, correct = (text.replace("    ", "\t").replace("\n", "\r\n") for text in (BUGGY, CORRECT))
    assert versions(buggy, run(base, buggy, "fix")[1])[0] == correct


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("in numbers:", "in numbers"),
        ("numbers[0]", "numbers[0"),
        ("    return best", "     return best"),
        ("(numbers):", "(numbers)):"),
        ("return best", "retrun best"),
    ],
)
def test_a_syntax_error_is_mended(base, right, wrong):
    assert run(base, CORRECT.replace(right, wrong), "fix")[1].text == CORRECT


def test_a_syntax_error_in_javascript_is_mended(base):
    correct = "function add(a, b) {\n  console.log(a, b);\n  return a + b;\n}\n"
    assert run(base, correct.replace("b);", "b;"), "fix")[1].text == correct


@pytest.mark.parametrize(
    ("code", "language"),
    [("def first[T](xs: list[T]):\n    return xs[0]\n", "python"), ("let a: Cat = 1;", "javascript")],
)
def test_newer_syntax_or_another_dialect_is_no_syntax_error(code, language):
    assert first_error(code, language_named(language)) is None


def test_a_selection_or_a_traceback_narrows_the_search(base):
    text = BUGGY + OTHER
    report = 'Traceback (most recent call last):\n  File "m.py", line 99, in twice\n    return x * 2\nTypeError: no'
    for fields in ({"selection": gap_over(text, OTHER)}, {"traceback": report}):
        _, reply = run(base, text, "fix", **fields)
        assert reply.heat
        assert all(found.start >= len(BUGGY) for found in (*reply.suggestions, *reply.heat))


def test_a_traceback_of_other_code_is_refused(tiny):
    with pytest.raises(InputError, match="names no line"):
        run(tiny, BUGGY, "fix", traceback='File "other.py", line 1, in f\n    something_else()')


def test_several_syntax_errors_are_mended_in_one_run(base):
    broken = CORRECT.replace("in numbers:", "in numbers").replace("numbers[0]", "numbers[0").replace("best:", "best")
    assert run(base, broken, "fix")[1].text == CORRECT


def test_the_heat_spares_new_names_and_messages(base):
    code = 'def check(qty):\n    zorp = qty * 2\n    print(f"Flurb {zorp} wug", "Snarf it")\n    return zorp\n'
    frames, _ = run(base, code, "fix")
    heat = [spot for frame in frames for spot in frame.heat or ()]
    spared = [gap_over(code, word) for word in ("zorp", "Flurb", "wug", "Snarf")]
    assert heat
    assert not any(spot.start < word["end"] and word["start"] < spot.end for spot in heat for word in spared)


@pytest.mark.everyday
def test_the_guide_drafts_and_ranks(base, guide):
    frames, reply = run(base, BUGGY, "fix", guide=guide)
    assert CORRECT in versions(BUGGY, reply)
    assert any(piece.by == "guide" for frame in frames for gap in frame.gaps for piece in gap.pieces)
    assert next(n for n, frame in enumerate(frames) if frame.heat) < [frame.phase for frame in frames].index("rank")


def test_a_long_file_is_scanned_function_by_function_with_progress(tiny):
    frames, _ = run(tiny, "".join(OTHER.replace("twice", f"f{n}") for n in range(6)), "fix")
    progress = [frame.progress for frame in frames]
    assert sum(frame.heat is not None for frame in frames) == 6
    assert progress == sorted(progress)


def test_a_trained_denoiser_reads_a_long_file_once_and_unmasked(base):
    words = "\n".join(["    Words that no pass needs."] * 6)
    other = f'def f{{}}(x):\n    """Twice.\n\n{words}\n    """\n    return x * 2\n\n\n'
    text = "".join(map(other.format, range(20))) + BUGGY + "\n\n" + "".join(map(other.format, range(20, 30)))
    (trained := Watched(base)).gap_tokens = GAP_TOKENS
    frames, reply = run(trained, text, "fix")
    read = "".join(base.vocabulary.decode(query.spans[0]) for query in trained.queries)
    assert all(base.vocabulary.mask not in query.spans[0] for query in trained.queries)
    assert (read.count("return x * 2"), read.count("return numbers"), "no pass needs" in read) == (30, 1, False)
    heat = [text[spot.start : spot.end] for frame in frames for spot in frame.heat or ()]
    assert heat
    assert set(heat) <= {"best", "number", "numbers"}
    assert reply.text == text


def test_no_repair_takes_a_variable_s_name_from_its_declaration(tiny):
    code = "class A {\n    int f(int other) {\n        int total = other + 1;\n        return total;\n    }\n}\n"
    naming = with_constants(with_constants(tiny, "shortlist", is_name=50.0), "fix", is_name=50.0)
    found = versions(code, run(naming, code, "fix", language="java")[1])
    assert found
    assert all("int total =" in version for version in found if "return total" in version)
