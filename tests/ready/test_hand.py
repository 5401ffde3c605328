"""`ready:hand`, and with it the network detector."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.model.file import Exact, encode
from pdmcore.training.architecture import Layer
from pdmcore.training.methods.network import NetworkMethod
from pdmcore.training.options import NetworkOptions
from pdmcore.video import read_frames
from support.scenes import mean_distance

HERE = Path(__file__).parent
FINGERTIPS = [4, 8, 12, 16, 20]


@pytest.fixture(scope="module")
def hand():
    return pdmcore.load("ready:hand")


@pytest.fixture(scope="module")
def renders():
    """Pictures of hands in many poses, each with its joints."""
    joints = np.loadtxt(HERE / "hands.txt").reshape(-1, 21, 2)
    pictures = np.hsplit(cv2.imread(str(HERE / "hands.png")), len(joints))
    return list(zip(pictures, joints, strict=True))


def placed(render, *, degrees=0, zoom=2, mirrored=False, at=(320, 240)):
    """The render in a picture of 640×480, and its joints there."""
    picture, joints = render
    middle = (len(picture) - 1) / 2
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, zoom) * (-1 if mirrored else 1, 1, 1)
    matrix[:, 2] = at - matrix[:, :2] @ (middle, middle)
    image = cv2.warpAffine(picture, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    return image, joints @ matrix[:, :2].T + matrix[:, 2]


def share_off(fits, joints):
    """The nearest fit's mean error, as a share of the hand's size."""
    errors = [mean_distance(fit.points, joints) for fit in fits]
    return min(errors, default=np.inf) / np.ptp(joints, axis=0).max()


@pytest.mark.parametrize(
    "view",
    [
        {},
        {"mirrored": True},
        {"degrees": 180},
        {"degrees": 70, "mirrored": True},
        {"zoom": 1, "degrees": -120, "at": (520, 110)},
        {"zoom": 5},
    ],
    ids=str,
)
def test_either_hand_is_found_at_any_angle_and_size(hand, renders, view):
    scenes = [placed(render, **view) for render in renders]
    errors = [share_off(hand.find(image), joints) for image, joints in scenes]
    assert np.median(errors) < 0.055
    assert np.mean(np.less(errors, 0.12)) >= 0.75


def test_a_hand_is_found_wherever_it_lies_among_the_tiles(hand, renders):
    scenes = [placed(renders[0], zoom=1, at=(x, 0.6 * x + 20)) for x in range(100, 540, 11)]
    finds = [(hand.find(image), joints) for image, joints in scenes]
    assert all(len(fits) == 1 and share_off(fits, joints) < 0.1 for fits, joints in finds)


def test_a_left_and_a_right_hand_are_tracked_together(hand, renders):
    tracker = pdmcore.Tracker(hand, max_objects=2)
    ids = set()
    for frame in range(40):
        left = placed(renders[0], degrees=frame, at=(150, 200 + 2 * frame))
        right = placed(renders[0], degrees=-frame, mirrored=True, at=(490, 240))
        tracks = tracker.update(np.hstack([left[0][:, :320], right[0][:, 320:]]), time=frame / 30)
        ids |= {track.id for track in tracks}
    assert len(ids) == 2
    assert max(share_off(tracks, left[1]), share_off(tracks, right[1])) < 0.06


@pytest.mark.parametrize("mirrored", [False, True])
def test_it_tells_right_from_left_and_gives_depth(hand, renders, mirrored):
    fits = [hand.find(placed(render, mirrored=mirrored)[0])[:1] for render in renders]
    sides = [fit.attributes["right_hand"] > 0.5 for own in fits for fit in own]
    assert np.mean(np.not_equal(sides, mirrored)) >= 0.75
    assert all(np.ptp(fit.depth) > 5 for own in fits for fit in own)


def test_a_picture_with_no_hand_gives_nothing(hand):
    noise = np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8)
    pictures = [noise, np.full((480, 640), 128, np.uint8), np.zeros((1, 1, 3), np.uint8)]
    assert not any(map(hand.find, [*pictures, *map(synthetic.background, range(6))]))


@pytest.mark.parametrize(
    ("name", "value"), [("border", 8), ("side", 100), ("size_step", 1), ("object_cells", 0)]
)
def test_a_detector_that_cannot_work_is_refused(hand, name, value):
    tensors = hand._contents.group()
    key = f"detector.network.{name}"
    tensors[key] = np.full_like(tensors[key], value)
    with pytest.raises(pdmcore.Error, match=r"detector\.network"):
        pdmcore.load(encode(Exact(tensors), hand.kind, hand._contents.about))


def test_as_a_start_it_brings_its_own_widths(hand, hands):
    pytest.importorskip("jax")
    trunk = NetworkMethod(NetworkOptions(start=hand))._trunk()
    assert {layer.channels for layer in trunk if isinstance(layer, Layer)} == {32, 64, 128}
    with pytest.raises(pdmcore.Error, match="leave quality out"):
        pdmcore.Network.train(hands, start="ready:hand", quality="fast")


def test_real_hands_are_found_and_faces_are_not(hand, real_data):
    data = pdmcore.Dataset.load(real_data / "hands")
    for index in range(0, len(data), 4):
        (fit,) = hand.find(data.image(index))
        tips = data.shapes[index, [6, 17, 27, 37, 47]]
        assert mean_distance(fit.points[FINGERTIPS], tips) < 0.1 * np.ptp(fit.points, axis=0).max()
    faces = sorted((real_data / "imm_faces").glob("*.jpg"))[::5]
    assert np.mean([len(hand.find(face)) for face in faces]) < 0.1


def test_a_real_hand_is_followed_as_it_bends(hand, real_data):
    references = np.load(real_data / "clips/hand_back.npz")["points"][:, 0, :, :2]
    tracker = pdmcore.Tracker(hand)
    with read_frames(real_data / "clips/hand_back.mp4") as frames:
        errors = [
            share_off(tracker.update(frame.image, time=frame.time), reference)
            for frame, reference in zip(frames, references, strict=True)
        ]
    assert np.mean(np.less(errors, 0.05)) > 0.6
