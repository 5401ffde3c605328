"""Confidence, uncertainty and visibility mean what docs/confidence.md says."""

import numpy as np
import pytest

import pdmcore
from pdmcore.training.augment.displacing import displace_part
from pdmcore.training.states import as_complex, as_pairs
from support.calibration import Outcomes, auc, provoked_fits, reliability, with_cover
from support.scenes import box_of


@pytest.fixture(scope="module")
def pictures(unseen_hands):
    return [(unseen_hands.image(at), labels) for at, labels in enumerate(unseen_hands.shapes)]


@pytest.fixture(scope="module")
def results(cascade, pictures):
    rng = np.random.default_rng(0)
    return [
        result
        for image, labels in pictures * 50
        for result in provoked_fits(cascade, image, labels, rng)
    ]


@pytest.fixture(scope="module")
def provoked(cascade, results):
    return Outcomes.of(cascade, results)


@pytest.fixture(scope="module")
def with_a_finger_moved(cascade, pictures):
    rng, results = np.random.default_rng(0), []
    for image, labels in pictures * 12:
        tip = rng.choice(pdmcore.synthetic.TIPS)
        picture, moved = displace_part(image, as_complex(labels), tip, rng)
        fit = cascade.fit(picture, start=labels)
        results.append((fit, as_pairs(moved), np.ones(len(labels), bool)))
    return results


def test_confidence_is_near_the_true_share_at_every_level(cascade, results, with_a_finger_moved):
    outcomes = Outcomes.of(cascade, results + with_a_finger_moved)
    stated, true, counts = reliability(outcomes.confidence, outcomes.right).T
    assert len(counts) == 5
    assert counts.min() >= 30
    np.testing.assert_allclose(stated, true, atol=0.1)


def test_covers_and_poor_boxes_alone_never_make_it_too_sure(provoked):
    """A covered finger looks much like one that has moved away, so here it errs towards doubt."""
    stated, true, _ = reliability(provoked.confidence, provoked.right).T
    assert (stated - true).max() < 0.1


def test_uncertainty_tells_the_points_that_are_far_off(provoked):
    assert provoked.astray_auc() > 0.95


def test_visibility_tells_the_covered_points(provoked):
    assert provoked.hidden_auc() > 0.93


def test_fit_find_and_the_tracker_share_one_scale(cascade, pictures):
    rng, gaps = np.random.default_rng(0), []
    for image, labels in pictures * 12:
        picture, _ = with_cover(image, labels, rng)
        fit = cascade.fit(picture, box_of(labels))
        tracker = pdmcore.Tracker(cascade)
        track = tracker.start(picture, box_of(labels))
        finds = cascade.find(picture, max_objects=1, min_confidence=0)
        if track is not None and 0.2 < fit.confidence < 0.9:
            gaps.append((finds[0].confidence - fit.confidence, track.confidence - fit.confidence))
    assert len(gaps) >= 15
    assert abs(np.median(gaps, axis=0)).max() < 0.1


def test_a_fit_with_one_finger_astray_is_on_the_hand_but_in_doubt(cascade, with_a_finger_moved):
    outcomes = Outcomes.of(cascade, with_a_finger_moved)
    one_part = (outcomes.errors.max(axis=1) > 0.15) & (np.median(outcomes.errors, axis=1) < 0.015)
    assert one_part.sum() >= 15
    assert np.median(outcomes.confidence[one_part]) < 0.85
    assert np.mean([fit.status == "ok" for fit, _, _ in with_a_finger_moved]) > 0.9
    assert auc(outcomes.uncertainty[one_part], outcomes.errors[one_part] > 0.15) > 0.9


def test_points_outside_the_image_are_not_visible_and_a_pin_is(model, rendered_hand):
    points = rendered_hand.points
    right = int(np.quantile(points[:, 0], 0.85))
    fit = model.fit(rendered_hand.image[:, :right], start=points, pinned={27: points[27]})
    outside = fit.points[:, 0] >= right
    assert outside.any()
    assert fit.visibility[outside].max() == 0
    assert np.median(fit.visibility[~outside]) > 0.8
    assert fit.visibility[27] == 1


def test_a_strict_tolerance_lowers_confidence_to_match(trained, hands, cascade, pictures):
    options = {"tolerance": 0.02, "quality": "fast", "detector": False}
    strict = trained("strict", lambda: pdmcore.Cascade.train(hands.subset(range(20)), **options))
    assert (strict.training["point_tolerance"], cascade.training["point_tolerance"]) == (0.02, 0.15)
    rng = np.random.default_rng(0)
    results = [
        result
        for image, labels in pictures * 5
        for result in provoked_fits(strict, image, labels, rng)
    ]
    outcomes = Outcomes.of(strict, results)
    assert np.mean(outcomes.errors.max(axis=1) < 0.15) > outcomes.right.mean() + 0.3
    assert outcomes.confidence.mean() == pytest.approx(outcomes.right.mean(), abs=0.1)
