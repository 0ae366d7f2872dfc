"""Proofreading, on real weights."""

import pytest

from lacuna import InputError
from lacuna.model.calibration import calibration_for
from lacuna.model.inference import Inference
from tests.helpers import BASE, Watched, run

LATEX = "We recieve the values.\n\\begin{minted}{python}\nfor val in vals:\n    print(val)\n\\end{minted}\n"


def proofread(base, text, **fields):
    return run(base, text, "proofread", **fields)[1]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("//go:build linux && cgo\n\npackage main\n", "a.go"),
        ("package text\n\n// dedent removes the common margin.\nfunc dedent(s string) string { return s }\n", "a.go"),
        ("Install it::\n\n   pip install mdurl\n", "a.rst"),
        ("Install it::\n\n   pip install mdurl\n", None),
        ("The skarn-lords drank their morrin, and a kelpling sang.", None),
        ("Ask anika or raj.", None),
        ("mdurl\nnumpy\n", "requirements.txt"),
    ],
)
def test_what_is_right_stays(base, text, name):
    assert proofread(base, text, filename=name).text.lower() == text.lower()


@pytest.mark.parametrize(
    ("text", "mends"),
    [
        (LATEX, "recieve>receive"),
        ("It doesnt' start, and we couldnt' call.", "doesnt'>doesn't couldnt'>couldn't"),
        ("Sorry, im late and ive lost the key.", "im>I'm ive>I've"),
        ("We recieve [teh docs](guide.md) today.", "recieve>receive teh>the"),
        ("The fee rose from $40 becuase of the new shedule to $55.", "becuase>because shedule>schedule"),
        (
            "Dear Sam,\n\n    I recieved your leter.\n\n\tIt was wonderfull.",
            "recieved>received leter>letter wonderfull>wonderful",
        ),
        ("Hi Sam,\n\nHere are the detials:\n\nwhen: Friday\nwhere: office\n\nThanks,\nAl", "detials>details"),
        ("Plese see the plan.", "Plese>Please"),
        ("# The Begining of the Jounrey", "Begining>Beginning Jounrey>Journey"),
        ("It was _definately_ her.", "definately>definitely"),
        ("She took her mothr’s coat.", "mothr>mother"),
        ("“It’s late,” she said. “I dont care.”", "dont>don’t"),
    ],
)
def test_slips_are_mended(base, text, mends):
    edits = proofread(base, text).edits
    assert " ".join(f"{text[edit.start : edit.end]}>{edit.text}" for edit in edits) == mends
    assert all(edit.reason and edit.kind in ("spelling", "apostrophe") and 0.5 <= edit.score < 1 for edit in edits)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("It was a honest mistake, and an useful one.", "It was an honest mistake, and a useful one."),
        ("A elephant met an zebra.", "An elephant met a zebra."),
        ("It is a one-way street.", None),
        ("We shared a honeymoon, an heir and a euro.", None),
        ("If a exceeds b, swap them.", None),
        ("Save it as an mpeg file.", None),
    ],
)
def test_an_article_agrees_with_the_next_sound(base, text, right):
    assert proofread(base, text).text == (right or text)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("What the trouble is is a broken seal. Please log in in the morning.", None),
        ("We gave her her coat.", None),
        ("By then he had had enough of it.", None),
        ("We have had had three letters from him.", "We have had three letters from him."),
        ("There is no no file of that name.", "There is no file of that name."),
    ],
)
def test_the_denoiser_judges_a_doubled_word(base, text, right):
    assert proofread(base, text).text == (right or text)


def test_a_denoiser_with_no_calibration_of_its_own_only_flags(base):
    (unlent := Watched(base)).calibration = calibration_for(BASE)
    text = "He told us the way. We listened. We paid. We went to the the libary, and we dont regret it."
    reply = proofread(unlent, text)
    assert (reply.text, reply.edits) == (text, ())
    assert {"", "library", "don't"} <= {flag.text for flag in reply.flags}
    assert reply.notes[0].startswith("Proofread is not tuned for this denoiser")


