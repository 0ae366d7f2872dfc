from collections import defaultdict
from random import Random

import pytest

from lacuna.languages import PROSE
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.model.adapters.file import gap_tokens_in
from lacuna.model.training.noising import Noise
from lacuna.model.training.recipe import Example
from lacuna.model.training.rows import CANVAS, FROZEN, ROW_TOKENS, Packer
from lacuna.model.types import SLOTS
from lacuna.training.corpus import training_data
from lacuna.training.examples import SLIPS, Source

CODE = '''def total(rows):
    """Add the rows up. Some are empty."""
    # from nothing
    count = 0
    return count + len(rows)
'''
SCRIPT = "/**\n * Add the rows up.\n */\nconst total = (rows) => rows.length;\n"
STORY = "# The mill\n\nShe walked to the mill. Mr. Low was out.\nIt was raining hard.\n"


def gaps_of(text, language):
    found, source = defaultdict(set), Source(text, language)
    for example in (source.example(Random(seed), 200) for seed in range(300)):
        for start, end, kind in example.gaps:
            found[kind].add(example.text[start:end])
    return found


def test_each_kind_of_gap_has_the_form_that_the_shipped_adapter_learned():
    code, prose = gaps_of(CODE, PYTHON), gaps_of(STORY, PROSE)
    assert code.keys() | prose.keys() == SLOTS.keys()
    assert code["line"] == {"def total(rows):", "    count = 0", "    return count + len(rows)"}
    assert code["summary"] == gaps_of(SCRIPT, JAVASCRIPT)["summary"] == {"Add the rows up."}
    assert "    count = 0\n    return count + len(rows)" in code["block"]
    assert " 0" in code["span"]
    assert prose["sentence"] == {"She walked to the mill.", " Mr. Low was out.", "It was raining hard."}
    assert " mill" in prose["words"]


@pytest.mark.parametrize("line", ["    count = 0", "    count = " + " + ".join("abcdefghijklmnopqrstuvwxyz")])
def test_a_canvas_answers_with_its_text_and_then_ends_unless_it_runs_out(tiny, line):
    words, tokens, before = tiny.vocabulary, gap_tokens_in(tiny.vocabulary), "def total():  # [MASK]\n"
    example = Example(f"{before}{line}\n", [(len(before), len(before + line), "line")], False)
    rows = Packer(words, tokens, SLIPS).rows(lambda *_: example, ["seed"])
    frozen, canvas, copy = ((rows.documents == 0) & (rows.roles == role) for role in (FROZEN, CANVAS, CANVAS + 1))
    assert words.decode(rows.tokens[frozen].tolist()) == f"{before}\n"
    assert (slots := int(canvas.sum())) in SLOTS["line"]
    assert rows.tokens[canvas].tolist() == [tokens.masks["line"]] * slots
    assert rows.targets[canvas].tolist() == [*words.encode(line), *[tokens.end] * slots][:slots]
    assert (rows.positions[copy].equal(rows.positions[canvas]), rows.weights[frozen].any()) == (True, False)


def test_a_wrong_token_is_a_slip_that_a_programmer_could_make(tiny):
    words, slips = tiny.vocabulary, set()
    tokens = words.encode("\nreturn low < high")
    for seed in range(200):
        noisy, weights = Noise(words, SLIPS, -1, Random(seed)).corrupted(tokens, is_prose=False)
        slips |= {words.decode(pair) for *pair, weight in zip(tokens, noisy, weights, strict=True) if weight > 1}
    assert slips == {" low high", " high low", " < >", " < <=", " < >=", " < ==", " < !="}


@pytest.mark.parametrize(
    "text", ["雨" * 3000, "🙂 word. " * 400, "x" * 3000, "a\n" * 900, "a" + "\n" * 900 + "b " * 200]
)
@pytest.mark.parametrize("name", ["odd.md", "odd.py"])
def test_odd_text_makes_whole_rows(tiny, tmp_path, text, name):
    (tmp_path / name).write_text(text if name.endswith(".md") else "\n".join(text[n::20] for n in range(20)), "utf-8")
    data = training_data(tmp_path, {})
    for draw in (data.trained, data.held_out):
        rows = Packer(tiny.vocabulary, gap_tokens_in(tiny.vocabulary), data.slips).rows(draw, "abcdef")
        assert (rows.tokens.shape, rows.weights.any(dim=1).all()) == ((6, ROW_TOKENS), True)


def test_a_share_outweighs_size_and_held_out_text_is_never_trained_on(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text("".join(f"It rained on day {day}.\n" for day in range(100)))
    (tmp_path / "a.py").write_text("".join(f"total_{number} = 1\n" for number in range(2000)))
    data = training_data(tmp_path, {"docs": 70})
    trained, held_out = ([draw(Random(seed), 200) for seed in range(300)] for draw in (data.trained, data.held_out))
    assert sum(example.is_prose for example in trained) == pytest.approx(210, abs=25)
    first, second = ({line for it in side for line in it.text.splitlines()[1:-1]} for side in (trained, held_out))
    assert second
    assert first.isdisjoint(second)
