"""The shipped face model. It is a stored file, so no training moves its figures."""

from itertools import islice

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

import pdmcore
from pdmcore.images import read_image
from pdmcore.ready import head_pose
from pdmcore.video import read_frames
from recipes.face.landmarks import eye_aspect_ratio
from support.scenes import mean_distance, moved
from support.trials import Trials


@pytest.fixture(scope="module")
def model():
    return pdmcore.load("ready:face")


@pytest.fixture(scope="module")
def portrait():
    return read_image(get_sample_data("grace_hopper.jpg", asfileobj=False))


def test_a_portrait_is_found_and_so_is_its_mirror_image(model, portrait):
    fit, mirrored = model.find(portrait)[0], model.find(portrait[:, ::-1].copy())[0]
    size = np.ptp(fit.points, axis=0).max()
    assert fit.points.shape == (68, 2)
    assert 130 < size < 260
    assert fit.confidence > 0.6
    flipped_back = (portrait.shape[1] - 1, 0) + mirrored.points[list(model.mirror)] * (-1, 1)
    assert mean_distance(flipped_back, fit.points) < 0.03 * size


def test_a_leaning_portrait_is_followed_and_gives_its_roll(model, portrait):
    upright = model.find(portrait)[0].points
    tracker = pdmcore.Tracker(model)
    for number, degrees in enumerate(range(0, 41, 4)):
        image, points = moved(portrait, upright, degrees=degrees)
        (track,) = tracker.update(image, number / 30)
    assert mean_distance(track.points, points) < 0.03 * np.ptp(upright, axis=0).max()
    assert head_pose(track.points) == pytest.approx(np.add(head_pose(upright), (0, 0, 40)), abs=6)


def test_its_attributes_are_the_angles_of_the_head(model, portrait):
    upright = model.find(portrait)[0].points
    for degrees in (-150, -90, -25, 0, 25, 60, 120):
        image, points = moved(portrait, upright, degrees=degrees)
        fit = model.fit(image, start=points)
        assert fit.attributes == pytest.approx(head_pose(fit.points)._asdict(), abs=4)


def test_an_upside_down_face_is_not_taken_for_an_upright_one(model, portrait):
    upright = model.find(portrait)[0].points
    pictures = [moved(portrait, upright, degrees=180, zoom=z) for z in np.linspace(0.7, 1.2, 20)]
    found = [(fit, truth) for image, truth in pictures for fit in model.find(image)[:1]]
    errors = [mean_distance(fit.points, own) / np.ptp(own, axis=0).max() for fit, own in found]
    assert np.sum(np.less(errors, 0.03)) >= 0.8 * len(pictures)
    assert all(abs(fit.attributes["roll"]) > 150 for fit, _ in found)


def test_a_face_of_just_the_least_size_is_found(model, portrait):
    points = model.find(portrait)[0].points
    for size in range(40, 100, 10):
        zoom = size / np.ptp(points, axis=0).max()
        image, truth = moved(cv2.GaussianBlur(portrait, (0, 0), 0.3 / zoom), points, zoom=zoom)
        errors = [mean_distance(fit.points, truth) for fit in model.find(image, min_size=size)]
        assert min(errors) < 0.05 * size


def test_real_faces_are_found_and_placed(model, real_data):
    test = Trials("lfpw", real_data).folds[0].test
    errors = []
    for index, labels in enumerate(test.shapes[:100]):
        distances = [
            mean_distance(f.points[17:], labels[17:]) for f in model.find(test.image(index))
        ]
        errors.append(min(distances, default=np.inf) / np.linalg.norm(labels[36] - labels[45]))
    assert np.mean(np.less(errors, 0.1)) > 0.93
    assert np.median(errors) < 0.042


def test_real_heads_that_turn_to_each_side_get_opposite_yaws(model, real_data):
    def yaws(view):
        paths = sorted((real_data / "imm_faces").glob(f"*-{view}?.jpg"))[:10]
        return [head_pose(fit.points).yaw for path in paths for fit in model.find(path)[:1]]

    # In view 3 a person turns to their own right, which is the picture's left.
    assert np.median(np.abs(yaws(1))) < 7
    assert np.median(yaws(3)) < -12
    assert np.median(yaws(4)) > 12


def test_the_eyes_shut_in_a_blink_and_only_then(model, real_data):
    references = np.load(real_data / "clips/face_blinks.npz")["points"][:250, 0, :, :2]
    tracker = pdmcore.Tracker(model)
    with read_frames(real_data / "clips/face_blinks.mp4") as frames:
        tracks = [tracker.update(f.image, f.time)[0] for f in islice(frames, len(references))]
    ours = np.array([eye_aspect_ratio(track.points) for track in tracks])
    theirs = np.array([eye_aspect_ratio(points) for points in references])
    assert np.mean(ours[theirs < 0.15] < 0.2) > 0.7
    assert np.mean(ours[theirs > 0.3] < 0.2) < 0.1


@pytest.mark.parametrize("square", [12, 30, 55])
def test_a_chessboard_is_no_face(square):
    y, x = np.mgrid[:360, :480]
    board = (40 + (x // square + y // square) % 2 * 170).astype(np.uint8)
    assert pdmcore.load("ready:face").find(board) == []
