"""`pdmcore fit`."""

import json
from pathlib import Path

import numpy as np
import pytest

from pdmcore import Dataset
from pdmcore.cli import main
from pdmcore.images import read_image, write_image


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


@pytest.mark.parametrize("words", ["-o photos", "-o photos/mine.tps", "--overlay photos/1.jpg"])
def test_the_photos_and_labels_in_an_input_folder_are_never_overwritten(capsys, words):
    for name in ("photos/0.pts", "photos/mine.tps"):
        Path(name).write_text("LM=0")
    before = {path: path.read_bytes() for path in Path("photos").iterdir()}
    assert fit(f"photos {words}") == 1
    assert "is an input" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in Path("photos").iterdir()}
