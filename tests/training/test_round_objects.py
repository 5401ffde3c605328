"""Nine scans of a round organ, whose angle the image barely shows."""

import numpy as np
import pytest

import pdmcore
from support.rings import rings
from support.scenes import box_of, mean_distance, moved


@pytest.fixture(scope="module")
def ring_asm(trained):
    return trained("ring_asm", lambda: pdmcore.ASM.train(rings(9)))


@pytest.fixture(scope="module")
def scans():
    data = rings(20, seed=1000)
    return [(data.image(index), labels) for index, labels in enumerate(data.shapes)]


def test_a_fit_keeps_the_angle_that_the_training_scans_share(ring_asm, scans):
    from_boxes, found = np.transpose(
        [
            [
                mean_distance(fit.points, labels)
                for fit in (
                    ring_asm.fit(image, box_of(labels)),
                    ring_asm.find(image, min_confidence=0)[0],
                )
            ]
            for image, labels in scans
        ]
    )
    # Left to turn, the fits are 4 to 6 pixels off.
    assert np.mean(from_boxes) < 2.8
    assert np.median(found) < 2.8


def test_a_fit_keeps_the_angle_of_its_start(ring_asm, scans):
    turned = [moved(image, labels, degrees=90) for image, labels in scans]
    errors = [mean_distance(ring_asm.fit(image, start=p).points, p) for image, p in turned]
    assert np.mean(errors) < 2.8


def test_the_tracker_still_follows_a_slow_turn(ring_asm, scans):
    errors = []
    for image, labels in scans:
        tracker = pdmcore.Tracker(ring_asm)
        for degrees in range(0, 31, 2):
            frame, points = moved(image, labels, degrees=degrees)
            tracks = tracker.update(frame)
        errors += [mean_distance(track.points, points) for track in tracks]
    assert np.median(errors) < 8  # a ring that had not turned would be 12 pixels off


def test_an_object_whose_angle_is_plain_is_left_to_the_image(model, ring_asm):
    assert "turn_pull" in ring_asm.training
    assert "turn_pull" not in model.training