def test_kinds_and_words_can_be_left_out(base):
    text = "We walked to the the libary."
    assert [edit.kind for edit in proofread(base, text).edits] == ["repetition", "spelling"]
    assert proofread(base, text, ignore=["repetition"]).text == "We walked to the the library."
    assert proofread(base, text, dictionary=["Libary"]).text == "We walked to the libary."
    with pytest.raises(InputError, match="ignore"):
        proofread(base, text, ignore=["style"])


def test_a_repeated_word_and_an_odd_name_are_flagged_and_not_changed(base):
    text = "We recieve letters from Katherine.\r\nThey recieve gifts from Katherine, said Katharine."
    reply = proofread(base, text)
    flagged = [(text[flag.start : flag.end], flag.text) for flag in reply.flags]
    assert (reply.text, flagged) == (text, [("recieve", "receive")] * 2 + [("Katharine", "Katherine")])


def test_a_heading_that_a_link_names_is_flagged_and_not_changed(base):
    text = "See [the setup steps](#instalation).\n\n## Instalation\n"
    reply = proofread(base, text, filename="a.md")
    assert (reply.text, [(it.text, "link" in it.reason) for it in reply.flags]) == (text, [("Installation", True)])


def test_a_comment_is_mended_and_the_data_beside_it_is_not(base):
    data = "INSERT INTO a VALUES ('It\\'s\n-- see the libary');\nCOPY a FROM stdin;\n1\tIt's -- see the libary\n\\.\n"
    reply = proofread(base, f"{data}-- We recieve the rows.\n", filename="a.sql")
    assert [(it.start, it.text) for it in (*reply.edits, *reply.flags)] == [(len(f"{data}-- We "), "receive")]


def test_what_is_passed_over_is_said(base):
    assert proofread(base, "The train left at noon.").notes == ("No mistake was found.",)
    assert proofread(base, "The train left at noon.\n\n```\nteh\nteh\n```\n").notes == (
        "Passed over 2 lines of code or markup.",
        "Nothing to change in the 5 words that were read.",
    )


def test_the_command_takes_a_folder_s_prose_with_its_words_and_the_user_s(lacuna, tmp_path, monkeypatch):
    files = {
        "requirements.txt": "mdurl\nnumpy\n",
        "a.py": "def wierd():\n    pass\n",
        "a.md": "We went to the libary becuase of the wierd noise.\n",
        ".config/lacuna/dictionary.txt": "# format 1\r\nlibary\r\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    status, _, said = lacuna("proofread", tmp_path, "--write", "--model", BASE)
    files["a.md"] = files["a.md"].replace("becuase", "because")
    assert (status, {name: (tmp_path / name).read_bytes().decode() for name in files}) == (0, files)
    assert "1 file not known to hold prose" in said
    assert "line 1: changed 'becuase' to 'because': not in the dictionary [spelling]" in said
    (tmp_path / "newer").write_text("# format 2\n")
    assert "newer Lacuna" in lacuna("proofread", tmp_path, "--dictionary", tmp_path / "newer")[2]


def test_passages_that_are_read_together_share_a_pass_and_keep_their_own_answers(tiny):
    model, texts = Inference(tiny, lambda: None), ["One fish swam by.", "Two birds sat on the long wall."]
    alone = [[it.challenge() for it in model.passage(None, text, "").glance()] for text in texts]
    passages = [first := model.passage(None, texts[0], ""), model.passage(None, texts[1], "", first)]
    for passage in passages:
        passage.expect_glance()
    assert [it.challenge() for it in first.glance()] == pytest.approx(alone[0], abs=0.05)
    passes = model.passes
    assert [it.challenge() for it in passages[1].glance()] == pytest.approx(alone[1], abs=0.05)
    assert model.passes == passes
