"""What the server makes of its inputs, and what it answers."""

import io
import time
import warnings

import numpy as np
import pytest
from PIL import Image

import pdmcore
from pdmcore.cli import main
from pdmcore.images import write_image
from pdmcore.video import VideoWriter
from support.annotating_api import serving, shape_json
from support.programs import ROOT

STORED_MODEL = ROOT / "tests" / "stored" / "cascade.pdm"
without_worker = pytest.mark.usefixtures("no_learning")


def status_once(tab, condition):
    while not condition(status := tab.status()):
        time.sleep(0.1)
    return status


def pixels_of(response):
    return np.array(Image.open(io.BytesIO(response.raise_for_status().content)))


@without_worker
def test_train_reads_all_that_was_accepted(photos, folder, output):
    contours = [{"points": [0, 1, 2], "closed": True}, {"points": [5, 4], "closed": False}]
    mirror = [12, *range(1, 12), 0]
    with serving(folder, output=output) as tab:
        first = shape_json(photos.shapes[0], covered=[2], absent=[5])
        tab.accept(0, first, contours=contours, mirror=mirror, names=["wrist", *[""] * 12])
        tab.accept(
            1, shape_json(photos.shapes[1]), shape_json(photos.shapes[1] - photos.shapes[1, 0])
        )
    with pytest.warns(UserWarning, match="left out, as they have no labels"):
        data = pdmcore.Dataset.load(output)
    assert data.image_paths == [photos.image_paths[at].resolve() for at in (0, 1, 1)]
    assert np.flatnonzero(~data.visible[0]).tolist() == [2, 5]
    assert np.argwhere(np.isnan(data.shapes[..., 0])).tolist() == [[0, 5]]
    assert data.contours == [pdmcore.Contour([0, 1, 2], closed=True), pdmcore.Contour([5, 4])]
    assert data.mirror == tuple(mirror)
    assert data.point_names[:2] == ["wrist", "1"]


@without_worker
@pytest.mark.parametrize("name", ["earlier.tps", "earlier.csv", "earlier.xml"])
def test_existing_labels_spare_the_first_step(photos, folder, tmp_path, output, name):
    photos.subset([1, 3]).save(tmp_path / name)
    with serving(folder, tmp_path / name, output=output) as tab:
        status = tab.status()
        assert status["countIsFixed"]
        assert status["states"] == "nanannnnnn"
        np.testing.assert_allclose(tab.open(3)["shapes"][0]["points"], photos.shapes[3], atol=0.51)


@without_worker
def test_a_models_predictions_wait_to_be_accepted(photos, folder, tmp_path, output):
    photos.subset([0]).replace(confidences=[0.7]).save(tmp_path / "fits.csv")
    with serving(folder, tmp_path / "fits.csv", output=output) as tab:
        assert tab.status()["states"].startswith("bn")
    assert not (output / "labels.json").exists()


@without_worker
def test_a_given_model_proposes_and_follows_pins(photos, folder, output):
    with serving(folder, output=output, model=STORED_MODEL) as tab:
        assert tab.status()["countIsFixed"]
        points = np.array(tab.ask("POST", "pictures/2/proposal", {})["points"])
        assert np.linalg.norm(points - photos.shapes[2], axis=1).mean() < 6
        shape = shape_json(points)
        shape["points"][1][0] -= 8
        shape["pinned"][1] = True
        refitted = tab.ask("POST", "pictures/2/refit", shape)
        np.testing.assert_allclose(refitted["points"][1], shape["points"][1], atol=0.011)
        assert refitted["points"][2][0] < points[2, 0]
        assert refitted["doubt"][1] == 0


@without_worker
def test_what_is_not_an_edit_is_refused_with_the_cause(photos, folder, output):
    good = shape_json(photos.shapes[0])
    with serving(folder, output=output) as tab:
        assert "3 points" in tab.save(0, "accept", shape_json(photos.shapes[0, :2])).text
        tab.accept(0, good)
        for shape, cause in [
            (shape_json(photos.shapes[0] * np.nan), "not a number"),
            (shape_json(photos.shapes[0, :5]), "13 points"),
            (shape_json(photos.shapes[0], absent=range(13)), "absent"),
            (good | {"sight": ["far"] * 13}, "not a shape"),
            (good | {"pinned": []}, "for each of its points"),
            ("text", "not a shape"),
        ]:
            assert cause in tab.save(1, "accept", shape).json()["error"]
        assert (
            "point 99"
            in tab.save(1, "edit", good, contours=[{"points": [0, 99], "closed": 0}]).text
        )
        assert "stays" in tab.save(1, "edit", names=["a"], template=[[0, 0]]).text
        assert tab.put("api/pictures/1", content=b"{").status_code == 400
        assert tab.status()["states"].startswith("an")


