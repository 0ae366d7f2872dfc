import json
import re
from random import Random

import nbformat
import pytest

from lacuna import Edit, InputError, Reply
from lacuna.events import Stats
from lacuna.jobs.guard import guarded
from lacuna.jobs.prose import Prose
from lacuna.languages.python import PYTHON
from lacuna.text.document import apply_edits
from lacuna.text.files import text_file
from lacuna.text.notebooks import Notebook, checked_json
from lacuna.verify.syntax import Problems, problems_in
from tests.helpers import gap_over, run
from tests.reciting import Reciting

SOURCES = [
    ("markdown", '# Title\n\nSay "é" 🦊 here.'),
    ("code", "import math\n!ls data\n%time root = math.sqrt(2)\n"),
    ("raw", "raw words"),
    ("code", "%%bash\nls"),
    ("code", ""),
    ("code", "def f(x):\n\treturn x  # \\n"),
]
R_KERNEL = {"kernelspec": {"display_name": "R", "language": "R", "name": "ir"}}
STYLES = [{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {"separators": (",", ":")}]


def notebook(sources=SOURCES, split=True, metadata=None, **style):
    cells = [
        {"cell_type": kind, "id": f"c{number}", "metadata": {}, "source": text.splitlines(True) if split else text}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, text) in enumerate(sources)
    ]
    return json.dumps({"cells": cells, "metadata": metadata or {}, "nbformat": 4, "nbformat_minor": 5}, **style) + "\n"


def sources_of(text):
    nbformat.validate(read := nbformat.reads(text, nbformat.NO_CONVERT))
    return [cell.source for cell in read.cells]


def test_the_script_holds_python_and_markdown_alone():
    script = text_file("a.ipynb", notebook().encode()).decoded.text
    assert script.startswith('# %% cell 1 [markdown]\n# # Title\n#\n# Say "é" 🦊 here.\n\n# %% cell 2\nimport math\n')
    assert ("raw words" in script, "bash" in script, "# %% cell 6\ndef" in script) == (False, False, True)


@pytest.mark.parametrize("split", [True, False])
@pytest.mark.parametrize("style", STYLES)
def test_random_edits_change_their_cell_and_no_other_byte(style, split):
    random, text = Random(0), notebook(split=split, **style)
    own = Notebook(text, "It")
    assert own.written(own.script) == text
    for _ in range(150):
        number = random.choice([0, 1, 4, 5])
        kind, old = SOURCES[number]
        start, end = sorted(random.choices(range(len(old) + 1), k=2))
        new = (
            old[:start] + "".join(random.choices(["a", "\n", '"', "\\", "é", "🦊"], k=random.randrange(4))) + old[end:]
        )
        wanted = [*SOURCES[:number], (kind, new), *SOURCES[number + 1 :]]
        written = own.written(Notebook(notebook(wanted), "It").script)
        assert ["".join(cell["source"]) for cell in json.loads(written)["cells"]] == [source for _, source in wanted]
        first, last = text.index(f'"c{number}"'), text.index(f'"c{number + 1}"' if number < 5 else '"nbformat"')
        assert (written[:first], written[last - len(text) :]) == (text[:first], text[last:])


def test_a_line_is_added_as_jupyter_would_write_it():
    own = Notebook(notebook(indent=1), "It")
    wanted = [(kind, text.replace("!ls", "x = 1\n!ls")) for kind, text in SOURCES]
    assert own.written(own.script.replace("!ls", "x = 1\n!ls")) == notebook(wanted, indent=1)


@pytest.mark.parametrize("content", [b"", b"{", b'{"worksheets": []}', b'{"cells": [1]}', b'{"cells": []} x'])
def test_a_broken_notebook_is_refused(content):
    with pytest.raises(InputError, match="not a valid notebook"):
        text_file("a.ipynb", content)


def test_a_merge_conflict_in_a_notebook_is_named_by_its_line():
    with pytest.raises(InputError, match="JSON breaks at line 3"):
        text_file("a.ipynb", notebook(indent=1).replace("[\n", "[\n<<<<<<< HEAD\n", 1).encode())


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("# %% cell 2\n", "", "put the line '# %% cell 2' back"),
        ("# %% cell 6\n", "", "put the line '# %% cell 6' back"),
        (" [markdown]", "", "put the line '# %% cell 1 [markdown]' back"),
        ("!ls", "# %% cell 9\n!ls", "remove the added line '# %% cell 9'"),
        ("!ls", "# %% cell 2\n!ls", "remove the added line '# %% cell 2'"),
        ("# %% cell 1", "{\n# %% cell 1", "move what is above '# %% cell 1 [markdown]'"),
    ],
)
def test_a_script_whose_cells_are_not_the_notebooks_is_not_saved(old, new, advice):
    file = text_file("a.ipynb", notebook().encode())
    with pytest.raises(InputError, match=re.escape(advice)):
        file.encode(file.decoded.text.replace(old, new))


