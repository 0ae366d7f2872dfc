"""Docstrings, instructions and proofreading with a guide."""

import ast
import re

import pytest

from benchmarks.instructions import passes, read_cases
from lacuna.model.calibration import calibration_for
from lacuna.model.loading.catalog import DEFAULT_GUIDE
from lacuna.model.types import Likelihood
from tests.helpers import run
from tests.reciting import Reciting

SCALE = "def scale(year, factor, unit=10):\n    return year * factor * unit\n"


def describing(stops_after="", unsure_of="", **descriptions):
    def recite(before):
        line = before.rpartition("\n")[2].strip(' ":')
        return [descriptions.get(line or ("result" if "Returns" in before else "summary"), "")]

    def score(prompt, texts, interrupt):
        for text in texts:
            words = list(re.finditer(r"\w+", text))
            may_stop = text[:-1] in guide.recited or words[-1][0] == stops_after
            nats = [*(-5.0 * (word[0] == unsure_of) for word in words), 0.0 if may_stop else -9.0]
            yield Likelihood((*(word.end() for word in words), len(text)), tuple(nats))

    guide = Reciting(recite)
    guide.score = score
    return guide


SOUND = {
    "summary": "Multiply a year",
    "year": "A count of days",
    "factor": "The multiplier",
    "unit": "A step",
    "result": "The product",
}


def docstring_by(denoiser, guide, code=SCALE):
    return ast.get_docstring(ast.parse(run(denoiser, code, "docstrings", guide=guide)[1].text).body[0])


@pytest.mark.everyday
def test_a_real_guide_documents_without_touching_the_code(base, guide):
    frames, reply = run(base, SCALE + SCALE.replace("scale", "grow"), "docstrings", guide=guide)
    functions = ast.parse(reply.text).body
    assert all(ast.get_docstring(function) for function in functions)
    assert [ast.unparse(function.body[1]) for function in functions] == ["return year * factor * unit"] * 2
    assert [frame.progress for frame in frames if frame.phase == "done"] == [0, 0.5]


@pytest.mark.parametrize(
    "description",
    ["The year's year", "The year value", "From 0 to 255", "Passed to parse_date", "An optional date", "The date (of"],
)
def test_one_empty_or_unfounded_description_leaves_the_summary_alone(tiny, description):
    assert docstring_by(tiny, describing(**SOUND | {"year": description})) == "Multiply a year."


@pytest.mark.parametrize(("unit", "is_kept"), [("A step, defaults to 10", True), ("A step, defaults to 5", False)])
def test_a_default_is_checked_against_the_signature(tiny, unit, is_kept):
    assert ("Args:" in docstring_by(tiny, describing(**SOUND | {"unit": unit}))) == is_kept


def test_a_doc_comment_has_all_its_entries_or_none(tiny):
    script = "function scale(year, factor) { return year * factor; }\n"
    guide = Reciting(lambda before: ["" if "@param year" in before else "Multiply some numbers"])
    assert run(tiny, script, "docstrings", guide=guide)[1].text == f"/**\n * Multiply some numbers.\n */\n{script}"


def test_a_guessed_type_and_a_guessed_range_are_left_out(tiny):
    said = {"year": "A count of days (1-365)", "result": "str: the product"}
    written = docstring_by(tiny, describing(stops_after="days", **SOUND | said))
    assert written.startswith("Multiply a year.\n\nArgs:\n    year: A count of days.\n    factor: The mul")
    assert written.endswith("Returns:\n    The product.")


def test_a_repeated_description_is_no_description(tiny):
    assert docstring_by(tiny, describing(**SOUND | {"year": SOUND["factor"]})) == "Multiply a year."


def test_an_unsure_description_is_left_out(tiny):
    guide = describing(**SOUND)
    assert "Args:" in docstring_by(tiny, guide)
    guide.log_probability = -5.0
    assert docstring_by(tiny, guide) == "Multiply a year."


@pytest.mark.parametrize(
    ("code", "summary", "kept"),
    [
        ("def left(self):\n    return self.limit - len(self.calls)\n", "Count the calls left of 60", "left"),
        ("def take(args):\n    return args.pop()\n", "Pop the last argument for parse_all", "argument"),
        ("def paths(scheme):\n    return SCHEMES[scheme]\n", "Returns the Lisbon paths", ""),
        ("def visit(node) -> None:\n    walk(node)\n", "Returns the leaves of the node", ""),
        ("def visit(node):\n    walk(node)\n", "Walk the node in Lisbon", "node"),
        ("def seek(place):\n    raise ValueError(place)\n", "Move to the place", ""),
        ("def seek(place):\n    raise ValueError(place)\n", "Raise an error in Lisbon", "error"),
        ("def seek(place):\n    pass\n", "Do nothing with the place", "place"),
    ],
)
def test_what_the_code_does_not_bear_out_is_cut_off(tiny, code, summary, kept):
    guide = describing(stops_after=kept, unsure_of="Lisbon", summary=summary)
    assert docstring_by(tiny, guide, code) == (f"{summary.partition(kept)[0]}{kept}." if kept else None)