@without_worker
def test_pictures_are_shown_as_training_reads_them(tmp_path, output):
    given = tmp_path / "given"
    given.mkdir()
    ramp = np.tile(np.linspace(1000, 1400, 2500), (40, 1)).astype(np.uint16)
    Image.fromarray(ramp).save(given / "a_deep.png")
    sideways = Image.fromarray(np.tile(np.arange(240, dtype=np.uint8), (100, 1)))
    exif = sideways.getexif()
    exif[0x0112] = 6
    sideways.save(given / "b_turned.jpg", exif=exif)
    (given / "c_broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    with serving(given, output=output) as tab:
        whole = pdmcore.images.read_image(given / "a_deep.png")
        assert pixels_of(tab.get("api/pictures/0/preview")).shape[1] == 2048
        np.testing.assert_array_equal(
            pixels_of(tab.get("api/pictures/0/tiles/2/0")), whole[:, 2048:]
        )
        assert (pixels_of(tab.get("api/pictures/0/tiles/2/0?enhanced")) != whole[:, 2048:]).any()
        assert tab.open(1)["size"] == [100, 240]
        thumbnail = pixels_of(tab.get("api/pictures/1/thumbnail"))
        assert thumbnail[-1].mean() > thumbnail[0].mean() + 200
        assert "c_broken.png" in tab.get("api/pictures/2").json()["error"]
        assert tab.status()["states"] == "nnu"


@without_worker
def test_a_played_frame_can_be_corrected(photos, tmp_path, output, monkeypatch):
    monkeypatch.setattr("pdmcore.annotate.videos._MOST_FRAMES", 3)
    with VideoWriter(tmp_path / "clip.mp4") as video:
        for index in range(9):
            video.write(photos.image(2 if index < 4 else 5))
    with serving(tmp_path / "clip.mp4", output=output, model=STORED_MODEL) as tab:
        assert [one["frame"] for one in tab.ask("GET", "overview")["pictures"]] == [0, 3, 6]
        assert tab.post("api/videos/0/frames/9/picture").status_code == 404
        (track,) = tab.ask("POST", "videos/0/frames/4/playing")["tracks"]
        assert np.linalg.norm(track["points"] - photos.shapes[5], axis=1).mean() < 6
        tab.accept(tab.ask("POST", "videos/0/frames/4/picture")["id"], shape_json(photos.shapes[5]))
        assert tab.ask("POST", "videos/0/frames/9/playing") is None
        assert tab.ask("POST", "videos/0/frames/1/playing")["frame"] == 1
    data = pdmcore.Dataset.load(output)
    assert data.names[0].endswith("_000004")
    assert abs(data.image(0).astype(int) - photos.image(5)).mean() < 6
    with serving(tmp_path / "clip.mp4", output=output) as tab:
        assert tab.status()["states"] == "nnan"


def test_accepting_teaches_a_draft_in_the_background(photos, folder, output):
    with serving(folder, output=output) as tab:
        for number in range(3):
            tab.accept(number, shape_json(photos.shapes[number]))
        assert tab.status()["draft"]["busy"]  # and yet the server answers
        status = status_once(tab, lambda status: not status["draft"]["busy"])
        assert status["draft"]["trouble"] is None
        assert status["heldOut"][-1][0] == 3
        assert status["offer"] in range(3, 10)
        errors = [
            np.linalg.norm(
                tab.ask("POST", f"pictures/{at}/proposal")["points"] - truth, axis=1
            ).mean()
            for at, truth in enumerate(photos.shapes[3:], 3)
        ]
        assert np.median(errors) < 6


def test_the_command_names_what_is_wrong_with_its_inputs(photos, folder, tmp_path, output, capsys):
    (tmp_path / "empty").mkdir()
    write_image(tmp_path / "file.png", photos.image(0))
    (tmp_path / "notes.doc").write_text("not a video")
    with warnings.catch_warnings(action="ignore"):
        photos.subset([0]).replace(shapes=photos.shapes[:1, :4], contours=None).save(
            tmp_path / "4.csv"
        )
    for words, cause in [
        ([tmp_path / "nowhere", "-o", output], "does not exist"),
        ([tmp_path / "empty", "-o", output], "no pictures"),
        ([tmp_path / "notes.doc", "-o", output], "not a video"),
        ([folder, "-o", tmp_path / "file.png"], "is a file"),
        ([tmp_path / "4.csv", "-o", output, "--model", STORED_MODEL], "13 points"),
    ]:
        assert main(["annotate", "--no-browser", *map(str, words)]) == 1
        assert cause in capsys.readouterr().err
