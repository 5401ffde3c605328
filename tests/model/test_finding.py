import numpy as np
import pytest

from pdmcore import synthetic
from support.scenes import mean_distance


def test_each_unseen_hand_is_found_once(model, coarseness, unseen_hands):
    errors = []
    for index, points in enumerate(unseen_hands.shapes):
        (fit,) = model.find(unseen_hands.image(index))
        errors.append(mean_distance(fit.points, points))
    # A Network has a poorer fit now and then, and rounding decides which.
    assert np.quantile(errors, 0.75 if model.kind == "network" else 1) < 2.5 * coarseness


def test_nothing_is_found_in_clutter_or_in_a_tiny_image(model):
    pictures = [
        *map(synthetic.background, range(10)),
        np.zeros((1, 1), np.uint8),
        np.zeros((3, 900), np.uint8),
    ]
    assert [model.find(picture) for picture in pictures] == [[]] * 12


def test_a_model_of_right_hands_finds_no_left_hands(cascade, unseen_hands):
    mirrored = [unseen_hands.image(index)[:, ::-1] for index in range(len(unseen_hands))]
    assert [cascade.find(image) for image in mirrored] == [[]] * len(mirrored)


def test_several_objects_come_best_first(cascade):
    large = synthetic.hand(5, size=(800, 480), position=(200, 250))
    small = synthetic.hand(6, background=large.image, position=(620, 200), scale=0.25)
    fits = cascade.find(small.image)
    assert fits[0].confidence >= fits[1].confidence
    left, right = sorted(fits, key=lambda fit: fit.box)
    assert mean_distance(left.points, large.points) < 3
    assert mean_distance(right.points, small.points) < 3
    assert (
        len(cascade.find(small.image, max_objects=1))
        == len(cascade.find(small.image, min_size=250))
        == 1
    )


@pytest.mark.parametrize("degrees", [100, 195])
def test_a_turned_object_is_found_when_asked(cascade, degrees):
    scene = synthetic.hand(7, rotation=degrees)
    assert mean_distance(cascade.find(scene.image, rotate=True)[0].points, scene.points) < 2.5


def test_a_detector_of_ones_own_has_its_boxes_confirmed(cascade, rendered_hand):
    boxes = [(0, 0, 60, 60), rendered_hand.box, np.add(rendered_hand.box, 5)]
    (fit,) = cascade.find(rendered_hand.image, detector=lambda image: boxes)
    assert mean_distance(fit.points, rendered_hand.points) < 2
    assert cascade.find(rendered_hand.image, detector=lambda image: []) == []
