"""`pdmcore.track`: a recording in one call."""

import threading
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore.errors import CancelledError, InputError
from pdmcore.tracks import mending
from pdmcore.tracks.following import follow_backwards
from pdmcore.video.recording import Recording
from support import arena

TRUTH = arena.paths(40)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return arena.record(tmp_path_factory.mktemp("arena") / "arena.mp4", TRUTH)


@pytest.fixture
def tracks(beetle_model, video):
    return pdmcore.track(beetle_model, video, names=["Ada", "=Bo"])


def errors(points, truth):
    return np.linalg.norm(points - truth, axis=-1).mean(axis=-1)


def test_two_objects_are_held_from_the_left_and_with_no_lag(tracks, margin):
    assert tracks.points.shape == TRUTH.shape
    assert tracks.present.all()
    assert tracks.point_names == arena.NAMES
    assert_allclose(tracks.times, np.arange(40) / 30, atol=1e-3)
    margin("error", errors(tracks.points, TRUTH).mean(), below=1.5)
    speeds = np.gradient(TRUTH, axis=0)
    lag = -np.sum((tracks.points - TRUTH) * speeds) / np.sum(speeds**2)
    margin("lag in frames", abs(lag), below=0.2)
    assert (tracks.uncertainty > 0).all()


def test_the_frames_before_an_object_was_found_are_tracked_backwards(beetle_model, video, tracks):
    tracks.clear(slice(0, 25), 1)
    assert list(follow_backwards(beetle_model, Recording(video), tracks))
    assert errors(tracks.points[:25, 1], TRUTH[:25, 1]).max() < 3


def test_a_short_gap_is_filled_and_marked_and_a_long_one_is_not(tracks):
    tracks.clear(slice(5, 8), 0)
    tracks.clear(slice(10, 30), 1)
    mending.fill_gaps(tracks, 0.25)
    assert np.argwhere(tracks.mended).tolist() == [[5, 0], [6, 0], [7, 0]]
    assert errors(tracks.points[5:8, 0], TRUTH[5:8, 0]).max() < 3
    assert (tracks.confidence[5:8, 0] == 0).all()
    assert not tracks.present[10:30, 1].any()


@pytest.mark.parametrize("suffix", [".csv", ".slp", ".h5"])
def test_saved_tracks_load_again(tracks, tmp_path, suffix):
    if suffix != ".csv":
        pytest.importorskip("sleap_io")
    tracks.clear(slice(3, 6), 1)
    path = tmp_path / f"tracks{suffix}"
    tracks.save(path)
    loaded = pdmcore.Tracks.load(path)
    assert (loaded.names, loaded.point_names) == (["Ada", "=Bo"], arena.NAMES)
    assert_allclose(loaded.points, tracks.points, atol=1e-3)
    with pytest.raises(InputError, match="there already"):
        tracks.save(path)


def test_the_csv_gives_back_every_array(beetle_model, video, tmp_path):
    rng = np.random.default_rng(0)
    tracks = pdmcore.track(beetle_model, video, objects=2, fps=200)
    tracks.depth = rng.normal(size=tracks.uncertainty.shape)
    tracks.attributes = {"mass": rng.random(tracks.confidence.shape)}
    tracks.mended[20, 1] = True
    for column in range(2):
        tracks.clear(slice(0, 2), column)
        tracks.clear(slice(8, 12), column)
    tracks.save(tmp_path / "tracks.csv")
    loaded = pdmcore.Tracks.load(tmp_path / "tracks.csv")
    assert_allclose(loaded.times, np.arange(40) / 200, atol=1e-6)
    assert_array_equal(loaded.mended, tracks.mended)
    for read, saved in zip(loaded.measures(), tracks.measures(), strict=True):
        assert_allclose(read, saved, atol=1e-3)


def test_the_data_frame_is_the_csv(tracks, tmp_path):
    pandas = pytest.importorskip("pandas")
    tracks.save(tmp_path / "tracks.csv")
    table, read = tracks.to_pandas(), pandas.read_csv(tmp_path / "tracks.csv")
    assert list(table) == list(read)
    assert_array_equal(table["frame"], read["frame"])
    assert_allclose(table["tail_uncertainty"], read["tail_uncertainty"], atol=1e-3)


def test_frames_are_not_kept(beetle_model, tmp_path):
    def peak(n_frames):
        video = arena.record(tmp_path / f"{n_frames}.avi", arena.paths(n_frames))
        tracemalloc.start()
        pdmcore.track(beetle_model, video, objects=2)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(5)  # What is imported on first use would count too.
    assert peak(400) - peak(100) < 30 * np.prod(arena.SIZE) * 3


def test_what_cannot_be_done_is_refused_with_the_cause(beetle_model, video):
    with pytest.raises(InputError, match="2 names for 3 objects"):
        pdmcore.track(beetle_model, video, objects=3, names=["a", "b"])
    with pytest.raises(InputError, match="name of its own"):
        pdmcore.track(beetle_model, video, names=["a", "a"])
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(CancelledError):
        pdmcore.track(beetle_model, video, cancel=cancel)
