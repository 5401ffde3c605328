"""`fit.depth` and `fit.attributes`, with a model whose answers tests/stored/make_3.py sets."""

import pickle

import numpy as np
import pytest
from scipy.special import expit

import pdmcore
from pdmcore.images import read_image
from support.scenes import box_of, mean_distance
from tests.stored.make_3 import DEPTHS, RIGHT_HAND_LOG_ODDS, STORED
from tests.stored.record import scene

HAND, LABELS = read_image(STORED / "hand.ppm"), np.loadtxt(STORED / "hand.txt")
FILL = 0.72  # the object's share of this network's window


@pytest.fixture(scope="module")
def deep():
    return pdmcore.load(STORED / "network_3.pdm")


def assert_has_the_set_answers(model, fit):
    upright = fit.pose.invert(fit.points) * fit.pose.scale
    window = np.ptp(upright, axis=0).max() / FILL
    np.testing.assert_allclose(fit.depth, (DEPTHS - DEPTHS.mean()) * window, rtol=0.2, atol=1e-4)
    assert tuple(fit.attributes) == model.attribute_names == ("right_hand", "turn")
    assert fit.attributes["right_hand"] == pytest.approx(expit(RIGHT_HAND_LOG_ODDS), abs=1e-3)
    assert fit.attributes["turn"] == pytest.approx(np.degrees(fit.pose.angle), abs=1e-3)


@pytest.mark.parametrize(("rotation", "zoom"), [(0, 1), (20, 3)])
def test_depth_is_in_pixels_about_its_mean_and_attributes_have_their_names(deep, rotation, zoom):
    image, points = scene(rotation, zoom)
    assert deep.has_depth
    assert_has_the_set_answers(deep, deep.fit(image, box_of(points)))


def test_every_way_of_fitting_gives_them(deep):
    box = box_of(LABELS)
    with_history = deep.fit(HAND, box, history=True)
    assert mean_distance(with_history.history[-1], with_history.points) < 1e-3
    (many,), (found,) = deep.fit_many([HAND], [box]), deep.find(HAND)
    for fit in (with_history, many, found, pickle.loads(pickle.dumps(found))):
        assert_has_the_set_answers(deep, fit)


def test_tracks_carry_them_while_held_and_while_hidden(deep):
    tracker = pdmcore.Tracker(deep)
    tracks = [tracker.start(HAND, box_of(LABELS)), *tracker.update(HAND)]
    tracker.update(np.full_like(HAND, 90))
    tracks += tracker.hidden
    assert [track.status for track in tracks] == ["ok", "ok", "lost"]
    for track in tracks:
        assert_has_the_set_answers(deep, track.fit)
        assert (track.attributes, *track.depth) == (track.fit.attributes, *track.fit.depth)
        assert mean_distance(track.points, LABELS) < 2


def test_a_fit_that_had_no_time_is_flat_and_has_the_attributes_means(deep):
    deep.fit(HAND, box_of(LABELS))
    fit = deep.fit(HAND, box_of(LABELS), deadline=1e-9)
    assert fit.status == "deadline"
    assert (fit.depth.tolist(), fit.attributes) == ([0] * 13, {"right_hand": 0.5, "turn": 7})


def test_a_model_that_learned_neither_says_so():
    model = pdmcore.load(STORED / "network_2.pdm")
    (track,) = pdmcore.Tracker(model).update(HAND)
    assert (model.has_depth, model.attribute_names) == (False, ())
    assert (track.depth, track.attributes) == (None, {})


def test_a_cascade_has_attributes_and_its_refinement_leaves_the_shape_model():
    gaps = []
    for name in ("cascade_2", "cascade_3"):
        model = pdmcore.load(STORED / f"{name}.pdm")
        fit = model.fit(HAND, box_of(LABELS))
        gaps.append(mean_distance(fit.points, model.shape_model.instance(fit.parameters, fit.pose)))
    assert gaps[0] < 0.01 < 0.1 < gaps[1]
    assert fit.depth is None
    assert fit.attributes == pytest.approx({"turn": np.degrees(fit.pose.angle)}, abs=1e-3)
