import json

import pytest

from lacuna.jobs.fix.suspect import KINDS
from lacuna.jobs.scoring import Scorer, shares_of, with_rivals
from lacuna.model.calibration import calibration_for, calibration_path, guide_calibration_for
from lacuna.model.loading.catalog import DEFAULT_GUIDE, SMALL_GUIDE


def test_a_feature_without_a_weight_is_an_error_that_names_it():
    scorer = Scorer({"bias": -1.0, "gain": 0.5, "doubt": 2.0})
    assert scorer.chance({"gain": 2.0}) == 0.5
    with pytest.raises(KeyError, match="no weight for length"):
        scorer.merit({"gain": 2.0, "length": 0.0})


def test_a_guide_borrows_weights_and_never_a_threshold():
    own, borrowed = (Scorer(each.proofread) for each in (guide_calibration_for(), guide_calibration_for("some/other")))
    assert borrowed.chance({}) == own.chance({})
    assert (own.is_sure(1.0), borrowed.is_sure(1.0)) == (True, False)


@pytest.mark.parametrize("calibration", [calibration_for(), *map(guide_calibration_for, (DEFAULT_GUIDE, SMALL_GUIDE))])
def test_every_kind_of_repair_has_its_weights(calibration):
    assert {f"is_{kind}" for kind in KINDS} <= calibration.fix.keys() & calibration.shortlist.keys()
    assert Scorer(calibration.fix).is_sure(0.9)


def test_every_shipped_calibration_has_a_version_and_its_sources():
    shipped = [json.loads(path.read_bytes()) for path in calibration_path("any").parent.glob("*.json")]
    assert [(each["version"], bool(each["fitted_on"])) for each in shipped] == [(1, True)] * 3


@pytest.mark.parametrize("chance", [0.1, 0.6, 0.99])
def test_rivals_never_beat_the_winner_nor_sum_past_one(chance):
    scores = with_rivals(chance, shares_of([0.0, 1.0, -0.5, -3.0]))
    assert scores[0] == chance == pytest.approx(max(scores))
    assert sum(scores) <= 1 + 1e-9
