"""Mending a video's tracks through the server."""

import errno
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pdmcore
from pdmcore.io.pictures import VideoFrame
from support import arena
from support.annotating_api import serving, shape_json

pytestmark = pytest.mark.usefixtures("no_learning")

JUMP = 20
TRUTH = arena.paths(40, jump_at=JUMP)
UNSWAPPED = arena.paths(40)


@pytest.fixture
def video(tmp_path):
    return arena.record(tmp_path / "arena.mp4", TRUTH)


@pytest.fixture
def model(beetle_model, tmp_path):
    beetle_model.save(tmp_path / "beetles.pdm")
    return tmp_path / "beetles.pdm"


def predictions(path, points):
    """Another program's, which are sure of themselves."""
    tracks = pdmcore.Tracks.empty(*points.shape[:3])
    tracks.points[:], tracks.ids[:], tracks.names = points, (0, 1), ["Ada", "Bo"]
    tracks.confidence[:] = tracks.visibility[:] = 0.9
    tracks.times[:] = np.arange(len(tracks)) / 30
    tracks.scheme.point_names, tracks.video = arena.NAMES, path.with_name("arena.mp4")
    tracks.save(path, format="deeplabcut" if path.suffix == ".csv" else None)
    return path


def shown(tab, frame):
    objects = tab.ask("POST", f"videos/0/frames/{frame}/playing")["tracks"]
    return np.array([one["points"] for one in objects])


def exported(tab, format="csv"):
    return pdmcore.Tracks.load(tab.ask("POST", "videos/0/export", {"format": format})["path"])


def swap(tab, frame):
    revision = tab.ask("POST", "videos/0/timeline")["revision"]
    body = {"objects": [0, 1], "revision": revision}
    return tab.send_json("POST", f"videos/0/frames/{frame}/swap", body)


def correct(tab, frame, shapes):
    tab.accept(tab.ask("POST", f"videos/0/frames/{frame}/picture")["id"], *map(shape_json, shapes))


def test_the_player_shows_what_is_exported_however_a_frame_is_reached(video, model, output):
    with serving(video, output=output, model=model, objects=2) as tab:
        seen = {frame: shown(tab, frame) for frame in (30, 3, 31, 29)}
        table = exported(tab)
    for frame, points in seen.items():
        assert_allclose(points, table.points[frame], atol=2e-3)


def test_a_swap_and_names_outlast_a_restart_and_a_new_model(video, model, output):
    with serving(video, output=output, model=model, objects=2) as tab:
        assert_allclose(exported(tab).points, UNSWAPPED, atol=6)
        swap(tab, JUMP).raise_for_status()
        tab.ask("PUT", "videos/0/names", {"names": ["Ada", "<Bo>"]})
        stale = {"objects": [0, 1], "revision": 0}
        assert tab.send_json("POST", "videos/0/frames/5/swap", stale).status_code == 409
    with serving(video, output=output) as tab:
        assert_allclose(exported(tab).points, TRUTH, atol=6)
    for name in ("newer.pdm", "newest.pdm"):
        model = model.rename(model.with_name(name))
        with serving(video, output=output, model=model, objects=2) as tab:
            before = tab.status()["tracked"]
            tab.ask("POST", "videos/0/tracking")
            assert tab.status()["tracked"] != before
            table = exported(tab)
        assert_allclose(table.points, TRUTH, atol=6)
        assert table.names == ["Ada", "<Bo>"]


def test_a_correction_that_cannot_be_saved_is_not_shown(video, tmp_path, output, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with serving(video, predictions(tmp_path / "dlc.csv", UNSWAPPED), output=output) as tab:
        number = tab.ask("POST", "videos/0/frames/9/picture")["id"]
        tab.accept(number, *map(shape_json, UNSWAPPED[9]))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            assert tab.save(number, "accept", *map(shape_json, UNSWAPPED[9] + 5)).status_code == 507
        assert_allclose(shown(tab, 9), UNSWAPPED[9], atol=2e-3)


@pytest.mark.parametrize("name", ["arenaDLC_resnet.csv", "arenaDLC_resnet.h5", "sleap.slp"])
def test_other_programs_predictions_are_proofread_with_no_model(video, tmp_path, output, name):
    if not name.endswith(".csv"):
        pytest.importorskip("sleap_io")
    inputs = video, predictions(tmp_path / name, UNSWAPPED)
    with serving(*inputs, output=output) as tab:
        assert tab.status()["labels"] == 0
        swap(tab, JUMP).raise_for_status()
        correct(tab, 8, TRUTH[8, ::-1] + (0, 4))
    with serving(*inputs, output=output) as tab:
        table = exported(tab, name.rpartition(".")[2])
    assert table.names == ["Ada", "Bo"]
    assert_allclose(table.points[16:], TRUTH[16:], atol=2e-3)
    lowered = (table.points - TRUTH)[8:17, :, :, 1].mean(axis=(1, 2))
    assert_allclose(lowered, np.linspace(4, 0, 9), atol=0.01)
    labels = pdmcore.Dataset.load(output)
    assert len(labels) == 2
    assert labels.point_names == arena.NAMES


def test_the_neighbours_of_a_correction_are_tracked_from_it(video, model, tmp_path, output):
    astray = UNSWAPPED.copy()
    astray[4:15, 0] += (0, 70)
    with serving(video, predictions(tmp_path / "a.csv", astray), output=output, model=model) as tab:
        correct(tab, 9, TRUTH[9])
        assert tab.ask("POST", "videos/0/timeline")["labelled"] == [9]
        points = exported(tab).points
    assert_allclose(points[4:15], TRUTH[4:15], atol=5)
    assert_allclose(points[15:], astray[15:], atol=2e-3)


def test_the_doubtful_stretches_are_where_an_object_is_lost_or_meets_another(
    video, tmp_path, output
):
    points = UNSWAPPED.copy()
    points[3:6, 1] = np.nan
    points[30:32, 1] = points[30:32, 0] + 9
    with serving(video, predictions(tmp_path / "a.csv", points), output=output) as tab:
        assert tab.ask("POST", "videos/0/timeline")["doubtful"] == [[3, 5], [30, 31]]


def test_tracks_follow_a_change_of_the_points(video, tmp_path, output):
    with serving(video, predictions(tmp_path / "a.csv", UNSWAPPED), output=output) as tab:
        tab.ask("POST", "points", {"order": [4, 0, 1, None], "revision": 0})
        table = exported(tab)
    assert table.point_names[:3] == ["middle", "head", "tail"]
    assert_allclose(table.points[:, :, :3], UNSWAPPED[:, :, [4, 0, 1]], atol=2e-3)
    assert np.isnan(table.points[:, :, 3]).all()


def test_sleaps_labels_come_with_their_frames(video, tmp_path, output):
    pytest.importorskip("sleap_io")
    frames = [VideoFrame(video, index) for index in (7, 7, 33, 33)]
    shapes = TRUTH[[7, 33]].reshape(4, 5, 2)
    pdmcore.Dataset(frames, shapes, point_names=arena.NAMES).save(tmp_path / "labels.slp")
    with serving(tmp_path / "labels.slp", output=output) as tab:
        assert [at for at, state in enumerate(tab.status()["states"]) if state == "a"] == [7, 33]
    assert_allclose(pdmcore.Dataset.load(output).shapes, shapes)
