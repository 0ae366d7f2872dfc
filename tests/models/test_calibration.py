import json
import sys
from dataclasses import replace

import pytest

from benchmarks import calibrate, calibrate_fix
from lacuna import Lacuna
from lacuna.model import calibration
from lacuna.model.calibration import calibration_for
from lacuna.model.loading.choice import Choice
from tests.helpers import BASE, Watched, run

CODE = "def largest(numbers):\n    best = numbers[0]\n    for number in numbers:\n        if number > best:\n"
BODY = "            best = number\n    return {}\n"


def with_constants(denoiser, part, **constants):
    watched, usual = Watched(denoiser), denoiser.calibration
    watched.calibration = replace(usual, **{part: {**getattr(usual, part), **constants}})
    return watched


def test_each_part_steers_its_job(base):
    text = "Tom was hungry, so he ate [[gap]] at noon."
    short, long = (run(with_constants(base, "length", phrase=weight), text)[1] for weight in (-20, 20))
    assert (short.stats.tokens, long.stats.tokens) == (1, 5)
    for job, text, constants in [
        ("fix", CODE + BODY.format("numbers"), {"threshold": 1.0}),
        ("proofread", "We went to the libary.", {"spelling": 99.0}),
    ]:
        assert run(base, text, job)[1].edits
        assert not run(with_constants(base, job, **constants), text, job)[1].edits


@pytest.fixture
def fitted(tmp_path, monkeypatch, base):
    """Runs the command on these rows, in a Lacuna whose calibrations lie in a folder of their own."""
    usual = calibration.calibration_path("ModernBERT-large")
    (tmp_path / "calibrations").mkdir()
    (tmp_path / "calibrations" / usual.name).write_bytes(usual.read_bytes())
    monkeypatch.setattr(calibration, "files", lambda package: tmp_path)

    def fit(command, flags, rows, start=base):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        with monkeypatch.context() as patch:
            patch.setattr(Choice, "load", lambda choice, report: start)
            patch.setattr(sys, "argv", ["", "--model", BASE, "--skip", "0", *flags, str(tmp_path / "rows.jsonl")])
            command.main()
        return calibration_for(BASE)

    return fit


def test_the_command_mends_a_margin_and_only_that_model_gets_it(fitted, base, monkeypatch, tiny_folder):
    rows = [{"source": "We walked to the the old station .", "references": ["We walked to the old station ."]}]
    timid = next(
        margin
        for margin in range(40)
        if not run(with_constants(base, "proofread", doubled=margin), rows[0]["source"], "proofread")[1].edits
    )
    found = fitted(calibrate, ["--proofreading"], rows, with_constants(base, "proofread", doubled=timid))
    assert found.proofread == {**base.calibration.proofread, "doubled": timid - 1.5}
    assert (found.length, found.fitted_on["proofreading"]) == (base.calibration.length, f"rows 1 to 1, with {BASE}")
    assert Lacuna(tiny_folder)._engine.load().calibration == base.calibration != found


def test_the_regression_learns_which_repair_passes(fitted, base):
    row = {"task_id": "Python/0", "prompt": CODE, "test": "assert largest([1, 3, 2]) == 3"}
    row |= {"buggy_solution": BODY.format("numbers"), "canonical_solution": BODY.format("best")}
    found = fitted(
        calibrate_fix, ["--guide", "none"], [row], with_constants(base, "fix", denoiser_new=-5.0, doubt=-5.0)
    )
    (refitted := Watched(base)).calibration = found
    _, reply = run(refitted, CODE + row["buggy_solution"], "fix")
    assert reply.text == CODE + row["canonical_solution"]
