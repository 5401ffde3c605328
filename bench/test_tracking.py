"""Tracked frames and whole recordings, from Python."""

from functools import partial

import cv2
import numpy as np
import pytest

import pdmcore
from bench.material import FRAMES, KINDS, SIZES, frames, ready, video
from bench.measuring import check_share, note, report, time_each, time_once, timed_elsewhere
from pdmcore import synthetic
from pdmcore.video import read_frames
from support.peers import mediapipe_peer
from support.scenes import mean_distance

PASSES = 2
LEAST_HELD = 0.9
LAYOUTS = {
    "BGR": lambda image: image,
    "I420": lambda image: pdmcore.images.Yuv(
        cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), layout="i420"
    ),
    "in 4K": lambda image: cv2.copyMakeBorder(
        image, 0, 2160 - image.shape[0], 0, 3840 - image.shape[1], cv2.BORDER_CONSTANT
    ),
}
MOST_LARGE_FRAMES = 30


def time_frames(benchmark, update, images):
    """Plays the frames forwards and backwards, so that the object never jumps."""
    return time_each(benchmark, update, [(image,) for image in images + images[::-1]], PASSES)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_ready(benchmark, kind, layout, tmp_path):
    """A tracked frame"""
    images = frames(kind, tmp_path)[: MOST_LARGE_FRAMES if layout == "in 4K" else None]
    tracker = pdmcore.Tracker(ready(kind), min_size=min(images[0].shape[:2]) / 10)
    tracks = time_frames(benchmark, tracker.update, list(map(LAYOUTS[layout], images)))
    check_share(benchmark, list(map(bool, tracks)), LEAST_HELD)


@pytest.mark.mediapipe
@timed_elsewhere
@pytest.mark.parametrize("kind", KINDS, ids="MediaPipe {}".format)
def test_mediapipe(benchmark, kind, tmp_path):
    """A tracked frame"""
    results = mediapipe_peer.follow(video(kind, tmp_path), kind, frames=FRAMES)
    report(benchmark, [one["seconds"] for one in results])
    check_share(benchmark, [one["held"] for one in results], 0.5)


def test_own_model(benchmark, model, coarseness):
    """A tracked frame of a rendered hand, with each fitter"""
    scenes = list(synthetic.clip(40, seed=5))
    tracks = time_frames(benchmark, pdmcore.Tracker(model).update, [one.image for one in scenes])
    found = [own[0].raw_points for own in tracks[: len(scenes)]]
    error = mean_distance(found, [one.points for one in scenes])
    note(benchmark, f"{error:.2f} pixels")
    assert error < 2 * coarseness


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_deadline(benchmark, kind, tmp_path):
    """A tracked frame, under a deadline of 300 µs"""
    update = partial(pdmcore.Tracker(ready(kind)).update, deadline=300e-6)
    images = frames(kind, tmp_path)
    update(images[0], deadline=None)
    tracks = time_frames(benchmark, update, images)
    # How many frames are fitted in time depends on the machine.
    note(benchmark, f"{np.mean([bool(own) for own in tracks]):.0%} held")
    assert tracks[0]


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_nothing_there(benchmark, kind):
    """A 1080p frame that has no object"""
    images = [synthetic.background(0, size=SIZES["1080p"])] * 50
    tracks = time_frames(benchmark, pdmcore.Tracker(ready(kind)).update, images)
    check_share(benchmark, [not own for own in tracks], 0.9, "empty")


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_recording(benchmark, kind, tmp_path):
    """A whole recording, with `pdmcore.track`"""
    tracks = time_once(benchmark, pdmcore.track, ready(kind), video(kind, tmp_path), rounds=3)
    check_share(benchmark, tracks.present[:, 0], LEAST_HELD, f"held, of {len(tracks)} frames")


@pytest.mark.parametrize("kind", KINDS, ids="only reading the {}'s".format)
def test_reading(benchmark, kind, tmp_path):
    """A whole recording, with `pdmcore.track`"""
    path = video(kind, tmp_path)
    shapes = time_once(benchmark, lambda: [one.image.shape for one in read_frames(path)], rounds=3)
    note(benchmark, f"{len(shapes)} frames of {shapes[0][1]}×{shapes[0][0]}")
    assert len(shapes) == cv2.VideoCapture(path).get(cv2.CAP_PROP_FRAME_COUNT)
