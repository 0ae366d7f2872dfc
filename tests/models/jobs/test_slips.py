"""What Proofread makes of a change that the models are sure of. The models are scripted."""

import pytest

from lacuna import Edit
from lacuna.jobs.proofread.corrections import Corrections
from lacuna.jobs.proofread.likeness import other_article
from lacuna.jobs.proofread.slips import has_close_call
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.model.calibration import calibration_for
from lacuna.model.loading.catalog import DEFAULT_GUIDE
from lacuna.model.passage import Passage
from lacuna.model.types import Likelihood
from tests.helpers import Scripted, Watched, editor_with, run
from tests.reciting import Reciting


@pytest.fixture
def proofread(tiny, monkeypatch):
    """The guide writes `written`. Both models like a version by how near it is to the nearest of `rights`."""

    def call(text, written, *rights, also_liked="", is_calibrated=True, nats=30.0, denoiser=tiny, **options):
        def merit(version):
            return -nats / 2 * min(len(set(version.split()) ^ set(right.split())) for right in rights or [written])

        def score(_, texts, interrupt):
            """They come in pairs: up to a change, with it and without."""
            liked = (each.rpartition("Corrected:")[2].split()[-2:] for each in texts)
            return [
                Likelihood((1,), (0.0 if " ".join(words) in f"{written} {also_liked}" else -nats,)) for words in liked
            ]

        def ratios(passage, versions, stride):
            return [merit(version) - merit(passage.text) for version in versions]

        guide = Reciting(lambda _: [f" {written}"])
        guide.score = score
        guide.calibration_beside = lambda _: calibration_for(guide=DEFAULT_GUIDE if is_calibrated else "other")
        monkeypatch.setattr(Passage, "log_likelihood_ratios", ratios)
        return run(denoiser, text, "proofread", guide=guide, **options)[1]

    return call


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("We meet on Wendesday or in Febuary.", "We meet on Wednesday or in February."),
        ("She left the Comittee early.", "She left the Committee early."),
        ("It helps alot today.", "It helps a lot today."),
        ("Thankyou for the letter.", "Thank you for the letter."),
        ("It is a sum which maybe too much.", "It is a sum which may be too much."),
        ("We went to gether.", "We went together."),
        ("She left with out him.", "She left without him."),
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


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("We receive it.", "We received it."),
        ("It is late.", "It was late."),
        ("She wept with wild abandonment today.", "She wept with wild abandon today."),
    ],
)
def test_a_likelier_tense_or_word_is_no_mistake_unless_the_models_are_sure(proofread, monkeypatch, text, written):
    monkeypatch.setattr(Scorer, "chance", lambda *_: 0.8)
    reply = proofread(text, written, nats=3.0)
    assert (reply.text, [flag.reason.endswith("right as it is") for flag in reply.flags]) == (text, [True])
    assert proofread(text, written, nats=9.0).text == written


@pytest.mark.parametrize("written", ["Please log in in the morning.", "Please log in the morning."])
def test_the_guide_decides_on_a_doubled_word_that_the_denoiser_did_not_expect(tiny, written):
    guide = Reciting(lambda _: [f" {written}"])
    guide.calibration_beside = lambda _: calibration_for(guide=DEFAULT_GUIDE)
    guide.score = lambda _, texts, interrupt: [
        Likelihood((1,), (0.0 if each.rpartition("Corrected: ")[2] in written else -10.0,)) for each in texts
    ]
    assert run(reading(tiny), "Please log in in the morning.", "proofread", guide=guide)[1].text == written


def test_a_rare_word_that_is_a_key_from_a_common_one_is_doubted_even_in_a_clean_text(proofread, tiny):
    denoiser = reading(tiny, masked={" if": 0.6, " whether": 0.3})
    text, right = (f"{CLEAN * 6}Tell me {word} you agree." for word in ("wether", "whether"))
    reply = proofread(text, "Tell me whether you agree.", denoiser=denoiser)
    assert (reply.text, [edit.kind for edit in reply.edits]) == (right, ["spelling"])


def test_short_comments_in_another_language_are_passed_over(proofread):
    code = "# Adresse du client\naddress = load()\n\n# Liste des objets\nitems = []\n"
    reply = proofread(code, "List des objets", language="python")
    assert (reply.text, "2 sentences in another language" in reply.notes[-1]) == (code, True)


def test_a_guide_with_no_calibration_of_its_own_only_flags(proofread):
    text, right = "We recieve the the letters.", "We receive the letters."
    assert proofread(text, right).text == right
    reply = proofread(text, right, is_calibrated=False)
    assert (reply.text, [flag.kind for flag in reply.flags]) == (text, ["spelling", "repetition"])
    assert "not tuned" in reply.notes[0]


