"""What a model learns about finding objects with no box."""

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore._base.progress import Monitor
from pdmcore.training.detectors.places import usual_places
from pdmcore.training.folds import FINAL
from pdmcore.training.methods.cascade import CascadeMethod
from pdmcore.training.options import CascadeOptions
from support.scenes import mean_distance


def rod(seed, centre):
    """A thin, slightly bent rod with eight marks on it, and the marks' places."""
    rng = np.random.default_rng(seed)
    image = synthetic.background(seed, size=(400, 240))
    along = np.linspace(-0.5, 0.5, 8)
    x = along * rng.uniform(190, 230)
    y = along * rng.uniform(-10, 10) + along**2 * rng.uniform(-15, 15)
    points = np.column_stack([x, y]) + centre + rng.uniform(-8, 8, 2)
    sixteenths = np.rint(16 * points).astype(np.int32)
    cv2.polylines(image, [sixteenths], False, (250, 250, 250), 5, cv2.LINE_AA, 4)
    for mark in sixteenths.tolist():
        cv2.circle(image, mark, 32, (0, 0, 0), cv2.FILLED, cv2.LINE_AA, 4)
    return image, points


def rods(centres):
    return pdmcore.Dataset(*zip(*(rod(*each) for each in enumerate(centres)), strict=True))


def test_a_thin_object_is_found_in_its_usual_place_and_elsewhere(trained, margin):
    model = trained("rods", pdmcore.Cascade.train, rods([(130, 50)] * 20), quality="fast")
    margin("rods: stated share found", model.training["held_out_found"], above=0.85)
    margin("rods: stated error", model.training["held_out_found_error"], below=3)
    for centre in ((130, 50), (260, 170)):
        found = [
            any(mean_distance(fit.points, points) < 2 for fit in model.find(image))
            for image, points in (rod(seed, centre) for seed in range(100, 130))
        ]
        margin(f"rods: share found at {centre}", np.mean(found), above=0.8)


@pytest.mark.slow
def test_a_cautious_model_needs_a_plainer_object(trained, margin):
    data = rods([(130, 50)] * 20)
    usual = trained("rods", pdmcore.Cascade.train, data, quality="fast")
    cautious = trained("cautious rods", pdmcore.Cascade.train, data, quality="fast", caution=100)
    lost = []
    for seed, share in enumerate(np.linspace(0, 0.6, 100), 100):
        clutter = synthetic.background(seed, size=(400, 240))
        faint = cv2.addWeighted(rod(seed, (130, 50))[0], share, clutter, 1 - share, 0)
        lost.append(bool(usual.find(faint)) - bool(cautious.find(faint)))
    margin("rods: share of faint ones that caution loses", np.mean(lost), above=0.05)


def places_of(data):
    session = CascadeMethod(CascadeOptions(quality="fast")).session(data, Monitor({}))
    return usual_places(session)[FINAL]


def test_usual_places_are_learned_as_shares_of_the_picture():
    places = places_of(rods([(130, 50)] * 8 + [(260, 170)] * 5))
    np.testing.assert_allclose(places[:, 2:4] * (400, 240), [(130, 50), (260, 170)], atol=5)


def test_objects_that_lie_all_over_have_no_usual_place():
    assert places_of(rods([(x, y) for x in (130, 200, 270) for y in (40, 120, 200)])) is None
