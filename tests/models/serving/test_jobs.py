"""Each job with a served model, and no guide."""

import pytest

from tests.standin import standing_in

AREA = "def area(width, height):\n    return width * height\n"


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("llama.cpp", '\n    Multiply the two sides of a rectangle.\n    """'),
        (
            "openai",
            '```python\ndef area(width, height):\n    """Multiply the two sides of a rectangle.\n\n    More."""',
        ),
        ("mercury", "Multiply the two sides of a rectangle."),
    ],
)
def test_a_docstring_is_the_served_models(tiny, kind, answer):
    with standing_in(kind, answer) as server:
        (edit,) = server.editor(tiny).docstrings(AREA, steps=4).edits
    assert '"""Multiply the two sides of a rectangle.' in edit.text
    assert edit.origin == "served"


@pytest.mark.parametrize(
    "answer",
    [
        "Sure! Here is the code:\n\n```js\nfunction area(width, height) {\n  return width * height;\n}\n```\nDone.",
        "function area(width, height) {\n  return width * height;\n}",
    ],
)
def test_a_translation_comes_without_its_fence_and_chatter(tiny, answer):
    with standing_in("openai", answer) as server:
        reply = server.editor(tiny).rewrite(AREA, instruction="Translate to JavaScript")
    assert reply.text.split() == ["function", "area(width,", "height)", "{", "return", "width", "*", "height;", "}"]


@pytest.mark.parametrize("ending", ["</text>\n\nAnything else?", "</text", "</\n", ""])
def test_no_part_of_a_closing_tag_stays_in_an_answer(tiny, ending):
    with standing_in("llama.cpp", f"Please send the report.{ending}") as server:
        reply = server.editor(tiny).rewrite("Send the report.", instruction="Make it polite", language="prose")
    assert reply.text == "Please send the report."


def test_proofread_only_flags_what_the_served_model_alone_would_change(base):
    text = "The committee met in room 12 on Monday. She gave the `rep0rt` to the new manager.\n"
    answer = "The committee met in room 13 on Monday.\nShe gave the `report` to the old manager.</text>"
    with standing_in("llama.cpp", answer) as server:
        editor = server.editor(base)
        replies = [editor.proofread(text, language="markdown") for _ in range(2)]
    for reply in replies:
        assert reply.text == text
        assert [(text[it.start : it.end], it.text) for it in reply.flags] == [("new", "old")]
    assert len(server.asked) == 1
