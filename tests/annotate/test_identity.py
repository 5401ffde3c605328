"""Labels stay with the pictures that they were made on, and keep all that they came with."""

import shutil
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore.annotate.own_files import write_own
from pdmcore.annotate.store import Store
from pdmcore.io import coco
from pdmcore.video import VideoWriter
from support.annotating_api import serving, shape_json
from support.programs import ROOT

pytestmark = [
    pytest.mark.usefixtures("no_learning"),
    pytest.mark.filterwarnings("error::UserWarning"),
]


@pytest.fixture
def given(folder, tmp_path):
    """A copy of the photos, which a test may rename."""
    return shutil.copytree(folder, tmp_path / "given")


def saved(output):
    return pdmcore.Dataset.load(output / "labels.json")


def write_clip(path, photos, count=3):
    with VideoWriter(path) as video:
        for index in range(count):
            video.write(photos.image(index))
    return path


def test_labels_follow_a_renamed_folder_and_video(photos, given, tmp_path, output):
    clip = write_clip(tmp_path / "clip.mp4", photos)
    with serving(given, clip, output=output) as tab:
        tab.accept(1, shape_json(photos.shapes[1]))
        tab.accept(11, shape_json(photos.shapes[1]))
        tab.save(12, "edit", shape_json(photos.shapes[2]))
    moved = given.rename(tmp_path / "wings"), clip.rename(tmp_path / "day 1.mp4")
    with serving(*moved, output=output) as tab:
        assert tab.status()["states"] == "nannnnnnnn" + "nab"
        tab.accept(11, shape_json(photos.shapes[1] + 1))
    assert len(saved(output)) == 2
    assert saved(output).image_paths[0] == moved[0] / "hand_1.png"


def test_renumbered_photos_keep_their_own_labels(photos, given, tmp_path, output):
    with serving(given, output=output) as tab:
        for number in range(3):
            tab.accept(number, shape_json(photos.shapes[number]))
    (given / "hand_0.png").rename(tmp_path / "thrown out.png")
    for number in range(9):
        (given / f"hand_{number + 1}.png").rename(given / f"hand_{number}.png")
    with (
        pytest.warns(UserWarning, match="hand_0.png.*set aside"),
        serving(given, output=output) as tab,
    ):
        assert tab.status()["states"] == "aannnnnnn"
    data = saved(output)
    for index, name in enumerate(data.names):
        assert_array_equal(data.shapes[index], photos.shapes[int(name[-1]) + 1])
    with serving(given, tmp_path / "thrown out.png", output=output) as tab:
        assert_array_equal(tab.open(9)["shapes"][0]["points"], photos.shapes[0])
    assert len(saved(output)) == 3