def test_grammar_is_weighed_with_the_spelling_mended(tiny, monkeypatch):
    def merit(version):
        return 20.0 * ("Wednesday" in version) + 9.0 * (("It's" in version) == ("Wednesday" in version))

    monkeypatch.setattr(
        Passage, "log_likelihood_ratios", lambda it, texts, _: [merit(t) - merit(it.text) for t in texts]
    )
    denoiser = reading(tiny, {"Its": {"Its": 0.99, "It": 0.001}}, {"It": 0.3, "Its": 0.3, " Wednesday": 0.3})
    assert run(denoiser, "Its important on Wendesday.", "proofread")[1].text == "It's important on Wednesday."


def reading(tiny, doubted=None, masked=None):
    """A denoiser that is sure of each token that it sees, but for the `doubted` ones."""

    def script(texts, row):
        is_masked = texts[row] == tiny.vocabulary.texts[tiny.vocabulary.mask]
        return (masked or {}) if is_masked else (doubted or {}).get(texts[row], {texts[row]: 0.9999})

    denoiser = Scripted(tiny.vocabulary, script)
    denoiser.doubts_what_it_sees = True
    return Watched(denoiser)


CLEAN = "The rain had stopped by noon, and the children ran to the yard.\n\nWe had all waited for that since dawn.\n\n"


def texts_read(watched):
    return [watched.vocabulary.decode(query.spans[0][1:-1]) for query in watched.queries]


def test_a_clean_sentence_is_read_once_and_only_a_close_call_goes_to_the_guide(tiny):
    denoiser = reading(tiny, {" then": {" then": 0.99, " than": 0.005}}, {" than": 0.9})
    guide = Reciting(lambda before: [before.rpartition("Sentence: ")[2].partition("\n")[0].replace("then", "than")])
    later = ["The dog slept.", "He is older then me.", "The cat slept."]
    run(denoiser, CLEAN + "\n\n".join(later), "proofread", guide=guide)
    masked = [query.rows for query in denoiser.queries if tiny.vocabulary.mask in query.spans[0]]
    assert [text for text in texts_read(denoiser) if "slept" in text] == later[::2]
    assert masked[0] == (4,)
    assert [any(sentence in each for each in guide.recited) for sentence in later] == [False, True, False]


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ({"fit": -4.0, "denoiser": 9.0}, True),
        ({"fit": -4.0, "denoiser": 9.0, "is_derived": True}, False),
        ({"fit": 0.0, "denoiser": -1.0, "is_for_common": True}, True),
        ({"fit": 0.0, "denoiser": 9.0, "is_for_common": True}, False),
    ],
)
def test_a_spelling_whose_looks_and_sense_disagree_is_a_close_call(features, expected):
    slip = Proposal((Edit(0, 9, "decencies", 0.0),), "spelling", features, "denoiser")
    assert has_close_call([slip], Scorer(calibration_for().proofread)) == expected


@pytest.mark.parametrize(("nats", "expected"), [(-1.0, True), (-5.0, False)])
def test_an_apostrophe_that_the_denoiser_barely_prefers_is_a_close_call(nats, expected):
    slip = Proposal((Edit(0, 4, "its", 0.0),), "apostrophe", {"denoiser": nats}, "denoiser")
    assert has_close_call([slip], Scorer(calibration_for().proofread)) == expected


@pytest.mark.parametrize("article", ["a", "an"])
@pytest.mark.parametrize("word", ["historic", "herb", "unanimous", "and", "SQL"])
def test_no_rule_picks_an_article_where_the_spelling_does_not_show_the_sound(article, word):
    assert other_article(article, word) is None


def test_after_an_edit_only_its_sentence_is_read_again(tiny):
    editor = editor_with(denoiser := reading(tiny))
    text = f"{CLEAN}We left the the shop."
    first = editor.proofread(text)
    denoiser.queries.clear()
    second = editor.proofread(text.replace("since dawn", "for hours"))
    assert texts_read(denoiser) == ["We had all waited for that for hours."]
    assert [reply.text.endswith("We left the shop.") for reply in (first, second)] == [True, True]


def test_a_denoiser_that_only_copies_has_every_word_masked(tiny):
    denoiser = reading(tiny, masked={" than": 0.9})
    denoiser.doubts_what_it_sees = False
    assert run(denoiser, "He is older then me.", "proofread")[1].text == "He is older than me."
