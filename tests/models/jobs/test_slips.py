"""What Proofread makes of a change that the models are sure of. The models are scripted."""

from dataclasses import replace

import pytest

from lacuna import Edit
from lacuna.jobs.proofread.corrections import Corrections
from lacuna.jobs.scoring import Proposal
from lacuna.model.passage import Passage
from lacuna.model.types import Likelihood
from tests.helpers import run
from tests.reciting import Reciting


@pytest.fixture
def proofread(tiny, monkeypatch):
    """The guide writes `written`. Both models like a version by how near it is to the nearest of `rights`."""

    def call(text, written, *rights, also_liked="", is_calibrated=True, **options):
        def merit(version):
            return -30.0 * min(len(set(version.split()) ^ set(right.split())) for right in rights or [written])

        def score(_, texts, interrupt):
            """They come in pairs: up to a change, with it and without."""
            liked = (each.rpartition("Corrected:")[2].split()[-2:] for each in texts)
            return [
                Likelihood((1,), (0.0 if " ".join(words) in f"{written} {also_liked}" else -30.0,)) for words in liked
            ]

        def ratios(passage, versions, stride):
            return [merit(version) - merit(passage.text) for version in versions]

        guide = Reciting(lambda _: [f" {written}"])
        guide.score = score
        if not is_calibrated:
            weights = {name: value for name, value in guide.calibration.proofread.items() if name != "threshold"}
            guide.calibration = replace(guide.calibration, proofread=weights)
        monkeypatch.setattr(Passage, "log_likelihood_ratios", ratios)
        return run(tiny, text, "proofread", guide=guide, **options)[1]

    return call


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("We meet on Wendesday or in Febuary.", "We meet on Wednesday or in February."),
        ("She left the Comittee early.", "She left the Committee early."),
        ("It helps alot today.", "It helps a lot today."),
        ("Thankyou for the letter.", "Thank you for the letter."),
    ],
)
def test_a_capital_or_a_lost_space_hides_no_slip(proofread, text, right):
    assert proofread(text, right).text == right


@pytest.mark.parametrize(
    ("text", "written"),
    [("Thanks,\nMichal", "Thanks, Michael"), ("Dawid sent it.", "David sent it."), ("Stefen left.", "Stefan left.")],
)
def test_one_name_for_another_is_only_flagged(proofread, text, written):
    reply = proofread(text, written)
    assert (reply.text, [flag.reason for flag in reply.flags]) == (
        text,
        ["not in the dictionary, but it may be a name"],
    )


@pytest.mark.parametrize("pair", [("I am", "I'm"), ("I cannot be", "I can't be"), ("I will not be", "I won't be")])
def test_register_is_no_mistake(proofread, pair):
    for text, written in (pair, pair[::-1]):
        reply = proofread(f"{text} sorry.", f"{written} sorry.")
        assert (reply.edits, reply.flags) == ((), ())


@pytest.mark.parametrize(("noun", "is_kept"), [("chapter", False), ("senses", True)])
def test_a_change_that_undoes_another_is_left_out(proofread, monkeypatch, noun, is_kept):
    text = "The opening chapters, in particular, has a real sense of place."
    span = (12, 20) if noun == "chapter" else (48, 53)
    proposal = Proposal((Edit(*span, noun, 0.0),), "form", {}, "denoiser")
    monkeypatch.setattr(Corrections, "proposed", lambda _: [proposal])
    by_guide = text.replace("has", "have")
    rights = [proposal.applied_to(text).replace("has", "have")] if is_kept else [by_guide, proposal.applied_to(text)]
    reply = proofread(text, by_guide, *rights, also_liked=f"opening {noun}, {noun} of")
    assert (reply.text, reply.flags) == (rights[0], ())


def test_short_comments_in_another_language_are_passed_over(proofread):
    code = "# Adresse du client\naddress = load()\n\n# Liste des objets\nitems = []\n"
    reply = proofread(code, "List des objets", language="python")
    assert (reply.text, "2 sentences in another language" in reply.notes[-1]) == (code, True)


def test_a_guide_with_no_calibration_of_its_own_only_flags(proofread):
    text, right = "We recieve the the letters.", "We receive the letters."
    assert proofread(text, right).text == right
    reply = proofread(text, right, is_calibrated=False)
    assert (reply.text, [flag.kind for flag in reply.flags]) == (text, ["spelling", "repetition"])
    assert "no calibration" in reply.notes[0]
