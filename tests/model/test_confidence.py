"""Confidence and visibility on the stored models. tests/training checks their calibration."""

import numpy as np
import pytest

import pdmcore
from support.calibration import (
    Outcomes,
    all_provoked_fits,
    auc,
    fits_with_a_finger_moved,
    reliability,
    with_cover,
)
from support.scenes import box_of, pictures_of


def test_confidence_tells_right_fits_from_wrong_ones(model, unseen_hands):
    outcomes = Outcomes.of(model, all_provoked_fits(model, pictures_of(unseen_hands) * 10))
    assert auc(outcomes.confidence, outcomes.right) > (0.75 if model.kind == "network" else 0.9)
    assert outcomes.astray_auc() > (0.75 if model.kind == "network" else 0.85)


def test_confidence_is_near_the_true_share_at_every_level(cascade):
    pictures = pictures_of(pdmcore.synthetic.hands(60, seed=1000))
    results = all_provoked_fits(cascade, pictures * 30)
    outcomes = Outcomes.of(cascade, results + fits_with_a_finger_moved(cascade, pictures * 7))
    stated, true, counts = reliability(outcomes.confidence, outcomes.right).T
    assert len(counts) == 5
    assert counts.min() >= 200  # So a share's sampling error is 0.035 at most.
    # This model is 0.12 too sure at the second level, of fits that it already calls doubtful.
    np.testing.assert_array_less(abs(stated - true), [0.05, 0.15, 0.07, 0.07, 0.02])


def test_fit_find_and_the_tracker_share_one_scale(cascade, unseen_hands):
    rng, confidences = np.random.default_rng(0), []
    for image, labels in pictures_of(unseen_hands) * 12:
        picture, _ = with_cover(image, labels, rng)
        fit = cascade.fit(picture, box_of(labels))
        (found,) = cascade.find(picture, detector=lambda _, p=labels: [box_of(p)], min_confidence=0)
        if track := pdmcore.Tracker(cascade).start(picture, box_of(labels)):
            confidences.append((fit.confidence, found.confidence, track.confidence))
    of_fit, of_find, of_track = np.transpose(confidences)
    assert np.ptp(of_fit) > 0.5  # The covers bring out the whole scale.
    np.testing.assert_allclose(of_find, of_fit, atol=0.01)
    # A new track is refined further, so its confidence agrees only on the whole.
    assert of_track.mean() == pytest.approx(of_fit.mean(), abs=0.05)


def test_a_fit_with_one_finger_astray_is_in_doubt(cascade, unseen_hands):
    results = fits_with_a_finger_moved(cascade, pictures_of(unseen_hands) * 60)
    outcomes = Outcomes.of(cascade, results)
    assert np.median(outcomes.confidence[outcomes.one_part_astray()]) < 0.85


def test_points_outside_the_image_are_not_visible_and_a_pin_is(model, rendered_hand):
    points = rendered_hand.points
    right = int(np.quantile(points[:, 0], 0.85))
    fit = model.fit(rendered_hand.image[:, :right], start=points, pinned={27: points[27]})
    outside = fit.points[:, 0] >= right
    assert outside.any()
    assert fit.visibility[outside].max() == 0
    assert np.median(fit.visibility[~outside]) > 0.8
    assert fit.visibility[27] == 1
