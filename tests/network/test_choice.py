"""How `pdmcore.train` chooses. test_training.py has a whole comparison, on real pictures."""

import numpy as np
import pytest

import pdmcore
from pdmcore.training.choice import astray_share, is_significantly_lower

RNG = np.random.default_rng(0)
USUAL = RNG.uniform(0.01, 0.03, (12, 20))


def test_only_points_far_off_count_as_astray():
    assert astray_share(USUAL) == 0
    one_part_lost = USUAL.copy()
    one_part_lost[:4, :5] = 0.25
    assert 0.3 < astray_share(one_part_lost) < 0.5


def test_a_point_with_no_label_is_left_out_of_that_share():
    errors = np.array([[0.15, np.nan], [0.05, np.nan]])
    assert astray_share(errors) == pytest.approx(0.5)


def test_an_error_is_significantly_lower_only_beyond_what_chance_explains():
    errors = USUAL.mean(axis=1)
    assert is_significantly_lower(errors, 1.1 * errors)
    assert not is_significantly_lower(1.1 * errors, errors)
    mixed = errors + np.resize([0.011, -0.01], len(errors))
    assert not is_significantly_lower(errors, mixed)


def test_one_lost_fit_does_not_hide_a_plain_lead():
    errors = np.tile(USUAL.mean(axis=1), 2)
    others = 1.6 * errors
    errors[0] = 0.25
    assert is_significantly_lower(errors, others)


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_pictures_show_nothing_plainly(count):
    assert not is_significantly_lower(np.zeros(count), np.ones(count))


def test_an_unknown_method_is_refused(hands):
    with pytest.raises(pdmcore.Error, match="method must be one of cascade, network"):
        pdmcore.train(hands, method="best")
