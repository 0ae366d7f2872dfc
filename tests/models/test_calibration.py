import json
import sys

import pytest

from benchmarks import calibrate
from lacuna import Lacuna
from lacuna.model import calibration
from lacuna.model.calibration import calibration_for
from lacuna.model.loading.choice import Choice
from tests.helpers import BASE, Watched, run, with_constants

CODE = "def largest(numbers):\n    best = numbers[0]\n    for number in numbers:\n        if number > best:\n"
BODY = "            best = number\n    return {}\n"


def test_each_part_steers_its_job(base):
    text = "Tom was hungry, so he ate [[gap]] at noon."
    short, long = (run(with_constants(base, "length", phrase=weight), text)[1] for weight in (-20, 20))
    assert (short.stats.tokens, long.stats.tokens) == (1, 5)
    for least, is_sure in {0.0: True, 1.01: False}.items():
        fixed = run(with_constants(base, "fix", threshold=least), CODE + BODY.format("numbers"), "fix")[1]
        proofread = run(with_constants(base, "proofread", threshold=least), "We went to the libary.", "proofread")[1]
        assert (fixed.finding.level == "likely", bool(proofread.edits)) == (is_sure, is_sure)


@pytest.fixture
def fitted(tmp_path, monkeypatch, base):
    """Runs the command on these rows, in a Lacuna whose calibrations lie in a folder of their own."""
    usual = calibration.calibration_path("ModernBERT-large")
    (tmp_path / "calibrations").mkdir()
    (tmp_path / "calibrations" / usual.name).write_bytes(usual.read_bytes())
    monkeypatch.setattr(calibration, "files", lambda package: tmp_path)

    def fit(job, flags, rows, start=base, suffix=""):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        with monkeypatch.context() as patch:
            patch.setattr(Choice, "load", lambda choice, report: start)
            patch.setattr(
                sys, "argv", ["", job, "--model", BASE, "--skip", "0", *flags, f"{tmp_path}/rows.jsonl{suffix}"]
            )
            calibrate.main()
        return calibration_for(BASE)

    return fit


def test_proofreading_learns_which_changes_are_right_and_only_that_model_gets_it(fitted, base, tiny_folder):
    text = "We walked to the the old station ."
    found = fitted("proofread", ["--guide", "none"], [{"source": text, "references": [text]}])
    (refitted := Watched(base)).calibration = found
    assert [len(run(model, text, "proofread")[1].edits) for model in (base, refitted)] == [1, 0]
    assert found.length == base.calibration.length
    assert "threshold" in found.proofread
    assert "threshold" not in Lacuna(tiny_folder)._engine.load().calibration.proofread


def test_the_denoiser_learns_how_often_its_fills_are_right(fitted, base):
    row = {
        "task_id": "SingleLineInfilling/0",
        "prompt": "def add(a, b):\n",
        "suffix": "",
        "canonical_solution": "",
        "entry_point": "add",
    }
    rows = [row | {"task_id": f"{row['task_id']}{n}", "test": "def check(add): assert add(1, 1) == 7"} for n in "123"]
    refitted = Watched(base)
    refitted.calibration = fitted("fill", ["--guide", "none"], rows, suffix=":0:3")
    before, after = (run(model, row["prompt"] + "[[gap:line]]\n")[1].edits[0].score for model in (base, refitted))
    assert after < 0.3 < before


def test_the_regression_learns_which_repair_passes(fitted, base):
    row = {"task_id": "Python/0", "prompt": CODE, "test": "assert largest([1, 3, 2]) == 3"}
    row |= {"buggy_solution": BODY.format("numbers"), "canonical_solution": BODY.format("best")}
    found = fitted("fix", ["--guide", "none"], [row], with_constants(base, "fix", denoiser_new=-5.0, doubt=-5.0))
    (refitted := Watched(base)).calibration = found
    best = run(refitted, text := CODE + row["buggy_solution"], "fix")[1].suggestions[0]
    assert text[: best.start] + best.text + text[best.end :] == CODE + row["canonical_solution"]