@pytest.mark.parametrize("text", ["{", '{"a": 1}', notebook() + "x = 1"])
def test_only_a_notebooks_json_may_replace_a_notebook(text):
    with pytest.raises(InputError, match="not a notebook's JSON"):
        checked_json(text)


def test_the_breaks_between_cells_are_no_part_of_them():
    own = Notebook(notebook([("code", "a\r\nb"), ("code", "c\r"), ("code", "d")]), "It")
    script = own.script.replace("b\n", "b\nx\r\n").removesuffix("\nd\n")
    assert sources_of(own.written(script)) == ["a\r\nb\nx", "c\r", ""]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (notebook(), "cell 3 (raw text); cell 4 (run by %%bash)"),
        (notebook(metadata=R_KERNEL), "cells 2, 4–6 (R code); cell 3 (raw text)"),
        (notebook([("raw", ""), ("code", "")] * 10), "cells 1, 3, 5, 7, 9, 11, 13, 15 and 2 more (raw text)"),
        ('{"cells": [{"cell_type": "poll"}]}', "cell 1 (an unknown kind)"),
        (notebook(SOURCES[:2]), ""),
    ],
)
def test_the_cells_that_are_left_out_are_named_with_the_reason(text, named):
    assert Notebook(text, "It").unshown.partition(": ")[2].removesuffix(".") == named


def test_a_request_is_told_which_cells_were_left_out(tiny):
    cells = [("code", "x <- 1"), ("markdown", "We had [[gap:word]].")]
    assert "cell 1 (R code)" in run(tiny, notebook(cells, metadata=R_KERNEL), filename="a.ipynb")[1].notes[-1]
    with pytest.raises(InputError, match=r"no cell that Lacuna can edit.*cell 1 \(R code\)"):
        run(tiny, notebook(cells[:1], metadata=R_KERNEL), "proofread", filename="a.ipynb")


@pytest.mark.parametrize("old", ["[[gap:line]]", "y = 0"])
def test_a_request_may_hold_the_json(tiny, old):
    text, guide = notebook([("code", "x = 1"), ("code", f"{old}\nprint(y)")], indent=1), Reciting.in_turn('y = x, "a"')
    gaps = None if "[[" in old else [gap_over(text, old) | {"shape": "line"}]
    frames, reply = run(tiny, text, guide=guide, filename="a.ipynb", gaps=gaps)
    assert sources_of(reply.text) == ["x = 1", 'y = x, "a"\nprint(y)']
    assert reply.text == apply_edits(text, reply.edits)
    assert {text[gap.start : gap.end] for frame in frames for gap in frame.gaps} == {old}
    assert "x = 1" in guide.prompts[0].text


@pytest.mark.parametrize(
    "code",
    [
        "``` python\n# no words\nx = 1\n```",
        "- Yes\n\n  ```\n  # no words\n\n  no words\n  ```\n\nYes",
        "    no words",
        "Yes ``a = no(\nno words`` yes",
        "Yes $no words$ yes\n\n$$\nno words\n$$",
    ],
)
def test_a_markdown_cell_is_read_as_markdown(code):
    cells = [("markdown", "```\nno words"), ("markdown", f"Yes\n\n{code}\n\nyes = *yes*\nyes."), ("code", "# Yes")]
    sentences = Prose(Notebook(notebook(cells), "It").script, PYTHON).all_sentences
    assert {each.text[slice(*word)].lower() for each in sentences for word in each.words} == {"yes"}
    assert [each.text for each in sentences[-2:]] == ["yes = yes yes.", "Yes"]


def test_magics_parse_and_are_frozen():
    code = (
        "# %%\n!ls data\nif a:\n    %time b = 2\nnames = !ls\n%timeit f(one,\n  two)\n!pip install \\\n  three four\n"
    )
    assert problems_in(f"a = 1\n{code}", PYTHON) == Problems(0)
    for part in ("data", "b = 2", "# %%", "two", "three", "if a"):
        edit = Edit(*gap_over(code, part).values(), "if c", 1.0)
        reply = Reply(apply_edits(code, [edit]), (edit,), Stats(0, 0, 0))
        assert bool(guarded(reply, code, PYTHON, "syntax", lambda: None).edits) == (part == "if a")


@pytest.mark.parametrize(
    "line", ["len?", "os.path.join??", "?len", "??os.path", "os.*dir*?", "%time?", "! pip list", "!!ls"]
)
def test_asking_for_help_parses_and_is_frozen(line):
    code = f'import os\n{line}\ndef f():\n    """Is it\n    so?\n    """\n'
    assert (problems_in(code, PYTHON).syntax, [it[0] for it in PYTHON.frozen_lines(code)]) == (0, [line])


@pytest.mark.parametrize("job", ["fix", "proofread", "rewrite"])
@pytest.mark.parametrize("filename", ["a.json", "Cargo.lock", "pnpm-lock.yaml"])
def test_data_changes_only_in_a_gap(tiny, job, filename):
    with pytest.raises(InputError, match="only a marked gap"):
        run(tiny, '{"a": 1}', job, filename=filename)