@pytest.mark.parametrize(("own", "other"), [("Multiplies", "Multiply"), ("Multiply", "Multiplies")])
def test_a_docstring_is_like_the_file_s_own(tiny, own, other):
    others = "".join(f'def f{n}(a):\n    """{own} by {n}."""\n' for n in range(3))
    guide = describing(**SOUND)
    recite = guide.recite
    guide.recite = lambda it: [f"{other} a year", f"{own} a year"] if it.endswith('"""') else recite(it)
    assert docstring_by(tiny, guide, SCALE + others) == f"{own} a year."
    assert "Args:" in docstring_by(
        tiny, guide, SCALE + others.replace('2."', '2.\n\n    Args:\n        a: One.\n    "')
    )


def test_the_guide_sees_the_class_and_the_callers_and_no_other_docstring(tiny):
    code = 'class Jar:\n    "Holds jam."\n    def grow(self, by):\n        self.size += by\n\njar.grow(by=litres)\n'
    run(tiny, code, "docstrings", guide=(guide := describing(**SOUND)))
    (request,) = guide.prompts[0].turns
    assert [part in request for part in ("class Jar:", "jar.grow(by=litres)", "jam")] == [True, True, False]


def test_without_a_sound_summary_nothing_is_said(tiny):
    reply = run(tiny, SCALE, "docstrings", guide=describing(summary="Calls parse_date"))[1]
    assert (reply.text, "Nothing sure could be said of scale" in reply.notes[0]) == (SCALE, True)
    assert '"Calls parse_date" mentions parse_date, which is not in the code' in reply.notes[0]


def test_entries_that_are_left_out_are_noted(tiny):
    reply = run(tiny, SCALE, "docstrings", guide=describing(**SOUND | {"factor": "The factor"}))[1]
    assert reply.notes == ("Nothing sure could be said of factor in scale, so the summary stands alone.",)


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("javascript", "function f(a) { return a; }\n", " * @param a - Some whole numbers.\n * @returns Some odd"),
        ("java", "class A { int f(int a) { return a; } }\n", "@param a some whole numbers\n"),
        ("go", "package a\n\nfunc F() {}\n", "// F some whole numbers.\n"),
        ("rust", "fn f(a: u8) -> Result<u8> { Ok(a) }\n", "Returns an error if some odd numbers.\n"),
        ("python", "def f(a):\n    return a\n", "Returns\n    -------\n    Some odd numbers\n        Some odd"),
    ],
)
def test_each_language_keeps_its_form(tiny, language, code, expected):
    guide = Reciting(lambda before: [f'Some {"odd" if "eturn" in before else "whole"} numbers. More */ """'])
    assert expected in run(tiny, code, "docstrings", guide=guide, language=language, style="numpy")[1].text


def test_a_free_rewrite_keeps_numbers_and_negations(base):
    assert "1.2" in run(base, "y = price * 1.2 + tax\n", "rewrite", language="python", strength=1)[1].text
    assert " not " in run(base, "We will not give you a refund.", "rewrite", strength=1)[1].text


def test_proofreading_takes_the_guide_s_grammar_and_leaves_names_and_code(base):
    text = "She have went to Pariss with `teh_code` yesterday."
    guide = Reciting(lambda _: [" She went to Paris with `the_code` yesterday."])
    guide.calibration_beside = lambda _: calibration_for(guide=DEFAULT_GUIDE)
    guide.score = lambda _, texts, interrupt: [
        Likelihood((1,), (-20.0 * ("She ha" in each.rpartition("Corrected:")[2]),)) for each in texts
    ]
    assert run(base, text, "proofread", guide=guide)[1].text == text.replace("have ", "")


@pytest.mark.everyday
def test_a_real_guide_leaves_correct_text_alone(base, guide):
    text = "The train left at noon, and we waved until it was gone."
    assert run(base, text, "proofread", guide=guide)[1].text == text
    # This guide has no calibration of its own, so it only flags.
    reply = run(base, text.replace("until", "untill"), "proofread", guide=guide)[1]
    assert (reply.edits, [flag.text for flag in reply.flags]) == ((), ["until"])


def test_no_benchmark_case_passes_unedited():
    assert [case["ask"] for case in read_cases() if passes(case["old"], case)] == []
