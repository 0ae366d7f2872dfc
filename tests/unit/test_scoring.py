import json

import pytest

from lacuna.jobs.fix.suspect import KINDS
from lacuna.jobs.scoring import Scorer, shares_of, with_rivals
from lacuna.model.calibration import calibration_for, calibration_path
from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL, SHIPPED_DENOISER, SMALL_GUIDE


def test_a_feature_without_a_weight_is_an_error_that_names_it():
    scorer = Scorer({"bias": -1.0, "gain": 0.5, "doubt": 2.0})
    assert scorer.chance({"gain": 2.0}) == 0.5
    with pytest.raises(KeyError, match="no weight for length"):
        scorer.merit({"gain": 2.0, "length": 0.0})


@pytest.mark.parametrize("models", [(DEFAULT_MODEL, "other"), ("other", DEFAULT_GUIDE), ("other", None)])
def test_a_model_borrows_weights_and_never_a_threshold(models):
    lender = calibration_for(guide=models[1] and DEFAULT_GUIDE)
    own, borrowed = (Scorer(each.proofread) for each in (lender, calibration_for(*models)))
    assert borrowed.chance({}) == own.chance({})
    assert (own.is_sure(1.0), borrowed.is_sure(1.0)) == (True, False)


@pytest.mark.parametrize("guide", [None, DEFAULT_GUIDE, SMALL_GUIDE])
def test_the_shipped_denoiser_has_its_own_weights_for_every_feature_of_a_slip(guide):
    own, plain = (calibration_for(name, guide).proofread for name in (SHIPPED_DENOISER, DEFAULT_MODEL))
    assert own != plain
    assert own.keys() == plain.keys() >= {"threshold", "doubled_denoiser"}


@pytest.mark.parametrize("guide", [None, DEFAULT_GUIDE, SMALL_GUIDE])
def test_every_kind_of_repair_has_its_weights(guide):
    calibration = calibration_for(guide=guide)
    assert {f"is_{kind}" for kind in KINDS} <= calibration.fix.keys() & calibration.shortlist.keys()
    assert Scorer(calibration.fix).is_sure(0.9)


def test_every_shipped_calibration_has_a_version_and_its_sources():
    shipped = [json.loads(path.read_bytes()) for path in calibration_path("any").parent.glob("*.json")]
    assert [(each["version"], bool(each["fitted_on"])) for each in shipped] == [(1, True)] * 6


@pytest.mark.parametrize("chance", [0.1, 0.6, 0.99])
def test_rivals_never_beat_the_winner_nor_sum_past_one(chance):
    scores = with_rivals(chance, shares_of([0.0, 1.0, -0.5, -3.0]))
    assert scores[0] == chance == pytest.approx(max(scores))
    assert sum(scores) <= 1 + 1e-9
