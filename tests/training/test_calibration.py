"""A new model's confidence, uncertainty and visibility mean what the manual says."""

import numpy as np
import pytest
from scipy.special import logit

import pdmcore
from support.calibration import (
    Outcomes,
    all_provoked_fits,
    auc,
    calibration_error,
    fits_with_a_finger_moved,
)


@pytest.fixture(scope="module")
def provoked(new_cascade, pictures):
    return all_provoked_fits(new_cascade, pictures * 10)


@pytest.fixture(scope="module")
def with_a_finger_moved(new_cascade, pictures):
    return fits_with_a_finger_moved(new_cascade, pictures * 10)


def test_confidence_is_near_the_true_share(new_cascade, provoked, with_a_finger_moved, margin):
    outcomes = Outcomes.of(new_cascade, provoked + with_a_finger_moved[:150])
    margin("calibration error", calibration_error(outcomes.confidence, outcomes.right), below=0.075)
    margin("AUC of confidence", auc(outcomes.confidence, outcomes.right), above=0.95)
    margin("wrong among the sure", 1 - outcomes.right[outcomes.confidence > 0.9].mean(), below=0.06)


def test_far_off_and_covered_points_are_told(new_cascade, provoked, margin):
    outcomes = Outcomes.of(new_cascade, provoked)
    margin("AUC of uncertainty", outcomes.astray_auc(), above=0.95)
    margin("AUC of visibility", outcomes.hidden_auc(), above=0.93)


def test_a_fit_with_one_finger_astray_is_on_the_hand_but_in_doubt(
    new_cascade, with_a_finger_moved, margin
):
    outcomes = Outcomes.of(new_cascade, with_a_finger_moved)
    astray = outcomes.errors > 0.15
    one_part = outcomes.one_part_astray()
    margin("fits with a finger astray", one_part.sum(), above=200)
    log_odds = logit(np.median(outcomes.confidence[one_part]))
    margin("log odds of their confidence", log_odds, below=3.6)  # A sound fit's are about 7.
    margin(
        "AUC of their uncertainty",
        auc(outcomes.uncertainty[one_part], astray[one_part]),
        above=0.885,
    )
    on_the_hand = [fit.status == "ok" for fit, _, _ in with_a_finger_moved]
    margin("share that is not lost", np.mean(on_the_hand), above=0.9)


def test_a_strict_tolerance_lowers_confidence_to_match(trained, hands, pictures, margin):
    options = {"tolerance": 0.02, "quality": "fast", "detector": False}
    strict = trained("strict", pdmcore.Cascade.train, hands.subset(range(20)), **options)
    assert strict.training["point_tolerance"] == 0.02
    outcomes = Outcomes.of(strict, all_provoked_fits(strict, pictures * 3))
    right = outcomes.right.mean()
    usually_right = np.mean(outcomes.errors.max(axis=1) < 0.15)
    margin("share that only the strict tolerance fails", usually_right - right, above=0.3)
    margin(
        "strict confidence less the share right",
        outcomes.confidence.mean() - right,
        above=-0.13,
        below=0.13,
    )
