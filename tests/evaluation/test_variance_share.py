"""The share of the labels' shape variance that fits keep."""

import json

import numpy as np
import pytest

from pdmcore import Pose, evaluate
from pdmcore.shape.variance import variance_share
from tests.evaluation.test_trials import numbered

RNG = np.random.default_rng(0)
MEAN = RNG.uniform(0, 100, (12, 2))
BENDS = RNG.normal(0, 2, (20, 12, 2))
POSES = [Pose.from_angle(1 + at / 10, at / 20, (10 * at, 50)) for at in range(20)]


def posed(bends):
    return np.array([pose.apply(MEAN + bend) for pose, bend in zip(POSES, bends, strict=True)])


def report_on(fits, labels):
    return evaluate(lambda image, box: fits[image.item()], numbered(labels), starts=2)


@pytest.mark.parametrize("kept", [0, 0.8, 1, 1.2])
def test_it_is_the_square_of_how_far_fits_bend_whatever_the_poses(kept):
    report = report_on(posed(kept * BENDS), posed(BENDS))
    assert report.variance_share == pytest.approx(kept**2, abs=0.01)


def test_it_is_printed_and_saved():
    report = report_on(posed(0.8 * BENDS), posed(BENDS))
    assert "64% of the labels' shape variance" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["variance_share"] == report.variance_share


def test_missing_labels_and_fits_that_lost_their_object_are_left_out():
    fits, labels = list(posed(0.8 * BENDS)), posed(BENDS)
    labels[::4, 3] = np.nan
    fits[0][3] += 500
    fits[1], fits[2] = None, RNG.uniform(0, 900, (12, 2))
    assert report_on(fits, labels).variance_share == pytest.approx(0.64, abs=0.02)


def test_there_is_none_if_the_labels_are_too_few_or_all_one_shape():
    assert variance_share(posed(BENDS)[:2], posed(BENDS)[:2]) is None
    report = report_on(posed(BENDS), posed(0 * BENDS))
    assert report.variance_share is report.to_dict()["variance_share"] is None
    assert "variance" not in str(report)