def test_two_photos_that_change_names_change_labels(photos, given, output):
    with serving(given, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
        tab.accept(1, shape_json(photos.shapes[1]))
    for number in range(2):
        shutil.copy(photos.image_paths[1 - number], given / f"hand_{number}.png")
    with serving(given, output=output) as tab:
        assert_array_equal(tab.open(0)["shapes"][0]["points"], photos.shapes[1])
        assert_array_equal(tab.open(1)["shapes"][0]["points"], photos.shapes[0])


def test_a_photo_is_the_same_with_other_tags_and_another_with_other_pixels(photos, given, output):
    with serving(given, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
    with (given / "hand_0.png").open("ab") as file:
        file.write(b"a tag")
    with serving(given, output=output) as tab:
        assert tab.status()["states"].startswith("an")
        shutil.copy(photos.image_paths[5], given / "hand_0.png")
        assert "not the picture that was labelled" in tab.get("api/pictures/0").text


def test_a_folder_of_the_first_format_opens_whole(tmp_path):
    stored = shutil.copytree(ROOT / "tests" / "stored" / "annotated_1", tmp_path / "stored")
    output = stored / "labels"
    before = (output / "labels.json").read_bytes()
    labels = saved(output)
    clip = (stored / "clip.mp4").rename(stored / "renamed.mp4")
    for photos in ("photos", "moved"):
        with serving(stored / photos, clip, output=output) as tab:
            assert tab.status()["states"] == "absn" + "nab"
            opened = tab.open(0)
            assert opened["scheme"]["names"][0] == "wrist"
            assert opened["scheme"]["contours"] == [{"points": [0, 1, 2], "closed": True}]
            first, second = opened["shapes"]
            assert (first["sight"][2], first["sight"][5]) == ("covered", "absent")
            assert second["group"] == "second"
            assert_array_equal(tab.open(1)["shapes"][0]["points"], labels.shapes[2])
            assert len(tab.open(6)["shapes"]) == 1
        if photos == "photos":
            assert (output / "labels.json").read_bytes() == before
            (stored / "photos").rename(stored / "moved")
    assert saved(output).has_images


def test_given_labels_keep_all_that_they_carry(photos, tmp_path, output):
    curve = np.array([(1.0, 2), (3, 4)])
    left = photos.subset(range(2)).replace(names=["bee 7", "bee 9"], scales=[0.01, 0.02])
    left.replace(curves=[[curve]] * 2).save(tmp_path / "left.tps")
    right = photos.subset([0]).replace(shapes=photos.shapes[:1] + 60, attributes={"age": [3]})
    right.save(tmp_path / "right.csv")
    with serving(photos.image_paths[0], output=output) as tab:
        tab.save(0, "skip", shape_json(photos.shapes[0]))
    for _ in range(2):
        with serving(tmp_path / "left.tps", tmp_path / "right.csv", output=output) as tab:
            assert tab.status()["states"] == "aa"
            tab.accept(1, *tab.open(1)["shapes"])
    data = saved(output)
    assert data.names == ["bee 7", "hand_0_2", "bee 9"]
    assert_allclose(data.scales, [0.01, 0.01, 0.02])
    assert_array_equal(data.attributes["age"], [np.nan, 3, np.nan])
    assert_allclose(data.curves[2][0], curve)


def test_a_deleted_object_stays_deleted_and_a_rival_label_is_named(photos, tmp_path, output):
    photos.subset([0, 1]).save(tmp_path / "first.csv")
    photos.subset([1]).replace(shapes=photos.shapes[[1]] + 3).save(tmp_path / "second.csv")
    with serving(tmp_path / "first.csv", output=output) as tab:
        tab.accept(0)
    with (
        pytest.warns(UserWarning, match="second.csv: left out.*hand_1"),
        serving(tmp_path / "first.csv", tmp_path / "second.csv", output=output) as tab,
    ):
        assert tab.open(0)["shapes"] == []
    assert_allclose(saved(output).shapes, photos.shapes[1:2])


def test_given_labels_are_matched_by_name_even_after_a_renaming(photos, tmp_path, output):
    names = list("abcdefghijklm")
    photos.subset([0]).replace(point_names=names).save(tmp_path / "first.csv")
    backwards = [name.upper() for name in reversed(names)]
    second = pdmcore.Dataset(
        photos.image_paths[1:2], photos.shapes[1:2, ::-1], point_names=backwards
    )
    second.save(tmp_path / "second.csv")
    with serving(tmp_path / "first.csv", tmp_path / "second.csv", output=output) as tab:
        assert_allclose(tab.open(1)["shapes"][0]["points"], photos.shapes[1])
        tab.accept(0, shape_json(photos.shapes[0]), names=[f"new {name}" for name in names])
    with serving(tmp_path / "first.csv", output=output) as tab:
        assert tab.status()["labels"] == 2


def test_predictions_beside_labels_wait(photos, tmp_path, output):
    photos.subset([0, 1]).replace(confidences=[np.nan, 0.9]).save(tmp_path / "mixed.json")
    with serving(tmp_path / "mixed.json", output=output) as tab:
        assert tab.status()["states"] == "ab"
    assert saved(output).names == ["hand_0"]


def test_a_folders_videos_and_inner_folders_are_offered(photos, tmp_path):
    given = tmp_path / "given"
    photos.subset([0, 1]).save(given / "day 2")
    shutil.copy(photos.image_paths[2], given)
    write_clip(given / "clip.mp4", photos)
    for _ in range(2):
        with serving(given, output=given / "labelled") as tab:
            assert tab.status()["states"].startswith("naa")
            assert len(tab.status()["states"]) == 6
            tab.accept(4, shape_json(photos.shapes[1]))


def test_a_video_that_states_no_length_is_thinned_as_it_is_read(
    photos, tmp_path, output, monkeypatch
):
    from pdmcore._base.pyav import av

    monkeypatch.setattr("pdmcore.annotate.videos._MOST_FRAMES", 4)
    with av.open(str(tmp_path / "live.mkv"), "w", container_options={"live": "1"}) as file:
        stream = file.add_stream("ffv1", 30, width=32, height=32)
        for level in range(14):
            image = np.full((32, 32, 3), level, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        file.mux(stream.encode())
    with serving(tmp_path / "live.mkv", output=output) as tab:
        assert [one["frame"] for one in tab.ask("GET", "overview")["pictures"]] == [0, 4, 8, 12]
    assert len(list(output.rglob("*.jpg"))) == 4


def test_accepting_writes_out_only_its_own_label_again(photos, tmp_path, output, monkeypatch):
    photos.save(tmp_path / "all.csv")
    with serving(tmp_path / "all.csv", output=output) as tab:
        made, make = [], coco.Entry.of
        monkeypatch.setattr(coco.Entry, "of", lambda one: made.append(one.name) or make(one))
        tab.accept(3, shape_json(photos.shapes[3] + 1))
    assert made == ["hand_3"]
    assert len(saved(output)) == len(photos)


def test_a_large_label_file_follows_at_a_pause_or_on_closing(photos, tmp_path, output, monkeypatch):
    monkeypatch.setattr("pdmcore.annotate.store._MOST_WRITTEN_AT_ONCE", 1)
    photos.save(tmp_path / "all.csv")
    with serving(tmp_path / "all.csv", output=output) as tab:
        tab.accept(3, shape_json(photos.shapes[3]))
        while saved(output).names[-1] != "hand_3":
            time.sleep(0.1)
        monkeypatch.setattr("pdmcore.annotate.project._PAUSE", 1000)
        tab.accept(5, shape_json(photos.shapes[5]))
        assert saved(output).names[-1] == "hand_3"
    assert saved(output).names[-1] == "hand_5"


def test_a_file_is_replaced_only_if_it_is_as_it_was_written_here(output):
    store = Store(output)

    def write(text, **options):
        return write_own(store, "model.pdm", lambda path: path.write_text(text), **options)

    assert [write("first"), write("second")] == ["model.pdm"] * 2
    assert write("third", spared=output / "model.pdm") == "model-2.pdm"
    (output / "model.pdm").write_text("theirs")
    assert write("fourth") == "model-2.pdm"
    assert (output / "model.pdm").read_text() == "theirs"
    store.close()


def test_points_are_added_removed_and_moved_in_every_label(photos, tmp_path, output):
    photos.subset([0, 1]).replace(mirror=[1, 0, 3, 2, *range(4, 13)]).save(tmp_path / "given.csv")
    order = [1, 0, None, *range(3, 13), None]
    with serving(tmp_path / "given.csv", output=output) as tab:
        revision = tab.open(1)["scheme"]["revision"]
        assert tab.send_json("POST", "points", {"order": [0, 0, 1], "revision": 0}).is_client_error
        tab.ask("POST", "points", {"order": order, "revision": revision})
        assert (
            tab.send_json("POST", "points", {"order": order, "revision": revision}).status_code
            == 409
        )
        assert tab.save(1, "accept", shape_json(photos.shapes[1])).status_code == 409
    photos.subset([2]).save(tmp_path / "later.csv")
    with serving(tmp_path / "given.csv", tmp_path / "later.csv", output=output):
        pass
    data = saved(output)
    kept = [at for at in order if at is not None]
    assert np.isnan(data.shapes[:, [2, 13]]).all()
    assert_allclose(np.delete(data.shapes, [2, 13], axis=1), photos.shapes[:3, kept])
    assert data.mirror == (1, 0, *range(2, 14))
    assert data.contours == [pdmcore.Contour([1, 0, *range(3, 13)])]
    (output / "labels.json.1.bak").rename(output / "before.json")
    assert_allclose(pdmcore.Dataset.load(output / "before.json").shapes, photos.shapes[:2])


def test_a_ruler_sets_one_scale_or_the_usual_one(photos, folder, output):
    with serving(folder, output=output) as tab:
        tab.ask("PUT", "pictures/1/scale", {"scale": [0.5, "mm"]})
        assert tab.status()["states"].startswith("nn")
        assert "above zero" in tab.send_json("PUT", "pictures/1/scale", {"scale": [0, ""]}).text
        for number in range(2):
            tab.accept(number, shape_json(photos.shapes[number]))
        tab.ask("PUT", "pictures/5/scale", {"scale": [2, "mm"], "usual": True})
    with serving(folder, output=output) as tab:
        assert tab.open(0)["scale"] == [2, "mm"]
    assert saved(output).scales.tolist() == [2, 0.5]
    assert saved(output).units == ["mm", "mm"]
