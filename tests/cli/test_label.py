import csv
import json

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.cli import main
from pdmcore.images import write_image


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my photos")
    for seed in range(3):
        write_image(folder / f"手 {seed}.JPG", synthetic.hand(seed).image)
    write_image(folder / "=closed.png", synthetic.hand(1, fold=1.0).image)
    (folder / "broken.jpg").write_bytes(b"not a picture")
    (folder / "Thumbs.db").write_bytes(b"stray")
    return folder


def label(*words):
    return main(["label", *map(str, words)])


@pytest.mark.filterwarnings("error")
def test_a_folder_becomes_a_set_that_loads_with_its_contour(photos, tmp_path, capsys):
    assert label("hand", photos, "-o", tmp_path, "--stages") == 0
    data = pdmcore.Dataset.load(tmp_path)
    assert data.has_images
    assert data.contours == [pdmcore.Contour(range(79))]
    assert np.linalg.norm(data.shapes[1, 39] - synthetic.hand(1).points[27]) < 3
    with (tmp_path / "review" / "refused.csv").open(encoding="utf-8-sig") as file:
        reasons = {row["name"]: row["reason"] for row in csv.DictReader(file)}
    assert set(reasons) == {"'=closed.png", "broken.jpg"}
    assert "fingers" in reasons["'=closed.png"]
    assert (tmp_path / "review" / "contact_sheet.jpg").exists()
    assert len(list((tmp_path / "review" / "stages").iterdir())) == 4
    assert "broken.jpg" in capsys.readouterr().err


def test_many_inputs_go_on_past_a_missing_one(photos, tmp_path, capsys):
    inputs = [photos / "手 0.JPG", photos / "gone.mp4", photos / "手 1.JPG"]
    options = ["--on-curve", 5, "--between", 8, "--jobs", 2, "--json"]
    assert label("hand", *inputs, "-o", tmp_path, *options) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["labelled"] == ["手 0", "手 1"]
    assert [one["name"] for one in result["refused"]] == ["gone.mp4"]
    assert pdmcore.Dataset.load(tmp_path).shapes.shape == (2, 127, 2)


def test_labels_that_are_there_already_are_kept(photos, tmp_path, capsys):
    (tmp_path / "手 0.pts").write_text("corrected")
    assert label("hand", photos, "-o", tmp_path) == 1
    assert "holds labels already" in capsys.readouterr().err
    assert (tmp_path / "手 0.pts").read_text() == "corrected"


def test_a_skin_model_is_learnt_from_patches(tmp_path):
    scene = synthetic.hand(tone=0.6, background=np.full((360, 480, 3), 150, np.uint8))
    x, y = scene.points[[11, 53]].mean(axis=0).astype(int)
    write_image(tmp_path / "glove.png", scene.image[..., ::-1])
    write_image(
        tmp_path / "skin" / "patch.png", scene.image[y - 15 : y + 15, x - 15 : x + 15, ::-1]
    )
    words = ["hand", tmp_path / "glove.png", "-o", tmp_path / "out"]
    assert label(*words) == 1
    assert label(*words, "--skin", tmp_path / "skin") == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hand", "--rows", "3"], "--rows does not apply to hand"),
        (["hand", "--no-ready-model"], "--no-ready-model does not apply to hand"),
        (["face-adaptive", "--eye", "4"], "(columns, rows)"),
        (["face-contour", "--eye", "4x3"], "eye must be a whole number"),
        (["hand", "--frames", "0"], "frames must be"),
    ],
)
def test_a_mistaken_option_gives_one_line(photos, tmp_path, capsys, words, message):
    assert label(words[0], photos, "-o", tmp_path, *words[1:]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
