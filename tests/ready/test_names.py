"""A ready model's name works wherever a model's file does. Stored models stand in for them."""

import json
import shutil
import sys
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import ready
from pdmcore.cli import annotate, main
from pdmcore.cli.shared import track_job
from pdmcore.errors import InputError, InputTypeError, MissingFileError
from support.programs import ROOT, run

STORED = ROOT / "tests" / "stored"
STAND_INS = {"ready:rigid": STORED / "cascade_2.pdm", "ready:supple": STORED / "network_2.pdm"}


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    folder = tmp_path / "ready"
    folder.mkdir()
    for name, file in STAND_INS.items():
        shutil.copy(file, folder / f"{name.removeprefix('ready:')}.pdm")
    monkeypatch.setattr(ready, "FOLDER", folder)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _photos(stand_ins, hands):
    hands.subset(range(5)).save("photos")
    shutil.copy(STORED / "turned_0.png", "photo.png")


@pytest.fixture
def trainings(stand_ins, monkeypatch):
    """The options of each training of a Network, which gives its start back at once."""
    pytest.importorskip("jax")
    asked = []

    def train(data, method):
        asked.append(method.options)
        return method.options.start_model.to_bytes()

    monkeypatch.setattr("pdmcore.training.pipeline.train", train)
    return asked


def test_the_names_are_those_of_the_files(stand_ins):
    assert ready.names() == list(STAND_INS)
    for name, file in STAND_INS.items():
        assert pdmcore.load(name).to_bytes() == file.read_bytes()
        assert pdmcore.load(Path(name)).to_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    "name", ["ready:foot", "ready:", "ready:rigid.pdm", "ready:../ready/rigid"]
)
def test_an_unknown_name_is_told_the_known_ones(stand_ins, name, capsys):
    message = f"there is no ready model {name}; this install has ready:rigid, ready:supple"
    with pytest.raises(MissingFileError) as caught:
        pdmcore.load(name)
    assert str(caught.value) == message
    assert main(["info", name]) == 1
    assert capsys.readouterr().err == f"pdmcore: {message}\n"


def test_info_describes_the_file_behind_a_name(stand_ins, capsys):
    assert main(["info", "ready:supple", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["kind"] == "network"
    assert facts["file_bytes"] == STAND_INS["ready:supple"].stat().st_size


@pytest.mark.parametrize(
    "command", ["annotate", "bench", "evaluate", "export", "fit", "info", "modes", "track"]
)
def test_each_command_offers_the_names(stand_ins, command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert "or ready:rigid or ready:supple" in " ".join(capsys.readouterr().out.split())


@pytest.mark.usefixtures("_photos")
@pytest.mark.parametrize("command", ["fit", "track"])
def test_a_name_gives_the_rows_that_its_file_does(command):
    assert main([command, "ready:rigid", "photos", "-o", "name.csv"]) == 0
    assert main([command, str(STAND_INS["ready:rigid"]), "photos", "-o", "file.csv"]) == 0
    rows = Path("name.csv").read_text().splitlines()
    assert len(rows) > 1
    assert rows == Path("file.csv").read_text().splitlines()


@pytest.mark.usefixtures("_photos")
@pytest.mark.parametrize(
    "words",
    [
        "info ready:supple",
        "evaluate ready:supple photos",
        "bench ready:supple photo.png",
        "train photos --start ready:supple",
    ],
)
def test_a_ready_model_that_is_read_is_not_overwritten(words, capsys):
    assert main([*words.split(), "-o", "ready/supple.pdm"]) == 1
    assert "is an input" in capsys.readouterr().err
    assert pdmcore.load("ready:supple").to_bytes() == STAND_INS["ready:supple"].read_bytes()


def test_a_name_tracks_from_a_camera_into_a_window(stand_ins, monkeypatch):
    image = cv2.imread(str(STORED / "hand.ppm"))
    camera = mock.Mock(**{"get.return_value": 30.0, "read.return_value": (True, image)})
    window = mock.MagicMock()
    window.__enter__.return_value.show.side_effect = [True, True, False]
    monkeypatch.setattr(cv2, "VideoCapture", {0: camera}.get)
    monkeypatch.setattr(track_job, "Window", lambda title: window)
    assert main(["track", "ready:rigid", "0", "--show", "-o", "points.csv"]) == 0
    assert len(Path("points.csv").read_text().splitlines()) == 1 + 3


@pytest.mark.usefixtures("_photos")
def test_a_name_gives_the_labelling_page_its_points(monkeypatch):
    server = mock.MagicMock()
    monkeypatch.setattr(annotate, "Server", server)
    assert (
        main(["annotate", "photo.png", "-o", "out", "--model", "ready:rigid", "--no-browser"]) == 0
    )
    project, _ = server.call_args.args
    assert len(project.store.scheme) == pdmcore.load("ready:rigid").n_points


def test_a_model_is_not_saved_under_a_name_that_would_load_another(stand_ins, capsys):
    with pytest.raises(InputError, match="kept for the ready models"):
        pdmcore.load("ready:supple").save("ready:rigid")
    assert main(["train", "photos", "-o", "ready:rigid"]) == 1
    assert "kept for the ready models" in capsys.readouterr().err


@pytest.mark.parametrize("start", ["ready:supple", STAND_INS["ready:supple"]], ids=["name", "path"])
@pytest.mark.parametrize("train", [pdmcore.Network.train, pdmcore.train], ids=["network", "any"])
def test_a_start_is_loaded_and_sets_the_quality(trainings, hands, train, start):
    assert train(hands, start=start).to_bytes() == STAND_INS["ready:supple"].read_bytes()
    assert [options.chosen_quality for options in trainings] == ["fast"]


@pytest.mark.usefixtures("_photos")
def test_a_start_on_the_command_line_chooses_the_network(trainings):
    assert main(["train", "photos", "--start", "ready:supple", "-o", "paw.pdm"]) == 0
    assert [options.start_model.kind for options in trainings] == ["network"]


def test_a_cascade_is_told_why_it_cannot_be_a_start(stand_ins, hands):
    pytest.importorskip("jax")
    with pytest.raises(InputTypeError, match="this Cascade has no layers"):
        pdmcore.Network.train(hands, start="ready:rigid")


@pytest.mark.parametrize("name", ready.names())
def test_a_shipped_model_is_small_and_sees_nothing_in_a_blank_picture(name):
    model = pdmcore.load(name)
    assert len(model.to_bytes()) <= 1_500_000
    assert model.has_detector
    assert model.find(np.full((240, 320, 3), 128, np.uint8)) == []


def test_the_shipped_models_load_and_track_with_numpy_alone():
    program = """
import sys, numpy, pdmcore
for name in pdmcore.ready.names():
    pdmcore.Tracker(pdmcore.load(name)).update(numpy.zeros((99, 99, 3), "uint8"))
print(sorted({"cv2", "scipy", "numba", "jax", "matplotlib", "PIL"} & sys.modules.keys()))
"""
    assert run(sys.executable, "-c", program).strip() == "[]"
