"""Nine scans of a round organ, whose angle the image barely shows."""

import numpy as np
import pytest

import pdmcore
from support.rings import rings
from support.scenes import box_of, mean_distance, moved, pictures_of


@pytest.fixture(scope="module")
def ring_asm(trained):
    return trained("rings", pdmcore.ASM.train, rings(9))


@pytest.fixture(scope="module")
def scans():
    return pictures_of(rings(40, seed=1000))


def test_a_fit_keeps_the_angle_that_the_training_scans_share(ring_asm, scans, margin):
    assert "turn_pull" in ring_asm.training
    from_boxes = [mean_distance(ring_asm.fit(image, box_of(p)).points, p) for image, p in scans]
    found = [
        mean_distance(ring_asm.find(image, max_objects=1, min_confidence=0)[0].points, p)
        for image, p in scans
    ]
    # Left to turn, the fits are 4 to 6 pixels off.
    margin("error from boxes", np.mean(from_boxes), below=2.1)
    margin("error with no box", np.median(found), below=2.1)


def test_a_fit_keeps_the_angle_of_its_start(ring_asm, scans, margin):
    turned = [moved(image, labels, degrees=90) for image, labels in scans]
    errors = [mean_distance(ring_asm.fit(image, start=p).points, p) for image, p in turned]
    margin("error from a turned start", np.mean(errors), below=2.1)


def turn_followed(model, image, labels, degrees):
    """The share of a slow turn that the tracker follows. A lost track has followed none."""
    tracker = pdmcore.Tracker(model)
    held = [tracker.update(image) for _ in range(15)][-1]
    for angle in np.linspace(0, degrees, 16):
        turned = tracker.update(moved(image, labels, degrees=angle)[0])
    if not (held and turned):
        return 0
    return np.degrees(turned[0].fit.pose.angle - held[0].fit.pose.angle) / degrees


def test_the_tracker_still_follows_a_slow_turn(ring_asm, scans, margin):
    shares = [turn_followed(ring_asm, image, labels, 30) for image, labels in scans]
    margin("share of a turn followed", np.median(shares), above=0.88)
