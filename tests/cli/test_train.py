"""`pdmcore train`. The fitters have tests of their own, so a trained model stands in here."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import pdmcore
from pdmcore.cli import main
from pdmcore.images import write_image
from pdmcore.reports.model_facts import held_out_summary


@pytest.fixture(autouse=True)
def training(cascade, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands.subset(range(5)).save("hands.tps")
    write_image("rooms/wall.png", np.zeros((64, 64), np.uint8))
    with mock.patch("pdmcore.cli.train.train", autospec=True, return_value=cascade) as train:
        yield train


def test_options_reach_the_fitter_and_its_model_is_written(training, cascade, capsys):
    words = "train hands.tps -o new/hand.pdm --quality fast --seed 7 --contour 0-9 --json"
    assert main(words.split()) == 0
    (data,), options = training.call_args
    assert (len(data), data.contours) == (5, [pdmcore.Contour(range(10))])
    assert (options["method"], options["quality"], options["seed"]) == (None, "fast", 7)
    figures = json.loads(capsys.readouterr().out)
    assert figures["bytes"] == Path("new/hand.pdm").stat().st_size
    assert Path("new/hand.pdm").read_bytes() == cascade.to_bytes()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--method asm --backgrounds rooms", {"method": "asm", "backgrounds": Path("rooms")}),
        ("--examples 5000 --checkpoint work", {"examples": 5000, "checkpoint": Path("work")}),
        ("--detector-kind network", {"detector": "network"}),
        ("--no-detector", {"detector": False}),
        ("--side 96", {"architecture": pdmcore.Architecture(side=96)}),
        (
            "--widths 16,24 --blocks 0,2",
            {"architecture": pdmcore.Architecture(widths=[16, 24], blocks=[0, 2])},
        ),
    ],
)
def test_each_option_arrives_as_python_would_give_it(training, words, expected):
    assert main(["train", "hands.tps", "-o", "hand.pdm", *words.split()]) == 0
    assert training.call_args.kwargs == {"method": None, "seed": 0, "progress": True} | expected


def test_a_table_brings_depth_attributes_and_groups(training, hands):
    files = ["ann/walk_1.png", "ann/walk_2.png", "ann/run_1.png", "bo/walk_1.png", "bo/walk_2.png"]
    for at, file in enumerate(files):
        write_image(file, hands.image(at))
    shapes = np.dstack([hands.shapes[:5], np.arange(5 * 56).reshape(5, 56)])
    pdmcore.Dataset(files, shapes, attributes={"age": range(5)}).save("deep.csv")
    for rule, count in (("folder", 2), ("video", 3)):
        assert main(["train", "deep.csv", "-o", "hand.pdm", "--groups", rule]) == 0
        (data,), _ = training.call_args
        assert (data.has_images, len(set(data.groups))) == (True, count)
        np.testing.assert_equal((data.shapes, data.attributes), (shapes, {"age": np.arange(5)}))


def test_the_summary_gives_the_held_out_figures_and_the_choice(cascade, capsys, monkeypatch):
    monkeypatch.setattr(cascade, "training", cascade.training | {"choice": "It suffices."})
    assert main(["train", "hands.tps", "-o", "hand.pdm"]) == 0
    _, *figures, choice = capsys.readouterr().out.splitlines()
    assert (figures, choice) == (held_out_summary(cascade.training), "It suffices.")
    assert f"mean {cascade.training['held_out_error']:.2f} px" in "".join(figures)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o hands.tps", "is an input"),
        ("-o rooms/wall.png --backgrounds rooms", "is an input"),
        ("-o models/", "is a folder"),
        ("-o hands.tps/a.pdm", "cannot write"),
        ("-o a.pdm --levels 2", "needs --method asm"),
        ("-o a.pdm --method cascade --widths 16", "--widths needs --method network"),
        ("-o a.pdm --widths 20", "a multiple of 8"),
        ("-o a.pdm --widths 16,24 --blocks 1", "1 counts of blocks for 2 widths"),
        ("-o a.pdm --no-detector --detector-kind network", "either"),
        ("-o a.pdm --backgrounds nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_caught_before_training(training, capsys, words, cause):
    assert main(["train", "hands.tps", *words.split()]) == 1
    assert cause in capsys.readouterr().err
    training.assert_not_called()
