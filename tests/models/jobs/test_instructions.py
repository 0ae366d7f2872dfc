import pytest

from lacuna.errors import InputError
from tests.helpers import Answering, Watched, gap_over, run

LONG = "[MASK] stays. " + " ".join(f"Line {letter} is über 🦊." for letter in "abcdefghijkl")


def test_a_long_answer_is_written_in_blocks_and_replaces_only_the_selection(tiny):
    watched, text = Watched(Answering(tiny.vocabulary, LONG)), "Before. [MASK] stays. After.\n"
    frames, reply = run(watched, text, "rewrite", instruction="Add a list", selection=gap_over(text, " [MASK] stays. "))
    assert reply.text == f"Before. {LONG} After.\n"
    assert reply.notes is None
    assert len(watched.reads) == -(-(len(tiny.vocabulary.encode(LONG)) + 1) // 32) > 2
    prompts = [frozen[0] for frozen, _ in watched.reads]
    assert tiny.vocabulary.mask not in prompts[-1]
    assert prompts[-1][: len(prompts[1])] == prompts[1]
    shown = [piece for frame in frames for gap in frame.gaps for piece in gap.pieces]
    assert {piece.state for piece in shown} == {"noise", "settled"}
    assert not any("\ufffd" in piece.text for piece in shown)


def test_fenced_code_comes_back_in_the_file_s_own_indentation_and_line_ends(tiny):
    text = "def f(xs):\r\n\tfor x in xs:\r\n\t\tprint(x)\r\n\treturn xs\r\n"
    denoiser = Answering(tiny.vocabulary, "Sure!\n```python\nif xs:\n    print(*xs)\n```\nThat is all.")
    _, reply = run(
        denoiser, text, "rewrite", instruction="No loop", selection=gap_over(text, "for x in xs:\r\n\t\tprint(x)\r\n")
    )
    assert reply.text == "def f(xs):\r\n\tif xs:\r\n\t\tprint(*xs)\r\n\treturn xs\r\n"


def test_an_empty_document_is_written_from_nothing(tiny):
    assert run(Answering(tiny.vocabulary, "Once."), "", "rewrite", instruction="A story")[1].text == "Once."
    with pytest.raises(InputError, match=r"cannot write from an instruction alone.*Qwen3"):
        run(tiny, "", "rewrite", instruction="A story")


@pytest.mark.parametrize(
    ("answer", "note"),
    [("x = (", "syntax error"), ("x = 1", "nothing new"), ("x = 1" + " + 1" * 400, "ran out of room")],
)
def test_a_doubtful_answer_comes_with_a_note(tiny, answer, note):
    _, reply = run(
        Answering(tiny.vocabulary, answer), "x = 1\n", "rewrite", instruction="Go", language="python", steps=1
    )
    assert note in " ".join(reply.notes)


def test_too_long_a_selection_is_refused(tiny):
    with pytest.raises(InputError, match="select less"):
        run(Answering(tiny.vocabulary, "No."), "A word. " * 200, "rewrite", instruction="Go")


@pytest.mark.parametrize(
    ("text", "language", "seen"),
    [
        ("def f(x):\n    y = 2\n    return [[gap]]\n", "python", "    y = 2\n    # zebra stripes\n    return"),
        ("let y = [[gap]];\n", "javascript", "// zebra stripes\nlet y"),
        ("One.\n\nTwo. We saw [[gap]].", "prose", "One.\n\n(zebra stripes)\nTwo."),
    ],
)
def test_a_hint_is_read_and_never_written(tiny, text, language, seen):
    watched = Watched(tiny)
    _, reply = run(watched, text, language=language, instruction="zebra\nstripes", steps=1)
    (before, _), (live,) = watched.reads[0]
    assert seen in tiny.vocabulary.decode(before + live)
    assert ("zebra" in reply.text, reply.text.startswith(text.partition("[[gap]]")[0])) == (False, True)


@pytest.mark.everyday
def test_a_hint_steers_the_real_model(base):
    fills = [
        run(base, "For lunch we had [[gap:word]].", instruction=f"We ate {food}.")[1].text for food in ("pizza", "soup")
    ]
    assert fills == ["For lunch we had pizza.", "For lunch we had soup."]


def test_a_masked_model_says_that_an_instruction_is_only_a_hint(lacuna, tiny_folder, tmp_path):
    (tmp_path / "a.txt").write_text("The cat sat down.\n")
    status, _, err = lacuna("rewrite", tmp_path / "a.txt", "--instruction", "In French", "--model", tiny_folder)
    assert (status, "only a hint" in err, "Qwen3" in err) == (0, True, True)
