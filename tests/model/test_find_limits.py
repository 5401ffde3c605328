"""`min_confidence` and `max_objects` of `find`."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from support.scenes import mean_distance


@pytest.fixture(scope="module")
def eighteen_hands():
    return np.tile(synthetic.hand(5, size=(160, 160)).image, (3, 6, 1))


@pytest.mark.parametrize("picture", [synthetic.background(3), np.zeros((90, 120), np.uint8)])
def test_a_min_confidence_of_zero_gives_guesses_where_there_is_nothing(model, picture):
    confidences = [fit.confidence for fit in model.find(picture, min_confidence=0)]
    assert len(confidences) > 0
    assert confidences == sorted(confidences, reverse=True)
    assert confidences[0] < 0.7


def test_raising_min_confidence_only_drops_results(cascade, rendered_hand):
    guesses = cascade.find(rendered_hand.image, min_confidence=0)
    assert mean_distance(guesses[0].points, rendered_hand.points) < 2
    assert len(guesses) > 1
    (found,) = cascade.find(rendered_hand.image, min_confidence=guesses[0].confidence)
    np.testing.assert_array_equal(found.points, guesses[0].points)
    assert cascade.find(rendered_hand.image, min_confidence=1) == []


def test_min_confidence_applies_to_ones_own_boxes(cascade, rendered_hand):
    options = {"detector": lambda image: [(0, 0, 60, 60)]}
    assert cascade.find(rendered_hand.image, **options) == []
    assert len(cascade.find(rendered_hand.image, min_confidence=0, **options)) == 1


@pytest.mark.parametrize("value", [-0.1, 70, float("nan"), "high"])
def test_a_min_confidence_that_is_no_chance_is_refused(cascade, rendered_hand, value):
    with pytest.raises(pdmcore.Error, match="min_confidence must"):
        cascade.find(rendered_hand.image, min_confidence=value)


def test_the_default_limit_warns_when_it_leaves_objects_out(cascade, eighteen_hands):
    with pytest.warns(UserWarning, match="more than 16 objects.*max_objects="):
        fits = cascade.find(eighteen_hands)
    assert (len(fits), fits.truncated) == (16, True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("most", "truncated"), [(1, True), (17, True), (18, False), (64, False)])
def test_the_list_says_whether_a_chosen_limit_cut_it(cascade, eighteen_hands, most, truncated):
    fits = cascade.find(eighteen_hands, max_objects=most)
    assert isinstance(fits, list)
    assert (len(fits), fits.truncated) == (min(most, 18), truncated)
