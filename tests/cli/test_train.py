"""`pdmcore train`. The fitters have tests of their own, so a trained model stands in here."""

import json
from pathlib import Path
from unittest import mock

import pytest

import pdmcore
from pdmcore.cli import main


@pytest.fixture(autouse=True)
def training(cascade, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands.subset(range(5)).save("hands.tps")
    with mock.patch.object(pdmcore.Cascade, "train", autospec=True, return_value=cascade) as train:
        yield train


def test_options_reach_the_fitter_and_its_model_is_written(training, cascade, capsys):
    words = "train hands.tps -o new/hand.pdm --quality fast --seed 7 --contour 0-9 --json"
    assert main(words.split()) == 0
    (data,), options = training.call_args
    assert (len(data), data.contours) == (5, [pdmcore.Contour(range(10))])
    assert (options["quality"], options["seed"]) == ("fast", 7)
    figures = json.loads(capsys.readouterr().out)
    assert figures["bytes"] == Path("new/hand.pdm").stat().st_size
    assert pdmcore.load("new/hand.pdm").training == cascade.training | {"choice": figures["choice"]}


def test_a_named_method_is_written_as_it_was_trained(cascade):
    assert main(["train", "hands.tps", "-o", "hand.pdm", "--method", "cascade"]) == 0
    assert Path("hand.pdm").read_bytes() == cascade.to_bytes()


def test_the_summary_gives_the_held_out_error(cascade, capsys):
    assert main(["train", "hands.tps", "-o", "hand.pdm"]) == 0
    assert f"mean {cascade.training['held_out_error']:.2f} px" in capsys.readouterr().out


def test_the_summary_leads_with_no_box_and_gives_units_and_one_scene(cascade, capsys, monkeypatch):
    figures = {
        "held_out_found": 0.75,
        "held_out_found_error": 4.0,
        "held_out_found_error_scaled": 0.5,
        "scale_unit": "mm",
        "one_scene": True,
    }
    monkeypatch.setattr(cascade, "training", cascade.training | figures)
    assert main(["train", "hands.tps", "-o", "hand.pdm"]) == 0
    _, no_box, from_boxes, caution, choice = capsys.readouterr().out.splitlines()
    assert choice.startswith("The Cascade suffices")
    assert no_box == "held out, with no box: 75.0% found, with a mean error of 4.00 px (0.5 mm)"
    assert from_boxes.startswith("held out, from boxes")
    assert "one scene" in caution


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o hands.tps", "is an input"),
        ("-o models/", "is a folder"),
        ("-o hands.tps/a.pdm", "cannot write"),
        ("-o a.pdm --levels 2", "needs --method asm"),
    ],
)
def test_a_mistake_is_caught_before_training(training, capsys, words, cause):
    assert main(["train", "hands.tps", *words.split()]) == 1
    assert cause in capsys.readouterr().err
    training.assert_not_called()
