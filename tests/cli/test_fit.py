"""`pdmcore fit`."""

import json
from pathlib import Path

import numpy as np
import pytest

from pdmcore import Dataset
from pdmcore.cli import main
from pdmcore.images import read_image, write_image
from support.dicom import write_dicom


@pytest.fixture(autouse=True)
def truth(cascade, unseen_hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cascade.save("hand.pdm")
    for at in range(3):
        write_image(f"photos/{at}.jpg", unseen_hands.image(at))
    return unseen_hands.shapes[:3]


def fit(words):
    return main(["fit", "hand.pdm", *words.split()])


def error(shapes, truth):
    return np.linalg.norm(shapes - truth, axis=-1).mean()


def test_standard_output_is_a_table_that_loads_and_has_confidences(truth, capsys):
    assert fit("photos --jobs 2 --overlay drawn/") == 0
    Path("out.csv").write_text(capsys.readouterr().out)
    assert Path("out.csv").read_text().startswith("name,image,confidence,x0,y0,")
    data = Dataset.load("out.csv")
    assert data.has_images
    assert error(data.shapes, truth) < 3
    assert read_image("drawn/2_fit.jpg").shape == data.image(2).shape


@pytest.mark.parametrize("source", ["photos/new.tps", "photos"])
def test_a_tps_list_of_images_comes_back_with_landmarks_names_and_scales(truth, source):
    specimens = (f"LM=0\nIMAGE={at}.jpg\nID=hand {at}\nSCALE=0.{at + 1}\n" for at in range(3))
    Path("photos/new.tps").write_text("".join(specimens))
    assert fit(f"{source} -o out/predicted.tps --overlay sheet.png") == 0
    data = Dataset.load("out/predicted.tps")
    assert (data.names, data.scales.tolist()) == (["hand 0", "hand 1", "hand 2"], [0.1, 0.2, 0.3])
    assert error(data.shapes, truth) < 3
    assert Path("sheet.png").exists()


def test_a_box_whole_labels_and_a_few_labels_each_give_a_start(truth, capsys):
    rough = truth + 4
    rough[1, np.arange(56) % 9 > 0] = np.nan
    Dataset([f"photos/{at}.jpg" for at in range(3)], rough).save("rough.json")
    box = " ".join(map(str, [*truth[0].min(axis=0), *truth[0].max(axis=0)]))
    for words, expected in (("rough.json", truth), (f"photos/0.jpg --box {box}", truth[:1])):
        assert fit(f"{words} --json") == 0
        fits = json.loads(capsys.readouterr().out)["fits"]
        assert error([one["points"] for one in fits], expected) < 3


def test_a_dicom_files_pixel_spacing_becomes_the_scale(truth):
    write_dicom("scan.dcm", [read_image("photos/0.jpg")[..., ::-1]], "RGB", PixelSpacing=[0.2, 0.2])
    assert fit("scan.dcm -o out.tps") == 0
    assert "SCALE=0.2" in Path("out.tps").read_text()
    assert error(Dataset.load("out.tps").shapes, truth[:1]) < 3


def test_deeplabcuts_layout_has_a_likelihood_for_each_point(truth, capsys):
    assert fit("photos --to deeplabcut") == 0
    Path("out.csv").write_text(capsys.readouterr().out)
    assert Path("out.csv").read_text().splitlines()[2].startswith("coords,x,y,likelihood,x,")
    assert error(Dataset.load("out.csv").shapes, truth) < 3


def test_a_covered_point_is_marked_when_that_is_asked_for(truth):
    tip = 9
    image = read_image("photos/0.jpg")
    x, y = truth[0, tip].round().astype(int)
    image[max(0, y - 25) : y + 25, max(0, x - 25) : x + 25] = (200, 60, 20)
    write_image("photos/0.jpg", image)
    assert fit("photos -o out.csv --visibility --min-confidence 0") == 0
    assert Dataset.load("out.csv").visible[:, tip].tolist() == [False, True, True]


def test_objects_past_the_limit_are_told_of(capsys):
    write_image("two.png", np.hstack([read_image(f"photos/{at}.jpg") for at in range(2)]))
    assert fit("two.png") == 0
    assert "two.png has more objects than --max-objects 1" in capsys.readouterr().err
    assert fit("two.png --max-objects 2 -o two.csv") == 0
    assert (capsys.readouterr().err, Dataset.load("two.csv").names) == ("", ["two_1", "two_2"])


def test_failures_are_listed_at_the_end_and_not_written(capsys):
    write_image("photos/blank.png", np.zeros((200, 200), np.uint8))
    Path("photos/broken.jpg").write_text("?")
    assert fit("none.tps photos -o out") == 1
    lines = capsys.readouterr().err.splitlines()
    assert all(map(str.__contains__, lines, ["none.tps", "blank.png", "broken.jpg"]))
    assert (len(lines), Dataset.load("out").names) == (3, ["0", "1", "2"])
    assert fit("photos/blank.png --box 20,20,180,180 -o lost.csv") == 1
    assert "lost" in capsys.readouterr().err
    assert not Path("lost.csv").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o photos", "--force"),
        ("-o photos/mine.tps", "--force"),
        ("--overlay photos/1.jpg --force", "is an input"),
    ],
)
def test_the_photos_and_labels_in_an_input_folder_are_kept(capsys, words, cause):
    for name in ("photos/0.pts", "photos/mine.tps"):
        Path(name).write_text("LM=0")
    before = {path: path.read_bytes() for path in Path("photos").iterdir()}
    assert fit(f"photos {words}") == 1
    assert cause in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in Path("photos").iterdir()}
